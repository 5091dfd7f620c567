module
public meta import Tiller.Reify.Node
public meta import Lean.Meta.LitValues
public meta import Lean.Meta.WHNF

/-! Reads a Lean term as arithmetic in atoms. Casts from `Nat` and `Int` are pushed inwards. -/

public meta section

namespace Tiller.Reify
open Lean Meta Grind

/-- The atom for `term`, shared with any earlier one that differs only in instances. -/
private def atom (term : Expr) : ReifyM Node := do
  let state ← get
  if let some index := state.atomIndex[term]? then return .atom index
  let same (other : Atom) : MetaM Bool :=
    pure (term.isApp && other.term.getAppFn == term.getAppFn)
      <&&> withNewMCtxDepth (withReducibleAndInstances (isDefEq other.term term))
  let found ← state.atoms.findIdxM? (same ·)
  let index := found.getD state.atoms.size
  modify fun s => { s with
    atoms := if found.isSome then s.atoms else s.atoms.push { term }
    atomIndex := s.atomIndex.insert term index }
  return .atom index

/-- Stands for every exponent from itself on. The tactic and the solver refuse far smaller ones. -/
private def hugeExponent : Nat := 2 ^ 62

/-- The value of a numeral, or of `+`, `-`, `*` and `^` on such. -/
private partial def exponent? (e : Expr) : ReifyM (Option Nat) := OptionT.run do
  if let some n := e.nat? <|> e.rawNatLit? <|> (← getNatValue? e) then return min n hugeExponent
  let on (standard : Expr → Expr → Expr) (a b : Expr) (value : Nat → Nat → Option Nat) : OptionT ReifyM Nat := do
    let (m, n) := (← OptionT.mk (exponent? a), ← OptionT.mk (exponent? b))
    guard (← isStandard e.appFn!.appFn! fun _ => (standard a b).appFn!.appFn!)
    OptionT.mk (pure ((value m n).map (min · hugeExponent)))
  match_expr e with
  | HAdd.hAdd _ _ _ _ a b => on mkNatAdd a b (some <| · + ·)
  | HSub.hSub _ _ _ _ a b => on mkNatSub a b fun m n => if m < hugeExponent then some (m - n) else none
  | HMul.hMul _ _ _ _ a b => on mkNatMul a b (some <| · * ·)
  | HPow.hPow _ _ _ _ a b => on mkNatPow a b fun m n => some (m ^ min n 62)
  | _ => failure

/-- Whether `e` is `operation _ _`. -/
private def applies (e : Expr) (operation : Carrier → Expr) : ReifyM Bool :=
  isStandard e.appFn!.appFn! operation

/-- The cast of a natural number into the carrier. -/
private partial def natCast (e : Expr) : ReifyM Node := do
  let c ← read
  let source := c.natCast.app e
  let pushed (name : Name) (args : Array Expr) (node : Node) :=
    Node.rewritten source (c.app name (#[c.semiring] ++ args)) node
  let plus (a b : Expr) : ReifyM Node := do
    return pushed ``Semiring.natCast_add #[a, b] (.sum (← natCast a) #[(false, ← natCast b)])
  if let some n ← getNatValue? e then
    return pushed ``Semiring.natCast_eq_ofNat #[mkRawNatLit n] (.num n)
  match_expr e with
  | Nat.succ a => return ← plus a (mkNatLit 1)
  | HAdd.hAdd _ _ _ _ a b => if ← applies e fun _ => (mkNatAdd a b).appFn!.appFn! then return ← plus a b
  | HMul.hMul _ _ _ _ a b =>
    if ← applies e fun _ => (mkNatMul a b).appFn!.appFn! then
      return pushed ``Semiring.natCast_mul #[a, b] (.mul (← natCast a) (← natCast b))
  | HPow.hPow _ _ _ _ a k =>
    if let some n ← exponent? k then
      if ← applies e fun _ => (mkNatPow a k).appFn!.appFn! then
        return pushed ``Semiring.natCast_pow #[a, k] (.pow (← natCast a) n)
  | _ => pure ()
  atom (c.natCast.app e.consumeMData)

/-- The cast of an integer into the carrier. -/
private partial def intCast (e : Expr) : ReifyM Node := do
  let c ← read
  let source := c.intCast.app e
  let pushed (name : Name) (args : Array Expr) (node : Node) :=
    Node.rewritten source (c.app name (#[c.ring] ++ args)) node
  if let some n := e.nat? then return pushed ``Ring.intCast_ofNat #[mkRawNatLit n] (.num n)
  match_expr e with
  | Nat.cast _ _ n =>
    if ← isStandard e.appFn! fun _ => (mkIntNatCast n).appFn! then
      return pushed ``Ring.intCast_natCast #[n] (← natCast n)
  | Neg.neg _ _ a =>
    if ← isStandard e.appFn! fun _ => (mkIntNeg a).appFn! then
      return pushed ``Ring.intCast_neg #[a] (.neg (← intCast a))
  | HAdd.hAdd _ _ _ _ a b =>
    if ← applies e fun _ => (mkIntAdd a b).appFn!.appFn! then
      return pushed ``Ring.intCast_add #[a, b] (.sum (← intCast a) #[(false, ← intCast b)])
  | HSub.hSub _ _ _ _ a b =>
    if ← applies e fun _ => (mkIntSub a b).appFn!.appFn! then
      return pushed ``Ring.intCast_sub #[a, b] (.sum (← intCast a) #[(true, ← intCast b)])
  | HMul.hMul _ _ _ _ a b =>
    if ← applies e fun _ => (mkIntMul a b).appFn!.appFn! then
      return pushed ``Ring.intCast_mul #[a, b] (.mul (← intCast a) (← intCast b))
  | HPow.hPow _ _ _ _ a k =>
    if let some n ← exponent? k then
      if ← applies e fun _ => (mkIntPowNat a k).appFn!.appFn! then
        return pushed ``Ring.intCast_pow #[a, k] (.pow (← intCast a) n)
  | _ => pure ()
  atom (c.intCast.app e.consumeMData)

/-- `mantissa / 10 ^ exponent`, or with `*` if not `negative`. -/
def Node.decimal (mantissa : Nat) (negative : Bool) (exponent : Nat) : Node :=
  let power := Node.pow (.num 10) exponent
  .mul (.num mantissa) (if negative then .inv power else power)

/--
A decimal in one of Mathlib's fields as a quotient of naturals, with a proof. Mathlib's instance of
`LawfulOfScientific` is in a file that few others import, so this goes by the literal's definition.
-/
private def mathlibDecimal? (e : Expr) (value : Rat) : ReifyM (Option (Expr × Expr)) := do
  let c ← read
  unless (e.getArg! 1).isAppOf `NNRatCast.toOfScientific do return none
  let some cast ← withDefault (whnfUntil e `NNRat.cast) | return none
  let some proof ← (observing? (mkAppOptM `NNRat.cast_def #[c.type, none, cast.appArg!]) : MetaM _) | return none
  let part (n : Nat) := c.natCast.app (mkNatLit n)
  return some (mkApp2 c.div (part value.num.natAbs) (part value.den), proof)

/-- The summands of `e` along its left spine, last first, without recursion. -/
private def summands (e : Expr) : ReifyM (Expr × Array (Bool × Expr)) := do
  let mut head := e
  let mut tail := #[]
  repeat
    if head.isAppOfArity ``HAdd.hAdd 6 then
      unless ← applies head (·.add) do break
      tail := tail.push (false, head.appArg!)
    else if head.isAppOfArity ``HSub.hSub 6 then
      unless ← applies head (·.sub) do break
      tail := tail.push (true, head.appArg!)
    else break
    head := head.appFn!.appArg!
  return (head, tail)

mutual

/-- Reads a term of the carrier. -/
partial def reify (e : Expr) : ReifyM Node := do
  let e := e.consumeMData
  let .const head _ := e.getAppFn | atom e
  if head == ``HMul.hMul && e.getAppNumArgs == 6 then
    if ← applies e (·.mul) then return .mul (← reify e.appFn!.appArg!) (← reify e.appArg!)
  else if head == ``HAdd.hAdd || head == ``HSub.hSub then
    let (first, tail) ← summands e
    unless tail.isEmpty do
      return .sum (← reify first) (← tail.reverse.mapM fun (minus, t) => return (minus, ← reify t))
  else if let some node ← ringOperation? e then return node
  else if (← read).field?.isSome then
    if let some node ← fieldOperation? e then return node
  atom e

private partial def ringOperation? (e : Expr) : ReifyM (Option Node) := do
  match_expr e with
  | HPow.hPow _ type _ _ a k =>
    if let some n ← exponent? k then
      if ← pure (!type.isConstOf ``Int) <&&> applies e (·.pow) then return some (.pow (← reify a) n)
  | OfNat.ofNat _ literal inst =>
    if let some n := literal.rawNatLit? <|> literal.nat? then
      -- One instance serves all numerals from 2 on, so one of them stands for the rest.
      if ← isStandard e (·.numeral n) (key := inst.getAppFn.app (mkRawNatLit (min n 2))) then
        return some (.num n)
  | Neg.neg _ _ a => if ← isStandard e.appFn! (·.neg) then return some (.neg (← reify a))
  | Nat.cast _ _ n => if ← isStandard e.appFn! (·.natCast) then return ← natCast n
  | Int.cast _ _ n => if ← isStandard e.appFn! (·.intCast) then return ← intCast n
  | NatCast.natCast _ _ n => if ← isStandard e.appFn! (·.natCast) then return ← natCast n
  | IntCast.intCast _ _ n => if ← isStandard e.appFn! (·.intCast) then return ← intCast n
  | Int.ofNat n => return ← natCast n
  | _ => pure ()
  return none

private partial def fieldOperation? (e : Expr) : ReifyM (Option Node) := do
  let c ← read
  match_expr e with
  | HDiv.hDiv _ _ _ _ a b =>
    if ← applies e (·.div) then
      let proof := c.app ``Field.div_eq_mul_inv #[c.field, a, b]
      return some (.rewritten e proof (.mul (← reify a) (← inverse b)))
  | Inv.inv _ _ a => if ← isStandard e.appFn! (·.inv) then return ← inverse a
  | HPow.hPow _ type _ _ a k =>
    let some n := k.int?.filter (·.natAbs ≤ maxExponent) | return none
    if ← pure (type.isConstOf ``Int) <&&> applies e (·.zpow) then
      let k := mkNatLit n.natAbs
      if n ≥ 0 then
        return some (.rewritten e (c.app ``Field.zpow_natCast #[c.field, a, k]) (.pow (← reify a) n.natAbs))
      return some (.rewritten e (c.app `Tiller.zpow_neg #[c.field, a, k]) (← inverse (mkApp2 c.pow a k)))
  | OfScientific.ofScientific _ inst mantissa negative exponent =>
    let (some m, some k) := (← getNatValue? mantissa, (← exponent? exponent).filter (· ≤ maxExponent)) | return none
    let down := negative.isConstOf ``true
    unless down || negative.isConstOf ``false do return none
    if let some lawful ← synthInstance? (c.app ``LawfulOfScientific #[c.field, inst]) then
      let name := if down then `Tiller.decimal_div else `Tiller.decimal_mul
      return some (.rewritten e (c.app name #[c.field, inst, lawful, mkRawNatLit m, exponent]) (.decimal m down k))
    if let some (quotient, proof) ← mathlibDecimal? e (OfScientific.ofScientific m down k) then
      return some (.rewritten e proof (← reify quotient))
  | _ => pure ()
  return none

private partial def inverse (divisor : Expr) : ReifyM Node := do
  let node ← reify divisor
  unless node matches .num _ || (← get).divisors.any (·.1 == divisor) do
    modify fun s => { s with divisors := s.divisors.push (divisor, node) }
  return .inv node

end

end Tiller.Reify
