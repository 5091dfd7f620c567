import Tiller.Problem
import Worker.Premises
import Worker.Probe
import Worker.Trial

/-!
The Lean worker: a program that answers tiller's questions about one file, a line of JSON each.
Every request has a thread of its own, and the worker ends when its input does.
-/

open Lean Elab Tiller.Worker

structure Session where
  imported : Imported
  document : Std.Mutex Document
  index : Thunk (Task Index)

def Session.withSteps (session : Session) (text : String) (offset : Nat) (cancel : IO.CancelToken)
    (action : Array Step → IO α) : IO α :=
  session.document.atomically do action (← reach session.imported text offset cancel)

def answer (loaded : IO.Ref (Option Session)) (request : Json) (cancel : IO.CancelToken) :
    IO Json := do
  let field (α) [FromJson α] (name : String) : IO α := IO.ofExcept (request.getObjValAs? α name)
  let method ← field String "method"
  if method == "import" then
    let (imported, compiled) ←
      loadImports (← field _ "path") (← field _ "text") (← field _ "inProject")
    let index := Thunk.mk fun _ => Task.spawn (prio := .dedicated) fun _ => .build imported.state.env
    loaded.set (some { imported, index, document := ← Std.Mutex.new {} })
    return toJson compiled
  let some session ← loaded.get | throw <| .userError "no imports were loaded"
  let atState {α} [ToJson α] (action : Tactic.TacticM α) (heartbeats := 200000) : IO Json := do
    toJson <$> (← State.find (← field _ "arena") (← field _ "index")).run cancel action heartbeats
  match method with
  | "goals" =>
    let offset ← field Nat "offset"
    session.withSteps (← field _ "text") offset cancel fun steps => do
      toJson <$> goalsAt steps (← field _ "arena") offset (← field _ "firstOnly") cancel
  | "recheck" =>
    let start ← field Nat "start"
    session.withSteps (← field _ "text") start cancel fun steps => do
      toJson <$> recheck steps start (← field _ "stop") cancel
  | "faults" =>
    let text ← field String "text"
    session.document.atomically <| toJson <$> allFaults session.imported text cancel
  | "try" =>
    let action := trial (← field _ "arena") (← field _ "tactic") (← field _ "banned")
    atState action (← field _ "heartbeats")
  | "shape" => atState shape
  | "inScope" => atState (inScope (← field _ "tactics"))
  | "premises" =>
    -- The index takes seconds over Mathlib, and a cancelled request must not seem to hang.
    while !(← IO.hasFinished session.index.get) do
      if ← cancel.isSet then throw <| .userError "cancelled"
      IO.sleep 10
    atState (premises session.index.get.get (← field _ "count"))
  | "problem" => atState do Tiller.Reify.problem (← Tactic.getMainGoal)
  | _ => throw <| .userError s!"unknown method {method}"

/-- Lake may be running for the imports, in the process group that the worker leads. -/
def quit (isImporting : Bool) : IO Unit := do
  if isImporting then
    discard <| IO.Process.output { cmd := "sh", args := #["-c", s!"kill -s KILL -- -{← IO.Process.getPID}"] }
  IO.Process.forceExit 0

unsafe def main : IO Unit := do
  enableInitializersExecution
  initSearchPath (← findSysroot)
  let input ← IO.getStdin
  let output ← Std.Mutex.new (← IO.getStdout)
  let session ← IO.mkRef none
  let running ← IO.mkRef ({} : Std.HashMap Nat IO.CancelToken)
  repeat
    let .ok request := Json.parse (← input.getLine)
      | quit <| (← session.get).isNone && !(← running.get).isEmpty
    if let .ok arena := request.getObjValAs? Nat "allot" then
      arenas.modify (·.insert arena #[])
    else if let .ok arena := request.getObjValAs? Nat "release" then
      arenas.modify (·.erase arena)
    else if let .ok id := request.getObjValAs? Nat "cancel" then
      (← running.get)[id]?.forM (·.set)
    else
      let id ← IO.ofExcept (request.getObjValAs? Nat "id")
      let cancel ← IO.CancelToken.new
      running.modify (·.insert id cancel)
      let work ← IO.asTask (prio := .dedicated) (answer session request cancel)
      discard <| IO.mapTask (t := work) (sync := true) fun result => do
        running.modify (·.erase id)
        let body := match result with
          | .ok value => ("result", value)
          | .error error => ("error", toJson (toString error))
        output.atomically do
          (← get).putStr s!"\n{(Json.mkObj [("id", toJson id), body]).compress}\n"
          (← get).flush
