module
public meta import Tiller.Evident.Evaluate
public meta import Lean.Data.RArray

/-! Brings facts into scope, in whatever order their denominators and conditions allow. -/

public meta section

namespace Tiller.Evident
open Lean Reify

/-- A proof of `statement`, if it is evident. -/
def evident? (statement : Statement) : ScopeM (Option Expr) := do
  let value ← evaluate .all statement.difference
  unless value.sign.implies statement.sign do return none
  let r ← (← clear statement.difference).toRatio
  let holds ← r.ofNumerator statement.sign (← derive statement.sign r.fraction value)
  return statement.ofHolds (← read).carrier holds

/-- Learns the sign of the numerator of `value`, and lets `name?` stand for `value`. -/
def assume (name? : Option Name) (sign : Sign) (value : Fraction) (proof : Expr) : ScopeM Unit := do
  let cited ← learn sign value.numerator proof
  if let some name := name? then
    -- The name is the greater side less the lesser, whichever way round the fact came.
    let scale := if sign matches .neg | .nonpos then -1 else 1
    modify fun s => { s with names := s.names.insert name { value with scale, body? := cited } }

/-- Nothing, if the fact has too large a power. It is then left out. -/
def _root_.Tiller.Reify.Fact.cleared? (fact : Fact) : ScopeM (Option Cleared) :=
  try some <$> clear fact.difference catch _ => pure none

/-- Assumes `fact` if that is now possible, or possible with fewer opaque quotients than `before`. -/
private def attempt (fact : Fact) (before : Option Nat) : ScopeM Bool := do
  let keep (fact : Fact) (count : Option Nat) := modify fun s => { s with pending := s.pending.push (fact, count) }
  let mut fact := fact
  if let some condition := fact.requires? then
    let some proof ← evident? condition | keep fact none; return false
    fact := { fact with requires? := none, proof := fact.proof.app proof }
  let start := (← get).opaqueCount
  let some cleared ← fact.cleared? | return false
  let count := (← get).opaqueCount - start
  if count > 0 then keep fact count
  if before.any (· ≤ count) then return false
  let holds := fact.toHolds (← read).carrier fact.proof
  match cleared with
  | .poly p => assume fact.name? fact.sign (.ofPoly p) holds
  | .ratio r =>
    assume fact.name? fact.sign r.fraction
      (← rule `Tiller.Ratio.to_numerator (r.arguments ++ #[signExpr fact.sign, holds]))
  return true

/-- Goes through the pending facts until none gains from the others. -/
partial def assumePending : ScopeM Unit := do
  let pending ← modifyGet fun s => (s.pending, { s with pending := #[] })
  let mut progress := false
  for (fact, before) in pending do
    progress := (← attempt fact before) || progress
  if progress && !(← get).pending.isEmpty then assumePending

/-- Runs `k` with the atoms and the facts read so far. -/
def withFacts {α} (k : ScopeM α) : ReifyM α := do
  let c ← read
  let state ← getThe Reify.State
  let terms := state.atoms ++ state.divisors.map fun (divisor, _) => ({ term := c.inv.app divisor } : Atom)
  let padded := (terms.map (·.term)).push (c.numeral 0)
  let array ← (RArray.ofArray padded (by simp [padded])).toExpr c.type id
  let atoms := c.app ``RArray.get #[array]
  let context : Context := { carrier := c, terms, atoms, divisors := state.divisors }
  ((assumePending *> k).run context).run' { pending := state.facts.map (·, none) }

end Tiller.Evident
