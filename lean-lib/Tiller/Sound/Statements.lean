module
public import Tiller.Sound.Order

/-! The lemmas by which the reifier reads relations and literals, and the defining facts of atoms. -/

@[expose] public section

namespace Tiller
open Lean.Grind Std Sign
attribute [local instance] Semiring.natCast Ring.intCast

set_option linter.unusedSectionVars false

/-- `m` is the greater of `a` and `b`. -/
def IsMax {α} [LE α] (m a b : α) : Prop := a ≤ m ∧ b ≤ m ∧ (b ≤ a → m = a) ∧ (a ≤ b → m = b)

/-- `m` is the lesser of `a` and `b`. -/
def IsMin {α} [LE α] (m a b : α) : Prop := m ≤ a ∧ m ≤ b ∧ (a ≤ b → m = a) ∧ (b ≤ a → m = b)

section Ring
variable {α} [CommRing α] [LE α] [LT α] [LawfulOrderLT α] [IsLinearOrder α] [OrderedRing α]

private theorem compares_iff (s : Sign) (x y : α) : s.Compares x y ↔ s.Holds (x - y) := by
  cases s <;> simp only [Holds, Compares, OrderedAdd.sub_nonneg_iff, OrderedAdd.sub_pos_iff, ne_eq,
    AddCommGroup.sub_eq_zero_iff]
  · rw [← Std.not_le, ← Std.not_le, OrderedAdd.sub_nonneg_iff]
  · rw [← Std.not_lt, ← Std.not_lt, OrderedAdd.sub_pos_iff]

theorem Sign.compares_sub (p : Prop) (s : Sign) (x y : α) (h : p ↔ s.Compares x y) : p ↔ s.Holds (x - y) :=
  h.trans (compares_iff s x y)

theorem Sign.compares_not (p : Prop) (s : Sign) (x y : α) (known : (s matches unknown) = false)
    (h : p ↔ s.Compares x y) : ¬p ↔ s.opposite.Compares x y := by
  rw [h, compares_iff, compares_iff, not_holds (by rintro rfl; cases known)]

theorem Sign.compares_intCast (s : Sign) (x y : Int) : s.Compares x y ↔ s.Compares (x : α) y := by
  have le (a b : Int) : (a : α) ≤ b ↔ a ≤ b := ⟨OrderedRing.le_of_intCast_le_intCast a b, fun h => by
    simpa only [Ring.intCast_sub, OrderedAdd.sub_nonneg_iff] using
      OrderedRing.nonneg_intCast_of_nonneg (R := α) (b - a) (by omega)⟩
  have lt (a b : Int) : (a : α) < b ↔ a < b := by rw [← Std.not_le, le]; omega
  have eq : (x : α) = y ↔ x = y :=
    ⟨fun h => Int.le_antisymm ((le ..).1 (h ▸ le_refl _)) ((le ..).1 (h ▸ le_refl _)), congrArg _⟩
  cases s <;> simp only [Compares, le, lt, eq, ne_eq]

theorem Sign.compares_natCast (s : Sign) (x y : Nat) : s.Compares x y ↔ s.Compares (x : α) y := by
  rw [← Ring.intCast_natCast (α := α) x, ← Ring.intCast_natCast (α := α) y, ← compares_intCast]
  cases s <;> simp only [Compares] <;> omega

theorem Sign.holds_sub_zero (s : Sign) (x : α) (h : s.Holds x) : s.Holds (x - 0) := (compares_iff s x 0).1 h

theorem Sign.holds_antisymm (x : α) (below : nonpos.Holds x) (above : nonneg.Holds x) : zero.Holds x :=
  below.meet above

theorem natCast_nonneg (n : Nat) : 0 ≤ (n : α) := OrderedRing.natCast_nonneg

theorem intCast_add_one_le (x y : Int) (h : pos.Holds ((x : α) - y)) : (y : α) + 1 ≤ x := by
  rw [← Ring.intCast_one, ← Ring.intCast_add]
  exact (compares_intCast nonneg x (y + 1)).1 ((compares_intCast (α := α) pos x y).2 ((compares_iff ..).2 h))

theorem natCast_add_one_le (x y : Nat) (h : pos.Holds ((x : α) - y)) : (y : α) + 1 ≤ x := by
  rw [← Ring.intCast_natCast (α := α) x, ← Ring.intCast_natCast (α := α) y] at *
  exact intCast_add_one_le x y h

theorem IsMax.abs (m x : α) (h : IsMax m x (-x)) :
    0 ≤ m ∧ m ^ 2 = x ^ 2 ∧ x ≤ m ∧ -x ≤ m ∧ (0 ≤ x → m = x) ∧ (x ≤ 0 → m = -x) := by
  have up (nonneg : 0 ≤ x) : m = x := h.2.2.1 (le_trans (Holds.flip (s := .nonneg) nonneg) nonneg)
  have down (nonpos : x ≤ 0) : m = -x := h.2.2.2 (le_trans nonpos (Holds.flip (s := .nonpos) nonpos))
  refine ⟨?_, ?_, h.1, h.2.1, up, down⟩ <;> rcases le_total (a := 0) (b := x) with side | side
  · rwa [up side]
  · rw [down side]; exact Holds.flip (s := .nonpos) side
  · rw [up side]
  · rw [down side]; grobner

end Ring

theorem int_pos (x : Int) (h : pos.Holds x) : nonneg.Holds (x - 1) := Int.sub_nonneg_of_le h

theorem int_neg (x : Int) (h : neg.Holds x) : nonpos.Holds (x + 1) := h

theorem IsMax.max {α} [LE α] [IsLinearOrder α] [Max α] [MaxEqOr α] [LawfulOrderSup α] (a b : α) :
    IsMax (max a b) a b :=
  ⟨left_le_max, right_le_max, fun h => le_antisymm (max_le_iff.2 ⟨le_refl a, h⟩) left_le_max,
    fun h => le_antisymm (max_le_iff.2 ⟨h, le_refl b⟩) right_le_max⟩

theorem IsMin.min {α} [LE α] [IsLinearOrder α] [Min α] [MinEqOr α] [LawfulOrderInf α] (a b : α) :
    IsMin (min a b) a b :=
  ⟨min_le_left, min_le_right, fun h => le_antisymm min_le_left (le_min_iff.2 ⟨le_refl a, h⟩),
    fun h => le_antisymm min_le_right (le_min_iff.2 ⟨h, le_refl b⟩)⟩

theorem IsMax.rat (a b : Rat) : IsMax (Max.max a b) a b := by unfold IsMax; grind

theorem IsMin.rat (a b : Rat) : IsMin (Min.min a b) a b := by unfold IsMin; grind

theorem IsMax.ratAbs (x : Rat) : IsMax x.abs x (-x) := by unfold IsMax Rat.abs; grind

theorem IsMax.natAbs (x : Int) : IsMax (x.natAbs : Int) x (-x) := by unfold IsMax; omega

theorem nat_sub (a b : Nat) : a ≤ a - b + b ∧ (b ≤ a → a - b + b = a) ∧ (a ≤ b → a - b = 0) := by omega

theorem nat_div (a b : Nat) : b * (a / b) + a % b = a ∧ (0 < b → 0 ≤ a % b) ∧ (0 < b → a % b + 1 ≤ b) :=
  ⟨Nat.div_add_mod a b, fun _ => Nat.zero_le _, Nat.mod_lt a⟩

theorem int_div (a b : Int) : b * (a / b) + a % b = a ∧ (0 < b → 0 ≤ a % b) ∧ (0 < b → a % b + 1 ≤ b) :=
  ⟨Int.mul_ediv_add_emod a b, fun h => Int.emod_nonneg a (Int.ne_of_gt h), Int.emod_lt_of_pos a⟩

section Field
variable {α} [Field α]

theorem zpow_neg (x : α) (k : Nat) : x ^ (-(k : Int)) = (x ^ k)⁻¹ := by rw [Field.zpow_neg, Field.zpow_natCast]

variable [OfScientific α] [LawfulOfScientific α] (m k : Nat)

theorem decimal_div : (OfScientific.ofScientific m true k : α) = OfNat.ofNat m * ((10 : α) ^ k)⁻¹ := by
  rw [LawfulOfScientific.ofScientific_def, Semiring.ofNat_eq_natCast m]
  exact Field.div_eq_mul_inv ..

theorem decimal_mul : (OfScientific.ofScientific m false k : α) = OfNat.ofNat m * (10 : α) ^ k := by
  rw [LawfulOfScientific.ofScientific_def, Semiring.ofNat_eq_natCast m]
  rfl

end Field
end Tiller
