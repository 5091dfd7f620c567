module
public import Tiller.Checker.Identity
import Tiller.Sound.Blocks
import Tiller.Sound.Expansion

/-! A term that passes `Term.vanishes` is zero. -/

namespace Tiller
open Lean.Grind Combination
attribute [local instance] Ring.intCast

variable {α : Type _} [CommRing α]

/-! ### Small coefficients are the digits of their sum -/

def lowest : Combination Nat → Int
  | [] => 0
  | (c, 0) :: p => c + lowest p
  | (_, _ + 1) :: p => lowest p

def higher : Combination Nat → Combination Nat
  | [] => []
  | (_, 0) :: p => higher p
  | (c, k + 1) :: p => (c, k) :: higher p

theorem value_split (f : Nat → α) (p : Combination Nat) :
    value f p = lowest p * f 0 + value (fun k => f (k + 1)) (higher p) := by
  fun_induction higher p <;> simp only [value, lowest, Ring.intCast_add, Ring.intCast_zero, *] <;> grobner

theorem norm_split (p : Combination Nat) : (lowest p).natAbs + norm (higher p) ≤ norm p := by
  fun_induction higher p <;> simp only [norm, lowest] <;> omega

theorem value_mul_left (x : α) (f : Nat → α) (p : Combination Nat) : value (fun k => f k * x) p = x * value f p := by
  induction p <;> simp only [value, *] <;> grobner

theorem value_of_digits {base : Nat} (n : Nat) (f : Nat → α) (p : Combination Nat) (short : ∀ t ∈ p, t.2 < n)
    (small : norm p < base) (zero : value (fun k => (base : Int) ^ k) p = 0) : value f p = 0 := by
  induction n generalizing f p with
  | zero => cases p with
    | nil => rfl
    | cons t _ => exact absurd (short t (.head _)) (Nat.not_lt_zero _)
  | succ n ih =>
    have split := norm_split p
    rw [value_split] at zero
    simp only [Int.pow_succ, Int.pow_zero, value_mul_left, Int.mul_one] at zero
    replace zero : lowest p + base * value (fun k => (base : Int) ^ k) (higher p) = 0 := zero
    have low : lowest p = 0 :=
      Int.eq_zero_of_dvd_of_natAbs_lt_natAbs (d := base) ⟨-value (fun k => (base : Int) ^ k) (higher p), by grobner⟩ (by omega)
    have high := (Int.mul_eq_zero.1 (by rwa [low, Int.zero_add] at zero)).resolve_left (by omega)
    have shorter : ∀ t ∈ higher p, t.2 < n := by
      clear split zero low high small
      fun_induction higher p <;> simp_all <;> grind
    rw [value_split, low, ih _ _ shorter (by omega) high, Ring.intCast_zero]
    grobner

/-! ### The weights tell monomials apart -/

/-- The monomial without its first atom, and with the others renumbered. -/
def shift : List Nat → List Nat
  | [] => []
  | 0 :: m => shift m
  | (i + 1) :: m => i :: shift m

def digits (degree : Nat) (m : List Nat) : Nat := (m.map (degree ^ ·)).sum

def code (width degree : Nat) (m : List Nat) : Nat := (m.map (weight width degree)).sum

theorem length_shift (m : List Nat) : (shift m).length + m.count 0 = m.length := by
  fun_induction shift m <;> simp <;> omega

theorem count_shift (j : Nat) (m : List Nat) : (shift m).count j = m.count (j + 1) := by
  fun_induction shift m <;> simp [List.count_cons, *]

theorem digits_shift (degree : Nat) (m : List Nat) : digits degree m = m.count 0 + digits degree (shift m) * degree := by
  fun_induction shift m <;> simp_all [digits, Nat.pow_succ, Nat.add_mul] <;> omega

theorem code_shift (width degree : Nat) (m : List Nat) :
    code width degree m = digits degree (shift m) + m.length * degree ^ (width - 1) := by
  have first : weight width degree 0 = degree ^ (width - 1) := rfl
  have later j : weight width degree (j + 1) = degree ^ (width - 1) + degree ^ j := rfl
  fun_induction shift m <;> simp_all [code, digits, Nat.add_mul] <;> omega

theorem digit_unique {base a b x y : Nat} (ha : a < base) (hb : b < base) (h : a + x * base = b + y * base) :
    a = b ∧ x = y := by
  have : a = b := by simpa [Nat.mod_eq_of_lt, ha, hb] using congrArg (· % base) h
  exact ⟨this, Nat.eq_of_mul_eq_mul_right (Nat.zero_lt_of_lt ha) (by omega)⟩

theorem count_of_digits {degree : Nat} (j : Nat) {m n : List Nat} (hm : m.length < degree) (hn : n.length < degree)
    (h : digits degree m = digits degree n) : m.count j = n.count j := by
  have := length_shift m
  have := length_shift n
  rw [digits_shift degree m, digits_shift degree n] at h
  have same := digit_unique (by omega) (by omega) h
  match j with
  | 0 => exact same.1
  | j + 1 => rw [← count_shift, ← count_shift, count_of_digits j (by omega) (by omega) same.2]

/-- A monomial that the radix has room for. -/
def Fits (width degree : Nat) (m : List Nat) : Prop := m.length < degree ∧ ∀ i ∈ m, i < width

theorem Fits.digits_lt {width degree : Nat} {m : List Nat} (h : Fits width degree m) :
    digits degree (shift m) < degree ^ (width - 1) := by
  have positive : 0 < degree := Nat.zero_lt_of_lt h.1
  have bound : ∀ m : List Nat, (∀ i ∈ m, i < width) → digits degree m ≤ m.length * degree ^ (width - 1) := by
    intro m hm
    induction m with
    | nil => simp [digits]
    | cons i m ih =>
      have := ih fun j hj => hm j (.tail _ hj)
      have := Nat.pow_le_pow_right positive (Nat.le_sub_one_of_lt (hm i (.head _)))
      simp only [digits, List.map_cons, List.sum_cons, List.length_cons, Nat.add_mul] at *
      omega
  have := bound m h.2
  have := digits_shift degree m
  have := Nat.mul_lt_mul_of_pos_right h.1 (Nat.pow_pos (n := width - 1) positive)
  exact Nat.lt_of_mul_lt_mul_right (a := degree) (by rw [Nat.mul_comm (degree ^ _)]; omega)

theorem Fits.perm {width degree : Nat} {m n : List Nat} (hm : Fits width degree m) (hn : Fits width degree n)
    (h : code width degree m = code width degree n) : m.Perm n := by
  rw [code_shift, code_shift] at h
  have ⟨same, length⟩ := digit_unique hm.digits_lt hn.digits_lt h
  have := length_shift m
  have := length_shift n
  have := hm.1
  have counts j := count_of_digits j (by omega) (by omega) same
  have := (List.perm_iff_count.2 counts).length_eq
  refine List.perm_iff_count.2 fun j => ?_
  cases j
  · omega
  · simpa only [count_shift] using counts _

theorem monomial_perm (atoms : Nat → α) {m n : List Nat} (h : m.Perm n) : monomial atoms m = monomial atoms n := by
  induction h <;> simp only [monomial, CommSemiring.mul_left_comm, *]

theorem fits_of_cost {width degree : Nat} {m : List Nat}
    (h : (m.map fun i => (Term.atom i).degree width degree).sum < degree) : Fits width degree m := by
  suffices m.length ≤ (m.map fun i => (Term.atom i).degree width degree).sum ∧ ∀ i ∈ m, i < width from
    ⟨by omega, this.2⟩
  induction m with
  | nil => simp
  | cons i m ih =>
    simp only [List.map_cons, List.sum_cons, List.length_cons, List.forall_mem_cons] at h ⊢
    have ⟨_, rest⟩ := ih (by omega)
    have : (Term.atom i).degree width degree = if width ≤ i then degree else 1 := by
      cases h : width.ble i <;> simp [Term.degree, ← Nat.ble_eq, h]
    exact ⟨by split at this <;> omega, by split at this <;> omega, rest⟩

/-! ### The two together -/

theorem value_map (f : List Nat → α) (g : Nat → α) (key : List Nat → Nat) (p : Expansion)
    (h : ∀ t ∈ p, g (key t.2) = f t.2) : value g (p.map fun t => (t.1, key t.2)) = value f p := by
  induction p with
  | nil => rfl
  | cons t p ih => simp only [List.map_cons, value, h t (.head _), ih fun u hu => h u (.tail _ hu)]

theorem monomial_power (base : Int) (w : Nat → Nat) (m : List Nat) :
    base ^ (m.map w).sum = monomial (fun i => base ^ w i) m := by
  induction m <;> simp [monomial, Int.pow_add, *]

public theorem Term.denote_of_vanishes (atoms : Nat → α) {r : Radix} {t : Term} (h : t.vanishes r) :
    t.denote atoms = 0 := by
  obtain ⟨width, degree, base, packed⟩ := r
  simp only [vanishes, Bool.and'_eq_and, Bool.and_eq_true, Nat.ble_eq] at h
  obtain ⟨low, small, zero⟩ := h
  have fits u (hu : u ∈ t.expand) := fits_of_cost (Nat.lt_of_le_of_lt (t.within_expand width degree u hu) low)
  have decodes k : ∃ x, ∀ m, Fits width degree m → code width degree m = k → x = monomial atoms m := by
    by_cases found : ∃ n, Fits width degree n ∧ code width degree n = k
    · obtain ⟨n, hn, rfl⟩ := found
      exact ⟨_, fun m hm same => monomial_perm atoms (hn.perm hm same.symm)⟩
    · exact ⟨0, fun m hm same => (found ⟨m, hm, same⟩).elim⟩
  obtain ⟨decode, decoded⟩ := Classical.axiomOfChoice decodes
  rw [← value_expand, ← value_map _ decode (code width degree) _ fun u hu => decoded _ _ (fits u hu) rfl]
  have bounded (p : Combination Nat) : ∃ n, ∀ t ∈ p, t.2 < n :=
    ⟨(p.map (·.2)).max?.getD 0 + 1, fun t ht => Nat.lt_succ_of_le (List.le_max?_getD_of_mem (List.mem_map_of_mem ht))⟩
  have ⟨n, short⟩ := bounded (t.expand.map fun u => (u.1, code width degree u.2))
  refine value_of_digits (base := base) n _ _ short ?_ ?_
  · have same (p : Expansion) : Combination.norm (p.map fun u => (u.1, code width degree u.2)) = Combination.norm p := by
      induction p <;> simp [Combination.norm, *]
    rwa [same, norm_expand]
  · rw [value_map _ _ _ _ fun u _ => monomial_power base (weight width degree) u.2, value_expand]
    cases h : (degree.pow width).ble packed <;> rw [h] at zero
    · simpa only [Blocks.value_blocks, Blocks.value_digit] using Blocks.value_of_isZero ((base : Int) ^ packed) zero
    · simpa only [Term.value_whole, Nat.pow_eq, Int.natCast_pow] using
        Int.sub_eq_zero_of_eq (congrArg (Nat.cast (R := Int)) (Nat.eq_of_beq_eq_true zero) :
          ((t.whole fun i => base.pow (weight width degree i)).plus : Int) = (t.whole fun i => base.pow (weight width degree i)).minus)

end Tiller
