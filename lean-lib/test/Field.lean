import Tiller

/-!
Every form of goal, hypothesis and certificate over an ordered field. `tests/test_library.py` checks
this file as it stands, and again with a concrete type in place of the variable.
-/

variable {R : Type} [Lean.Grind.Field R] [LE R] [LT R] [Std.LawfulOrderLT R] [Std.IsLinearOrder R] [Lean.Grind.OrderedRing R]
set_option linter.unusedSectionVars false

/-! ### Goals -/

theorem le (a b c : R) : a*b + b*c + c*a ≤ a^2 + b^2 + c^2 := by
  llm_ineq 1/2*(a - b)^2 + 1/2*(b - c)^2 + 1/2*(a - c)^2

/-- info: 'le' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs in #print axioms le

theorem lt (x : R) : x < x^2 + 1 := by llm_ineq (x - 1/2)^2 + 3/4
theorem ge (x : R) : x^2 + 1 ≥ 2*x := by llm_ineq (x - 1)^2
theorem gt (x : R) : x^2 + 2 > 2*x := by llm_ineq (x - 1)^2 + 1
theorem ne (x : R) : x^2 ≠ -1 := by llm_ineq x^2 + 1
theorem ne_below (x : R) : -1 ≠ x^2 := by llm_ineq -(x^2 + 1)
theorem identity (a b : R) : (a + b)^2 = a^2 + 2*a*b + b^2 := by llm_ineq 0
theorem equation (a b : R) (h : a + b = 1) : a^2 - b^2 = a - b := by llm_ineq (a - b)*h
theorem both_sides (a b : R) (h : a ≤ b) (g : b ≤ a) : 2*a = 2*b := by llm_ineq ⟨2*h, 2*g⟩
theorem false_goal (x : R) (h : x^2 < 0) : False := by llm_ineq h + x^2
theorem not_lt' (x : R) : ¬ x^2 < 0 := by llm_ineq x^2
theorem not_le' (x : R) : ¬ x^2 + 1 ≤ 0 := by llm_ineq x^2 + 1
theorem not_eq' (x : R) : ¬ x^2 + 1 = 0 := by llm_ineq x^2 + 1
theorem not_ne' (x : R) (h : x = 1) : ¬ x ≠ 1 := by llm_ineq h
theorem not_and'' (x : R) : ¬ (x < 0 ∧ 1 < x) := by llm_ineq ‹x < 0› + ‹1 < x› + 1
theorem conjunction (x : R) (h : 1 ≤ x) : (0 < x ∧ x ≤ x^2) ∧ x = x := by llm_ineq ⟨h + 1, h*(h + 1), ⟨0, 0⟩⟩
theorem binders : ∀ (x y : R) (_h : 0 ≤ x), 0 ≤ y → 0 ≤ x*y := by llm_ineq _h * ‹0 ≤ y›
theorem paper (I x y : R) (h₁ : I = x^2 - 2*x*y + 2*y^2) : I ≥ 0 := by llm_ineq (x - y)^2 + y^2 + h₁
theorem constants : (2 : R)/3 < 3/4 := by llm_ineq 1/12

/-! ### Atoms and hypotheses -/

theorem application (f : Nat → R) (n : Nat) : 2 * f n * f (n + 1) ≤ f n ^ 2 + f (n + 1) ^ 2 := by
  llm_ineq (f n - f (n + 1))^2
theorem variable_exponent (x : R) (n : Nat) : 2 * x^n ≤ (x^n)^2 + 1 := by llm_ineq (x^n - 1)^2
theorem inaccessible : ∀ x : R, 0 ≤ x^2 := by intros; llm_ineq x^2
theorem unicode (α₁ «a b» : R) : 0 ≤ α₁^2 + «a b»^2 := by llm_ineq α₁^2 + «a b»^2
theorem parts (x : R) (h : 0 ≤ x ∧ x ≤ 1 ∧ True) : x^2 ≤ x := by llm_ineq h.1 * h.2.1
theorem impossible : ∀ x : R, x^2 < 0 → False := by llm_ineq ‹x^2 < 0› + x^2
theorem impossible_at_once : ∀ x : R, x < x → False := by llm_ineq ‹x < x›
theorem huge_hypothesis (x : R) (_ : 0 < (x^100)^100) : 0 ≤ x^2 := by llm_ineq x^2
theorem negated (x : R) (h : ¬ x ≤ 1) : 0 < x := by llm_ineq h + 1
theorem unrelated (p : Prop) (_ : p) (s : String) (_ : s = "") (x : R) : 0 ≤ x^4 := by llm_ineq x^4
theorem local_definition (x : R) : 0 ≤ x^2 + 1 := by
  let y := x^2
  show 0 ≤ y + 1
  llm_ineq x^2 + 1 + ‹y = x^2›
theorem closed_exponent (x : R) : 0 ≤ x^(2*2) + x^(3 - 1) + x^2^3 := by llm_ineq x^4 + x^(1 + 1) + x^8
theorem integer_exponent (x : R) (h : 0 < x) : 2 ≤ x^(2 : Int) + x^(-2 : Int) := by llm_ineq (x^2 - 1)^2 / h^2

/-! ### Evident signs -/

theorem products (a b c : R) (ha : 0 ≤ a) (hb : 0 ≤ b) (heq : a + b = 1) : 0 ≤ 1 + c^2 - a^2 - b^2 := by
  llm_ineq 2*ha*hb + c^2 - (a + b + 1)*heq
theorem variables_as_facts (a b : R) (_ : 0 < a) (_ : 0 < b) : 0 < a*b + a^3 := by llm_ineq a*b + a^3
theorem multiple_of_fact (a b : R) (_ : a < b) : 0 < b - a := by llm_ineq (3*b - 3*a)/3
theorem two_negatives (a b : R) (_ : a < 0) (_ : b < 0) : 0 < a*b := by llm_ineq a*b
theorem strict_square (x : R) (h : x ≠ 1) : 2*x < x^2 + 1 := by llm_ineq h^2
theorem two_facts_meet (x : R) (_ : 0 ≤ x) (_ : x ≠ 0) : 0 < x := by llm_ineq x
theorem motzkin (x y : R) : 0 ≤ x^4*y^2 + x^2*y^4 - 3*x^2*y^2 + 1 := by
  llm_ineq ((x^2*y - y)^2 + (x*y^2 - x)^2 + (x^2*y^2 - 1)^2 + 1/4*(x*y^3 - x^3*y)^2
    + 3/4*(x*y^3 + x^3*y - 2*x*y)^2) / (x^2 + y^2 + 1)

/-! ### Division -/

theorem nesbitt (a b c : R) (ha : 0 < a) (hb : 0 < b) (hc : 0 < c) : 3/2 ≤ a/(b + c) + b/(c + a) + c/(a + b) := by
  llm_ineq ((ha + hb)*(a - b)^2 + (hb + hc)*(b - c)^2 + (ha + hc)*(a - c)^2) / (2*(a + b)*(b + c)*(a + c))

/-- info: 'nesbitt' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs in #print axioms nesbitt

theorem inverse (x : R) (h : 0 < x) : 2 ≤ x + x⁻¹ := by llm_ineq (x - 1)^2 * h⁻¹
theorem negative_divisor (x : R) (h : x < 0) : x + 1/x ≤ -2 := by llm_ineq (x + 1)^2 / h
theorem nonzero_divisor (x : R) (h : x ≠ 0) : 2 ≤ x^2 + 1/x^2 := by llm_ineq (x - 1/h)^2
theorem nested (x : R) (h : 0 < x) : 1/(1 + 1/x) < 1 := by llm_ineq 1/(h + 1)
theorem quotient_in_fact (a b : R) (h : 1/a ≤ b) (ha : 0 < a) : 1 ≤ a*b := by llm_ineq ha*h
theorem opaque_quotient (x y : R) : 2*(x/y) ≤ (x/y)^2 + 1 := by llm_ineq (x/y - 1)^2
theorem opaque_sign (x y : R) (hx : 0 ≤ x) (_ : 0 ≤ y) : 0 ≤ x/y := by llm_ineq hx/y
theorem by_zero (x : R) : x/0 = 0 := by llm_ineq 0
theorem maybe_zero (x : R) : x/x ≤ 1 := by llm_ineq if h : x = 0 then 1 else 0
theorem multiplier (x y : R) : 0 ≤ x^2 + y^2 := by
  llm_ineq if h : x^2 + y^2 = 0 then h else (x^2 + y^2)^2 / (x^2 + y^2)

/-! ### Steps -/

theorem lemma_first (x : R) (h : 2 ≤ x) : 1/(x - 1) ≤ 1 := by
  llm_ineq have pos : 0 < x - 1 := h + 1; h / pos
theorem lemmas_on_lines (x : R) (h : 2 ≤ x) : 1 < x^2 := by
  llm_ineq
    have : 1 < x := h + 1
    have sum : 0 < x + 1 := this + 2
    this * sum
theorem lemma_frees_fact (x y : R) (h : 1/(x - 1) = y) (g : 2 ≤ x) : y*(x - 1) = 1 := by
  llm_ineq have pos : 1 < x := g + 1; -pos*h
theorem cases (x : R) (h : 0 ≤ x^3) : 0 ≤ x := by
  llm_ineq if g : 0 ≤ x then g else absurd h + g^3
theorem unnamed_cases (x : R) : -1 ≤ x^3 + x^4 + x^2 := by
  llm_ineq if x < 0 then (x^2 + x/2)^2 + 3/4*x^2 + 1 else x^3 + x^4 + x^2 + 1
theorem absurd_first (x y : R) (h : x < x) : y < 0 ∧ 0 < y := by llm_ineq absurd h
theorem hole (a b c : R) (h : 2*a + 2*b + 2*c = 6) : 3 ≤ a^2 + b^2 + c^2 := by
  llm_ineq ((a - b)^2 + (b - c)^2 + (a - c)^2)/3 + _ * h
theorem hole_in_quotient (a b : R) (ha : 0 < a) (hb : 0 < b) (h : a + b = 1) : 4 ≤ 1/a + 1/b := by
  llm_ineq ((a - b)^2 + _ * h) / (ha*hb)
theorem abbreviation (a b : R) : 0 ≤ (a - b)^2 + (a - b)^4 := by llm_ineq let d := a - b; d^2 + d^4
theorem typed_numerals (a : R) : 0 ≤ 2*a^2 := by llm_ineq (2 : R) * a^(2 : Nat)

/-! ### Casts -/

section
attribute [local instance] Lean.Grind.Semiring.natCast Lean.Grind.Ring.intCast

theorem nat_cast (n : Nat) (x : R) (h : 2 < n) : 3 * x^2 ≤ n * x^2 := by llm_ineq (n - 3) * x^2
theorem pushed_cast (m n : Nat) : ((2*m*n : Nat) : R) ≤ (m^2 + n^2 + 0 : Nat) := by llm_ineq (m - n)^2
theorem int_cast (m : Int) (h : 0 ≤ m) : ((-m : Int) : R) ≤ (m*m - 0 : Int) := by llm_ineq m^2 + h
end
