"""A goal is called false only if it is, with all that its context holds."""

import pytest

DECLARATIONS = """\
class Pos (x : Rat) : Prop where out : 0 < x
def Small (x : Rat) : Prop := x < 1
structure Point (r : Rat) where
  x : Rat
  on : x^2 = r
inductive Even : Nat → Prop | zero : Even 0 | step {n} : Even n → Even (n + 2)
inductive Below (n : Nat) | mk (i : Nat) (h : i < n) | also (h : 0 < n)
open Lean.Grind Std
"""
FIELD = "{K : Type u} [Field K] [LE K] [LT K] [LawfulOrderLT K] [IsLinearOrder K] [OrderedRing K]"
IMPLIED = [
    "(n : Nat) [NeZero n] : 1 ≤ n",
    "(x : Rat) [Pos x] : 0 < x^3",
    "(x : Rat) (h : Small x) : x^3 < 1",
    "(n : Nat) (i : Fin n) : 1 ≤ n * n",
    "(r : Rat) (p : Point r) : 0 ≤ r",
    "(x : {x : Rat // 2 ≤ x}) : 4 ≤ x.1^2",
    "(r : Rat) (p : Nat × Point r) : -1 < r",
    "∀ (n : Nat) (_ : Fin n), 0 < n * n",
]
TRUE_BUT_UNREAD = [
    "(n : Nat) (h : Even n) : n ≠ 1",
    "(n : Nat) (b : Below n) : 0 < n",
    "(n : Nat) (f : Nat → Fin n) : 0 < n",
    "(e : Empty) (x : Rat) : x < 0",
    "(α : Type) [Inhabited α] (f : α → Empty) (x : Rat) : x < 0",
    "(n : Nat) [Nonempty (Fin n)] : 0 < n",
    f"{FIELD} [Subsingleton K] (x : K) : x ≤ 0",
    "(n : Nat) : (n : Rat) ≤ n^2",
]
FALSE = [
    "∀ a : Rat, 0 < a → a ≤ a^2",
    "(a : Rat) : 0 ≤ a^2 ∧ a ≤ a^2",
    "(n : Nat) : n ≠ 0",
    "(n : Nat) : n * n = n",
    "(n : Nat) : 4 ≤ (n : Rat) + 4 / n",
    "(n : Int) (x : Rat) (h : 0 ≤ x) : x ≤ n * x",
    "(n : Nat) [NeZero n] : 2 ≤ n",
    "(i : Fin 5) : i.val < 4",
    "(r : Rat) (p : Point r) : r ≤ 3",
    "(α : Type) [DecidableEq α] (xs : List α) (f : Nat → Nat) (x : Rat) : x ≤ x^2",
    f"{FIELD} (x : K) : x ≤ x^2",
]


def text(statements, header=""):
    goals = (f"example {': ' * s.startswith('∀')}{s} := by\n  sorry\n" for s in statements)
    return header + DECLARATIONS + "".join(goals)


def statuses(statements, answers):
    return {statement: a["status"] for statement, a in zip(statements, answers, strict=True)}


@pytest.mark.parametrize("header", ["import Tiller\n", "prelude\nimport Init\n"])
def test_facts_that_a_type_holds_are_used(project, header):
    file = project.write(text(IMPLIED, header))
    answers = project.prove("--only", "sos", "--write", file)
    assert statuses(IMPLIED, answers) == dict.fromkeys(IMPLIED, "proved")
    project.assert_accepted(file.read_text())


def test_a_proof_states_only_the_facts_that_it_needs(project):
    statement = "(n : Nat) (i : Fin n) (x : Rat) [Pos x] : 0 < x^3"
    [answer] = project.prove("--only", "sos", project.write(text([statement], "import Tiller\n")))
    assert answer["proof"].count("have") == 1


def test_a_goal_is_not_false_where_the_context_is_not_understood(folder):
    answers = folder.prove("--only", "sos", "--timeout", "2", folder.write(text(TRUE_BUT_UNREAD)))
    found = statuses(TRUE_BUT_UNREAD, answers)
    assert {s: status for s, status in found.items() if status not in ["proved", "unknown"]} == {}


@pytest.mark.parametrize("only", [[], ["--only", "sos"]])
def test_no_counterexample_is_lost(folder, only):
    answers = folder.prove(*only, folder.write(text(FALSE)))
    assert statuses(FALSE, answers) == dict.fromkeys(FALSE, "counterexample")
