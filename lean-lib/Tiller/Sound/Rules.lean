module
public import Tiller.Checker.Identity
public import Tiller.Sound.Order
import Tiller.Sound.Kronecker

/-!
The rules from which the tactic builds its proofs. Each side condition is a `check` for the kernel.
The tactic passes every argument, so their order here is part of its code.
-/

@[expose] public section

namespace Tiller
open Lean.Grind Std Sign

set_option linter.unusedSectionVars false

/-- Every fact is true. -/
def Facts.Hold {α} [CommRing α] [LE α] [LT α] (atoms : Nat → α) : Facts → Prop
  | nil => True
  | cons s t rest => s.Holds (t.denote atoms) ∧ rest.Hold atoms

/-- `x` is `n / d`, and `d` is positive. -/
structure Ratio {α} [CommRing α] [LE α] [LT α] (atoms : Nat → α) (x : α) (n d : Term) : Prop where
  positive : pos.Holds (d.denote atoms)
  equal : x * d.denote atoms = n.denote atoms

section Ring
variable {α} [CommRing α] [LE α] [LT α] [LawfulOrderLT α] [IsLinearOrder α] [OrderedRing α] (atoms : Nat → α)

private theorem Term.denote_of_beq {t u : Term} (h : t.beq u) : t.denote atoms = u.denote atoms := by
  induction t generalizing u <;> cases u <;> try exact Bool.noConfusion h
  case num.num | atom.atom => rw [Nat.eq_of_beq_eq_true h]
  case add.add f g _ _ | sub.sub f g _ _ | mul.mul f g _ _ =>
    simp only [denote, f (Bool.and_eq_true_iff.1 h).1, g (Bool.and_eq_true_iff.1 h).2]
  case pow.pow f _ _ =>
    simp only [denote, f (Bool.and_eq_true_iff.1 h).2, Nat.eq_of_beq_eq_true (Bool.and_eq_true_iff.1 h).1]
  case neg.neg f u | sq.sq f u | cite.cite f _ u => simp only [denote, @f u h]

private theorem Facts.holds_of_give {facts : Facts} (hold : facts.Hold atoms) {s : Sign} {t : Term}
    (h : facts.give s t) : s.Holds (t.denote atoms) := by
  induction facts with
  | nil => exact Bool.noConfusion h
  | cons s u rest ih =>
    rcases Bool.or_eq_true_iff.1 h with h | h
    · have ⟨same, weaker⟩ := Bool.and_eq_true_iff.1 h
      exact Term.denote_of_beq atoms same ▸ hold.1.weaken weaker
    · exact ih hold.2 h

/-- The evident sign is right. -/
theorem Term.holds_sign {facts : Facts} (hold : facts.Hold atoms) (t : Term) : (t.sign facts).Holds (t.denote atoms) := by
  induction t with
  | num n =>
    cases n with
    | zero => rfl
    | succ n =>
      exact (Semiring.ofNat_succ (α := α) n ▸ Holds.add (s := nonneg) (t := pos) (OrderedRing.ofNat_nonneg n) OrderedRing.zero_lt_one :
        pos.Holds (OfNat.ofNat (n + 1) : α))
  | atom => trivial
  | add _ _ ha hb => exact ha.add hb
  | sub _ _ ha hb => simpa only [denote, sign, Ring.sub_eq_add_neg] using ha.add hb.flip
  | mul _ _ ha hb => exact ha.mul hb
  | neg _ ha => exact ha.flip
  | pow _ k ha => exact ha.pow k
  | sq a => exact Holds.square (s := unknown) (x := a.denote atoms) trivial
  | cite s a =>
    simp only [sign]
    cases h : facts.give s a
    · trivial
    · exact Facts.holds_of_give atoms hold (t := a) h

/-- The checker is sound. -/
theorem check_sound {facts : Facts} (hold : facts.Hold atoms) {r : Radix} {s : Sign} {a b : Term}
    (h : check facts r s a b) : a.denote atoms = b.denote atoms ∧ s.Holds (b.denote atoms) := by
  simp only [check, Bool.and'_eq_and, Bool.and_eq_true] at h
  exact ⟨AddCommGroup.sub_eq_zero_iff.1 (Term.denote_of_vanishes atoms h.2), (b.holds_sign atoms hold).weaken h.1⟩

theorem Facts.hold_cons (s : Sign) (t : Term) (rest : Facts) (h : s.Holds (t.denote atoms)) (hold : rest.Hold atoms) :
    (cons s t rest).Hold atoms := ⟨h, hold⟩

/-- The Positivstellensatz: `t` has the sign of `sum` if `t * multiplier` is `sum`. -/
theorem Sign.holds_of_check (s : Sign) (t multiplier sum : Term) (facts : Facts) (hold : facts.Hold atoms) (r : Radix)
    (h : check facts r s (t.mul multiplier) sum) (positive : (multiplier.sign facts).implies pos) :
    s.Holds (t.denote atoms) :=
  have ⟨same, holds⟩ := check_sound atoms hold h
  (holds_mul_pos ((multiplier.holds_sign atoms hold).weaken positive)).1 (same.symm ▸ holds : s.Holds ((t.mul multiplier).denote atoms))

theorem Sign.holds_meet (s t : Sign) (a : Term) (hs : s.Holds (a.denote atoms)) (ht : t.Holds (a.denote atoms)) :
    (s.meet t).Holds (a.denote atoms) := hs.meet ht

theorem Sign.by_cases (s : Sign) (a : Term) (goal : Prop) (yes : s.Holds (a.denote atoms) → goal)
    (no : s.opposite.Holds (a.denote atoms) → goal) : goal :=
  Classical.byCases yes fun h => no ((not_holds (by rintro rfl; exact h trivial)).1 h)

theorem Sign.absurd (goal : Prop) (h : nonzero.Holds ((Term.num 0).denote atoms)) : goal := (h rfl).elim

namespace Ratio

theorem poly (t : Term) : Ratio atoms (t.denote atoms) t (.num 1) := ⟨OrderedRing.zero_lt_one, Semiring.mul_one _⟩

theorem regroup (start rest : Term) : Ratio atoms ((rest.onto start).denote atoms) (start.add rest) (.num 1) := by
  suffices (rest.onto start).denote atoms = (start.add rest).denote atoms from this ▸ poly atoms _
  induction rest generalizing start with
  | add a b ha hb => exact (hb _).trans ((congrArg (· + _) (ha start)).trans (Semiring.add_assoc ..))
  | neg => exact Ring.sub_eq_add_neg ..
  | _ => rfl

variable (x : α) (n d : Term) (h : Ratio atoms x n d)
include h

theorem to_numerator (s : Sign) (holds : s.Holds x) : s.Holds (n.denote atoms) :=
  h.equal ▸ (holds_mul_pos h.positive).2 holds

theorem of_numerator (s : Sign) (holds : s.Holds (n.denote atoms)) : s.Holds x :=
  (holds_mul_pos h.positive).1 (h.equal ▸ holds)

theorem congr (y : α) (same : y = x) : Ratio atoms y n d := same ▸ h

theorem widen (m e : Term) (facts : Facts) (hold : facts.Hold atoms) (r : Radix) (ok : check facts r pos (d.mul m) e) :
    Ratio atoms x (n.mul m) e :=
  have ⟨same, positive⟩ := check_sound atoms hold ok
  ⟨positive, same ▸ (Semiring.mul_assoc ..).symm.trans (congrArg (· * _) h.equal)⟩

theorem add (y : α) (m : Term) (g : Ratio atoms y m d) : Ratio atoms (x + y) (n.add m) d :=
  ⟨h.positive, by rw [Semiring.right_distrib, h.equal, g.equal]⟩

theorem neg : Ratio atoms (-x) n.neg d := ⟨h.positive, by rw [Ring.neg_mul, h.equal]⟩

theorem sub (y : α) (m : Term) (g : Ratio atoms y m d) : Ratio atoms (x - y) (n.sub m) d :=
  ⟨h.positive, by rw [Ring.sub_eq_add_neg, Semiring.right_distrib, Ring.neg_mul, h.equal, g.equal, ← Ring.sub_eq_add_neg]⟩

theorem mul (y : α) (m e : Term) (g : Ratio atoms y m e) : Ratio atoms (x * y) (n.mul m) (d.mul e) :=
  ⟨h.positive.mul g.positive, by
    change _ * (d.denote atoms * e.denote atoms) = n.denote atoms * m.denote atoms
    rw [← h.equal, ← g.equal, Semiring.mul_assoc, Semiring.mul_assoc, CommSemiring.mul_left_comm y]⟩

theorem pow (k : Nat) : Ratio atoms (x ^ k) (n.pow k) (d.pow k) :=
  ⟨(h.positive.pow k).weaken (by unfold Sign.pow; cases k.beq 0 <;> cases (k.mod 2).beq 0 <;> rfl),
    (CommSemiring.mul_pow ..).symm.trans (congrArg (· ^ k) h.equal)⟩

end Ratio
end Ring

section Field
variable {α} [Field α] [LE α] [LT α] [LawfulOrderLT α] [IsLinearOrder α] [OrderedRing α]

theorem Sign.holds_inv (s : Sign) (x : α) (h : s.Holds x) : s.Holds x⁻¹ := by
  open Field.IsOrdered in
  cases s <;> simp_all only [Holds, Compares, inv_pos_iff, inv_neg_iff, inv_nonneg_iff, inv_nonpos_iff,
    Field.inv_eq_zero_iff, ne_eq, not_false_eq_true]

theorem Ratio.inv (atoms : Nat → α) (x : α) (n d : Term) (h : Ratio atoms x n d) (above below : Term) (facts : Facts)
    (hold : facts.Hold atoms) (r : Radix) (ok : check facts r pos (n.mul above) (below.mul d)) :
    Ratio atoms x⁻¹ above below := by
  have ⟨same, product⟩ := check_sound atoms hold ok
  have positive : pos.Holds (below.denote atoms) := (holds_mul_pos h.positive).1 product
  have cross : n.denote atoms * above.denote atoms = below.denote atoms * d.denote atoms := same
  have cancelled : x * above.denote atoms = below.denote atoms :=
    AddCommGroup.sub_eq_zero_iff.1 <| (holds_mul_pos (s := zero) h.positive).1 <| by
      have := h.equal
      change _ = _
      grobner
  have nonzero : x ≠ 0 := fun zero => Preorder.ne_of_gt positive (by rw [← cancelled, zero, Semiring.zero_mul])
  exact ⟨positive, by rw [← cancelled, ← Semiring.mul_assoc, Field.inv_mul_cancel nonzero, Semiring.one_mul]⟩

theorem Ratio.inv_zero (atoms : Nat → α) (x : α) (h : zero.Holds x) : Ratio atoms x⁻¹ (.num 0) (.num 1) :=
  congr atoms _ _ _ (poly atoms (.num 0)) _ (holds_inv zero x h)

end Field
end Tiller
