"""Certificates in stock tactics, for files that cannot import the library."""

import re

from lean_project import Project

POSITIVE = "(a b c : R) (ha : 0 < a) (hb : 0 < b) (hc : 0 < c)"
OVER_FIELDS = [
    "(a b c : R) : a*b + b*c + c*a ≤ a^2 + b^2 + c^2",
    "(x : R) : x^2 + 1 > x",
    "(x : R) : x^2 + 1 ≠ x",
    "(x : R) : ¬ x^4 + 1 ≤ x",
    "(x : R) (h : x^2 + 1 ≤ x) : False",
    "(x : R) (h : x ≠ 1) : 2*x < x^2 + 1",
    "(a b : R) (h : a^2 + b^2 ≤ 2*a*b) : a = b",
    "(x : R) (h : 0 ≤ x ∧ x ≤ 1) : (x^2 ≤ x ∧ x^3 ≤ 1) ∧ 0 < x + 1",
    "(x : R) (h : ¬ x ≤ 0) (h1 : ¬ 1 < x) : ¬ 1 < x^3",
    ": ∀ x y : R, 1 ≤ x → 1 ≤ y → x + y ≤ x*y + 1",
    "(f : Nat → R) (n : Nat) : 2 * f n * f (n + 1) ≤ f n ^ 2 + f (n + 1) ^ 2",
    "(a b c : R) (h : a + b + c = 3) : 3 ≤ a^2 + b^2 + c^2",
    "(x y : R) : 0 ≤ x^4*y^2 + x^2*y^4 - 3*x^2*y^2 + 1",
    "(x : R) (h : 0 ≤ x^3) : 0 ≤ x",
    f"{POSITIVE} : 8*a*b*c ≤ (a + b)*(b + c)*(c + a)",
    f"{POSITIVE} : 3/2 ≤ a/(b + c) + b/(c + a) + c/(a + b)",
    f"{POSITIVE} (h : a + b + c = 1) : 9 ≤ 1/a + 1/b + c⁻¹",
    "(x : R) (h : x < 0) : x + 1/x ≤ -2",
    "(x : R) (h : x ≠ 0) : ¬ x^2 + 1/x^2 < 2",
    "(a b : R) (ha : 0 < a) (h : 1/a ≤ b) : 2 ≤ a + b",
    f"{POSITIVE} : (a + b)/3 ≤ a^3/(a^2 + a*b + b^2) + b^3/(b^2 + a*b + a^2)",
    "(x : R) (h : 0 < x) : 1/(1 + 1/x) < 1",
    "(x : R) : x/(x^2 + 1) ≤ 0.5",
    "(a b : R) : a*b ≤ max (a^2) (b^2)",
]
OVER_INTEGERS = [
    "(a b : Int) : a*b ≤ a^2 + b^2",
    "(a b : Int) (ha : 0 < a) (h : 0 ≤ a*b) : 0 ≤ b",
    "(a : Int) (h : 0 < a) : a ≤ a^2",
    "(a : Int) : a ≤ a^2",
    "(a b : Nat) : a^2*b + a*b^2 ≤ a^3 + b^3",
    "(a b : Nat) (h : b ≤ a) : (a - b)^2 ≤ a^2",
]
WITH_CORE = ["(x : R) : 2 * x.abs ≤ x^2 + 1"]
WITH_MATHLIB = [
    "(x : R) : 2 * |x| ≤ x^2 + 1",
    "(x y : R) : |x + y| ≤ |x| + |y|",
    "(a b : R) (ha : 0 ≤ a) (hb : 0 ≤ b) : 2 * √(a*b) ≤ a + b",
    "(x : R) : 1 / √(x^2 + 1) ≤ 1",
    "(x : R) (h : x ∈ Set.Icc 0 1) : x^2 ≤ x",
    "(x : R) (h : x ∈ Set.Ioi 1) : x < x^2",
    "(n : ℕ) (x : R) (h : 1 ≤ n) : x^2 ≤ n * x^2 + n",
]


def prove_all(folder: Project, header: str, carrier: str, statements: list[str]) -> list[str]:
    """Each statement's proof, once plain Lean has accepted them all."""
    theorems = (f"theorem t{i} {s} := by\n  sorry\n" for i, s in enumerate(statements))
    file = folder.write(header + re.sub(r"\bR\b", carrier, "\n".join(theorems)))
    answers = folder.prove("--only", "sos", "--write", "--timeout", "60", file)
    assert [s for s, a in zip(statements, answers, strict=True) if a["status"] != "proved"] == []
    text = file.read_text()
    assert "llm_ineq" not in text
    assert max(len(line) for line in text.splitlines() if line.startswith(" ")) <= 100
    folder.assert_accepted(text)
    return [answer["proof"] for answer in answers]


def test_core_lean_alone(folder: Project) -> None:
    prove_all(folder, "", "Rat", OVER_FIELDS + OVER_INTEGERS + WITH_CORE)


def test_an_abstract_ring(folder: Project) -> None:
    classes = "[CommRing A] [LE A] [LT A] [LawfulOrderLT A] [IsLinearOrder A] [OrderedRing A]"
    header = f"open Lean.Grind Std\nvariable {{A : Type}} {classes}\n"
    cancelled = "(a b : R) (ha : 0 < a) (h : 0 < a*b) : 0 < b"
    prove_all(folder, header, "A", [OVER_FIELDS[0], cancelled])


def test_mathlib(mathlib: Project) -> None:
    modules = ["Analysis.Real.Sqrt", "Tactic.Linarith", "Tactic.Positivity", "Tactic.FieldSimp"]
    header = "".join(f"import Mathlib.{module}\n" for module in modules)
    proofs = prove_all(mathlib, header, "ℝ", OVER_FIELDS + OVER_INTEGERS + WITH_MATHLIB)
    assert re.fullmatch(r"linarith \[sq_nonneg .*\]", proofs[0])
