import Worker.Hidden

/-!
A point refutes a goal only if the rest of the context can be filled in around it: a type for each
type variable, an instance for each class, a value for all other data, and no hypothesis unread.
-/

open Lean Meta Tiller.Reify

namespace Tiller.Worker

/-- What stands for the type variables and the instances so far, and the numbers that a point chooses. -/
private structure Filling where
  variables : Array Expr := #[]
  values : Array Expr := #[]
  free : Array Expr := #[]

private abbrev FillM := StateRefT Filling ReifyM

private def choose (x value : Expr) : FillM Unit :=
  modify fun s => { s with variables := s.variables.push x, values := s.values.push value }

/-- An instance that owes nothing to the context. -/
private def instance? (cls : Expr) : FillM (Option Expr) := do
  let { variables, values, .. } ← get
  let cls := (cls.replaceFVars variables values).instantiateLevelParamsCore fun _ => some .zero
  withLCtx (← getLCtx) #[] do try synthInstance? cls catch _ => pure none

private def isWhollyRead (prop : Expr) : ReifyM Bool := do
  let some prop ← readable? prop | return prop.cleanupAnnotations.isTrue
  let before ← get
  addHypothesis none prop (mkConst ``True.intro) <* set before

private def fill (value : Expr) : Nat → FillM Bool
  | 0 => return false
  | depth + 1 => do
    let type ← instantiateMVars (← inferType value)
    if ← isNumberType type then
      modify fun s => { s with free := s.free.push value }
      return true
    if (← whnfR type).isSort && value.isFVar then
      let c ← read
      choose value <| mkConst <| if type.isProp then ``True else if value != c.type then ``Unit
        else if c.field?.isSome then ``Rat else ``Int
      return true
    if (← isClass? type).isSome then
      if let some found ← instance? type then
        if value.isFVar then choose value found
        return true
    let isProof ← isProp type
    if ← pure isProof <&&> isWhollyRead type then return true
    if let some fields ← fieldsOf? value then
      if ← fields.allM (fill ·.2 depth) then return true
    if isProof then return false
    -- Its facts were read, so its numbers are not free to be any others.
    let before := (← get).free
    modify ({ · with free := before.filter fun term => !value.occurs term })
    return (← instance? (← mkAppM ``Nonempty #[type])).isSome

/-- The terms to which a counterexample may give values, if nothing else in the context stands in its way. -/
def freeTerms? : ReifyM (Option (Array Expr)) := do
  let decls := (← getLCtx).decls.toList.reduceOption.filter fun decl =>
    !decl.isImplementationDetail && decl.value?.isNone
  let (isFilled, filling) ← (decls.allM (fill ·.toExpr fieldDepth)).run {}
  return if isFilled then some filling.free else none

end Tiller.Worker
