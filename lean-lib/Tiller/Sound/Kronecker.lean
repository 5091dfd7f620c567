module
public import Tiller.Checker.Identity
import Tiller.Sound.Blocks
import Tiller.Sound.Expansion
import Tiller.Sound.Weights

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

/-! ### The monomials of a term fit the radix -/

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

/-! ### All together -/

theorem value_map (f : List Nat → α) (g : Nat → α) (key : List Nat → Nat) (p : Expansion)
    (h : ∀ t ∈ p, g (key t.2) = f t.2) : value g (p.map fun t => (t.1, key t.2)) = value f p := by
  induction p with
  | nil => rfl
  | cons t p ih => simp only [List.map_cons, value, h t (.head _), ih fun u hu => h u (.tail _ hu)]

theorem monomial_power (base : Int) (w : Nat → Nat) (m : List Nat) :
    base ^ (m.map w).sum = monomial (fun i => base ^ w i) m := by
  induction m <;> simp [monomial, Int.pow_add, *]

theorem Term.of_zeroAt {width degree base packed : Nat} {weights : Nat → Nat} {t : Term}
    (h : t.zeroAt width degree base packed weights) :
    t.degree width degree < degree ∧ t.norm < base ∧ t.denote (fun i => (base : Int) ^ weights i) = 0 := by
  cases isWhole : packed.beq 0 <;>
    simp only [zeroAt, isWhole, bounds_whole, Bool.and'_eq_and, Bool.and_eq_true, Nat.ble_eq, Nat.beq_eq] at h <;>
    refine ⟨h.1, h.2.1, ?_⟩
  · simpa only [Blocks.value_blocks, Blocks.value_digit] using Blocks.value_of_isZero ((base : Int) ^ packed) h.2.2
  · simpa only [value_whole, Nat.pow_eq, Int.natCast_pow] using Int.sub_eq_zero_of_eq (congrArg (Nat.cast (R := Int)) h.2.2)

theorem Term.denote_of_zeroAt (atoms : Nat → α) {width degree base packed : Nat} {weights : Nat → Nat} {t : Term}
    (apart : Separates weights width degree) (h : t.zeroAt width degree base packed weights) : t.denote atoms = 0 := by
  have ⟨low, small, zero⟩ := of_zeroAt h
  have fits u (hu : u ∈ t.expand) := fits_of_cost (Nat.lt_of_le_of_lt (t.within_expand width degree u hu) low)
  have decodes k : ∃ x, ∀ m, Fits width degree m → code weights m = k → x = monomial atoms m := by
    by_cases found : ∃ n, Fits width degree n ∧ code weights n = k
    · obtain ⟨n, hn, rfl⟩ := found
      exact ⟨_, fun m hm same => monomial_perm atoms (apart hn hm same.symm)⟩
    · exact ⟨0, fun m hm same => (found ⟨m, hm, same⟩).elim⟩
  obtain ⟨decode, decoded⟩ := Classical.axiomOfChoice decodes
  rw [← value_expand, ← value_map _ decode (code weights) _ fun u hu => decoded _ _ (fits u hu) rfl]
  have bounded (p : Combination Nat) : ∃ n, ∀ t ∈ p, t.2 < n :=
    ⟨(p.map (·.2)).max?.getD 0 + 1, fun t ht => Nat.lt_succ_of_le (List.le_max?_getD_of_mem (List.mem_map_of_mem ht))⟩
  have ⟨n, short⟩ := bounded (t.expand.map fun u => (u.1, code weights u.2))
  refine value_of_digits (base := base) n _ _ short ?_ ?_
  · have same (p : Expansion) : Combination.norm (p.map fun u => (u.1, code weights u.2)) = Combination.norm p := by
      induction p <;> simp [Combination.norm, *]
    rwa [same, norm_expand]
  · rwa [value_map _ _ _ _ fun u _ => monomial_power base weights u.2, value_expand]

public theorem Term.denote_of_vanishes (atoms : Nat → α) {r : Radix} {t : Term} (h : t.vanishes r) :
    t.denote atoms = 0 := by
  obtain ⟨width, degree, base, packed, table⟩ := r
  cases isPowers : table.beq 0 <;> simp only [vanishes, isPowers, Bool.and'_eq_and, Bool.and_eq_true] at h
  · exact denote_of_zeroAt atoms (separates_sound h.1) h.2
  · exact denote_of_zeroAt atoms weight_separates h

end Tiller
