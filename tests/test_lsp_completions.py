"""Ghost text and the completion menu."""

import pytest

from goals import MODELS_PROOF, NEEDS_A_MODEL, SQUARES, SWAP
from lsp_client import INVOKED, PATIENCE, eventually
from model_server import THOUGHT

EMPTY = SWAP.replace("sorry", "")
LINE = "by\n  "


def accepted(buffer, item):
    start, end = (buffer.offset(item["range"][side]) for side in ("start", "end"))
    return buffer.text[:start] + item["insertText"] + buffer.text[end:]


def menu(buffer, where):
    return buffer.client.request("textDocument/completion", buffer.at(where))["items"]


def test_the_first_ghost_text_closes_the_goal_and_none_fails(client, folder):
    buffer = client.open(folder.write(EMPTY))
    items = buffer.ghost_text(LINE, INVOKED)
    folder.assert_accepted(accepted(buffer, items[0]))
    steps = [accepted(buffer, item).replace("theorem swap", "example") for item in items]
    ran = folder.lean("  all_goals sorry\n".join([*steps, ""]))
    assert ran.returncode == 0, ran.stdout


def test_an_inequality_is_completed_by_its_certificate(client, project):
    buffer = client.open(project.write("import Tiller\n" + SQUARES.replace("sorry", "ll")))
    best = buffer.ghost_text("  ll", INVOKED)[0]
    assert best["insertText"].startswith("llm_ineq ")
    project.assert_accepted(accepted(buffer, best))


def test_the_menu_respects_what_is_typed_and_shows_what_remains(client, folder):
    buffer = client.open(folder.write(SWAP.replace("sorry", "con")))
    buffer.ghost_text("  con", INVOKED)
    items = menu(buffer, "  con")
    assert all(item["label"].startswith("con") for item in items)
    [item] = [item for item in items if item["label"] == "constructor"]
    assert item["detail"] == "leaves 2 goals"
    assert "⊢ q" in item["documentation"]
    buffer.apply(item["textEdit"]["range"], item["textEdit"]["newText"])
    assert buffer.text == SWAP.replace("sorry", "constructor")


@pytest.mark.parametrize(
    ("start", "rest"),
    [
        ("example (p : Prop) (h : p) : p := by\n  have g : 1 = 1 := by\n    ", "rfl\n  "),
        (
            "inductive T\n| a\n/-- More. -/\n\nexample : True := by\n  ",
            "trivial\nexample : T.a ≠ T.b := by\n  ",
        ),
    ],
)
def test_a_command_that_has_grown_is_read_again(client, folder, start, rest):
    buffer = client.open(folder.write(start))
    assert buffer.ghost_text(len(start), INVOKED)
    buffer.edit(0, len(start), start.replace("-/\n", "-/\n| b") + rest)
    folder.assert_accepted(accepted(buffer, buffer.ghost_text(len(buffer.text), INVOKED)[0]))


def test_completions_over_mathlib(mathlib, client):
    text = "import Mathlib\n\nexample (x : ℝ) : Real.arctan x < Real.pi / 2 := by\n  "
    buffer = client.open(mathlib.write(text))
    mathlib.assert_accepted(accepted(buffer, buffer.ghost_text(len(text), INVOKED)[0]))


def test_there_is_none_away_from_a_tactic(client, folder):
    text = SWAP.replace("sorry", "-- si\n  exact \\al") + "def x :=\n  \n"
    buffer = client.open(folder.write(text))
    for where in ["-- si", "\\al", "theo", "x :=\n  "]:
        assert buffer.ghost_text(where, INVOKED) == [], where
    assert not client.messages


def test_a_models_tactic_follows_the_fast_ones_with_its_thought(client, folder, model_server):
    model_server.tactics = [MODELS_PROOF, "exact h", "sorry"]
    model_server.may_answer.clear()
    buffer = client.open(folder.write(NEEDS_A_MODEL.replace("sorry", "")))
    assert THOUGHT not in buffer.ghost_text(LINE)[0]["insertText"]

    model_server.may_answer.set()
    assert eventually(lambda: client.improved) == [buffer.at(LINE)]
    texts = [item["insertText"] for item in buffer.ghost_text(LINE)]
    assert [text for text in texts if THOUGHT in text] == texts[:1]
    assert texts[0] == f"-- {THOUGHT}\n  {MODELS_PROOF}"


def test_a_keystroke_drops_the_work_for_the_text_before_it(client, folder, model_server):
    model_server.may_answer.clear()
    buffer = client.open(folder.write(EMPTY))
    waiting = buffer.ask_ghost_text(LINE, INVOKED)
    eventually(lambda: model_server.requests)
    buffer.replace(LINE, LINE + "c")
    assert waiting.result(PATIENCE) == {"items": []}
    assert all(item["insertText"].startswith("c") for item in buffer.ghost_text(LINE + "c"))


def test_a_failing_model_is_reported_once_and_the_rest_still_works(client, folder, model_server):
    model_server.respond = lambda request: (500, b"out of order")
    buffer = client.open(folder.write(EMPTY))
    for _ in range(2):
        assert buffer.ghost_text(LINE, INVOKED)
        buffer.edit(0, 0, "\n")
    client.told("500")
    assert len(client.messages) == 1


def test_a_proof_that_is_shown_keeps_its_place(client, folder, model_server):
    model_server.tactics = ["exact h.symm"]
    model_server.may_answer.clear()
    buffer = client.open(folder.write("example (a b : Nat) (h : a = b) : b = a := by\n  \n"))
    first = eventually(lambda: [i for i in menu(buffer, LINE)[:1] if "closes" in i["detail"]])[0]
    model_server.may_answer.set()
    texts = [item["insertText"] for item in buffer.ghost_text(LINE, INVOKED)]
    assert texts[0] == first["label"]
    assert any(THOUGHT in text for text in texts)


def test_the_menu_does_not_wait_for_lean(client, folder):
    buffer = client.open(folder.write(f"import Lean\nrun_cmd IO.sleep 3600000\n{EMPTY}"))
    answer = client.request("textDocument/completion", buffer.at(LINE))
    assert answer == {"isIncomplete": False, "items": []}


@pytest.mark.parametrize("typed", ["intro h", "simp [Li", "rw [", "exact h."])
def test_the_menu_is_leans_while_a_name_is_typed(client, folder, typed):
    buffer = client.open(folder.write(f"example (p q : Prop) : p → q → p := by\n  {typed}\n"))
    buffer.ghost_text(typed, INVOKED)
    assert menu(buffer, typed) == []


def test_a_tactic_that_closes_the_goal_is_not_extended(client, folder):
    buffer = client.open(folder.write("example (n : Nat) (h : 0 < n) : n + 0 = n := by\n  simp\n"))
    assert buffer.ghost_text("  simp", INVOKED) == []


@pytest.mark.parametrize(
    ("lines", "depth", "tactic"),
    [
        ("have h : 1 + 1 = 2 := by", 4, "rfl"),
        ("have h :\n      1 + 1 = 2 := by", 4, "rfl"),
        ("cases n with\n  | zero => simp\n  | succ k =>", 4, "simp"),
        ("refine (fun a (_ : True) => a) ?_ ?_\n  · skip", 4, "simp"),
        ("all_goals", 4, "simp"),
        ("calc n ≤ n := Nat.le_refl n", None, None),
    ],
)
def test_a_blank_line_gets_a_suggestion_only_inside_the_open_block(
    client, folder, lines, depth, tactic
):
    start = f"example (n : Nat) : n ≤ n + 1 := by\n  {lines}\n"
    buffer = client.open(folder.write(start + "  "))
    assert buffer.ghost_text(len(buffer.text), INVOKED) == []
    if depth:
        buffer.edit(len(start), len(buffer.text), " " * depth)
        assert tactic in [
            item["insertText"] for item in buffer.ghost_text(len(buffer.text), INVOKED)
        ]
