"""An edit applies only to the text that it was checked against."""

import pytest

from goals import SQUARES, SWAP
from lsp_client import PATIENCE, eventually

PROOF = "exact h.symm"


@pytest.fixture
def held(connect, model_server):
    """Starts a search that finds `PROOF` once the function that it gives is called."""
    client = connect(search={"builtin": False, "thoughts": False, "timeout": 600})
    model_server.tactics = [PROOF]
    model_server.may_answer.clear()

    def start(file):
        buffer = client.open(file)
        search = buffer.start("search")
        eventually(lambda: model_server.requests)

        def release():
            model_server.may_answer.set()
            search.result(PATIENCE)

        return buffer, release

    return start


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_proof_moves_with_what_is_typed_elsewhere(held, folder, newline):
    text = "theorem «a 😀» (𝕜 q : Prop) (h : 𝕜 ∧ q) : q ∧ 𝕜 := by\n  /- 😀 -/ sorry"
    buffer, release = held(folder.write(text.replace("\n", newline), "é tè/A b.lean"))
    buffer.edit(0, 0, f"def x := 1{newline}")
    buffer.replace("/- ", "/- 𝕜")
    buffer.edit(len(buffer.text), len(buffer.text), f"{newline}def y := 2")
    typed = buffer.text
    release()
    assert buffer.text == typed.replace("sorry", PROOF)


@pytest.mark.parametrize(
    ("old", "new"),
    [("(h :", "(g :"), ("sorry", "simp"), ("sorry", "-- sorry"), (": q ∧ p", ": q ∧ ¬p")],
)
def test_a_proof_is_dropped_if_its_goal_changed(held, folder, old, new):
    buffer, release = held(folder.write(SWAP))
    buffer.replace(old, new)
    release()
    buffer.client.told("dropped")
    assert buffer.text == SWAP.replace(old, new)


def test_a_proof_is_dropped_if_it_has_come_to_rest_on_sorry(held, folder, model_server):
    model_server.tactics = ["exact fact"]
    text = "def P := 1 = 1\ntheorem fact : P := rfl\nexample : P := by\n  sorry\n"
    buffer, release = held(folder.write(text))
    buffer.replace("rfl", "by admit")
    release()
    buffer.client.told("dropped")
    assert not buffer.client.edits


def test_a_keystroke_that_crosses_the_edit_is_kept(client, project):
    buffer = client.open(project.write(SQUARES))
    keys = ["-- one\n", "-- two\n"]
    client.before_edit = lambda: keys and buffer.replace("theorem", keys.pop(0) + "theorem")
    buffer.run("certificate")
    assert "-- one\n-- two\ntheorem" in buffer.text
    assert len(client.edits) == 1
    project.assert_accepted(buffer.text)


def test_two_commands_at_once_insert_one_proof(client, folder):
    buffer = client.open(folder.write(SWAP))
    for search in [buffer.start("search"), buffer.start("fill")]:
        search.result(PATIENCE)
    assert len(client.edits) == 1
    folder.assert_accepted(buffer.text)
