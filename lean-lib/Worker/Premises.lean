import Worker.Index
import Worker.Shape

/-! Selects premises for a goal, and finds out how each of them could be used there. -/

open Lean Elab Meta Tactic

namespace Tiller.Worker

structure Premise where
  name : String
  /-- Its likeness to the goal, from 0 to about 1. -/
  score : Float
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

private def premise? (target : Expr) (hypotheses : Array LocalDecl) (constant : Name)
    (score : Float) : MetaM (Option Premise) := withoutModifyingMCtx <| withReducible do
  let some name ← spelling? constant | return none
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
    name, score, isEquation := sides.isSome
    isSimp := (← getSimpTheorems).isLemma (.decl constant)
    applies := ← uses.filterMapM fun (term, type) =>
      return if ← fits type target then some term else none
    rewrites := ← sides.toList.anyM (mayOccur ·.1 target)
    rewritesBack := ← sides.toList.anyM (occurs ·.2 target)
    rewritesAt := ← among fun type => sides.toList.anyM (mayOccur ·.1 type)
    follows := ← among fun type => first.toList.anyM (fits · type) }

def premises (index : Index) (count : Nat) : TacticM (Array Premise) := withMainContext do
  let target ← getMainTarget
  let decls ← (← getLocalHyps).mapM fun proof => do
    let decl ← proof.fvarId!.getDecl
    return decl.setType (← instantiateMVars decl.type)
  let proofs ← decls.filterM (isProp ·.type)
  let variables := decls.filter (target.containsFVar ·.fvarId)
  let goal := features (← getEnv) (#[target] ++ (proofs ++ variables).map (·.type))
  let hypotheses := (proofs.filter (!·.userName.hasMacroScopes)).reverse.take 8
  (← index.rank (← getEnv) goal count).filterMapM fun (name, score) =>
    try premise? target hypotheses name score catch _ => pure none

end Tiller.Worker
