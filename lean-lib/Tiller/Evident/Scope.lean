module
public meta import Tiller.Evident.Fraction

/-! The signs that are known at one place in a certificate, and proofs of further signs from them. -/

public meta section

namespace Tiller.Evident
open Lean Reify

structure Context where
  carrier : Carrier
  /-- The atoms that were read, and then the inverses of the `divisors`. -/
  terms : Array Atom
  /-- The same as a function from indices. -/
  atoms : Expr
  divisors : Array (Expr × Node)

structure Scope where
  /-- Polynomials of known sign, each with its citation. -/
  known : Array (Poly × Poly) := #[]
  /-- The same as a `Tiller.Facts`, and a proof that they hold. -/
  facts : Expr := mkConst `Tiller.Facts.nil
  proof : Expr := mkConst ``True.intro
  /-- What the names of facts stand for. -/
  names : NameMap Fraction := {}
  /-- The table of factors of denominators. -/
  factors : Array Poly := #[]
  /-- Facts that more signs could improve, each with how many of its quotients were opaque. -/
  pending : Array (Fact × Option Nat) := #[]
  /-- Counts the quotients that were left opaque. -/
  opaqueCount : Nat := 0
  /-- The equation that was last seen multiplied by `_`. -/
  modulus? : Option Poly := none

abbrev ScopeM := ReaderT Context (StateRefT Scope MetaM)

/-- Tiller's lemma `name`, applied to the carrier, the atoms and `args`. -/
def rule (name : Name) (args : Array Expr) : ScopeM Expr := do
  return mkAppN ((← read).carrier.lemma name #[(← read).atoms]) args

/-- The arguments by which a lemma learns that `a` is identical to `b`, and the evident sign of `b`. -/
def evidence (a b : Poly) : ScopeM (Array Expr) := do
  return #[(← get).facts, (← get).proof, (a.sub b).radix, eagerReflBoolTrue]

/-- The value of `p` in the carrier. -/
def denote (p : Poly) : ScopeM Expr := do
  let c := (← read).carrier
  return c.app `Tiller.Term.denote #[c.commRing, (← read).atoms, p.expr]

/-- Records that `p` has the sign, and returns its citation. -/
def learn (sign : Sign) (p : Poly) (proof : Expr) : ScopeM Poly := do
  let scope ← get
  let entry := #[signExpr sign, p.expr, scope.facts]
  let proof ← rule `Tiller.Facts.hold_cons (entry ++ #[proof, scope.proof])
  let cited := p.cite sign
  set { scope with known := scope.known.push (p, cited), facts := mkAppN (mkConst `Tiller.Facts.cons) entry, proof }
  return cited

/--
A proof that the numerator of `target` has the sign. The caller knows that `target` and `witness`
are the same rational function, and that `witness` evidently has the sign.
-/
def derive (sign : Sign) (target witness : Fraction) : ScopeM Expr := do
  let table := (← get).factors
  let multiplier := (Fraction.ofDenominator table (target.denominator.lacks witness.denominator)).numerator
  let (numerator, sum) := (target.numerator, (Fraction.cross table target witness).2)
  rule `Tiller.Sign.holds_of_check <| #[signExpr sign, numerator.expr, multiplier.expr, sum.expr]
    ++ (← evidence (numerator.mul multiplier) sum) ++ #[eagerReflBoolTrue]

/-- `a`, rewritten as a multiple of a fact if that makes more of its sign evident. -/
def sharpen (a : Fraction) : ScopeM Fraction := do
  let some body := a.body? | return a
  if body.sign matches .pos | .neg | .zero then return a
  let mut best := Fraction.ofPoly body
  for (plain, cited) in (← get).known do
    let some (p, q) := body.ratio? plain | continue
    let multiple (cited : Poly) : Fraction := { scale := p, body? := cited, denominator.constant := q }
    let sign := best.sign.meet (multiple cited).sign
    if sign == best.sign then continue
    if sign == (multiple cited).sign then
      best := multiple cited
    else
      -- Neither sign implies the other, as with `0 ≤ x` and `x ≠ 0`.
      let other := best.mul { scale := p.sign * q, denominator.constant := p.natAbs }
      let proof ← rule `Tiller.Sign.holds_meet #[signExpr other.sign, signExpr cited.sign, plain.expr,
        ← derive other.sign (.ofPoly plain) other, ← derive cited.sign (.ofPoly plain) (.ofPoly cited)]
      best := multiple (← learn (other.sign.meet cited.sign) plain proof)
  return best.mul { a with body? := none }

/-- `a` as a multiple of a fact that gives it the sign, even if it evidently has another, as in `x^2 < 0`. -/
def stated? (sign : Sign) (a : Fraction) : ScopeM (Option Fraction) := do
  let numerator := a.numerator
  return (← get).known.findSome? fun (plain, cited) => do
    let (p, q) ← if numerator.same plain then some (1, 1) else numerator.ratio? plain
    let multiple : Fraction := { scale := p, body? := cited, denominator := a.denominator.mul { constant := q } }
    if multiple.sign.implies sign then some multiple else none

/-- `1 / a`, for `a` evidently not zero. -/
def reciprocal (a : Fraction) : ScopeM Fraction := do
  let table := (← get).factors
  let outer := (Fraction.ofDenominator table a.denominator).mul
    { scale := a.scale.sign, denominator.constant := a.scale.natAbs }
  let some body := a.body? | return outer
  let (above, positive) : Fraction × Poly := match body.sign with
    | .pos => ({}, body)
    | .neg => ({ scale := -1 }, body.neg)
    | _ => (.ofPoly body, body.pow 2)
  for h : i in [0:table.size] do
    if let some (p, q) := positive.ratio? table[i] then
      if p > 0 then return (outer.mul above).mul { scale := q, denominator := ⟨p.natAbs, [i]⟩ }
  modify fun s => { s with factors := s.factors.push positive }
  return (outer.mul above).mul { denominator.factors := [table.size] }

end Tiller.Evident
