module
public import Tiller.Sign

/-!
Polynomial expressions, their values, and their evident signs.

What the kernel runs is written with bare recursors, which it unfolds several times faster than
structural recursion, and with the `Nat` operations that it hands to GMP.
-/

@[expose] public noncomputable section

namespace Tiller
open Lean.Grind

set_option genSizeOf false in
/-- A polynomial expression with integer coefficients. -/
inductive Term where
  | num (n : Nat)
  | atom (index : Nat)
  | add (a b : Term)
  | sub (a b : Term)
  | mul (a b : Term)
  | neg (a : Term)
  | pow (a : Term) (k : Nat)
  /-- `a ^ 2`, nonnegative whatever `a` is. -/
  | sq (a : Term)
  /-- `a`, with the claim that a fact gives it this sign. -/
  | cite (sign : Sign) (a : Term)

set_option genSizeOf false in
/-- Terms whose signs are known. -/
inductive Facts where
  | nil
  | cons (sign : Sign) (term : Term) (rest : Facts)

namespace Term

/-- The value of a term. For a reified term it is, by definition, the user's own. -/
abbrev denote {α} [CommRing α] (atoms : Nat → α) (t : Term) : α :=
  t.rec (fun n => OfNat.ofNat n) atoms (fun _ _ x y => x + y) (fun _ _ x y => x - y)
    (fun _ _ x y => x * y) (fun _ x => -x) (fun _ k x => x ^ k) (fun _ x => x * x) (fun _ _ x => x)

/-- Adds the leaves of the sum `t` to `start` one by one, as a long sum is bracketed when written. -/
def onto (t : Term) : (start : Term) → Term :=
  t.rec (fun n s => add s (num n)) (fun i s => add s (atom i)) (fun _ _ f g s => g (f s))
    (fun a b _ _ s => add s (sub a b)) (fun a b _ _ s => add s (mul a b)) (fun a _ s => sub s a)
    (fun a k _ s => add s (pow a k)) (fun a _ s => add s (sq a)) (fun _ a _ s => add s a)

/-- Whether two terms are written alike. -/
def beq (t : Term) : Term → Bool :=
  t.rec
    (fun n u => match u with | num m => n.beq m | _ => false)
    (fun i u => match u with | atom j => i.beq j | _ => false)
    (fun _ _ f g u => match u with | add a b => f a && g b | _ => false)
    (fun _ _ f g u => match u with | sub a b => f a && g b | _ => false)
    (fun _ _ f g u => match u with | mul a b => f a && g b | _ => false)
    (fun _ f u => match u with | neg a => f a | _ => false)
    (fun _ k f u => match u with | pow a l => k.beq l && f a | _ => false)
    (fun _ f u => match u with | sq a => f a | _ => false)
    (fun _ _ f u => match u with | cite _ a => f a | _ => false)

end Term

/-- Whether some fact gives `t` the sign. -/
def Facts.give (facts : Facts) (sign : Sign) (t : Term) : Bool :=
  facts.rec false fun s u _ rest => (t.beq u && s.implies sign) || rest

/-- The evident sign of a term. -/
def Term.sign (facts : Facts) (t : Term) : Sign :=
  t.rec (fun n => (n.beq 0).rec .pos .zero) (fun _ => .unknown) (fun _ _ s t => s.add t)
    (fun _ _ s t => s.add t.flip) (fun _ _ s t => s.mul t) (fun _ s => s.flip) (fun _ k s => s.pow k)
    (fun _ _ => .nonneg) (fun s a _ => (facts.give s a).rec .unknown s)

end Tiller
