import Worker.Shape

/-! Finds out how each of the theorems that the index suggests could be used on a goal. -/

open Lean Elab Meta Tactic

namespace Tiller.Worker

structure Premise where
  name : String
  isSimp : Bool
  /-- Whether it concludes with an equation or an equivalence. -/
  isEquation : Bool
  /-- Terms made from it whose conclusion is the target: `p`, `p.mpr`, … -/
  applies : Array String
  /-- Whether its left side, or its right side, occurs in the target. -/
  rewrites : Bool
  rewritesBack : Bool
  /-- The hypotheses in which its left side occurs. -/
  rewritesAt : Array String
  /-- The hypotheses that fit its first explicit argument. -/
  follows : Array String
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

private def premise? (target : Expr) (hypotheses : Array LocalDecl) (written : String) :
    MetaM (Option Premise) := withoutModifyingMCtx <| withReducible do
  let some (constant, name) ← citable? written | return none
  let (arguments, infos, conclusion) ←
    forallMetaTelescope (← inferType (← mkConstWithFreshMVarLevels constant))
  let sides := conclusion.iff? <|> conclusion.eq?.map (·.2)
  let whole := if infos.any (·.isExplicit) then s!"({name} ..)" else name
  let mut uses := #[(name, conclusion)]
  if let some (left, right) := conclusion.iff? then
    uses := uses ++ #[(s!"{whole}.mpr", left), (s!"{whole}.mp", right)]
  if let some (_, left, right) := conclusion.eq? then
    uses := uses.push (s!"{whole}.symm", mkApp2 conclusion.appFn!.appFn! right left)
  let among (test : Expr → MetaM Bool) := hypotheses.filterMapM fun decl =>
    return if ← test decl.type then some decl.userName.toString else none
  let first ← ((arguments.zip infos).find? (·.2.isExplicit)).mapM (inferType ·.1)
  return some {
    name, isEquation := sides.isSome
    isSimp := (← getSimpTheorems).isLemma (.decl constant)
    applies := ← uses.filterMapM fun (term, type) =>
      return if ← fits type target then some term else none
    rewrites := ← sides.toList.anyM (mayOccur ·.1 target)
    rewritesBack := ← sides.toList.anyM (occurs ·.2 target)
    rewritesAt := ← among fun type => sides.toList.anyM (mayOccur ·.1 type)
    follows := ← among fun type => first.toList.anyM (fits · type) }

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
