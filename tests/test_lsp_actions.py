"""Code actions and their commands: Lean text before and after."""

import pytest

from goals import FALSE, HOPELESS, INDUCTION, SQUARES, SWAP
from lsp_client import AUTOMATIC, ResponseError, eventually

NONNEGATIVITY, SEARCH = "Prove nonnegativity", "Search for a proof"
STOCK, FILL = f"{NONNEGATIVITY} (without tiller's library)", "Fill every sorry in this file"
DATA = [f"def data{i} : Nat := sorry" for i in range(4)]


def choose(buffer, title, where="sorry"):
    command = eventually(lambda: buffer.actions(where).get(title))
    del command["title"]
    buffer.client.request("workspace/executeCommand", command)


def test_a_certificate_and_its_import_are_one_edit(client, project):
    buffer = client.open(project.write(SQUARES))
    assert list(buffer.actions("sorry")) == [NONNEGATIVITY, SEARCH, STOCK]
    choose(buffer, NONNEGATIVITY)
    assert buffer.text.startswith(
        "import Tiller\n\n" + SQUARES.removesuffix("sorry\n") + "llm_ineq"
    )
    assert len(client.edits) == 1
    project.assert_accepted(buffer.text)
    assert (project.root / "Example.lean").read_text() == SQUARES


def test_a_certificate_in_stock_tactics_needs_no_import(client, project, folder):
    buffer = client.open(project.write(SQUARES))
    choose(buffer, STOCK)
    folder.assert_accepted(buffer.text)


def test_an_empty_by_and_failed_tactics_are_replaced(client, project):
    statement = "example (a b : Rat) : 2*a*b ≤ a^2 + b^2 := by"
    calls = ["", "\n  nlinarith [sq_nonneg (a + b)]", " positivity", "\n  llm_ineq (a + b)^2"]
    cases = [f"{statement}{call} -- {i}\n" for i, call in enumerate(calls)]
    buffer = client.open(project.write("\n".join(["import Tiller\n", *cases])))
    for i in range(len(calls)):
        choose(buffer, NONNEGATIVITY, buffer.text.index(f" -- {i}"))
    assert buffer.text.count("llm_ineq") == len(calls), client.messages
    project.assert_accepted(buffer.text)

    buffer.run("certificate", "llm_ineq")
    client.told("already")
    assert len(client.edits) == len(calls)


def test_search_inserts_an_indented_proof(client, folder):
    buffer = client.open(folder.write(INDUCTION))
    choose(buffer, SEARCH)
    assert buffer.text.startswith(INDUCTION.removesuffix("sorry\n"))
    folder.assert_accepted(buffer.text)
    eventually(lambda: client.progress and client.progress[-1]["kind"] == "end")
    assert (client.progress[0]["title"], client.progress[0]["cancellable"]) == (SEARCH, True)


def test_nonnegativity_is_offered_only_where_lean_says_it_fits(client, folder):
    disguised = "example (a b : Nat) (h : a < b) : a ∈ [b, a] := by\n  sorry -- 1\n"
    inner = "example (a : Rat) : 0 ≤ a^2 ∧ True := by\n  refine ⟨?_, trivial⟩\n  sorry -- 2\n"
    working = "example (a : Rat) : a ≤ a := by\n  linarith\n"
    buffer = client.open(folder.write(SWAP + disguised + inner + working))
    assert list(buffer.actions("sorry")) == [SEARCH, FILL]
    eventually(lambda: list(buffer.actions("-- 1")) == [SEARCH, FILL])
    assert list(buffer.actions("-- 2")) == [NONNEGATIVITY, SEARCH, FILL]
    assert not buffer.actions("theorem")
    assert not buffer.actions("sorry", only=["source.organizeImports"])
    assert not buffer.actions("linarith", triggerKind=AUTOMATIC)


def test_listing_does_not_wait_for_lean(client, folder):
    buffer = client.open(folder.write("#eval IO.sleep 3600000\n" + SQUARES))
    assert list(buffer.actions("sorry")) == [NONNEGATIVITY, SEARCH]


def test_fill_makes_one_edit_for_each_proof_and_explains_the_rest(client, project):
    buffer = client.open(project.write("\n".join([SQUARES, FALSE, SWAP, "-- sorry\n", *DATA])))
    choose(buffer, FILL)
    client.told("Proved 2 of 7 goals.")
    eventually(lambda: len(buffer.diagnostics) == 5)
    false, *data = buffer.diagnostics
    assert false["range"]["end"] == buffer.at("  sorry")["position"]
    assert "false at" in false["message"]
    assert all("stands for data" in shown["message"] for shown in data)
    assert len(client.edits) == 2
    project.assert_accepted(buffer.text, sorries=5)


def test_each_goal_that_a_cancelled_fill_leaves_says_so(connect, folder):
    client = connect(search={"timeout": 3600})
    buffer = client.open(folder.write(SWAP + HOPELESS + INDUCTION))
    filling = buffer.start("fill")
    eventually(lambda: any("2 of 3" in step.get("message", "") for step in client.progress))
    client.cancel(filling)
    messages = eventually(lambda: [shown["message"] for shown in buffer.diagnostics])
    assert messages == ["Left open: filling was cancelled"] * 2


def test_closing_a_file_ends_its_fill(connect, folder):
    client = connect(search={"timeout": 3600})
    buffer = client.open(folder.write(f"import Lean\nrun_cmd IO.sleep 3600000\n{SWAP}"))
    filling = buffer.start("fill")
    eventually(lambda: client.progress)
    buffer.close()
    filling.result(15)
    assert not client.messages


def test_a_counterexample_stays_until_its_goal_changes(client, folder):
    buffer = client.open(folder.write(SWAP + FALSE))
    buffer.run("certificate", len(buffer.text) - 1)
    [shown] = eventually(lambda: buffer.diagnostics)
    assert shown["message"].startswith("The goal is false at a = ")
    assert shown["range"]["start"] == {"line": 3, "character": 2}

    buffer.replace("  sorry", "  -- Swap them.\n  exact h.symm")
    eventually(lambda: [d["range"]["start"]["line"] for d in buffer.diagnostics] == [4])
    buffer.replace("3*a*b", "2*a*b")
    eventually(lambda: not buffer.diagnostics)


def test_a_partial_proof_goes_in_only_if_the_user_wants_it(connect, folder):
    client = connect(search={"timeout": 2})
    text = "theorem half (p q : Prop) (h : p) : p ∧ q := by\n  sorry\n"
    buffer = client.open(folder.write(text))

    def is_offered():
        """A busy machine may need more than one try."""
        asked = len(client.questions)
        buffer.run("search")
        buffer.actions("sorry")
        return any("partial" in question["message"] for question in client.questions[asked:])

    eventually(is_offered)
    assert buffer.text == text

    client.accepts = ["Insert"]
    eventually(lambda: client.edits or is_offered())
    eventually(lambda: client.edits)
    folder.assert_accepted(buffer.text, sorries=1)
    assert len(client.edits) == 1


@pytest.mark.parametrize("way", ["command", "progress", "request", "close"])
def test_search_can_be_cancelled(connect, folder, way):
    client = connect(search={"timeout": 3600})
    buffer = client.open(folder.write(HOPELESS))
    search = buffer.start("search")
    begun = eventually(lambda: client.progress)[0]
    match way:
        case "command":
            buffer.run("cancel")
        case "progress":
            client.notify("window/workDoneProgress/cancel", {"token": begun["token"]})
        case "request":
            client.cancel(search)
        case "close":
            buffer.close()
    search.exception(15)
    eventually(lambda: client.progress[-1]["kind"] == "end")
    assert buffer.text == HOPELESS


def test_bad_input_gets_a_remedy_and_no_edit(client, folder):
    for i, (text, command, words) in enumerate(
        [
            (SWAP, "certificate", "search for a proof instead"),
            ("import Missing\n" + SWAP, "search", "run `lake build`"),
            (
                "example : True := by\n  exact nothing\n  sorry\n",
                "search",
                "fix the error on line 2",
            ),
            ("-- sorry\n", "search", "put the cursor on"),
        ]
    ):
        client.messages.clear()
        client.open(folder.write(text, f"Bad{i}.lean")).run(command)
        client.told(words)
    assert not client.edits
    for params in [{"command": "tiller.nothing"}, {"command": "tiller.search", "arguments": [7]}]:
        with pytest.raises(ResponseError, match="-32602"):
            client.request("workspace/executeCommand", params)
