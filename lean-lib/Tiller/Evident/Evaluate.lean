module
public meta import Tiller.Evident.Scope

/-!
Clears denominators. `evaluate` finds the fraction and the evident sign of any expression.
`clear` does so for a term of the statement, with a proof that the term equals the fraction.
-/

public meta section

namespace Tiller.Evident
open Lean Reify

/-- Which subterms are compared with the facts. -/
inductive Effort where
  | none
  /-- Atoms outside squares, which is enough for most certificates. -/
  | atoms
  | all

/-- A Lean term with its denominators cleared. -/
structure Ratio where
  element : Expr
  numerator : Poly
  /-- The denominator as a polynomial, and in factors. -/
  below : Poly
  denominator : Denominator
  /-- A proof of `Tiller.Ratio atoms element numerator below`. -/
  proof : Expr

inductive Cleared where
  /-- The term is by definition the value of this polynomial. -/
  | poly (p : Poly)
  | ratio (r : Ratio)
  deriving Inhabited

def Cleared.toRatio : Cleared → ScopeM Ratio
  | .ratio r => return r
  | .poly p => return ⟨← denote p, p, .num 1, {}, ← rule `Tiller.Ratio.poly #[p.expr]⟩

namespace Ratio

def arguments (r : Ratio) : Array Expr := #[r.element, r.numerator.expr, r.below.expr, r.proof]

def fraction (r : Ratio) : Fraction := { body? := r.numerator, denominator := r.denominator }

/-- From a proof of the numerator's sign to one of the term's. -/
def ofNumerator (r : Ratio) (sign : Sign) (proof : Expr) : ScopeM Expr :=
  rule `Tiller.Ratio.of_numerator (r.arguments ++ #[signExpr sign, proof])

/-- The same term over `below`, which is `denominator` and a multiple of its own. -/
private def widen (r : Ratio) (denominator : Denominator) (below : Poly) : ScopeM Ratio := do
  if r.below.expr == below.expr then return r
  let m := (Fraction.ofDenominator (← get).factors (r.denominator.lacks denominator)).numerator
  let proof ← rule `Tiller.Ratio.widen (r.arguments ++ #[m.expr, below.expr] ++ (← evidence (r.below.mul m) below))
  return { r with numerator := r.numerator.mul m, below, denominator, proof }

end Ratio

private def addCleared (minus : Bool) : Cleared → Cleared → ScopeM Cleared
  | .poly a, .poly b => return .poly (if minus then a.sub b else a.add b)
  | a, b => do
    let c := (← read).carrier
    let (a, b) := (← a.toRatio, ← b.toRatio)
    let denominator := a.denominator.lcm b.denominator
    let common := Fraction.ofDenominator (← get).factors denominator
    let below := if a.below.expr == b.below.expr then a.below else common.numerator
    let (a, b) := (← a.widen denominator below, ← b.widen denominator below)
    let proof ← rule (if minus then `Tiller.Ratio.sub else `Tiller.Ratio.add)
      (a.arguments ++ #[b.element, b.numerator.expr, b.proof])
    return .ratio { a with
      element := mkApp2 (if minus then c.sub else c.add) a.element b.element
      numerator := if minus then a.numerator.sub b.numerator else a.numerator.add b.numerator, proof }

private def mulCleared : Cleared → Cleared → ScopeM Cleared
  | .poly a, .poly b => return .poly (a.mul b)
  | a, b => do
    let (a, b) := (← a.toRatio, ← b.toRatio)
    return .ratio ⟨mkApp2 (← read).carrier.mul a.element b.element, a.numerator.mul b.numerator,
      a.below.mul b.below, a.denominator.mul b.denominator, ← rule `Tiller.Ratio.mul (a.arguments ++ b.arguments)⟩

/-- The longest sum that is followed term by term. -/
private def shortSum : Nat := 16

/-- A long sum of polynomials, regrouped as a balanced tree: see `Term.onto`. -/
private def regroup (head : Poly) (tail : Array (Bool × Poly)) : ScopeM Cleared := do
  let rest := Poly.sum (tail.map fun (minus, p) => if minus then p.neg else p.cite .unknown)
  let element ← denote { head with expr := mkApp2 (mkConst `Tiller.Term.onto) rest.expr head.expr }
  return .ratio ⟨element, head.add rest, .num 1, {}, ← rule `Tiller.Ratio.regroup #[head.expr, rest.expr]⟩

private def checkPower (degree size k : Nat) : ScopeM Unit := do
  if max degree 1 * k > maxExponent || size.log2 * k > 2 ^ 22 then
    throwError "a power is too large: the limits are degree {maxExponent} and numbers of a million digits"

mutual

/-- The value of `node`, with as much of its sign as is evident with that effort. -/
partial def evaluate (effort : Effort) (node : Node) : ScopeM Fraction := do
  let finish (a : Fraction) := if effort matches .all then sharpen a else pure a
  match node with
  | .num n => return { scale := n }
  | .atom i => if effort matches .none then return .ofPoly (.atom i) else sharpen (.ofPoly (.atom i))
  | .mul a b => finish ((← evaluate effort a).mul (← evaluate effort b))
  | .neg a => return (← evaluate effort a).neg
  | .rewritten _ _ a => evaluate effort a
  | .pow a k =>
    let square := k == 2 && !effort matches .all
    let base ← evaluate (if square then .none else effort) a
    if square then return base.pow 2 (·.sq)
    checkPower (base.numerator.degree + base.denominator.factors.length) (base.numerator.norm * base.denominator.constant) k
    finish (base.pow k (·.pow k))
  | .sum head tail =>
    let head ← evaluate effort head
    let tail ← tail.mapM fun (minus, t) => if minus then (·.neg) <$> evaluate effort t else evaluate effort t
    let table := (← get).factors
    if effort matches .all && tail.size < shortSum then
      tail.foldlM (fun start t => sharpen (.sum table #[start, t])) head
    else finish (.sum table (#[head] ++ tail))
  | .inv a =>
    if let some inverse ← invert? a then return inverse
    let divisor ← evaluate .all a
    if divisor.sign == .zero then return { scale := 0 }
    sharpen (.ofPoly (← opaqueInverse a divisor))
  | .multiple equation =>
    let value ← evaluate .all equation
    unless value.sign == .zero do throwError "`_` can multiply only an equation"
    modify fun s => { s with modulus? := value.body? }
    return { scale := 0 }
  | .fact name ref =>
    let some value := (← get).names.find? name | throwErrorAt ref "`{ref}` is not a fact here"
    finish value
  | .cited sign difference ref =>
    let quick ← sharpen (← evaluate .none difference)
    let value ← if quick.sign.implies sign then pure quick else evaluate .all difference
    if value.sign.implies sign then return value
    let some stated ← stated? sign value
      | throwErrorAt ref "{ref} is neither a fact here nor evident; prove it first with `have`"
    return stated

/-- `1 / node` with its denominator in as many factors as possible, if `node` is evidently not zero. -/
partial def invert? (node : Node) : ScopeM (Option Fraction) := do
  match node with
  | .num (n + 1) => return some { denominator.constant := n + 1 }
  | .rewritten _ _ a => return ← invert? a
  | .mul a b =>
    if let some p ← invert? a then
      if let some q ← invert? b then return p.mul q
  | .pow a k =>
    if let some p ← invert? a then
      checkPower p.denominator.factors.length p.denominator.constant k
      if p.sign != .nonzero then return p.pow k (·.pow k)
  | _ => pure ()
  let value ← evaluate .all node
  if value.sign.implies .nonzero then reciprocal value else return none

/-- The atom that stands for the inverse of a divisor of the statement, which has the divisor's sign. -/
private partial def opaqueInverse (node : Node) (divisor : Fraction) : ScopeM Poly := do
  let context ← read
  let matching (entry : Expr × Node) := do
    let value ← evaluate .all entry.2
    return value.same (← get).factors divisor
  let exact? := context.divisors.findIdx? (·.2 == node)
  let some position ← if exact?.isSome then pure exact? else context.divisors.findIdxM? matching
    | throwError "a divisor is not evidently nonzero; settle its sign first with `have` or `if`"
  modify fun s => { s with opaqueCount := s.opaqueCount + 1 }
  let atom := Poly.atom (context.terms.size - context.divisors.size + position)
  unless (← sharpen (.ofPoly atom)).sign.implies divisor.sign do
    let r ← (← clear context.divisors[position]!.2).toRatio
    let proof ← r.ofNumerator divisor.sign (← derive divisor.sign r.fraction divisor)
    discard <| learn divisor.sign atom
      (context.carrier.fieldLemma `Tiller.Sign.holds_inv #[signExpr divisor.sign, r.element, proof])
  return atom

/-- Clears the denominators of a term of the statement. -/
partial def clear (node : Node) : ScopeM Cleared := do
  match node with
  | .num n => return .poly (.num n)
  | .atom i => return .poly (.atom i)
  | .mul a b => mulCleared (← clear a) (← clear b)
  | .sum head tail =>
    let head ← clear head
    let tail ← tail.mapM fun (minus, t) => return (minus, ← clear t)
    if tail.size ≥ shortSum then
      let polys := tail.filterMap fun | (minus, .poly p) => some (minus, p) | _ => none
      if let .poly head := head then if polys.size == tail.size then return ← regroup head polys
    tail.foldlM (fun start (minus, t) => addCleared minus start t) head
  | .neg a =>
    match ← clear a with
    | .poly p => return .poly p.neg
    | .ratio r => return .ratio { r with
        element := (← read).carrier.neg.app r.element, numerator := r.numerator.neg
        proof := ← rule `Tiller.Ratio.neg r.arguments }
  | .pow a k =>
    match ← clear a with
    | .poly p => checkPower p.degree p.norm k; return .poly (p.pow k)
    | .ratio r =>
      checkPower (r.numerator.degree + r.below.degree) (r.numerator.norm * r.below.norm) k
      return .ratio ⟨mkApp2 (← read).carrier.pow r.element (mkNatLit k), r.numerator.pow k, r.below.pow k,
        r.denominator.pow k, ← rule `Tiller.Ratio.pow (r.arguments.push (mkRawNatLit k))⟩
  | .rewritten source proof a =>
    let r ← (← clear a).toRatio
    return .ratio { r with element := source, proof := ← rule `Tiller.Ratio.congr (r.arguments ++ #[source, proof]) }
  | .inv a => clearInverse a
  | .fact .. | .cited .. | .multiple _ => throwError "a fact's name stands in a statement"

private partial def clearInverse (node : Node) : ScopeM Cleared := do
  let { carrier, atoms, .. } ← read
  let r ← (← clear node).toRatio
  let element := carrier.inv.app r.element
  if let some inverse ← invert? node then
    let (above, below) := (inverse.numerator, (Fraction.ofDenominator (← get).factors inverse.denominator).numerator)
    let proof := carrier.fieldLemma `Tiller.Ratio.inv <| #[atoms] ++ r.arguments ++ #[above.expr, below.expr]
      ++ (← evidence (r.numerator.mul above) (below.mul r.below))
    return .ratio ⟨element, above, below, inverse.denominator, proof⟩
  let divisor ← evaluate .all node
  if divisor.sign == .zero then
    let isZero ← r.ofNumerator .zero (← derive .zero r.fraction divisor)
    return .ratio ⟨element, .num 0, .num 1, {}, carrier.fieldLemma `Tiller.Ratio.inv_zero #[atoms, r.element, isZero]⟩
  return .poly (← opaqueInverse node divisor)

end

end Tiller.Evident
