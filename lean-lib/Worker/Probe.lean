import Worker.Axioms
import Worker.State

/-!
Looks into a command while Lean elaborates it: the goal at a `sorry`, and what an inserted proof
rests on. Both work by a probe, a tactic node that no text can spell, put into the parsed command.
-/

open Lean Elab Tactic

namespace Tiller.Worker

/-- What the probes do with the tactic that they wrap. One command is elaborated at a time. -/
initialize probeAction : IO.Ref (Syntax → TacticM Unit) ← IO.mkRef evalTactic

initialize tacticElabAttribute.addBuiltin `Tiller.probe .anonymous fun stx => do
  (← probeAction.get) stx[0]

/-- The stamp keeps Lean from reusing the result of an earlier probe. -/
private def probe (tactic : Syntax) : BaseIO Syntax :=
  return mkNode `Tiller.probe #[tactic, mkAtom (toString (← IO.monoNanosNow))]

structure Found where
  /-- One for each time that Lean came by: several after `<;>`. -/
  states : Array StateView := #[]
  /-- The `sorry` stands for a term, not a tactic. -/
  isTerm : Bool := false
  /-- The `sorry` is part of a syntax quotation, and so no goal. -/
  isQuoted : Bool := false
  name : String
  /-- Where the command starts, and where the next one does. -/
  start : Nat
  stop : Nat
  faults : Array Fault := #[]
  deriving ToJson

private def isSorryAt (offset : Nat) (stx : Syntax) : Bool :=
  (stx.isOfKind ``Parser.Term.sorry || stx.isOfKind ``Parser.Tactic.tacticSorry)
    && stx.getPos?.any (·.byteIdx == offset)

private def declaredName (stx : Syntax) (offset : Nat) : String :=
  Id.run do
    let mut name := "example"
    for node in stx.topDown do
      if node.isOfKind ``Parser.Command.declId && node.getPos?.any (·.byteIdx < offset) then
        name := toString node[0].getId
    return name

/-- The goal, less the declaration's own name, which tactics could otherwise cite in a circle. -/
private def withoutRecursion (goal : MVarId) : MetaM MVarId := goal.withContext do
  let own := (← getLCtx).foldl (init := #[]) fun own decl =>
    if decl.isAuxDecl then own.push decl.fvarId else own
  goal.tryClearMany own

/-- The goals at the `sorry` that starts at `offset`. With `firstOnly`, Lean stops there. -/
def goalsAt (steps : Array Step) (arena offset : Nat) (firstOnly : Bool)
    (cancel : IO.CancelToken) : IO Found := do
  -- After a syntax error, the parser passes over the rest of the command.
  let begun := steps.findRev? (·.stx.getPos?.any (·.byteIdx ≤ offset))
  let some step := begun <|> steps.back? | throw <| .userError "no command"
  let found : Found := {
    name := declaredName step.stx offset
    start := (step.stx.getPos?.getD 0).byteIdx, stop := step.parser.pos.byteIdx }
  let some hole := step.stx.find? (isSorryAt offset)
    | return { found with faults := ← step.faults step.syntaxErrors }
  if (step.stx.find? fun stx => stx.isQuot && (stx.find? (isSorryAt offset)).isSome).isSome then
    return { found with isQuoted := true }
  let isTerm := hole.isOfKind ``Parser.Term.sorry
  let tactic ← probe <| if isTerm then (Unhygienic.run `(tactic| sorry)).raw else hole
  let probed := if isTerm then (Unhygienic.run `(by $(⟨tactic⟩):tactic)).raw else tactic
  let stx := Id.run <| step.stx.replaceM fun stx =>
    pure <| if isSorryAt offset stx then some probed else none
  let states ← IO.mkRef #[]
  probeAction.set fun tactic => do
    let goal ← getMainGoal
    let saved ← saveState
    let view ← publish arena [← withoutRecursion goal]
    saved.restore
    states.modify (·.push view)
    if firstOnly then throwInterruptException
    evalTactic tactic
  let (_, messages) ← step.elaborate stx cancel
  return { found with isTerm, states := ← states.get, faults := ← step.faults messages }

/-- A cited declaration that rests on more than Lean's three standard axioms. -/
structure Debt where
  name : String
  axioms : Array String
  deriving ToJson

structure Verdict where
  /-- Where the command ends, with the white space after it. -/
  stop : Nat
  /-- Whether Lean ran the inserted tactics. -/
  ran : Bool
  faults : Array Fault
  debts : Array Debt
  deriving ToJson

private def standardAxioms : List Name := [``propext, ``Classical.choice, ``Quot.sound]

/-- Runs an inserted tactic, and gives the terms that it made. -/
private def observe (tactic : Syntax) : TacticM (Array Expr) := do
  let goals ← getUnsolvedGoals
  let context ← withMainContext getLCtx
  evalTactic tactic
  let terms ← assignments goals
  let isOwn (id : FVarId) := (context.find? id).any (·.isAuxDecl)
  -- `find?` visits a shared subterm once, as `hasAnyFVar` does not.
  if terms.any fun term => (term.find? fun e => e.isFVar && isOwn e.fvarId!).isSome then
    throwErrorAt tactic "the proof cites the declaration that it is part of"
  return terms

/-- A command with other errors may never reach the kernel, so its proof is sent there alone. -/
private def kernelFaults (offset : Nat) (proofs : Array State) (cancel : IO.CancelToken) :
    IO (Array Fault) :=
  proofs.filterMapM fun state => do
    let check : TacticM Unit := state.goals.forM fun goal => goal.withContext do
      let proof ← instantiateMVars (.mvar goal)
      unless proof.hasMVar do discard <| Meta.mkAuxTheorem (← goal.getType) proof (zetaDelta := true)
    match ← (state.run cancel check).toBaseIO with
    | .ok () => return none
    | .error error => return some { offset, message := toString error }

/-- Whether every token in `[start, stop)` is under a probe, and so none has joined the text around. -/
private partial def isWatched (start stop : Nat) : Syntax → Bool
  | .node _ kind children =>
    kind == `Tiller.probe || kind == hygieneInfoKind || children.all (isWatched start stop)
  | token => ["by", "(", ")", ";", ""].contains token.getAtomVal
    || token.getPos?.all fun position => position.byteIdx < start || stop ≤ position.byteIdx

/-- Elaborates the last of `steps` as it is written, watching the tactics in `[start, stop)`. -/
def recheck (steps : Array Step) (start stop : Nat) (cancel : IO.CancelToken) : IO Verdict := do
  let some step := steps.back? | throw <| .userError "no command"
  let kinds := tacticKinds step.before.env
  let inserted (stx : Syntax) := kinds.contains stx.getKind
    && stx.getRange?.any fun range => start ≤ range.start.byteIdx && range.stop.byteIdx ≤ stop
  let stx ← step.stx.replaceM fun stx => if inserted stx then some <$> probe stx else pure none
  let observed ← IO.mkRef #[]
  let unfinished ← IO.mkRef []
  probeAction.set fun tactic => do
    let main ← getMainGoal
    let terms ← observe tactic
    let goals ← unfinished.modifyGet fun goals => (goals.concat main, goals.concat main)
    let goals ← goals.filterM (·.isAssigned)
    let cited := citations step.before.env (← getEnv) terms
    let state ← State.save (goals.take 1 ++ [main]).eraseDups
    observed.modify (·.push (state, cited))
  let (_, messages) ← step.elaborate stx cancel
  let observed ← observed.get
  let mut faults ← step.faults messages
  if !faults.isEmpty && faults.all fun fault => fault.offset < start || stop ≤ fault.offset then
    faults := faults ++ (← kernelFaults start (observed.map (·.1)) cancel)
  let debts ← StateRefT'.run' (s := {}) <| observed.flatMapM fun (state, cited) =>
    cited.filterMapM fun name => do
      let axioms := (← axiomsOf steps cancel state.core.env name).toArray
      let axioms := axioms.filter (!standardAxioms.contains ·)
      return if axioms.isEmpty then none
        else some { name := toString (privateToUserName name), axioms := axioms.map toString }
  let ran := !observed.isEmpty && isWatched start stop stx
  return { stop := step.parser.pos.byteIdx, ran, faults, debts }

end Tiller.Worker
