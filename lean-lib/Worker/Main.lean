import Worker.Header
import Worker.Index
import Worker.Instances
import Worker.Premises
import Worker.Problem
import Worker.Recheck
import Worker.Trial

/-!
The Lean worker: a program that answers tiller's questions about the files that have one list of
imports, a line of JSON each. Every request has a thread of its own, and the worker ends when its
input does. `docs/architecture.md` lists the requests.
-/

open Lean Elab Tiller.Worker

structure OpenFile where
  document : Document
  observations : Cache Observation
  entries : Cache Entry

structure Session where
  imported : Imported
  files : Std.Mutex (Std.HashMap String (Task (Except IO.Error OpenFile)))

/-- A file that Lake has failed on is asked about again the next time. -/
def Session.file (session : Session) (path : String) (cancel : IO.CancelToken) : IO OpenFile := do
  let opening ← session.files.atomically do
    let opening ← (← get)[path]?.getDM <| IO.asTask (prio := .dedicated) do
      let document ← Document.new path (← session.imported.stateFor path)
      return { document, observations := ← Cache.new 8, entries := ← Cache.new 256 }
    modify (·.insert path opening)
    return opening
  try await opening cancel catch error =>
    unless ← cancel.isSet do session.files.atomically <| modify (·.erase path)
    throw error

def Session.close (session : Session) (path : String) : IO Unit := do
  let opening? ← session.files.atomically <| modifyGet fun files => (files[path]?, files.erase path)
  opening?.forM fun opening => IO.chainTask opening (·.toOption.forM (·.document.close))

def answer (loaded : IO.Ref (Option Session)) (request : Json) (cancel : IO.CancelToken) :
    IO Json := do
  let field (α) [FromJson α] (name : String) : IO α := IO.ofExcept (request.getObjValAs? α name)
  let method ← field String "method"
  if method == "import" then
    let imported ← loadImports (← field _ "path") (← field _ "text") (← field _ "inProject") (← field _ "loading")
    loaded.set (some { imported, files := ← Std.Mutex.new {} })
    return toJson (← imported.modules)
  let some session ← loaded.get | throw <| .userError "no imports were loaded"
  let inFile {α} [ToJson α] (action : Visit → OpenFile → IO α) : IO Json := do
    let file ← session.file (← field _ "path") cancel
    let input := Parser.mkInputContext (← field _ "text") file.document.path (normalizeLineEndings := false)
    toJson <$> action { document := file.document, input, patience := ← field _ "patience", cancel } file
  let atState {α} [ToJson α] (action : Tactic.TacticM α) (heartbeats := 200000) : IO Json := do
    let arena ← field _ "arena"
    toJson <$> (← State.find arena (← field _ "key")).run cancel (sharingInstances arena action) heartbeats
  match method with
  | "open" => session.file (← field _ "path") cancel *> pure .null
  | "holes" => inFile fun visit _ => do visit.holes (← field _ "offset")
  | "goals" => inFile fun visit _ => do visit.goals (← field _ "arena") (← field _ "offset") (← field _ "firstOnly")
  | "recheck" => inFile fun visit file => do visit.recheck file.observations (← field _ "start") (← field _ "stop")
  | "faults" => inFile fun visit _ => visit.allFaults
  | "ownEntries" => inFile fun visit file => do visit.ownEntries file.entries (← field _ "offset")
  | "moduleEntries" => return toJson (moduleEntries session.imported.env (← field _ "module"))
  | "try" =>
    let action := trial (← field _ "arena") (← field _ "tactic") (← field _ "banned")
    atState action (← field _ "heartbeats")
  | "print" => atState printed
  | "shape" => atState shape
  | "inScope" => atState (inScope (← field _ "tactics"))
  | "query" => atState query
  | "premises" => atState (premises (← field _ "names"))
  | "instances" => atState (instances (← field _ "names") (← field _ "count"))
  | "problem" => atState do Tiller.Reify.problem (← Tactic.getMainGoal)
  | _ => throw <| .userError s!"unknown method {method}"

/-- Lake may be running for a request, in the process group that the worker leads. -/
def quit (isBusy : Bool) : IO Unit := do
  if isBusy then
    discard <| IO.Process.output { cmd := "sh", args := #["-c", s!"kill -s KILL -- -{← IO.Process.getPID}"] }
  IO.Process.forceExit 0

unsafe def main : IO Unit := do
  enableInitializersExecution
  initSearchPath (← findSysroot)
  let input ← IO.getStdin
  let session ← IO.mkRef none
  let running ← IO.mkRef ({} : Std.HashMap Nat IO.CancelToken)
  repeat
    let .ok request := Json.parse (← input.getLine) | quit !(← running.get).isEmpty
    if let .ok arena := request.getObjValAs? Nat "allot" then
      arenas.modify (·.insert arena {})
    else if let .ok arena := request.getObjValAs? Nat "release" then
      arenas.modify (·.erase arena)
    else if let .ok id := request.getObjValAs? Nat "cancel" then
      (← running.get)[id]?.forM (·.set)
    else if let .ok path := request.getObjValAs? String "close" then
      (← session.get).forM (·.close path)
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
        send (Json.mkObj [("id", toJson id), body])
