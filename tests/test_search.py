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

ROUTINE = """\
inductive Even : Nat → Prop | zero : Even 0 | step {n} : Even n → Even (n + 2)
def Slow (w : Nat → Nat) : Prop := w 0 ≤ 1 ∧ ∀ t, w (t + 1) ≤ w t + 2

theorem on_a_proof (n : Nat) (h : Even n) : n % 2 = 0 := by sorry
theorem behind_a_definition (w : Nat → Nat) (h : Slow w) (t : Nat) : w t ≤ 2 * t + 1 := by sorry

def nested : Nat → Nat → Nat
  | 0, n => n
  | m + 1, 0 => nested m 2
  | m + 1, n + 1 => nested m (nested (m + 1) n)
termination_by m n => (m, n)
decreasing_by all_goals sorry
"""

OVER_MATHLIB = """\
import Mathlib

example (u : ℕ → ℝ) (l : ℝ) (N n : ℕ) (h : ∀ k ≥ N, |u k - l| < 2) (hn : N + 3 ≤ n) :
    |u n| ≤ |l| + 2 := by sorry
example (x : ℝ) (hx : 0 < x) : Real.log x + Real.sin x ≤ x := by sorry
example (f g : ℕ → ℝ) (l : Filter ℕ) (hf : ∀ᶠ n in l, 0 < f n) (hg : ∀ᶠ n in l, f n < g n) :
    ∀ᶠ n in l, 0 < g n := by sorry
example (s : Finset ℕ) (f : ℕ → ℝ) : ∑ i ∈ s, Real.cos (f i) ≤ ∑ _i ∈ s, (1 : ℝ) := by sorry
example (a : WithTop ℕ) : a = ⊤ ∨ ∃ n : ℕ, a = n := by sorry
"""

OPAQUE = "opaque hard : Nat → Prop\n\n"


def assert_all_are_closed(folder, text):
    file = folder.write(text)
    answers = folder.prove("--write", "--only", "search", "--timeout", "120", file)
    assert [answer for answer in answers if answer["status"] != "proved"] == []
    assert not any("?" in answer["proof"].replace("?_", "") for answer in answers)
    folder.assert_accepted(file.read_text())


@pytest.mark.parametrize("text", [KINDS, ROUTINE], ids=["kinds", "routine"])
def test_search_closes_each_kind_of_goal(folder, text):
    assert_all_are_closed(folder, text)


def test_search_over_mathlib(mathlib):
    assert_all_are_closed(mathlib, OVER_MATHLIB)


def test_a_similar_proof_is_adapted_but_no_comment_is_read(folder):
    start = """\
def low (n : Nat) := n * n = 1369
def high (n : Nat) := n * n = 1849
def low_root := 37
def high_root := 43

"""
    model = "theorem one : ∃ n, low n := by\n  exists low_root\n"
    goal = "theorem two : ∃ n, high n := by\n  sorry\n"
    [answer] = folder.prove("--only", "search", folder.write(start + model + goal))
    assert answer["proof"] == "exists high_root"
    [answer] = folder.prove("--timeout", "2", folder.write(f"{start}/-\n{model}-/\n{goal}"))
    assert answer["status"] == "unknown"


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
