"""Proof search: the kinds of goal that it closes, and the proofs that it writes."""

import pytest

from goals import HOPELESS, INDUCTION, SWAP
from model_server import THOUGHT

KINDS = f"""\
{INDUCTION}
inductive Tree | leaf | node (left right : Tree)

def Tree.mirror : Tree → Tree
  | leaf => leaf
  | node left right => node right.mirror left.mirror

theorem involution (t : Tree) : t.mirror.mirror = t := by sorry
theorem premise (s t : Tree) (h : s.mirror = t) : t.mirror = s := by sorry
theorem witness (n : Nat) : ∃ m, n ≤ m ∧ m * m = n * n := by sorry
theorem functions (f : Nat → Nat) (h : ∀ n, f n = n + 0) : f = id := by sorry
theorem instances (a b : Rat) (h : ∀ x, a * x^2 + b * x = 3 * x) : a + 2 * b = 6 := by sorry
theorem residues (n : Int) : n ^ 2 % 5 ≠ 3 := by sorry
theorem cycle (n : Nat) : ¬ 13 ∣ 3 ^ n + 2 := by sorry
theorem bounded (a b : Nat) (h : a * b + a + b = 22) : a * b = 0 := by sorry
theorem leaves (a b : Rat) : 2 * a * b ≤ a^2 + b^2 ∧ [a].length = 1 := by sorry
"""

OPAQUE = "opaque hard : Nat → Prop\n\n"


def test_search_closes_each_kind_of_goal(folder):
    file = folder.write(KINDS)
    answers = folder.prove("--write", "--only", "search", "--timeout", "120", file)
    assert [answer for answer in answers if answer["status"] != "proved"] == []
    assert not any("?" in answer["proof"].replace("?_", "") for answer in answers)
    folder.assert_accepted(file.read_text())


def test_a_theorem_below_the_goal_is_no_premise(folder):
    text = f"{OPAQUE}theorem early : hard 0 := by sorry\n\naxiom late : hard 0\n"
    [answer] = folder.prove("--timeout", "2", folder.write(text))
    assert answer["status"] == "unknown"
    assert "late" not in answer.get("partial", "")


def test_what_rests_on_sorry_comes_last_and_says_so(folder):
    text = f"""{OPAQUE}theorem owed : hard 0 := sorryAx _ false
theorem indirect : hard 0 ∨ hard 1 := by exact .inl owed
theorem indebted : hard 0 ∨ hard 1 := by sorry

@[simp] theorem shortcut (p : Prop) : (p ∨ hard 2 → hard 2 ∨ p) = True := sorryAx _ false
theorem honest (p : Prop) : p ∨ hard 2 → hard 2 ∨ p := by sorry
"""
    file = folder.write(text)
    indebted, honest = folder.prove("--write", "--timeout", "5", file)
    assert indebted["status"] == "unknown"
    assert "which rests on `sorry`" in indebted["message"]
    assert honest["status"] == "proved"
    assert "sorryAx" not in folder.lean(file.read_text() + "#print axioms honest\n").stdout


def test_a_partial_proof_is_marked_and_never_written(folder):
    text = f"{OPAQUE}theorem half (n : Nat) : n * 0 = 0 ∧ hard n ∧ hard (n + 1) := by\n  sorry\n"
    file = folder.write(text)
    [answer] = folder.prove("--write", "--timeout", "3", file)
    assert answer["status"] == "unknown"
    assert file.read_text() == text
    folder.assert_accepted(text.replace("sorry", answer["partial"]), sorries=1)


def test_search_ends_at_its_timeout(folder):
    [answer] = folder.prove("--only", "search", "--timeout", "1", folder.write(HOPELESS))
    assert answer["message"] == "no proof in the time given"


@pytest.mark.parametrize("strategy", ["best-first", "sampling"])
def test_both_strategies_chain_a_models_tactics(folder, model_server, config_file, strategy):
    search = f'[search]\nbuiltin = false\nstrategy = "{strategy}"\nsamples = 5\n'
    config_file.write_text(config_file.read_text() + search)
    model_server.tactics = ["constructor", "exact h.1", "exact h.2", "nonsense", "skip"]
    [answer] = folder.prove("--only", "search", folder.write(SWAP))
    thought = f"-- {THOUGHT}"
    steps = [thought, "constructor", f"· {thought}", "  exact h.2", f"· {thought}", "  exact h.1"]
    assert answer["proof"] == "\n  ".join(steps)


def test_a_search_tactic_gives_way_to_what_it_found(folder, model_server, config_file):
    search = "[search]\nbuiltin = false\nthoughts = false\nsamples = 1\n"
    config_file.write_text(config_file.read_text() + search)
    model_server.tactics = ["simp?"]
    text = "theorem found (xs : List Nat) : xs ++ [] = xs := by sorry\n"
    [answer] = folder.prove(folder.write(text))
    assert answer["proof"] == "simp only [List.append_nil]"
