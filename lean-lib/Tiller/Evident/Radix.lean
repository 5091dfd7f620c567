module
public meta import Tiller.Evident.Poly

/-! Chooses where the kernel makes its Kronecker substitution. A bad choice can only be slow, or fail. -/

meta section

namespace Tiller.Evident
open Lean

/-- The size of a block beyond which it is cheaper to have more of them. -/
def blockBits : Nat := 200000

/-- The size up to which a number is cheaper whole than in blocks. -/
def wholeBits : Nat := 1200000

/-- How many digits a block should hold: all the exponents of as many atoms as fit. -/
public def packedDigits (width degree bits : Nat) : Nat :=
  width.repeat (fun packed => if packed * degree * bits ≤ blockBits then packed * degree else packed) 1

/-- The search for small weights takes about ten milliseconds to get this far. -/
def greatestWeight : Nat := 6000

/--
Weights that pass `Tiller.separates`, each the least that the earlier ones allow (a greedy Sidon set).
Entry `d` of `sums` is `Tiller.sums` at degree `d` of those `found`, the last first.
-/
partial def smallWeights? (width degree : Nat) (found : List Nat := []) (next := 1)
    (sums := Array.replicate (degree + 1) 1) : Option (List Nat) :=
  if width == 0 then found
  else if next > greatestWeight then none
  else
    let clashes (lower : Nat) := sums[degree]! &&& (lower <<< next) != 0
    if clashes sums[degree - 1]! then smallWeights? width degree found (next + 1) sums
    else
      let wider := sums.foldl (fun wider sum => wider.push (sum ||| (wider.back?.getD 0 <<< next))) #[]
      if clashes wider[degree - 1]! then smallWeights? width degree found (next + 1) sums
      else smallWeights? (width - 1) degree (next :: found) (next + 1) wider

/-- The `Tiller.Radix` with which the kernel can tell whether `a` is identically zero. -/
public def Poly.radix (a : Poly) : Expr := Id.run do
  let base := 2 * a.norm + 0x9e3779b1
  let radix (degree digits packed table : Nat) :=
    mkAppN (mkConst `Tiller.Radix.mk) <|
      #[a.width, degree, base, if digits * base.log2 ≤ wholeBits then 0 else packed, table].map mkRawNatLit
  let digits := (a.degree + 1) ^ a.width
  -- Small weights pay for a long term of low degree in many atoms.
  let isFlat := 0 < a.degree && a.degree ≤ 8 && 5 ≤ a.width && a.width ≤ 20
  if isFlat && digits * base.log2 > blockBits && a.expr.sizeWithoutSharing > 1000 then
    if let some weights := smallWeights? a.width a.degree then
      let table := weights.foldl (fun table weight => table <<< 32 + weight) 0
      return radix (a.degree + 1) (weights.headD 0 * a.degree) (blockBits / base.log2 + 1) table
  -- The kernel hashes a number by its lowest bits, which high powers of an even number all share.
  let degree := if a.width > 8 then (a.degree + 1) ||| 1 else a.degree + 1
  return radix degree (degree ^ a.width) (packedDigits a.width degree base.log2) 0

end Tiller.Evident
