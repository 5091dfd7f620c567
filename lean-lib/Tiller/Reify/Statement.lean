module
public meta import Tiller.Reify.Term

/-! Reads propositions as relations in the carrier, and hypotheses as facts. -/

public meta section

namespace Tiller.Reify
open Lean Meta

/-- A relation between two terms of `type`, or its negation. `sign` is as in `Relation`. -/
structure Comparison where
  type : Expr
  sign : Sign
  greater : Expr
  lesser : Expr
  negated : Bool := false
  /-- The `LE` or `LT` instance, if the user chose it. -/
  order? : Option Expr := none

/-- The comparison that `prop` states. -/
def comparison? (prop : Expr) : Option Comparison :=
  match_expr prop with
  | Not p => (plain? p).map ({ · with negated := true })
  | _ => plain? prop
where plain? (prop : Expr) : Option Comparison :=
  match_expr prop with
  | LE.le type inst lesser greater => some { type, sign := .nonneg, greater, lesser, order? := inst }
  | GE.ge type inst greater lesser => some { type, sign := .nonneg, greater, lesser, order? := inst }
  | LT.lt type inst lesser greater => some { type, sign := .pos, greater, lesser, order? := inst }
  | GT.gt type inst greater lesser => some { type, sign := .pos, greater, lesser, order? := inst }
  | Eq type greater lesser => some { type, sign := .zero, greater, lesser }
  | Ne type greater lesser => some { type, sign := .nonzero, greater, lesser }
  | _ => none

/-- How the terms of a comparison get into the carrier. -/
inductive Embedding where
  | same | nat | int

def embedding? (r : Comparison) : ReifyM (Option Embedding) := do
  let c ← read
  let type ← whnfR r.type
  let (embedding, le, lt) ←
    if type == c.type then pure (Embedding.same, c.order[0]!, c.order[1]!)
    else if type.isConstOf ``Nat then pure (.nat, mkConst ``instLENat, mkConst ``instLTNat)
    else if type.isConstOf ``Int then pure (.int, mkConst ``Int.instLEInt, mkConst ``Int.instLTInt)
    else if ← withNewMCtxDepth (withReducible (isDefEq type c.type)) then
      pure (.same, c.order[0]!, c.order[1]!)
    else return none
  if let some inst := r.order? then
    unless ← isStandard inst fun _ => if r.sign == .pos then lt else le do return none
  return embedding

def Embedding.apply (c : Carrier) : Embedding → Expr → Expr
  | .same, e => e
  | .nat, e => c.natCast.app e
  | .int, e => c.intCast.app e

/-- The comparison with its negation resolved. -/
private def Comparison.positive (r : Comparison) : Comparison :=
  if !r.negated then r
  else if r.sign.implies .nonneg && r.sign != .zero then
    { r with sign := r.sign.opposite.flip, greater := r.lesser, lesser := r.greater, negated := false }
  else { r with sign := r.sign.opposite, negated := false }

/-- Reads `prop`, which is the comparison `r` by definition. -/
def statement (prop : Expr) (r : Comparison) (embedding : Embedding) : ReifyM Statement := do
  let c ← read
  let inner := if r.negated then prop.cleanupAnnotations.appArg! else prop
  let cast := embedding.apply c
  let mut iff := match embedding with
    | .same => mkApp (mkConst ``Iff.refl) inner
    | .nat => c.lemma `Tiller.Sign.compares_natCast #[signExpr r.sign, r.greater, r.lesser]
    | .int => c.lemma `Tiller.Sign.compares_intCast #[signExpr r.sign, r.greater, r.lesser]
  if r.negated then
    iff := c.lemma `Tiller.Sign.compares_not
      #[inner, signExpr r.sign, cast r.greater, cast r.lesser, reflBoolFalse, iff]
  let r := r.positive
  let (greater, lesser) := (cast r.greater, cast r.lesser)
  -- Atoms are numbered as the statement is usually written.
  let relation ← if r.sign == .zero || r.sign == .nonzero then
      pure (Relation.mk r.sign (← reify greater) (← reify lesser))
    else do let l ← reify lesser; pure (Relation.mk r.sign (← reify greater) l)
  if relation.lesser matches .num 0 then return { relation with prop, element := greater, iff }
  return { relation with
    prop, element := mkApp2 c.sub greater lesser
    iff := c.lemma `Tiller.Sign.compares_sub #[prop, signExpr r.sign, greater, lesser, iff] }

def statement? (prop : Expr) : ReifyM (Option Statement) := do
  let some r := comparison? prop | return none
  let some embedding ← embedding? r | return none
  statement prop r embedding

/-- The statement that `greater - lesser` has the sign, in the carrier. -/
def compare (sign : Sign) (greater lesser : Expr) : ReifyM Statement := do
  let c ← read
  let prop := c.app `Tiller.Sign.Compares #[c.order[0]!, c.order[1]!, signExpr sign, greater, lesser]
  statement prop { type := c.type, sign, greater, lesser } .same

def addFact (fact : Fact) : ReifyM Unit :=
  modify fun s => { s with facts := s.facts.push fact }

/-- Between integers, the strict fact `l < g` also gives `l + 1 ≤ g`. -/
private def addTightened (fact : Fact) (r : Comparison) (embedding : Embedding) : ReifyM Unit := do
  let c ← read
  let r := r.positive
  let name ← match embedding with
    | .nat => pure `Tiller.natCast_add_one_le
    | .int => pure `Tiller.intCast_add_one_le
    | .same => if c.isInt then pure `Tiller.intCast_add_one_le else return
  let cast := embedding.apply c
  let tight ← compare .nonneg (cast r.greater) (mkApp2 c.add (cast r.lesser) (c.numeral 1))
  let holds := fact.toHolds c fact.proof
  let difference := mkApp2 c.sub (cast r.greater) (cast r.lesser)
  let positive := if fact.element == difference then holds
    else c.lemma `Tiller.Sign.holds_sub_zero #[signExpr .pos, fact.element, holds]
  addFact { tight with defining := true, proof := c.lemma name #[r.greater, r.lesser, positive] }

/-- `x ∈ s` as inequalities, if `s` is one of Mathlib's intervals. -/
private def interval? (prop : Expr) : MetaM (Option Expr) := do
  let_expr Membership.mem _ _ _ set x := prop | return none
  let .const (.str `Set name) _ := set.getAppFn | return none
  let ['I', left, right] := name.toList | return none
  let side (kind : Char) (a b : Expr) := if kind == 'c' then mkLE a b else mkLT a b
  match left, right with
  | 'c', 'i' | 'o', 'i' => side left set.appArg! x
  | 'i', 'c' | 'i', 'o' => side right x set.appArg!
  | 'c', 'c' | 'c', 'o' | 'o', 'c' | 'o', 'o' =>
    return mkAnd (← side left set.appFn!.appArg! x) (← side right x set.appArg!)
  | _, _ => return none

/-- From a proof of `x ∈ s`, one of the inequalities, if `s` is a finite interval or a range. -/
private def finiteInterval? (prop proof : Expr) : MetaM (Option Expr) := do
  let_expr Membership.mem _ _ _ set _ := prop | return none
  let .const (.str `Finset name) _ := set.getAppFn | return none
  unless ["Icc", "Ico", "Ioc", "Ioo", "Ici", "Ioi", "Iic", "Iio", "range"].contains name do return none
  observing? do
    let membership ← mkConstWithFreshMVarLevels (.str `Finset s!"mem_{name}")
    let (arguments, _, iff) ← forallMetaTelescope (← inferType membership)
    guard (← isDefEq iff.appFn!.appArg! prop)
    instantiateMVars (mkApp4 (mkConst ``Iff.mp) prop iff.appArg! (mkAppN membership arguments) proof)

/-- Adds the facts in a hypothesis, and says whether they are all of it. -/
partial def addHypothesis (name? : Option Name) (prop proof : Expr) : ReifyM Bool := do
  if let some bounds ← finiteInterval? prop proof then
    return ← addHypothesis name? bounds.appFn!.appFn!.appArg! bounds
  let prop := (← interval? prop).getD prop.cleanupAnnotations
  if let some (p, q) := prop.and? then
    let left ← addHypothesis (name?.map (.num · 1)) p (mkApp3 (mkConst ``And.left) p q proof)
    let right ← addHypothesis (name?.map (.num · 2)) q (mkApp3 (mkConst ``And.right) p q proof)
    return left && right
  if prop.hasExprMVar then return false
  let some r := comparison? prop | return prop.isTrue
  let some embedding ← embedding? r | return false
  let fact : Fact := { ← statement prop r embedding with name?, proof }
  addFact fact
  if fact.sign == .pos then addTightened fact r embedding
  return true

end Tiller.Reify
