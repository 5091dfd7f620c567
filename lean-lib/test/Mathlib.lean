import Mathlib.Analysis.Real.Sqrt
import Tiller

/-! What only Mathlib can state: square roots, bars, intervals, and casts into the reals. -/

theorem am_gm (a b : ℝ) (_ : 0 ≤ a) (_ : 0 ≤ b) : 2 * √a * √b ≤ a + b := by
  llm_ineq (√a - √b)^2 - ‹√a^2 = a› - ‹√b^2 = b›

/-- info: 'am_gm' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs in #print axioms am_gm

theorem root_nonneg (x : ℝ) : 0 ≤ Real.sqrt x := by llm_ineq √x
theorem root_of_product (a b : ℝ) (ha : 0 < a) (hb : 0 < b) : 2 * √(a*b) ≤ a + b := by
  llm_ineq let r := √(a*b); ((a - b)^2 - 4*‹r^2 = a*b›) / (ha + hb + 2*r)
theorem root_as_divisor (x : ℝ) : 1 / √(x^2 + 1) ≤ 1 := by
  llm_ineq let r := √(x^2 + 1); (x^2 + ‹r^2 = x^2 + 1›) / (r * (r + 1))
theorem root_after_lemma (x : ℝ) (h : 2 ≤ x) : √(x - 1)^2 = x - 1 := by
  llm_ineq have : 1 ≤ x := h + 1; ‹√(x - 1)^2 = x - 1›
theorem root_of_negative (x : ℝ) (_ : x < 0) : √x = 0 := by llm_ineq √x
theorem root_of_two : √2 < 3/2 := by llm_ineq (1/4 + _ * ‹√2^2 = 2›) / (3/2 + √2)

theorem bars (x : ℝ) : 2 * |x| ≤ x^2 + 1 := by llm_ineq (|x| - 1)^2 - ‹|x|^2 = x^2›
theorem triangle (x y : ℝ) : |x + y| ≤ |x| + |y| := by
  llm_ineq if 0 ≤ x + y then ‹x ≤ |x|› + ‹y ≤ |y|› - ‹|x + y| = x + y›
    else ‹-x ≤ |x|› + ‹-y ≤ |y|› - ‹|x + y| = -(x + y)›
theorem integer_bars (n : ℤ) : n ≤ |n| := by llm_ineq |n| - n
theorem extremes (a b : ℝ) : min a b ≤ max a b := by llm_ineq ‹min a b ≤ a› + ‹a ≤ max a b›
theorem abstract_bars {K : Type*} [Field K] [LinearOrder K] [IsStrictOrderedRing K] (x : K) : 0 ≤ |x| + 0.5 := by
  llm_ineq |x| + 1/2

theorem closed (x : ℝ) (h : x ∈ Set.Icc 0 1) : x^2 ≤ x := by llm_ineq h.1 * h.2
theorem half_open (x : ℝ) (h : x ∈ Set.Ioc 0 1) : 1 ≤ 1/x := by llm_ineq h.2 / h.1
theorem ray (x : ℝ) (h : x ∈ Set.Ioi 1) : 1 < x^2 := by llm_ineq h * (h + 2)
theorem finite (n : ℤ) (h : n ∈ Finset.Icc 0 5) : n^2 ≤ 5*n := by llm_ineq h.1 * h.2
theorem range (i n : ℕ) (h : i ∈ Finset.range n) : i^2 < n^2 := by llm_ineq h * (h + 2*i)
theorem bounded_binder : ∀ x ∈ Set.Icc (-1 : ℝ) 1, x^2 ≤ 1 := by llm_ineq ‹-1 ≤ x› * ‹x ≤ 1›

theorem decimal (x : ℝ) : 0.5*x ≤ 0.25*x^2 + 2.5e-1 + 1e2 := by llm_ineq (0.5*x - 0.5)^2 + 100
theorem casts (n : ℕ) (m : ℤ) (h : n ≠ 0) : ((1 : ℕ) : ℝ) / n * (m^2 : ℤ) ≥ (0 : ℕ) := by llm_ineq m^2 / n
theorem naturals (a b : ℕ) : 2*a*b ≤ a^2 + b^2 := by llm_ineq (a - b)^2
theorem integers (a b : ℤ) : 2*a*b ≤ a^2 + b^2 := by llm_ineq (a - b)^2
theorem big_operator (f : ℕ → ℝ) (s : Finset ℕ) : 0 ≤ (∑ i ∈ s, f i)^2 := by llm_ineq (∑ i ∈ s, f i)^2
