module
import Tiller

/-! What needs more than a field: decimals, `max`, `min` and absolute values. This file is a `module`. -/

theorem decimal (x : Rat) : 0.5*x ≤ 0.25*x^2 + 2.5e-1 + 1e2 := by llm_ineq (0.5*x - 0.5)^2 + 100
theorem max_bound (a b : Rat) : a + b ≤ 2 * max a b := by llm_ineq ‹a ≤ max a b› + ‹b ≤ max a b›
theorem min_bound (a b : Rat) : min a b ≤ max a b := by llm_ineq ‹min a b ≤ a› + ‹a ≤ max a b›
public theorem max_min (a b : Rat) : max a b + min a b = a + b := by
  llm_ineq if h : a ≤ b then ‹max a b = b› + ‹min a b = a› else ‹max a b = a› + ‹min a b = b›
theorem abs_square (x : Rat) : 2 * x.abs ≤ x^2 + 1 := by llm_ineq (x.abs - 1)^2 - ‹x.abs^2 = x^2›
theorem abs_bound (x : Rat) (h : x.abs ≤ 1) : x^2 ≤ 1 := by llm_ineq (h + ‹x ≤ x.abs›) * (h + ‹-x ≤ x.abs›)
theorem abs_cases (x : Rat) (h : -1 ≤ x) (g : x ≤ 1) : x.abs ≤ 1 := by
  llm_ineq if 0 ≤ x then g - ‹x.abs = x› else h - ‹x.abs = -x›

/-- info: 'max_min' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs in #print axioms max_min

macro "square " x:term : tactic => `(tactic| (intro y; llm_ineq (y - $x)^2))
theorem from_macro (y : Rat) : ∀ z, 0 ≤ (z - y)^2 := by square y
