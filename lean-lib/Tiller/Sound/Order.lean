module
public import Tiller.Sign

/-! What signs mean in an ordered ring, and that their arithmetic is right. -/

@[expose] public section

namespace Tiller.Sign
open Lean.Grind Std
attribute [local instance] Semiring.natCast Ring.intCast

set_option linter.unusedSectionVars false

/-- `x - y` has the sign. -/
def Compares {α} [LE α] [LT α] : Sign → α → α → Prop
  | neg, x, y => x < y
  | nonpos, x, y => x ≤ y
  | zero, x, y => x = y
  | nonneg, x, y => y ≤ x
  | pos, x, y => y < x
  | nonzero, x, y => x ≠ y
  | unknown, _, _ => True

/-- `x` has the sign. -/
def Holds {α} [CommRing α] [LE α] [LT α] (s : Sign) (x : α) : Prop := s.Compares x 0

section
variable {α} [CommRing α] [LE α] [LT α] [LawfulOrderLT α] [IsLinearOrder α] [OrderedRing α]

/-- Every number has one of three signs, and that one decides which others it has. -/
private theorem exact_sign (x : α) : ∃ e ∈ [neg, zero, pos], ∀ s : Sign, s.Holds x ↔ e.implies s := by
  rcases LinearOrder.trichotomy x 0 with h | h | h
  · have := Preorder.le_of_lt h; have := Preorder.not_ge_of_lt h; have := Preorder.not_gt_of_lt h
    have := Preorder.ne_of_lt h
    exact ⟨neg, by decide, fun s => by cases s <;> simp [Holds, Compares, implies, *]⟩
  · exact ⟨zero, by decide, fun s => by cases s <;> simp [Holds, Compares, implies, h, Preorder.lt_irrefl, le_refl]⟩
  · have := Preorder.le_of_lt h; have := Preorder.not_ge_of_lt h; have := Preorder.not_gt_of_lt h
    have := Preorder.ne_of_gt h
    exact ⟨pos, by decide, fun s => by cases s <;> simp [Holds, Compares, implies, *]⟩

/-- With this, `decide` settles any statement about all signs. -/
private local instance (p : Sign → Prop) [DecidablePred p] : Decidable (∀ s, p s) :=
  decidable_of_iff (∀ s ∈ [neg, nonpos, zero, nonneg, pos, nonzero, unknown], p s)
    ⟨fun h s => h s (by cases s <;> decide), fun h s _ => h s⟩

variable {s t : Sign} {x y : α}

theorem Holds.weaken (h : s.Holds x) (weaker : s.implies t) : t.Holds x := by
  obtain ⟨e, -, iff⟩ := exact_sign x
  rw [iff] at *
  clear iff; revert e s t; decide +kernel

/-- To be right of `x` and `y`, an operation need only be monotone and right on their exact signs. -/
private theorem of_exact {z : α} (f : Sign → Sign → Sign) (hx : s.Holds x) (hy : t.Holds y)
    (monotone : ∀ a ∈ [neg, zero, pos], ∀ b ∈ [neg, zero, pos], ∀ s, a.implies s → ∀ t, b.implies t → (f a b).implies (f s t))
    (exact : ∀ a ∈ [neg, zero, pos], ∀ b ∈ [neg, zero, pos], a.Holds x → b.Holds y → (f a b).Holds z) :
    (f s t).Holds z := by
  obtain ⟨a, ha, ia⟩ := exact_sign x
  obtain ⟨b, hb, ib⟩ := exact_sign y
  have refl : ∀ s : Sign, s.implies s := by decide
  exact (exact a ha b hb ((ia a).2 (refl a)) ((ib b).2 (refl b))).weaken
    (monotone a ha b hb s ((ia s).1 hx) t ((ib t).1 hy))

theorem Holds.add (hx : s.Holds x) (hy : t.Holds y) : (s.add t).Holds (x + y) := by
  refine of_exact Sign.add hx hy (by decide +kernel) ?_
  have below := @OrderedAdd.add_lt_add α _ _ _ _ _ _ x 0 y 0
  have above := @OrderedAdd.add_lt_add α _ _ _ _ _ _ 0 x 0 y
  rw [Semiring.add_zero] at below above
  simp +contextual [Holds, Compares, Sign.add, Semiring.add_zero, AddCommMonoid.zero_add, below, above]

theorem Holds.mul (hx : s.Holds x) (hy : t.Holds y) : (s.mul t).Holds (x * y) := by
  refine of_exact Sign.mul hx hy (by decide +kernel) ?_
  simp +contextual [Holds, Compares, Sign.mul, flip, Semiring.mul_zero, Semiring.zero_mul, OrderedRing.mul_pos,
    OrderedRing.mul_pos_of_neg_of_neg, OrderedRing.mul_neg_of_pos_of_neg, OrderedRing.mul_neg_of_neg_of_pos]

theorem Holds.flip (h : s.Holds x) : s.flip.Holds (-x) := by
  simpa only [← Ring.neg_eq_neg_one_mul, Sign.mul] using Holds.mul (s := neg) (OrderedRing.neg_one_lt_zero (R := α)) h

theorem Holds.square (h : s.Holds x) : s.square.Holds (x * x) := by
  obtain ⟨e, exact, iff⟩ := exact_sign x
  have own : e.Holds x := (iff e).2 (by cases e <;> rfl)
  refine (own.mul own).weaken ?_
  rw [iff] at h
  clear iff own; revert e s; decide +kernel

theorem Holds.pow (h : s.Holds x) (k : Nat) : (s.pow k).Holds (x ^ k) := by
  have one : pos.Holds (x ^ 0) := by rw [Semiring.pow_zero]; exact OrderedRing.zero_lt_one
  have odd (n : Nat) : s.Holds (x ^ (2 * n + 1)) := by
    induction n with
    | zero => rwa [Semiring.pow_one]
    | succ n ih =>
      rw [show 2 * (n + 1) + 1 = 2 * n + 1 + 2 from rfl, Semiring.pow_add, Semiring.pow_two]
      exact (ih.mul h.square).weaken (by cases s <;> rfl)
  have even (n : Nat) : s.square.Holds (x ^ (2 * n + 2)) := by
    induction n with
    | zero => rw [Semiring.pow_two]; exact h.square
    | succ n ih =>
      rw [show 2 * (n + 1) + 2 = 2 * n + 2 + 2 from rfl, Semiring.pow_add, Semiring.pow_two]
      exact (ih.mul h.square).weaken (by cases s <;> rfl)
  simp only [Sign.pow, Bool.cond_eq_ite, Nat.beq_eq, show k.mod 2 = k % 2 from rfl]
  split
  · subst k; exact one
  split
  · exact (show 2 * (k / 2 - 1) + 2 = k by omega) ▸ even _
  · exact (show 2 * (k / 2) + 1 = k by omega) ▸ odd _

theorem Holds.meet (hs : s.Holds x) (ht : t.Holds x) : (s.meet t).Holds x := by
  obtain ⟨e, exact, iff⟩ := exact_sign x
  rw [iff] at *
  clear iff; revert e s t; decide +kernel

theorem not_holds (known : s ≠ unknown) : ¬s.Holds x ↔ s.opposite.Holds x := by
  obtain ⟨e, exact, iff⟩ := exact_sign x
  rw [iff, iff]
  clear iff; revert e s; decide +kernel

/-- A positive factor does not change the sign. -/
theorem holds_mul_pos (positive : pos.Holds y) : s.Holds (x * y) ↔ s.Holds x := by
  have forward {s : Sign} (h : s.Holds x) : s.Holds (x * y) := (h.mul positive).weaken (by cases s <;> rfl)
  refine ⟨fun h => ?_, forward⟩
  by_cases known : s = unknown
  · subst s; trivial
  · exact Classical.byContradiction fun other => (not_holds known).2 (forward ((not_holds known).1 other)) h

end
end Tiller.Sign
