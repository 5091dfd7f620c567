module
public import Tiller.Checker.Identity

/-! Both forms in which the kernel holds a large number compute the value of a term. -/

public section

namespace Tiller
namespace Blocks

/-- The number that `p` stands for, when a block is worth `x`. -/
@[expose] def value (x : Int) : Blocks → Int
  | nil => 0
  | cons k a b rest => (a - b) * x ^ k + rest.value x

variable (x : Int)

private theorem value_neg (p : Blocks) : p.neg.value x = -p.value x := by
  induction p with
  | nil => rfl
  | cons k a b p ih => change (cons k b a p.neg).value x = _; simp only [value, ih]; grind

private theorem value_add (p q : Blocks) : (p.add q).value x = p.value x + q.value x := by
  induction p generalizing q with
  | nil => exact (Int.zero_add _).symm
  | cons k a b p ihp =>
    induction q with
    | nil => exact (Int.add_zero _).symm
    | cons l c d q ihq =>
      change value x (Bool.rec (cons l c d ((cons k a b p).add q)) (Bool.rec (cons k a b (p.add (cons l c d q)))
        (cons k (a + c - (b + d)) (b + d - (a + c)) (p.add q)) (k.beq l)) (k.ble l)) = _
      cases k.ble l
      · simp only [value, ihq]; omega
      cases h : k.beq l
      · simp only [value, ihp]; omega
      · have : ((a + c - (b + d) : Nat) - (b + d - (a + c) : Nat) : Int) = (a - b) + (c - d) := by omega
        simp only [value, ihp, this, Nat.eq_of_beq_eq_true h, Int.add_mul]; omega

private theorem value_scale (k a b : Nat) (q : Blocks) : (scale k a b q).value x = (a - b) * x ^ k * q.value x := by
  induction q with
  | nil => exact (Int.mul_zero _).symm
  | cons l c d q ih =>
    change (cons (k + l) (a * c + b * d) (a * d + b * c) (scale k a b q)).value x = _
    simp only [value, ih, Int.pow_add, Int.natCast_add, Int.natCast_mul]; grobner

private theorem value_mul (p q : Blocks) : (p.mul q).value x = p.value x * q.value x := by
  cases q with
  | nil => exact (Int.mul_zero _).symm
  | cons l c d q =>
    induction p with
    | nil => exact (Int.zero_mul _).symm
    | cons k a b p ih =>
      change (cons (k + l) (a * c + b * d) (a * d + b * c) ((scale k a b q).add (p.mul (cons l c d q)))).value x = _
      simp only [value, value_add, value_scale, ih, Int.pow_add, Int.natCast_add, Int.natCast_mul]; grobner

private theorem value_sq (p : Blocks) : p.sq.value x = p.value x * p.value x := by
  induction p with
  | nil => rfl
  | cons k a b p ih =>
    change (cons (k + k) (a * a + b * b) ((a + a) * b) ((scale k (a + a) (b + b) p).add p.sq)).value x = _
    simp only [value, value_add, value_scale, ih, Int.pow_add, Int.natCast_add, Int.natCast_mul]; grobner

private theorem value_iterate (p : Blocks) (n : Nat) : (p.iterate n).value x = p.value x ^ n := by
  induction n with
  | zero => simp [iterate, value]
  | succ n ih => exact (value_mul x p (p.iterate n)).trans (by rw [ih, Int.pow_succ, Int.mul_comm])

private theorem value_pow (p : Blocks) (n : Nat) : (p.pow n).value x = p.value x ^ n := by
  match p with
  | nil => exact value_iterate x nil n
  | cons k a b nil =>
    simp only [pow]
    cases h : b.beq 0
    · exact value_iterate ..
    · simp [value, Nat.eq_of_beq_eq_true h, Int.mul_pow, Int.pow_mul]
  | cons k a b (cons ..) =>
    simp only [pow]
    cases h : n.beq 2
    · exact value_iterate ..
    · simp only [value_sq, Nat.eq_of_beq_eq_true h, Lean.Grind.Semiring.pow_two]

theorem value_of_isZero {p : Blocks} (h : p.isZero) : p.value x = 0 := by
  induction p with
  | nil => rfl
  | cons k a b p ih =>
    have h : (a.beq b).and' p.isZero := h
    simp only [Bool.and'_eq_and, Bool.and_eq_true, Nat.beq_eq] at h
    simp [value, ih h.2, h.1]

theorem value_digit (base packed w : Nat) : (digit base packed w).value (base ^ packed) = base ^ w := by
  change ((base ^ (w % packed) : Nat) - (0 : Nat) : Int) * ((base : Int) ^ packed) ^ (w / packed) + 0 = _
  simp [← Int.pow_mul, ← Int.pow_add, Nat.mod_add_div]

theorem value_blocks (atoms : Nat → Blocks) (t : Term) :
    (t.blocks atoms).value x = t.denote fun i => (atoms i).value x := by
  induction t with
  | num n => simp [Term.blocks, value]; rfl
  | atom | cite => first | rfl | assumption
  | add a b ha hb => exact (value_add ..).trans (congr (congrArg _ ha) hb)
  | sub a b ha hb => exact (value_add ..).trans (congr (congrArg _ ha) ((value_neg ..).trans (congrArg _ hb)))
  | mul a b ha hb => exact (value_mul ..).trans (congr (congrArg _ ha) hb)
  | neg a ha => exact (value_neg ..).trans (congrArg _ ha)
  | pow a k ha => exact (value_pow ..).trans (congrArg (· ^ k) ha)
  | sq a ha => exact (value_sq ..).trans (congr (congrArg _ ha) ha)

end Blocks

variable (width excess : Nat) (atoms : Nat → Nat) (t : Term)

theorem Term.bounds_whole :
    (t.whole width excess atoms).norm = t.norm ∧ (t.whole width excess atoms).degree = t.degree width excess := by
  induction t <;> simp_all only [whole, norm, degree, and_self]

theorem Term.value_whole :
    ((t.whole width excess atoms).plus - (t.whole width excess atoms).minus : Int) = t.denote fun i => (atoms i : Int) := by
  have size (x : Whole) : (x.size : Int) = if x.minus ≤ x.plus then (x.plus - x.minus : Int) else -(x.plus - x.minus : Int) := by
    change ((x.plus - x.minus + (x.minus - x.plus) : Nat) : Int) = _
    omega
  have power (x : Whole) (k : Nat) (even : x.minus ≤ x.plus ∨ k % 2 = 0) :
      ((x.size ^ k : Nat) : Int) = (x.plus - x.minus : Int) ^ k := by
    rw [Int.natCast_pow, size]
    split
    · rfl
    · rw [Int.neg_pow, even.resolve_left ‹_›, Int.pow_zero, Int.one_mul]
  induction t with
  | num | atom => exact Int.sub_zero _
  | cite _ _ ha => exact ha
  | add a b ha hb | sub a b ha hb => simp only [denote, whole, Nat.add_eq, Nat.sub_eq] at *; omega
  | neg a ha => simp only [denote, whole] at *; omega
  | mul a b ha hb =>
    simp only [denote, ← ha, ← hb]
    simp only [whole, Nat.add_eq, Nat.mul_eq, Int.natCast_add, Int.natCast_mul]
    grobner
  | sq a ha =>
    simp only [denote, ← ha]
    exact (Int.sub_zero _).trans ((power (a.whole width excess atoms) 2 (.inr rfl)).trans (Lean.Grind.Semiring.pow_two _))
  | pow a k ha =>
    simp only [denote, ← ha]
    generalize hx : a.whole width excess atoms = x
    have : (a.pow k).whole width excess atoms = ⟨(x.keepsPositive k).rec 0 (x.size ^ k),
      (x.keepsPositive k).rec (x.size ^ k) 0, x.3 ^ k, x.4 * k⟩ := hx ▸ rfl
    rw [this]
    cases h : x.keepsPositive k <;> change (x.2.ble x.1).or' ((k % 2).beq 0) = _ at h
    · have ⟨negative, odd⟩ : ¬x.minus ≤ x.plus ∧ k % 2 = 1 := by simpa [← Bool.not_eq_true] using h
      change (0 : Int) - ((x.size ^ k : Nat) : Int) = _
      rw [Int.natCast_pow, size]
      split
      · contradiction
      rw [Int.neg_pow, odd, Int.pow_one]
      omega
    · exact (Int.sub_zero _).trans (power x k (by simpa using h))

end Tiller
