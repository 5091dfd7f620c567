import Tiller

/-! Rings without division: `Int`, `Nat` and an abstract one. -/

open Lean.Grind in
theorem ring {A : Type u} [CommRing A] [LE A] [LT A] [Std.LawfulOrderLT A] [Std.IsLinearOrder A] [OrderedRing A]
    (a b c : A) : a*b + b*c + c*a ≤ a^2 + b^2 + c^2 := by
  llm_ineq 1/2*(a - b)^2 + 1/2*(b - c)^2 + 1/2*(a - c)^2

namespace OverInt

theorem le (a b : Int) : a*b ≤ a^2 + b^2 := by llm_ineq (a - b/2)^2 + 3/4*b^2
theorem lt (a : Int) : a < a^2 + 1 := by llm_ineq (a - 1/2)^2 + 3/4
theorem ge (a : Int) : a^2 + 1 ≥ 2*a := by llm_ineq (a - 1)^2
theorem gt (a : Int) : a^2 > -1 := by llm_ineq a^2 + 1
theorem ne (a : Int) : a^2 ≠ -1 := by llm_ineq a^2 + 1
theorem eq (a b : Int) (h : a ≤ b) (g : b ≤ a) : a = b := by llm_ineq ⟨h, g⟩
theorem false_goal (a : Int) (h : a^2 < 0) : False := by llm_ineq h + a^2
theorem forms : ∀ a : Int, 1 ≤ a → ¬ a^2 < a ∧ 0 < a := by llm_ineq ⟨‹1 ≤ a›^2 + ‹1 ≤ a›, ‹1 ≤ a› + 1⟩
theorem multiplier (a b : Int) (ha : 0 < a) (h : 0 ≤ a*b) : 0 ≤ b := by llm_ineq h / ha
theorem tight_fact (a : Int) (_ : 0 < a) : a ≤ a^2 := by llm_ineq a * ‹1 ≤ a›
theorem tight_cases (a : Int) : a ≤ a^2 := by llm_ineq if h : a ≤ 0 then a^2 + h else h * (a - 1)
theorem tight_lemma (a : Int) (h : 1 ≤ 2*a) : 1 ≤ a := by llm_ineq have : 0 < a := (h + 1)/2; a - 1
theorem quotient (a : Int) : 3 * (a / 3) ≤ a := by llm_ineq ‹0 ≤ a % 3› - ‹3 * (a / 3 : Int) + a % 3 = a›
theorem remainder (a b : Int) (_ : 0 < b) : a % b < b := by llm_ineq ‹a % b + 1 ≤ b› + 1
theorem maximum (a b : Int) : min a b ≤ max a b := by llm_ineq ‹min a b ≤ a› + ‹a ≤ max a b›
theorem natAbs (a : Int) : -a ≤ a.natAbs := by llm_ineq a.natAbs + a
theorem mixed (n : Nat) (a : Int) (h : 1 ≤ n) : a^2 ≤ n * a^2 := by llm_ineq h * a^2

/-- info: 'OverInt.le' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs in #print axioms le

end OverInt

namespace OverNat

theorem le (a b : Nat) : 2*a*b ≤ a^2 + b^2 := by llm_ineq (a - b)^2
theorem lt (a : Nat) : a < a.succ * (a + 1) := by llm_ineq a^2 + a + 1
theorem ge (a b : Nat) : a^3 + b^3 ≥ a^2*b + a*b^2 := by llm_ineq (a + b) * (a - b)^2
theorem gt (a : Nat) (h : a > 1) : a^2 > a := by llm_ineq h * (h + 1)
theorem ne (a : Nat) : a^2 + 1 ≠ 0 := by llm_ineq a^2 + 1
theorem eq (a b : Nat) (h : a + b = 0) : a = 0 := by llm_ineq ⟨b - h, a⟩
theorem false_goal (a : Nat) (h : a^2 + 1 ≤ a) : False := by llm_ineq h + (a - 1/2)^2 + 3/4
theorem forms : ∀ a : Nat, 1 ≤ a → ¬ a^2 < a ∧ 0 < a := by llm_ineq ⟨‹1 ≤ a› * a, ‹1 ≤ a› + 1⟩
theorem truncated (a b : Nat) (_ : b ≤ a) : (a - b)^2 + 2*a*b = a^2 + b^2 := by
  llm_ineq ((a - b : Nat) + a - b) * ‹(a - b : Nat) + b = a›
theorem truncated_cases (a b : Nat) : a - b ≤ a := by
  llm_ineq if h : b ≤ a then b - ‹(a - b : Nat) + b = a› else a - ‹(a - b : Nat) = 0›
theorem half (a : Nat) : a ≤ 2 * (a / 2) + 1 := by
  llm_ineq ‹(a % 2 : Nat) + 1 ≤ 2› + ‹2 * (a / 2 : Nat) + (a % 2 : Nat) = a›
theorem maximum (a b : Nat) : a ≤ max a b := by llm_ineq (max a b : Nat) - a

/-- info: 'OverNat.truncated' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs in #print axioms truncated

end OverNat
