module
public import Tiller.Checker.Identity

/-! Both kinds of weights tell monomials apart. A monomial is a list of atoms. -/

namespace Tiller

@[expose] public section

/-- A monomial that the radix has room for. -/
def Fits (width degree : Nat) (m : List Nat) : Prop := m.length < degree ∧ ∀ i ∈ m, i < width

def code (weights : Nat → Nat) (m : List Nat) : Nat := (m.map weights).sum

def Separates (weights : Nat → Nat) (width degree : Nat) : Prop :=
  ∀ {m n}, Fits width degree m → Fits width degree n → code weights m = code weights n → m.Perm n

end

/-! ### Powers of the degree -/

/-- The monomial without its first atom, and with the others renumbered. -/
def shift : List Nat → List Nat
  | [] => []
  | 0 :: m => shift m
  | (i + 1) :: m => i :: shift m

def digits (degree : Nat) (m : List Nat) : Nat := (m.map (degree ^ ·)).sum

theorem length_shift (m : List Nat) : (shift m).length + m.count 0 = m.length := by
  fun_induction shift m <;> simp <;> omega

theorem count_shift (j : Nat) (m : List Nat) : (shift m).count j = m.count (j + 1) := by
  fun_induction shift m <;> simp [List.count_cons, *]

theorem digits_shift (degree : Nat) (m : List Nat) : digits degree m = m.count 0 + digits degree (shift m) * degree := by
  fun_induction shift m <;> simp_all [digits, Nat.pow_succ, Nat.add_mul] <;> omega

theorem code_shift (width degree : Nat) (m : List Nat) :
    code (weight width degree) m = digits degree (shift m) + m.length * degree ^ (width - 1) := by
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

public theorem weight_separates {width degree : Nat} : Separates (weight width degree) width degree := by
  intro m n hm hn h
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

/-! ### Weights from a table -/

variable {weights : Nat → Nat} {width degree i : Nat} {m : List Nat}

theorem code_erase (h : i ∈ m) : code weights m = weights i + code weights (m.erase i) :=
  ((List.perm_cons_erase h).map weights).sum_nat

theorem Fits.erase (fits : Fits width (degree + 1) m) (h : i ∈ m) : Fits width degree (m.erase i) := by
  have := List.length_pos_of_mem h
  have := fits.1
  exact ⟨by rw [List.length_erase_of_mem h]; omega, fun j hj => fits.2 j (List.mem_of_mem_erase hj)⟩

theorem Fits.without (fits : Fits (i + 1) degree m) (h : i ∉ m) : Fits i degree m :=
  ⟨fits.1, fun j hj => Nat.lt_of_le_of_ne (Nat.le_of_lt_succ (fits.2 j hj)) fun same => h (same ▸ hj)⟩

theorem Fits.mono {higher : Nat} (fits : Fits width degree m) (h : degree ≤ higher) : Fits width higher m :=
  ⟨Nat.lt_of_lt_of_le fits.1 h, fits.2⟩

theorem shifted_bit {set : Nat} (h : i ∈ m) (bit : set.testBit (code weights (m.erase i))) :
    (set.shiftLeft (weights i)).testBit (code weights m) := by
  simpa [code_erase h] using bit

theorem Fits.mem_sums (fits : Fits width (degree + 1) m) : (sums weights width degree).testBit (code weights m) := by
  induction width generalizing degree m with
  | zero => cases m with
    | nil => exact Nat.testBit_one_zero
    | cons j _ => exact absurd (fits.2 j (.head _)) (Nat.not_lt_zero _)
  | succ i without =>
    induction degree generalizing m with
    | zero => rw [List.eq_nil_of_length_eq_zero (Nat.lt_one_iff.1 fits.1)]; exact Nat.testBit_one_zero
    | succ d lower =>
      refine (Nat.testBit_or ..).trans (Bool.or_eq_true_iff.2 ?_)
      by_cases h : i ∈ m
      · exact .inr (shifted_bit h (lower (fits.erase h)))
      · exact .inl (without (fits.without h))

public theorem separates_sound (h : separates weights width (degree - 2)) : Separates weights width degree := by
  generalize top : degree - 2 = d at h
  replace top : degree ≤ d + 2 := by omega
  induction width generalizing degree with
  | zero =>
    have empty {m} (fits : Fits 0 degree m) : m = [] := List.eq_nil_iff_forall_not_mem.2 fun j hj => nomatch fits.2 j hj
    exact fun {_ _} hm hn _ => by rw [empty hm, empty hn]
  | succ i without =>
    have ⟨earlier, disjoint⟩ := Bool.and_eq_true_iff.1 ((Bool.and'_eq_and ..).symm.trans h)
    have both {m n} (hm : Fits (i + 1) (d + 2) m) (hn : Fits (i + 1) (d + 2) n) (same : code weights m = code weights n)
        (has : i ∈ m) : i ∈ n := Classical.byContradiction fun lacks => by
      have bit := (Nat.testBit_and ..).trans <| Bool.and_eq_true_iff.2
        ⟨(hn.without lacks).mem_sums (weights := weights), same ▸ shifted_bit has (hm.erase has).mem_sums⟩
      exact absurd ((congrArg (Nat.testBit · _) (Nat.eq_of_beq_eq_true disjoint)).symm.trans bit) (by simp)
    induction degree with
    | zero => exact fun {_ _} hm => nomatch hm.1
    | succ degree lower =>
      intro m n hm hn same
      by_cases has : i ∈ m
      · have too := both (hm.mono top) (hn.mono top) same has
        rw [code_erase has, code_erase too] at same
        have rest := lower (by omega) (hm.erase has) (hn.erase too) (by omega)
        exact (List.perm_cons_erase has).trans ((rest.cons i).trans (List.perm_cons_erase too).symm)
      · have lacks := mt (both (hn.mono top) (hm.mono top) same.symm) has
        exact without earlier top (hm.without has) (hn.without lacks) same

end Tiller
