import Worker.Axioms
import Worker.Goals

/-! Lean's word on a command with a proof inserted: its errors, its signature, and what the proof rests on. -/

open Lean Elab Tactic

namespace Tiller.Worker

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
  /-- The names, universes and parameters of what the command declares, where a proof can change them. -/
  signature : Array String
  debts : Array Debt := #[]
  deriving ToJson

/-- What does not depend on earlier proofs. Its offsets count from the start of the command. -/
structure Observation where
  verdict : Verdict
  cited : Array (Environment × Array Name)

private def standardAxioms : List Name := [``propext, ``Classical.choice, ``Quot.sound]

/-- Runs an inserted tactic, and gives the terms that it made. -/
private def termsOf (tactic : Syntax) : TacticM (Array Expr) := do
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
    kind == probeKind || kind == hygieneInfoKind || children.all (isWatched start stop)
  | token => ["by", "(", ")", ";", ""].contains token.getAtomVal
    || token.getPos?.all fun position => position.byteIdx < start || stop ≤ position.byteIdx

/-- Whether a mere warning or message can fail the command, so that the linters must run. -/
private def heedsWarnings (step : Step) : Bool :=
  let sets (stx : Syntax) := stx.isIdent && stx.getId == `warningAsError
  warningAsError.get step.before.scopes.head!.opts || hasKind step.parsed.stx ``guardMsgsCmd
    || (step.parsed.stx.find? sets).isSome

private def outline (constant : ConstantVal) : String :=
  let parameters := constant.type.getForallBinderNames.map (·.eraseMacroScopes)
  s!"{privateToUserName constant.name} {constant.levelParams} {parameters}"

private def observe (visit : Visit) (step : Step) (start stop : Nat) : IO Observation := do
  let kinds := tacticKinds step.before.env
  let inserted (stx : Syntax) := kinds.contains stx.getKind
    && stx.getRange?.any fun range => start ≤ range.start.byteIdx && range.stop.byteIdx ≤ stop
  let observed ← IO.mkRef #[]
  let unfinished ← IO.mkRef []
  let watch (tactic : Syntax) : TacticM Unit := do
    let main ← getMainGoal
    let terms ← termsOf tactic
    let goals ← unfinished.modifyGet fun goals => (goals.concat main, goals.concat main)
    let goals ← goals.filterM (·.isAssigned)
    let cited := citations step.before.env (← getEnv) terms
    let state ← State.save (goals.take 1 ++ [main]).eraseDups
    observed.modify (·.push (state, cited))
  let (stx, after, faults) ← withProbe watch fun probe => do
    let stx := Id.run <| step.parsed.stx.replaceM fun stx => pure <| if inserted stx then some (probe stx) else none
    return (stx, ← visit.elaborate step stx)
  let observed ← observed.get
  let isOutside (fault : Fault) := fault.offset < start || stop ≤ fault.offset
  let mut faults := faults
  if faults.all isOutside then
    let unchecked := if faults.isEmpty then #[] else observed.map (·.1)
    if heedsWarnings step then faults := (← visit.elaborateInFull step).2
    faults := faults ++ (← Job.run (visit.watch step) visit.cancel (kernelFaults start unchecked))
  let declared ← if takesVariablesByUse step then signatures step.before.env after.env else pure #[]
  let verdict := {
    stop := step.parsed.size, ran := !observed.isEmpty && isWatched start stop stx
    faults := faults.map fun fault => { fault with offset := fault.offset - step.start }
    signature := declared.map outline }
  return { verdict, cited := observed.map fun (state, cited) => (state.core.env, cited) }

/--
Elaborates the command around `[start, stop)` as it is written, watching the tactics there. A command
that has only moved, with the same declarations above it, is not elaborated again.
-/
def Visit.recheck (visit : Visit) (observations : Cache Observation) (start stop : Nat) : IO Verdict := do
  let steps ← visit.reach start
  let some step := steps.back?.map visit.refresh | throw <| .userError "no command"
  let source := (Substring.Raw.mk visit.input.inputString ⟨step.start⟩ (step.parsed.stx.getTailPos?.getD 0)).toString
  let column := (visit.input.fileMap.toPosition step.parser.pos).column
  let key := hash (step.history, source, column, start - step.start, stop - step.start)
  let { verdict, cited } ← observations.remember key (observe visit step start stop)
  let debts ← StateRefT'.run' (s := {}) <| cited.flatMapM fun (env, names) =>
    names.filterMapM fun name => do
      let axioms := (← axiomsOf visit steps env name).toArray.filter (!standardAxioms.contains ·)
      return if axioms.isEmpty then none
        else some { name := toString (privateToUserName name), axioms := axioms.map toString }
  let faults := verdict.faults.map fun fault => { fault with offset := fault.offset + step.start }
  return { verdict with stop := step.stop, faults, debts }

end Tiller.Worker
