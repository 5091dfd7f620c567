import Worker.Holes
import Worker.Probe
import Worker.State

/-! The goals at a `sorry`. -/

open Lean Elab Tactic

namespace Tiller.Worker

structure Found where
  /-- One for each time that Lean came by: several after `<;>`. -/
  states : Array StateView := #[]
  /-- The `sorry` stands for a term, not a tactic. -/
  isTerm : Bool := false
  name : String
  /-- Where the command starts, and where the next one does. -/
  start : Nat
  stop : Nat
  faults : Array Fault := #[]
  /-- The error in the declaration's statement, or in the goal's. -/
  misstated : Option Fault := none
  /-- What is typed next probably belongs further to the right than the `sorry` stands. -/
  awaitsIndent : Bool := false
  /-- Section variables that a proof would add to the signature. The states are without them. -/
  outsiders : Array String := #[]
  deriving ToJson

private def startOf (stx : Syntax) : Nat := (stx.getPos?.getD 0).byteIdx

private def isSorryAt (offset : Nat) (stx : Syntax) : Bool := isSorry stx && startOf stx == offset

private def declaredName (stx : Syntax) (offset : Nat) : String :=
  Id.run do
    let mut name := "example"
    for node in stx.topDown do
      if node.isOfKind ``Parser.Command.declId && startOf node < offset then
        name := toString node[0].getId
    return name

/-- The nodes around `offset`, the innermost first. -/
private partial def ancestors (stx : Syntax) (offset : Nat) (outer : List Syntax := []) : List Syntax :=
  match stx.getArgs.find? fun child => child.getRange?.any (·.contains ⟨offset⟩) with
  | some child => ancestors child offset (stx :: outer)
  | none => outer

private partial def endsEmpty (stx : Syntax) : Bool :=
  isEmptyBlock stx || (stx.getArgs.findRev? fun last => last.getPos?.isSome || (last.find? isEmptyBlock).isSome).any endsEmpty

/-- The tactic before is unfinished, or the place opens a block but stands no deeper than its opener. -/
private def awaitsIndent (step : Step) (offset : Nat) (faults : Array Fault) : Bool := Id.run do
  let around := ancestors step.parsed.stx offset
  let some block := around.findIdx? (·.isOfKind ``Parser.Tactic.tacticSeq1Indented) | return false
  if let some previous := around[block]![0].getSepArgs.findRev? (startOf · < offset) then
    return previous.isOfKind ``calcTactic || endsEmpty previous
      || faults.any fun fault => startOf previous ≤ fault.offset && fault.offset < offset
  let kinds := tacticKinds step.before.env
  let openers := [``Parser.Tactic.inductionAlt, ``Parser.Term.matchAlt, ``calcStep, ``Parser.Term.structInstField,
    ``Parser.Term.letDecl]
  let opener := (around.drop block).find? fun stx => kinds.contains stx.getKind || openers.contains stx.getKind
  let text := step.parsed.input.fileMap
  let line := text.lineStart (text.toPosition ⟨startOf (opener.getD step.parsed.stx)⟩).line
  let margin := (Substring.Raw.mk text.source line text.source.rawEndPos).takeWhile (· == ' ')
  return (text.toPosition ⟨offset⟩).column ≤ margin.bsize

/-- The first error in the statement of the declaration that holds `offset`. -/
private def misstatement? (stx : Syntax) (offset : Nat) (faults : Array Fault) : Option Fault := do
  let isSignature (stx : Syntax) := [``Parser.Command.declSig, ``Parser.Command.optDeclSig].contains stx.getKind
  let range ← (← (ancestors stx offset).reverse.findSome? (·.getArgs.find? isSignature)).getRange?
  faults.find? fun fault => range.contains ⟨fault.offset⟩

/-- The types of what a command has declared, less auxiliary declarations. -/
def signatures (before after : Environment) : BaseIO (Array ConstantVal) :=
  return (← Compat.ownConstants after).filterMap fun (constant, _) =>
    let isOwn := !(before.setExporting false).contains constant.name
    if isOwn && !(privateToUserName constant.name).isInternalDetail then some constant else none

/-- A theorem takes the section variables that its statement mentions, but a definition all that it uses. -/
def takesVariablesByUse (step : Step) : Bool :=
  let stx := innermost step.parsed.stx
  !isTheorem stx && !isExample stx

/-- The state without the section variables that are in none of `declared`, and how to name those. -/
private def withoutOutsiders (arena : Nat) (declared : Array ConstantVal) :
    TacticM (StateView × Array String) := withMainContext do
  let inside := declared.flatMap (·.type.getForallBinderNames.toArray)
  let sectionVariables := (← readThe Term.Context).sectionFVars.valuesArray
  let context ← getLCtx
  let last := (context.getFVars.findRev? sectionVariables.contains).elim 0 fun x => (context.getFVar! x).index + 1
  let outsiders := context.foldl (init := #[]) fun all decl =>
    let isVariable := sectionVariables.contains decl.toExpr || decl.index < last && decl.userName.hasMacroScopes
    if isVariable && !declared.isEmpty && !inside.contains decl.userName then all.push decl.fvarId else all
  let (goal, cleared) ← (← getMainGoal).tryClearMany' outsiders
  let names ← cleared.mapM fun id => do
    let name ← id.getUserName
    let type ← Meta.ppExpr (← id.getType)
    return if name.hasMacroScopes then s!"‹{type.pretty 1000}›" else toString name
  return (← publish arena [goal], names)

/-- The goal, less the declaration's own name, which tactics could otherwise cite in a circle. -/
private def withoutRecursion (goal : MVarId) : MetaM MVarId := goal.withContext do
  let own := (← getLCtx).foldl (init := #[]) fun own decl =>
    if decl.isAuxDecl then own.push decl.fvarId else own
  goal.tryClearMany own

/-- A goal can hold an earlier goal's `sorry`, as after `decreasing_by`. No proof of it rests on that. -/
private def withoutSorry (goal : MVarId) : MetaM MVarId := goal.withContext do
  let isGivenUp (term : Expr) := term.isSorry && !term.hasLooseBVars && !term.isSyntheticSorry
  let some proof := (← instantiateMVars (← goal.getType)).find? isGivenUp | return goal
  try if ← Meta.isProof proof then (·.2) <$> goal.generalize #[{ expr := proof }] else pure goal
  catch _ => pure goal

/-- The goals at the `sorry` that starts at `offset`. With `firstOnly`, Lean stops there. -/
def Visit.goals (visit : Visit) (arena offset : Nat) (firstOnly : Bool) : IO Found := do
  let steps ← visit.reach offset
  -- After a syntax error, the parser passes over the rest of the command.
  let hasBegun (step : Step) := step.parsed.stx.getPos?.any (·.byteIdx - step.parsed.start + step.start ≤ offset)
  let some step := (steps.findRev? hasBegun <|> steps.back?).map visit.refresh | throw <| .userError "no command"
  let stx := step.parsed.stx
  let found : Found := { name := declaredName stx offset, start := startOf stx, stop := step.stop }
  let (some hole, false) := (stx.find? (isSorryAt offset), (ancestors stx offset).any (·.isQuot))
    | return { found with faults := ← step.parsed.faults {} }
  let isTerm := hole.isOfKind ``Parser.Term.sorry
  let saved ← IO.mkRef #[]
  let save (tactic : Syntax) : TacticM Unit := do
    let goal ← getMainGoal
    let isBroken := (← instantiateMVars (← goal.getType)).hasSyntheticSorry
    let state ← withoutModifyingState do State.save [← withoutSorry (← withoutRecursion goal)]
    saved.modify (·.push (state, isBroken))
    if firstOnly then throwInterruptException
    evalTactic tactic
  let (after, faults) ← withProbe save fun probe =>
    let probed := if isTerm then (Unhygienic.run do `(by $(⟨probe (← `(tactic| sorry))⟩):tactic)).raw else probe hole
    visit.elaborate step <| Id.run <| stx.replaceM fun stx => pure <| if isSorryAt offset stx then some probed else none
  let declared ← if takesVariablesByUse step && !firstOnly then signatures step.before.env after.env else pure #[]
  let saved ← saved.get
  let views ← saved.mapM (·.1.run visit.cancel (withoutOutsiders arena declared))
  let brokenBy := (faults.findRev? (·.offset < offset)).filter fun _ => saved.any (·.2)
  return { found with
    isTerm, faults, states := views.map (·.1), outsiders := (views.flatMap (·.2)).toList.eraseDups.toArray
    misstated := misstatement? stx offset faults <|> brokenBy, awaitsIndent := awaitsIndent step offset faults }

end Tiller.Worker
