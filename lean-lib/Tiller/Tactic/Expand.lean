module
public meta import Tiller.Evident.Fraction

/-!
Multiplies polynomials out and divides them, for a certificate's `_` and for error messages.
The tactic is interpreted, so like the checker it leaves the work to GMP, by Kronecker substitution.
Nothing here is trusted.
-/

meta section

namespace Tiller.Tactic
open Lean Evident

/-- Blocks of digits by ascending key, none of them zero. -/
abbrev Packed := List (Nat × Int)

partial def Packed.add (p q : Packed) (done : Packed := []) : Packed :=
  match p, q with
  | [], rest | rest, [] => done.reverseAux rest
  | (k, a) :: p', (l, b) :: q' =>
    if k < l then add p' q ((k, a) :: done)
    else if l < k then add p q' ((l, b) :: done)
    else let sum := a + b; add p' q' (if sum == 0 then done else (k, sum) :: done)

def Packed.scale (p : Packed) (k : Nat) (a : Int) : Packed := p.map fun (l, b) => (k + l, a * b)

def Packed.mul (p q : Packed) : Packed := p.foldr (fun (k, a) sum => (q.scale k a).add sum) []

/-- `p / q`, if that is exact and has no key above `limit`. -/
partial def Packed.divide? (p q : Packed) (limit : Nat) (done : Packed := []) : Option Packed :=
  match p, q with
  | [], _ => done.reverse
  | _, [] => none
  | (k, a) :: p, (l, b) :: rest =>
    let c := a / b
    if k < l || k > limit || c * b != a then none
    else divide? (Packed.add p (Packed.scale rest (k - l) (-c))) q limit ((k - l, c) :: done)

/-- A monomial's code has its exponents as digits in base `degree`. A block has `packed` digits of `bits` bits. -/
structure Layout where
  degree : Nat
  bits : Nat
  packed : Nat

def Layout.of (p : Poly) (spareBits := 0) : Layout :=
  let bits := p.norm.log2 + 2 + spareBits
  ⟨p.degree + 1, bits, packedDigits p.width (p.degree + 1) bits⟩

partial def Layout.pack (layout : Layout) (term : Expr) : Packed :=
  let literal (e : Expr) := e.rawNatLit?.getD 0
  match term with
  | .app (.app (.const (.str _ constructor) _) a) b =>
    match constructor with
    | "mul" => (layout.pack a).mul (layout.pack b)
    | "add" => (layout.pack a).add (layout.pack b)
    | "sub" => (layout.pack a).add ((layout.pack b).scale 0 (-1))
    | "pow" =>
      match layout.pack a with
      | [(k, c)] => [(k * literal b, c ^ literal b)]
      | p => (literal b).repeat p.mul [(0, 1)]
    | _ => layout.pack b
  | .app (.const (.str _ constructor) _) a =>
    match constructor with
    | "num" => if literal a == 0 then [] else [(0, literal a)]
    | "atom" =>
      let code := layout.degree ^ literal a
      [(code / layout.packed, Int.ofNat (1 <<< (code % layout.packed * layout.bits)))]
    | "sq" => let p := layout.pack a; p.mul p
    | _ => (layout.pack a).scale 0 (-1)
  | _ => []

/-- Appends the nonzero signed digits of `value`, which has `count` of them from position `code` on. -/
partial def Layout.digits (layout : Layout) (code count : Nat) (value : Int) (found : Array (Nat × Int)) :
    Array (Nat × Int) :=
  if value == 0 then found
  else if count ≤ 1 then found.push (code, value)
  else
    let half := count / 2
    let unit := Int.ofNat (1 <<< (half * layout.bits))
    let high := (value + unit >>> 1) >>> (half * layout.bits)
    layout.digits (code + half) (count - half) high (layout.digits code half (value - high * unit) found)

/-- The coefficients by ascending code. -/
def Layout.unpack (layout : Layout) (p : Packed) : Array (Nat × Int) :=
  p.foldl (fun found (key, value) => layout.digits (key * layout.packed) layout.packed value found) #[]

/-- The polynomial with these coefficients in the atoms below `width`, nested by atom. -/
def Layout.nest (layout : Layout) (terms : List (Nat × Int)) : (width : Nat) → Fraction
  | 0 => { scale := (terms.map (·.2)).sum }
  | i + 1 =>
    let unit := layout.degree ^ i
    let exponent (term : Nat × Int) := term.1 / unit % layout.degree
    let parts := (terms.splitBy (exponent · == exponent ·)).map fun group =>
      let inner := layout.nest group i
      match exponent group.head! with
      | 0 => inner
      | k => inner.mul (.ofPoly ((Poly.atom i).pow k))
    if let [part] := parts then part else .sum #[] parts.toArray

/-- The coefficients of `p` by monomial, which is a sorted list of atoms. -/
public def expand (p : Poly) : Array (List Nat × Int) :=
  let layout := Layout.of p
  (layout.unpack (layout.pack p.expr)).map fun (code, c) =>
    ((List.range p.width).flatMap fun i => List.replicate (code / layout.degree ^ i % layout.degree) i, c)

/-- `p / q`, if it is a polynomial. The caller must check the answer. -/
public def quotient? (p q : Poly) : Option Fraction := do
  let both := p.add q
  -- A factor's coefficients can exceed those of the product, by about two to the degree.
  let layout := Layout.of both (spareBits := 2 * both.degree + 16)
  let divisor := layout.pack q.expr
  let content := (layout.unpack divisor).foldl (·.gcd ·.2.natAbs) 0
  let dividend := layout.pack p.expr
  let primitive := divisor.map fun (k, c) => (k, c / Int.ofNat content)
  let quotient ← dividend.divide? primitive ((dividend.getLast?.map (·.1)).getD 0)
  return (layout.nest (layout.unpack quotient).toList both.width).mul { denominator.constant := max content 1 }

end Tiller.Tactic
