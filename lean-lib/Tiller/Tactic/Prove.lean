module
public meta import Tiller.Tactic.Certificate
public meta import Tiller.Evident.Assume
public meta import Tiller.Tactic.Leftover

/-! Turns a certificate into a proof term, whose side conditions the kernel computes. -/

meta section

namespace Tiller.Tactic
open Lean Meta Reify Evident

/-- That an element of the carrier has a sign. -/
structure Claim where
  sign : Sign
  element : Expr
  /--
  The element as a fraction, which depends on the facts in scope, and the way from the sign of
  that fraction's numerator to the element's.
  -/
  value : Sign → ScopeM (Fraction × (Expr → ScopeM Expr))

def Claim.ofStatement (s : Statement) : Claim where
  sign := s.sign
  element := s.element
  value sign := do
    match ← clear s.difference with
    | .poly p => return (.ofPoly p, pure)
    | .ratio r => return (r.fraction, r.ofNumerator sign)

inductive Target where
  | claim (claim : Claim)
  /-- The goal, with its conjuncts. -/
  | goal (prop : Expr) (conjuncts : Array Statement)

def Target.prop (c : Carrier) : Target → Expr
  | .claim k => c.holds k.sign k.element
  | .goal prop _ => prop

def describe : Sign → String
  | .pos => "positive" | .nonneg => "nonnegative" | .zero => "zero" | .nonzero => "nonzero"
  | .neg => "negative" | .nonpos => "nonpositive" | .unknown => "of any sign"

/-- Points at the first summand that spoils the sign, if one does. -/
def throwNotEvident {α} (ref : Syntax) (node : Node) (sign : Sign) : ScopeM α := do
  let mut place := m!""
  if let .sum head tail := node then
    let spoils (summand : Bool × Node) : ScopeM Bool := do
      let value ← evaluate .all summand.2
      return !(if summand.1 then value.neg else value).sign.implies sign.orZero
    if let some i ← (#[(false, head)] ++ tail).findIdxM? spoils then
      place := m!": summand {i + 1} is not evidently {describe sign.orZero}"
  throwErrorAt ref "the certificate is not evidently {describe sign}{place}"

/-- `given`, plus the multiple of the equation next to `_` that makes it `claimed`, if there is one. -/
def fillHole (claimed given : Fraction) : ScopeM Fraction := do
  let { modulus? := some equation, factors, .. } ← get | return given
  let rest := Fraction.sum factors #[claimed, given.neg]
  let some cofactor := quotient? rest.numerator equation | return given
  return .sum factors #[given, cofactor.mul { body? := equation, denominator := rest.denominator }]

/-- A proof that the numerator of `target` has the sign, from a sum that is evidently so and equal to it. -/
def proveSum (ref : Syntax) (node : Node) (sign : Sign) (target : Fraction) : ScopeM Expr := withRef ref do
  -- A certificate is always the greater side less the lesser.
  let flipped := sign == .nonpos
  let wanted := if flipped then .nonneg else sign
  let claimed := if flipped then target.neg else target
  modify fun s => { s with modulus? := none }
  let mut given ← evaluate .atoms node
  unless given.sign.implies wanted do given ← evaluate .all node
  let witness ← fillHole claimed given
  unless claimed.same (← get).factors witness do throwLeftover ref claimed given
  unless witness.sign.implies wanted do throwNotEvident ref node wanted
  derive sign target (if flipped then witness.neg else witness)

/-- Assumes a `have` or a side of an `if`. Between integers, `l < g` gives `l + 1 ≤ g` too. -/
def assumeStep (name? : Option Name) (sign : Sign) (value : Fraction) (proof : Expr) : ScopeM Unit := do
  assume name? sign value proof
  if (← read).carrier.isInt then
    let p := value.numerator
    if sign == .pos then discard <| learn .nonneg (p.sub (.num 1)) (mkApp2 (mkConst `Tiller.int_pos) (← denote p) proof)
    if sign == .neg then discard <| learn .nonpos (p.add (.num 1)) (mkApp2 (mkConst `Tiller.int_neg) (← denote p) proof)
  assumePending

/-- Joins proofs of the conjuncts of `prop`, which the state holds in order. -/
partial def conjoin (prop : Expr) : StateM (List Expr) Expr := do
  let some (p, q) := prop.cleanupAnnotations.and? | modifyGet fun proofs => (proofs.head!, proofs.tail)
  return mkApp4 (mkConst ``And.intro) p q (← conjoin p) (← conjoin q)

/-- Runs `k`, and forgets what it assumed. -/
def locally {α} (k : ScopeM α) : ScopeM α := do
  let scope ← get
  k <* set scope

partial def prove (certificate : Certificate) (target : Target) : ScopeM Expr := withIncRecDepth do
  checkSystem "llm_ineq"
  let c := (← read).carrier
  let contradiction (ref : Syntax) (node : Node) : ScopeM Expr := do
    rule `Tiller.Sign.absurd #[target.prop c, ← proveSum ref node .nonzero { scale := 0 }]
  match certificate, target with
  | .absurd ref node, _ => contradiction ref node
  | .lemma name? relation proof rest, _ => locally do
    let value := (← evaluate .none relation.difference).absorb
    let claim : Claim := ⟨relation.sign, ← denote value.numerator, fun _ => return (value, pure)⟩
    assumeStep name? relation.sign value (← prove proof (.claim claim))
    prove rest target
  | .cases name? relation yes no, _ =>
    let value := (← evaluate .none relation.difference).absorb
    let branch (sign : Sign) (certificate : Certificate) : ScopeM Expr := locally do
      let hypothesis := Expr.fvar (← mkFreshFVarId)
      assumeStep name? sign value hypothesis
      let body ← prove certificate target
      return .lam `h (c.holds sign (← denote value.numerator)) (body.abstract #[hypothesis]) .default
    rule `Tiller.Sign.by_cases #[signExpr relation.sign, value.numerator.expr, target.prop c,
      ← branch relation.sign yes, ← branch relation.sign.opposite no]
  | .sum ref node, .claim claim =>
    let (value, finish) ← claim.value claim.sign
    finish (← proveSum ref node claim.sign value)
  | .parts ref parts, .claim claim =>
    let (.zero, #[below, above]) := (claim.sign, parts)
      | throwErrorAt ref "`⟨…⟩` is for a conjunction, or for the two sides `≤` and `≥` of an equation"
    return c.lemma `Tiller.Sign.holds_antisymm #[claim.element,
      ← prove below (.claim { claim with sign := .nonpos }), ← prove above (.claim { claim with sign := .nonneg })]
  | .sum ref _, .goal prop conjuncts | .parts ref _, .goal prop conjuncts =>
    if prop.isFalse then if let .sum _ node := certificate then return ← contradiction ref node
    let parts := match certificate with
      | .parts _ parts => if conjuncts.size == 1 then #[certificate] else parts
      | _ => #[certificate]
    unless parts.size == conjuncts.size do
      throwErrorAt ref "the goal has {conjuncts.size} conjuncts; give a certificate for each, as `⟨…, …⟩`"
    let proofs ← (parts.zip conjuncts).mapM fun (part, s) => s.ofHolds c <$> prove part (.claim (.ofStatement s))
    return (conjoin prop).run' proofs.toList

/-- Closes `goal` with the certificate `stx`. -/
public def closeGoal (goal : MVarId) (elaborate : Syntax → Expr → MetaM Expr) (stx : Syntax) : MetaM Unit :=
  withGoal goal fun goal => do
    let certificate ← Certificate.read goal elaborate stx
    defineAtoms
    let proof ← withFacts (prove certificate (.goal goal.target goal.conjuncts))
    goal.id.assign (mkExpectedPropHint proof goal.target)

end Tiller.Tactic
