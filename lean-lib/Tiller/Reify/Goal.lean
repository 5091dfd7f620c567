module
public meta import Tiller.Reify.Definition
public meta import Lean.Elab.Exception
public meta import Lean.Meta.Tactic.ExposeNames
public meta import Lean.Meta.Tactic.Intro

/-! Reads a goal: introduces its binders, finds its carrier, and reads its conjuncts and hypotheses. -/

public meta section

namespace Tiller.Reify
open Lean Meta

/-- A goal as read. -/
structure Goal where
  /-- The goal after its introductions, with a name for every variable. -/
  id : MVarId
  /-- The context before variables were given names. -/
  original : LocalContext
  /-- The names that were introduced, in order. -/
  introduced : Array Name
  target : Expr
  /-- The relations in `target`. For `False` it is `0 < 0`. -/
  conjuncts : Array Statement

private partial def introduce (goal : MVarId) (names : Array Name := #[]) : MetaM (MVarId × Array Name) := do
  let target := (← instantiateMVars (← goal.getType)).cleanupAnnotations
  if target.isForall || (target.not?.isSome && (comparison? target).isNone) then
    let name ← if target.isForall then pure target.bindingName! else mkFreshUserName `h
    introduce (← goal.intro name).2 (names.push name)
  else return (goal, names)

/-- The parts of a conjunction, however it is bracketed. -/
partial def splitAnd (prop : Expr) : Array Expr :=
  match prop.cleanupAnnotations.and? with
  | some (p, q) => splitAnd p ++ splitAnd q
  | none => #[prop.cleanupAnnotations]

private def hypotheses : MetaM (Array (LocalDecl × Expr)) := do
  (← getLCtx).foldlM (init := #[]) fun found decl => do
    if decl.isImplementationDetail || !(← isProp decl.type) || (← isClass? decl.type).isSome then
      return found
    return found.push (decl, ← instantiateMVars decl.type)

/-- The first ordered ring in which one of `props` compares; the integers serve if no other does. -/
private def findCarrier? (props : Array Expr) : MetaM (Option Carrier) := do
  let mut integers := false
  for prop in props do
    let member? := if prop.isAppOfArity ``Membership.mem 5 then some (prop.getArg! 0) else none
    let some type := (comparison? prop).map (·.type) <|> member? | continue
    let type ← whnfR type
    if type.isConstOf ``Nat || type.isConstOf ``Int then integers := true
    else if let some carrier ← Carrier.of? type then return carrier
  if integers then Carrier.of? Int.mkType else return none

private def notInequality {α} (prop : Expr) : MetaM α :=
  throwError "the goal is not an inequality, an equation or `False` over a linearly ordered \
    commutative ring or `Nat`:{indentExpr prop}"

private def readTarget (target : Expr) : ReifyM (Array Statement) := do
  if target.isFalse then return #[← compare .pos ((← read).numeral 0) ((← read).numeral 0)]
  (splitAnd target).mapM fun prop => do (← statement? prop).getDM (notInequality prop)

/-- Reads `goal` and runs `k` in its context. Atoms have yet to get their defining facts. -/
def withGoal {α} (goal : MVarId) (k : Goal → ReifyM α) : MetaM α := do
  let (goal, introduced) ← introduce goal
  let original := (← goal.getDecl).lctx
  let id ← goal.exposeNames
  id.withContext do
    let target := (← instantiateMVars (← id.getType)).cleanupAnnotations
    -- An error in the statement has been reported where it is.
    if target.hasSyntheticSorry then Elab.throwAbortTactic
    if target.hasExprMVar then throwError "the goal has metavariables:{indentExpr target}"
    let hypotheses ← hypotheses
    let props := if target.isFalse then hypotheses.reverse.flatMap (splitAnd ·.2) else splitAnd target
    let some carrier ← findCarrier? props | notInequality target
    let run : ReifyM α := do
      let conjuncts ← readTarget target
      for (decl, prop) in hypotheses do
        let name := (original.get! decl.fvarId).userName
        let visible := !name.hasMacroScopes && (original.findFromUserName? name).any (·.fvarId == decl.fvarId)
        discard <| addHypothesis (if visible then some name else none) prop decl.toExpr
      k { id, original, introduced, target, conjuncts }
    (run.run carrier).run' {}

end Tiller.Reify
