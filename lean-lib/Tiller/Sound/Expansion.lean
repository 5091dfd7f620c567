module
public import Tiller.Checker.Identity

/-! A term multiplied out, which is never computed: it gives `degree` and `norm` their meaning. -/

@[expose] public section

namespace Tiller
open Lean.Grind
attribute [local instance] Ring.intCast

/-- A linear combination of things of type `κ`, with nothing collected. -/
abbrev Combination (κ : Type) := List (Int × κ)

namespace Combination
variable {κ : Type} {α : Type _} [CommRing α]

def value (f : κ → α) : Combination κ → α
  | [] => 0
  | (c, m) :: rest => (c : α) * f m + value f rest

def norm : Combination κ → Nat
  | [] => 0
  | (c, _) :: rest => c.natAbs + norm rest

theorem value_append (f : κ → α) (p q : Combination κ) : value f (p ++ q) = value f p + value f q := by
  induction p <;> simp only [List.nil_append, List.cons_append, value, *] <;> grobner

theorem norm_append (p q : Combination κ) : norm (p ++ q) = norm p + norm q := by
  induction p <;> simp [norm, Nat.add_assoc, *]

end Combination

/-- A sum of monomials, each a list of atoms. -/
abbrev Expansion := Combination (List Nat)

variable {α : Type _} [CommRing α] (atoms : Nat → α)

def monomial : List Nat → α
  | [] => 1
  | i :: m => atoms i * monomial m

theorem monomial_append (m n : List Nat) : monomial atoms (m ++ n) = monomial atoms m * monomial atoms n := by
  induction m <;> simp [monomial, Semiring.one_mul, Semiring.mul_assoc, *]

namespace Expansion
open Combination

def scale (c : Int) (m : List Nat) (q : Expansion) : Expansion := q.map fun t => (c * t.1, m ++ t.2)

def mul (p q : Expansion) : Expansion := p.flatMap fun t => scale t.1 t.2 q

def pow (p : Expansion) : Nat → Expansion
  | 0 => [(1, [])]
  | k + 1 => mul (pow p k) p

theorem value_scale (c : Int) (m : List Nat) (q : Expansion) :
    value (monomial atoms) (scale c m q) = c * monomial atoms m * value (monomial atoms) q := by
  induction q <;> simp_all only [scale, List.map, value, monomial_append, Ring.intCast_mul] <;> grobner

theorem value_mul (p q : Expansion) :
    value (monomial atoms) (mul p q) = value (monomial atoms) p * value (monomial atoms) q := by
  induction p <;> simp_all only [mul, List.flatMap_nil, List.flatMap_cons, value, value_append, value_scale] <;> grobner

theorem value_pow (p : Expansion) (k : Nat) : value (monomial atoms) (pow p k) = value (monomial atoms) p ^ k := by
  induction k <;> simp [pow, value, value_mul, monomial, Ring.intCast_one, Semiring.pow_zero, Semiring.pow_succ,
    Semiring.mul_one, Semiring.add_zero, *]

theorem norm_scale (c : Int) (m : List Nat) (q : Expansion) : norm (scale c m q) = c.natAbs * norm q := by
  induction q <;> simp_all [scale, norm, Int.natAbs_mul, Nat.mul_add]

theorem norm_mul (p q : Expansion) : norm (mul p q) = norm p * norm q := by
  induction p <;> simp_all [mul, norm, norm_append, norm_scale, Nat.add_mul]

theorem norm_pow (p : Expansion) (k : Nat) : norm (pow p k) = norm p ^ k := by
  induction k <;> simp [pow, norm, norm_mul, Nat.pow_succ, *]

/-- No monomial costs more than `bound`, when atom `i` costs `cost i`. -/
def Within (cost : Nat → Nat) (bound : Nat) (p : Expansion) : Prop := ∀ t ∈ p, (t.2.map cost).sum ≤ bound

variable {cost : Nat → Nat} {d e : Nat} {p q : Expansion}

theorem Within.append (hp : Within cost d p) (hq : Within cost e q) : Within cost (d + (e - d)) (p ++ q) := by
  intro t ht
  rcases List.mem_append.1 ht with h | h
  · have := hp t h; omega
  · have := hq t h; omega

theorem Within.mul (hp : Within cost d p) (hq : Within cost e q) : Within cost (d + e) (mul p q) := by
  intro t ht
  obtain ⟨a, ha, h⟩ := List.mem_flatMap.1 ht
  obtain ⟨b, hb, rfl⟩ := List.mem_map.1 h
  simpa using Nat.add_le_add (hp a ha) (hq b hb)

theorem Within.neg (hp : Within cost d p) : Within cost d (scale (-1) [] p) := by
  intro t ht
  obtain ⟨b, hb, rfl⟩ := List.mem_map.1 ht
  exact hp b hb

theorem Within.pow (hp : Within cost d p) : ∀ k, Within cost (d * k) (pow p k)
  | 0 => by simp [Within, Expansion.pow]
  | k + 1 => (hp.pow k).mul hp

end Expansion

namespace Term
open Expansion Combination

def expand : Term → Expansion
  | num n => [(n, [])]
  | atom i => [(1, [i])]
  | add a b => a.expand ++ b.expand
  | sub a b => a.expand ++ scale (-1) [] b.expand
  | mul a b => Expansion.mul a.expand b.expand
  | neg a => scale (-1) [] a.expand
  | pow a k => Expansion.pow a.expand k
  | sq a => Expansion.mul a.expand a.expand
  | cite _ a => a.expand

theorem value_expand (t : Term) : value (monomial atoms) t.expand = t.denote atoms := by
  induction t <;> simp only [expand, denote, value, value_append, value_scale, value_mul, value_pow, monomial,
    Ring.intCast_neg_one, Ring.intCast_one, Semiring.mul_one,
    Semiring.one_mul, Semiring.add_zero, Ring.neg_mul, Ring.sub_eq_add_neg, *]
  exact (Ring.intCast_natCast _).trans (Semiring.ofNat_eq_natCast _).symm

theorem norm_expand (t : Term) : Combination.norm t.expand = t.norm := by
  induction t <;> simp [expand, Term.norm, Combination.norm, norm_append, norm_scale, norm_mul, norm_pow, *]

theorem within_expand (width excess : Nat) (t : Term) :
    Within (fun i => (atom i).degree width excess) (t.degree width excess) t.expand := by
  induction t with
  | num | atom => simp [Within, expand]
  | add a b ha hb => exact ha.append hb
  | sub a b ha hb => exact ha.append hb.neg
  | mul a b ha hb => exact ha.mul hb
  | neg a ha => exact ha.neg
  | pow a k ha => exact ha.pow k
  | sq a ha => exact ha.mul ha
  | cite _ a ha => exact ha

end Tiller.Term
