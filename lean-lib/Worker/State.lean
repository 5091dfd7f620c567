import Lean

/-! A tactic state, saved whole, so that tactics can run on it later and on any thread. -/

open Lean Elab Tactic

namespace Tiller.Worker

structure State where
  coreContext : Core.Context
  core : Core.State
  metaContext : Meta.Context
  metaState : Meta.State
  termContext : Term.Context
  term : Term.State
  goals : List MVarId

def State.save (goals : List MVarId) : TermElabM State :=
  return {
    coreContext := ← readThe Core.Context
    core := { ← getThe Core.State with messages := {}, infoState := {}, snapshotTasks := #[] }
    metaContext := ← readThe Meta.Context, metaState := ← getThe Meta.State
    termContext := ← read, term := ← get, goals }

/-- Runs `action` with no error recovery. `heartbeats` is in thousands, as in `maxHeartbeats`. -/
def State.run (state : State) (cancel : IO.CancelToken) (action : TacticM α)
    (heartbeats := 200000) : IO α := do
  let limit := state.coreContext.maxHeartbeats
  let coreContext := { state.coreContext with
    cancelTk? := cancel, initHeartbeats := ← IO.getNumHeartbeats, suppressElabErrors := false
    maxHeartbeats := if limit == 0 then heartbeats * 1000 else min limit (heartbeats * 1000) }
  let termContext := { state.termContext with errToSorry := false, tacSnap? := none }
  let action := (action { elaborator := .anonymous, recover := false }).run' { goals := state.goals }
  let action := (action.run' termContext state.term).run' state.metaContext state.metaState
  match ← (·.2) <$> IO.FS.withIsolatedStreams (action.run' coreContext state.core).toBaseIO with
  | .ok value => return value
  | .error error => throw <| .userError (← error.toMessageData.toString)

/-- States are kept in arenas: one for the goals at a `sorry` and all that follows from them. -/
initialize arenas : IO.Ref (Std.HashMap Nat (Array State)) ← IO.mkRef {}

/-- How the server knows a state, until it releases the arena. -/
structure StateView where
  index : Nat
  /-- The goals, as the infoview prints them, less the names of their cases. -/
  text : String
  deriving ToJson

def publish (arena : Nat) (goals : List MVarId) : TermElabM StateView := do
  let texts ← goals.mapM fun goal => withoutModifyingState do
    goal.setTag .anonymous
    return (← Meta.ppGoal goal).pretty 100
  let state ← State.save goals
  let index ← arenas.modifyGet fun all =>
    ((all.getD arena #[]).size, all.modify arena (·.push state))
  return { index, text := "\n\n".intercalate texts }

def State.find (arena index : Nat) : IO State := do
  let some state := (← arenas.get)[arena]? >>= (·[index]?)
    | throw <| .userError "the state was released"
  return state

def tacticKinds (env : Environment) : Parser.SyntaxNodeKindSet :=
  ((Parser.getParserCategory? env `tactic).map (·.kinds)).getD {}

end Tiller.Worker
