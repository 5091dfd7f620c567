import Tiller

/-! What `llm_ineq` says when it refuses. -/

set_option linter.unusedVariables false

/--
error: the certificate does not add up. The claim less the certificate leaves
  -a*b
in the atoms
  a, b
If the statement has changed, put `sorry` here, then use the code action "Prove nonnegativity" or run `tiller prove`.
-/
#guard_msgs in
example (a b : Rat) : 3*a*b ≤ a^2 + b^2 := by llm_ineq (a - b)^2

/--
error: the certificate does not add up. The claim less the certificate leaves
  (-1/2*(f 0)^2*a - (f 0)*a + 1) / (a)
in the atoms
  (f 0), a
If the statement has changed, put `sorry` here, then use the code action "Prove nonnegativity" or run `tiller prove`.
-/
#guard_msgs in
example (f : Nat → Rat) (a : Rat) (ha : 0 < a) : f 0 ≤ 1/a := by llm_ineq 1/2 * (f 0)^2

/--
error: the certificate does not add up. The claim less the certificate leaves
  a^3 + 3*a^2*b + 3*a^2*c + 3*a*b^2 + 6*a*b*c + 3*a*c^2 + b^3 + 3*b^2*c + 3*b*c^2 + c^3 + 3*a^2 + 6*a*b + … (8 more terms)
in the atoms
  a, b, c
If the statement has changed, put `sorry` here, then use the code action "Prove nonnegativity" or run `tiller prove`.
-/
#guard_msgs in
example (a b c : Rat) : 0 ≤ (a + b + c + 1)^3 := by llm_ineq 0

/--
error: the certificate does not add up. The claim less the certificate leaves
  -a^2 + a
in the atoms
  a, b
If the statement has changed, put `sorry` here, then use the code action "Prove nonnegativity" or run `tiller prove`.
-/
#guard_msgs in
example (a b : Rat) (h : a + b = 1) : 0 ≤ a := by llm_ineq a^2 + _ * h

/-- error: the certificate is not evidently nonnegative: summand 2 is not evidently nonnegative -/
#guard_msgs in
example (a b : Rat) (h : 0 ≤ a) : 0 ≤ a + a*b := by llm_ineq h + h*b

/-- error: the certificate is not evidently positive -/
#guard_msgs in
example (a : Rat) : 0 < a^2 := by llm_ineq a^2

/-- error: a divisor is not evidently nonzero; settle its sign first with `have` or `if` -/
#guard_msgs in
example (a : Rat) (h : 0 ≤ a^3) : 0 ≤ a := by llm_ineq h / a^2

/--
error: the certificate does not add up. The claim less the certificate leaves
  a*(a⁻¹ : Rat) - 1
in the atoms
  a
If the statement has changed, put `sorry` here, then use the code action "Prove nonnegativity" or run `tiller prove`.
-/
#guard_msgs in
example (a : Rat) : 1 ≤ a/a := by llm_ineq 0

/-- error: ‹0 ≤ a› is neither a fact here nor evident; prove it first with `have` -/
#guard_msgs in
example (a : Rat) : 0 ≤ a := by llm_ineq ‹0 ≤ a›

/--
error: `h` is not a fact that `llm_ineq` can use; it states
  0 ≤ a ∨ a = 1
-/
#guard_msgs in
example (a : Rat) (h : 0 ≤ a ∨ a = 1) : 0 ≤ a := by llm_ineq h

/-- error: `s` has type `String`, but the goal is about `Rat` -/
#guard_msgs in
example (a : Rat) (s : String) : 0 ≤ a^2 := by llm_ineq s^2

/-- error: Unknown identifier `b` -/
#guard_msgs in
example (a : Rat) : 0 ≤ a^2 := by llm_ineq b^2

/-- error: the goal has 2 conjuncts; give a certificate for each, as `⟨…, …⟩` -/
#guard_msgs in
example (a : Rat) : 0 ≤ a^2 ∧ 0 ≤ a^4 := by llm_ineq a^2

/-- error: `⟨…⟩` is for a conjunction, or for the two sides `≤` and `≥` of an equation -/
#guard_msgs in
example (a : Rat) : 0 ≤ a^2 := by llm_ineq ⟨a^2, 0⟩

/-- error: `_` can multiply only an equation -/
#guard_msgs in
example (a : Rat) (h : 0 ≤ a) : 0 ≤ a^2 := by llm_ineq _ * h

/-- error: expected a relation: `≤`, `<`, `≥`, `>`, `=` or `≠` between two terms -/
#guard_msgs in
example (a : Rat) : 0 ≤ a^2 := by llm_ineq if h : a then 0 else 0

/-- error: a power is too large: the limits are degree 4096 and numbers of a million digits -/
#guard_msgs in
example (a : Rat) : 0 ≤ a^2 := by llm_ineq (a^4000)^4000

/-- error: a power is too large: the limits are degree 4096 and numbers of a million digits -/
#guard_msgs in
example (a : Rat) : 0 ≤ a^10^10^10 := by llm_ineq 0

/--
error: the goal is not an inequality, an equation or `False` over a linearly ordered commutative ring or `Nat`:
  xs.reverse = xs
-/
#guard_msgs in
example (xs : List Nat) : xs.reverse = xs := by llm_ineq 0

-- Subtraction on `Nat` is truncated, so this is false.
/--
error: the certificate does not add up. The claim less the certificate leaves
  (a - b : Nat) + b - a
in the atoms
  (a - b : Nat), b, a
If the statement has changed, put `sorry` here, then use the code action "Prove nonnegativity" or run `tiller prove`.
-/
#guard_msgs in
example (a b : Nat) : a - b + b = a := by llm_ineq 0

-- Division on `Int` rounds, so this is false.
/--
error: the certificate does not add up. The claim less the certificate leaves
  2*(a / 2 : Int) - a
in the atoms
  (a / 2 : Int), a, (a % 2)
If the statement has changed, put `sorry` here, then use the code action "Prove nonnegativity" or run `tiller prove`.
-/
#guard_msgs in
example (a : Int) : 2 * (a / 2) = a := by llm_ineq 0

-- An operation that is not the ring's own is an atom.
/--
error: the certificate does not add up. The claim less the certificate leaves
  -a^2 + (a * a : Rat)
in the atoms
  (a * a : Rat), a
If the statement has changed, put `sorry` here, then use the code action "Prove nonnegativity" or run `tiller prove`.
-/
#guard_msgs in
example (a : Rat) : letI : Mul Rat := ⟨fun x _ => x⟩; 0 ≤ a * a := by llm_ineq a^2
