import Worker.Axioms
import Worker.Vet

/-! Tries one candidate on a saved state. -/

open Lean Elab Meta Tactic

namespace Tiller.Worker

inductive Trial where
  /-- `offset` is the byte of the candidate that Lean points at. -/
  | failed (message : String) (offset : Option Nat)
  /-- It ran out of heartbeats. -/
  | exhausted
  /-- It is a search, like `exact?`, which found this tactic. -/
  | suggested (tactic : String)
  /-- What is left: no state if the goals are closed, several if they are independent. -/
  | advanced (states : Array StateView)
  deriving ToJson

private def parse (input : Parser.InputContext) : CoreM (Except String Syntax) := do
  let env ← getEnv
  let context : Parser.ParserModuleContext := {
    env, options := ← getOptions, currNamespace := ← getCurrNamespace, openDecls := ← getOpenDecls }
  let parser := Parser.andthenFn Parser.whitespace Parser.Tactic.tacticSeq.fn
  let state := parser.run input context (Parser.getTokenTable env)
    (Parser.mkParserState input.inputString)
  return if !state.allErrors.isEmpty || !input.atEnd state.pos then .error "it is not a tactic"
    else .ok state.stxStack.back

private def suggestion? : CoreM (Option String) := do
  let text? : Info → Option String
    | .ofCustomInfo info => (info.value.get? Tactic.TryThis.TryThisInfo).map (·.edit.newText)
    | _ => none
  return (← getInfoTrees).toArray.findSome? fun tree => tree.findInfo? (text? · |>.isSome) >>= text?

/-- Goals can be solved apart when none holds a metavariable that another could assign. -/
private def areIndependent (goals : List MVarId) : MetaM Bool :=
  goals.allM fun goal => instantiateMVarDeclMVars goal *> goal.withContext do
    let type ← goal.getType
    let open? (decl : LocalDecl) := decl.type.hasExprMVar || decl.value?.any (·.hasExprMVar)
    return !type.hasExprMVar && !(← getLCtx).any open? && (← isProp type)

/-- "No goals" is no proof: the term must not give up, add an axiom or cite what is `banned`. -/
private def checkTerms (base : Environment) (goals : List MVarId) (banned : Array String) :
    MetaM Unit := do
  let env ← getEnv
  for name in citations base env (← assignments goals) do
    let isNew := !(base.setExporting false).contains name
    let isBanned := !banned.isEmpty && banned.contains (toString (privateToUserName name))
    if name == ``sorryAx || isBanned || isNew && (env.find? name matches some (.axiomInfo _)) then
      throwError "it rests on {name}"

private def attempt (arena : Nat) (stx : Syntax) (banned : Array String) : TacticM Trial := do
  let before ← getGoals
  let base ← getEnv
  let known ← getMCtx
  let searches := (stx.find? fun token =>
    token.isAtom && token.getAtomVal.length > 1 && token.getAtomVal.trimAscii.endsWith "?").isSome
  enableInfoTree searches
  withRef stx <| Term.withSynthesize <| evalTactic stx
  if let some error := (← Core.getMessageLog).toList.find? (·.severity == .error) then
    return .failed (← error.data.toString) ((← getFileMap).ofPosition error.pos).byteIdx
  checkTerms base before banned
  if searches then
    if let some tactic ← suggestion? then return .suggested tactic
  let after ← getUnsolvedGoals
  if after.isEmpty then
    for goal in before do
      if (← getMVars (.mvar goal)).any (!known.decls.contains ·) then
        throwError "it leaves a metavariable"
  let groups := if ← areIndependent after then after.map ([·]) else [after]
  return .advanced (← groups.toArray.mapM (publish arena ·))

def trial (arena : Nat) (tactic : String) (banned : Array String) : TacticM Trial := do
  let input := Parser.mkInputContext tactic "candidate"
  let stx ← match ← parse input with
    | .ok stx => pure stx
    | .error message => return .failed message none
  if let some what := objection? (← getEnv) stx then
    return .failed s!"tiller does not run `{what}`" none
  withTheReader Core.Context ({ · with fileMap := input.fileMap }) <|
    tryCatchRuntimeEx (attempt arena stx banned) fun error => do
      if error.isMaxHeartbeat then return .exhausted
      let message ← if error matches .error .. then pure "it fails" else error.toMessageData.toString
      return .failed message (error.getRef.getPos?.map (·.byteIdx))

end Tiller.Worker
