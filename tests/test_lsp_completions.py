"""Ghost text and the completion menu."""

from goals import SQUARES, SWAP
from lsp_client import INVOKED, PATIENCE, eventually
from model_server import THOUGHT

EMPTY = SWAP.replace("sorry", "")
LINE = "by\n  "


def accepted(buffer, item):
    start, end = (buffer.offset(item["range"][side]) for side in ("start", "end"))
    return buffer.text[:start] + item["insertText"] + buffer.text[end:]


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
    items = client.request("textDocument/completion", buffer.at("  con"))["items"]
    assert all(item["label"].startswith("con") for item in items)
    [item] = [item for item in items if item["label"] == "constructor"]
    assert item["detail"] == "leaves 2 goals"
    assert "⊢ q" in item["documentation"]
    buffer.apply(item["textEdit"]["range"], item["textEdit"]["newText"])
    assert buffer.text == SWAP.replace("sorry", "constructor")


def test_there_is_none_away_from_a_tactic(client, folder):
    text = SWAP.replace("sorry", "-- si\n  exact \\al") + "def x :=\n  \n"
    buffer = client.open(folder.write(text))
    for where in ["-- si", "\\al", "theo", "x :=\n  "]:
        assert buffer.ghost_text(where, INVOKED) == [], where
    assert not client.messages


def test_a_models_tactic_follows_the_fast_ones_with_its_thought(client, folder, model_server):
    model_server.tactics = ["exact h.symm", "exact h", "sorry"]
    model_server.may_answer.clear()
    buffer = client.open(folder.write(EMPTY))
    assert THOUGHT not in buffer.ghost_text(LINE)[0]["insertText"]

    model_server.may_answer.set()
    assert eventually(lambda: client.improved) == [buffer.at(LINE)]
    texts = [item["insertText"] for item in buffer.ghost_text(LINE)]
    assert [text for text in texts if THOUGHT in text] == texts[:1]
    assert texts[0] == f"-- {THOUGHT}\n  exact h.symm"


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
