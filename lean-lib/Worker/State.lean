import Worker.Features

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
    metaContext := ← readThe Meta.Context, metaState := { ← getThe Meta.State with cache := {} }
    termContext := ← read, term := ← get, goals }

private initialize runs : IO.Ref Nat ← IO.mkRef 0

/-- Runs `action` with no error recovery. `heartbeats` is in thousands, as in `maxHeartbeats`. -/
def State.run (state : State) (cancel : IO.CancelToken) (action : TacticM α)
    (heartbeats := 200000) : IO α := do
  let limit := state.coreContext.maxHeartbeats
  let coreContext := { state.coreContext with
    cancelTk? := cancel, initHeartbeats := ← IO.getNumHeartbeats, suppressElabErrors := false
    maxHeartbeats := if limit == 0 then heartbeats * 1000 else min limit (heartbeats * 1000) }
  -- No two runs make the same variable, so what one of them has cached holds in all.
  let core := { state.core with ngen := { namePrefix := .num `_run (← runs.modifyGet fun n => (n, n + 1)) } }
  let termContext := { state.termContext with errToSorry := false, tacSnap? := none }
  let action := (action { elaborator := .anonymous, recover := false }).run' { goals := state.goals }
  let action := (action.run' termContext state.term).run' state.metaContext state.metaState
  match ← (·.2) <$> IO.FS.withIsolatedStreams (action.run' coreContext core).toBaseIO with
  | .ok value => return value
  | .error error => throw <| .userError (← error.toMessageData.toString)

/-- Goals up to the names that no tactic can write: their terms, and the other names. -/
abbrev GoalsKey := Array Expr × Array Name

/-- The goals at a `sorry`, and all states that follow from them. -/
structure Arena where
  states : Array State := #[]
  known : Std.HashMap GoalsKey Nat := {}
  cache : Meta.Cache := {}

initialize arenas : IO.Ref (Std.HashMap Nat Arena) ← IO.mkRef {}

/-- How the server knows a state, until it releases the arena. -/
structure StateView where
  /-- The same for two states just if they have the same goals. -/
  key : Nat
  goals : Nat
  /-- The symbols that the goals would be printed with. -/
  size : Nat
  hasMetavariables : Bool
  deriving ToJson

private def keyOf (goals : List MVarId) : MetaM (GoalsKey × Nat) := do
  let mut (terms, names, size) := (#[], #[], 0)
  for goal in goals do
    instantiateMVarDeclMVars goal
    let { lctx, type, .. } ← goal.getDecl
    let variables := lctx.getFVars
    let mut own := #[type.cleanupAnnotations]
    for decl in lctx do
      own := (own.push decl.type.cleanupAnnotations) ++ decl.value?.toArray
      names := names.push (if decl.userName.hasMacroScopes then .anonymous else decl.userName)
    terms := terms ++ own.map (·.abstract variables)
    size := own.foldl (· + visibleSize (← getEnv) ·) size
  return ((terms, names), size)

def publish (arena : Nat) (goals : List MVarId) : TermElabM StateView := do
  let (same, size) ← keyOf goals
  let state ← State.save goals
  let key ← arenas.modifyGet fun all =>
    let next := (all[arena]?.map (·.states.size)).getD 0
    match all[arena]? >>= (·.known[same]?) with
    | some key => (key, all)
    | none => (next, all.modify arena fun a => { a with states := a.states.push state, known := a.known.insert same next })
  return { key, size, goals := goals.length, hasMetavariables := same.1.any (·.hasExprMVar) }

def State.find (arena key : Nat) : IO State := do
  let some state := (← arenas.get)[arena]? >>= (·.states[key]?)
    | throw <| .userError "the state was released"
  return state

/--
Over Mathlib, most of a tactic's time goes to finding instances, and every tactic needs the same ones.
Lean empties its cache when it changes the environment, as `classical` does: nothing is kept then.
-/
def sharingInstances (arena : Nat) (action : TacticM α) : TacticM α := do
  let mark : Meta.SynthInstanceCacheKey := { localInsts := #[], type := .bvar 0, synthPendingDepth := 0 }
  let shared := ((← arenas.get)[arena]?.map (·.cache)).getD {}
  Meta.modifyCache fun _ => { shared with synthInstance := shared.synthInstance.insert mark none }
  try action finally
    let { synthInstance, funInfo, .. } := (← getThe Meta.State).cache
    if synthInstance.contains mark then
      arenas.modify (·.modify arena fun a => { a with cache := { synthInstance, funInfo } })

/-- The goals, as the infoview prints them, less the names of their cases. -/
def printed : TacticM String := do
  let texts ← (← getGoals).mapM fun goal => do
    goal.setTag .anonymous
    return (← Meta.ppGoal goal).pretty 100
  return "\n\n".intercalate texts

def tacticKinds (env : Environment) : Parser.SyntaxNodeKindSet :=
  ((Parser.getParserCategory? env `tactic).map (·.kinds)).getD {}

end Tiller.Worker
