"""An edit applies only to the text that it was checked against."""

import time

import pytest

from goals import INDUCTION, SQUARES, SWAP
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


@pytest.mark.parametrize("commands", ["search search", "fill fill", "search fill certificate"])
def test_commands_at_once_insert_each_proof_once(client, project, commands):
    buffer = client.open(project.write(f"import Tiller\n{SQUARES}{SWAP}"))
    for command in [buffer.start(name) for name in commands.split()]:
        command.result(PATIENCE)
    assert len(client.edits) == 1 + ("fill" in commands)
    project.assert_accepted(buffer.text, sorries="fill" not in commands)


def test_jobs_on_different_goals_edit_one_at_a_time(client, folder):
    goals = [f"example (n : Nat) : n < n + {i + 1} := by sorry -- {i}\n" for i in range(6)]
    buffer = client.open(folder.write("".join(goals)))
    with client.lock:
        searches = [buffer.start("search", f"-- {i}") for i in range(len(goals))]
    for search in searches:
        search.result(PATIENCE)
    folder.assert_accepted(buffer.text)


@pytest.mark.parametrize("where", ["-- above ", "-- below ", "exact id <| "])
def test_fill_goes_on_while_the_user_types_steadily(client, project, where):
    above = "-- above \ntheorem busy : True := by exact id <| trivial\n"
    buffer = client.open(project.write(f"{above}{SQUARES}{SWAP}{INDUCTION}-- below \n"))
    filling = buffer.start("fill")

    def types_on():
        buffer.replace(where, where + "id <| ")
        time.sleep(0.05)
        return filling.done()

    eventually(types_on)
    project.assert_accepted(buffer.text)
