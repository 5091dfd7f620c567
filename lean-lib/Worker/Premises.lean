import Worker.Shape

/-! Finds out how each of the theorems that the index suggests could be used on a goal. -/

open Lean Elab Meta Tactic

namespace Tiller.Worker

structure Premise where
  name : String
  isSimp : Bool
  /-- Whether its conclusion says nothing but a relation, as with `le_trans`, or is a congruence. -/
  isGeneric : Bool
  /-- Terms made from it whose conclusion is the target: `p`, `p.mpr`, … -/
  applies : Array String
  /-- Whether its left side, or its right side, occurs in the target. -/
  rewrites : Bool
  rewritesBack : Bool
  /-- The hypotheses in which its left side occurs. -/
  rewritesAt : Array String
  /-- Itself applied to as many hypotheses as fit. -/
  follows : Option String
  deriving ToJson

private def fits (pattern term : Expr) : MetaM Bool :=
  withoutModifyingMCtx <| pure (!pattern.getAppFn.isMVar) <&&> isDefEq pattern term

private def occurs (pattern term : Expr) : MetaM Bool := withoutModifyingMCtx do
  let some head := pattern.getAppFn.constName? | return false
  pure (term.find? (·.isConstOf head)).isSome <&&> (·.hasLooseBVars) <$> kabstract term pattern

/-- Like `occurs`, but under a binder, where only `simp` can rewrite, the head is enough. -/
private def mayOccur (pattern term : Expr) : MetaM Bool := do
  let some head := pattern.getAppFn.constName? | return false
  if (← getEnv).isProjectionFn head || pattern.isEq then return ← occurs pattern term
  let alike (inner : Expr) := inner.hasLooseBVars && inner.isAppOfArity head pattern.getAppNumArgs
    && (inner.getAppArgs.zip pattern.getAppArgs).all fun (argument, wanted) =>
      wanted.getAppFn.constName?.all argument.isAppOf
  pure (term.find? alike).isSome <||> occurs pattern term

/-- The longest list of hypotheses for the first of `arguments`, with `_` for the data that they determine. -/
private def fill (hypotheses : Array LocalDecl) (data : Array Expr) : List Expr → MetaM (List String)
  | [] => return []
  | argument :: rest => do
    let type ← instantiateMVars (← inferType argument)
    unless ← isProp type do
      let more ← fill hypotheses (data.push argument) rest
      return if more.isEmpty then [] else "_" :: more
    if type.getForallBody.getAppFn.isMVar && !type.isForall then return []
    hypotheses.foldlM (init := []) fun best decl => withoutModifyingMCtx do
      unless best.length ≤ rest.length && (← isDefEq type decl.type) do return best
      let more ← fill (hypotheses.filter (·.index != decl.index)) data rest
      let isDetermined ← pure !more.isEmpty <||> data.allM (·.mvarId!.isAssigned)
      return if isDetermined && best.length ≤ more.length then decl.userName.toString :: more else best

private def premise? (target : Expr) (hypotheses : Array LocalDecl) (written : String) :
    MetaM (Option Premise) := withoutModifyingMCtx <| withReducible do
  let some (constant, name) ← citable? written | return none
  let (arguments, infos, conclusion) ←
    forallMetaTelescope (← inferType (← mkConstWithFreshMVarLevels constant))
  let sides := conclusion.iff? <|> conclusion.eq?.map (·.2)
  let whole := if infos.any (·.isExplicit) then s!"({name} ..)" else name
  let mut uses := #[(name, conclusion)]
  if let some (left, right) := conclusion.iff? then
    let isTelling (side : Expr) := !(side.getAppArgs.all (·.getAppFn.isMVar) && (side.isEq || side.isAppOf ``LE.le))
    uses := uses ++ #[(s!"{whole}.mpr", left), (s!"{whole}.mp", right)].filter (isTelling ·.2)
  let isCongruence := ((← getSimpCongrTheorems).get (sides.elim .anonymous (·.1.getAppFn.constName))).any (·.theoremName == constant)
  let isGeneric := isCongruence || conclusion.getAppFn.isMVar || conclusion.getAppNumArgs ≥ 2
    && [conclusion.appArg!, conclusion.appFn!.appArg!].all (·.getAppFn.isMVar)
    && [``Eq, ``Iff, ``Ne, ``LE.le, ``LT.lt, ``And, ``Or].any conclusion.isAppOf
  if let (false, some (_, left, right)) := (isGeneric, conclusion.eq?) then
    uses := uses.push (s!"{whole}.symm", mkApp2 conclusion.appFn!.appFn! right left)
  let among (test : Expr → MetaM Bool) := hypotheses.filterMapM fun decl =>
    return if ← test decl.type then some decl.userName.toString else none
  let given ← fill hypotheses #[] (((arguments.zip infos).filter (·.2.isExplicit)).map (·.1)).toList
  return some {
    name, isGeneric
    isSimp := (← getSimpTheorems).isLemma (.decl constant)
    applies := ← uses.filterMapM fun (term, type) =>
      return if ← fits type target then some term else none
    rewrites := ← sides.toList.anyM (mayOccur ·.1 target)
    rewritesBack := ← sides.toList.anyM (occurs ·.2 target)
    rewritesAt := ← among fun type => sides.toList.anyM (mayOccur ·.1 type)
    follows := if given.isEmpty then none else " ".intercalate (name :: given) }

/-- One answer for each of `names`: none for a theorem that cannot be cited at the goal. -/
def premises (names : Array String) : TacticM (Array (Option Premise)) := withMainContext do
  let target ← getMainTarget
  let hypotheses := (← namedHypotheses).take 8
  names.mapM fun name => try premise? target hypotheses name catch _ => pure none

/-- What the index is asked. -/
structure Query where
  target : Array Nat
  /-- Of the hypotheses, and of the types of the target's variables. -/
  context : Array Nat
  targetSkeleton : Array Nat
  contextSkeleton : Array Nat
  deriving ToJson

def query : TacticM Query := withMainContext do
  let (env, target) := (← getEnv, ← getMainTarget)
  let types ← (← getLocalHyps).filterMapM fun x => do
    let type ← inferType x
    return if target.containsFVar x.fvarId! || (← isProp type) then some type else none
  return {
    target := likeness env #[target], context := likeness env types
    targetSkeleton := skeleton env #[target], contextSkeleton := skeleton env types }

end Tiller.Worker
