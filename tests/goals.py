"""The Lean texts that several tests work on."""

SQUARES = "theorem squares (a b c : Rat) : a*b + b*c + c*a ≤ a^2 + b^2 + c^2 := by\n  sorry\n"
FALSE = "theorem wrong (a b : Rat) : 3*a*b ≤ a^2 + b^2 := by\n  sorry\n"
SWAP = "theorem swap (p q : Prop) (h : p ∧ q) : q ∧ p := by\n  sorry\n"
INDUCTION = """\
def total : List Nat → Nat
  | [] => 0
  | x :: xs => x + total xs

theorem total_append (xs ys : List Nat) : total (xs ++ ys) = total xs + total ys := by
  sorry
"""
# Search never ends early here, and never succeeds.
HOPELESS = "theorem fermat (a b c n : Nat) : (a+1)^(n+3) + (b+1)^(n+3) ≠ c^(n+3) := by\n  sorry\n"
# Completions have a step for it, but no proof.
NEEDS_A_MODEL = "theorem root : ∃ n : Nat, n * n = 1369 ∧ 0 < n := by\n  sorry\n"
MODELS_PROOF = "exact ⟨37, rfl, by decide⟩"
