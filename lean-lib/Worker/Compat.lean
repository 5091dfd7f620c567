import Lean

/-!
Every call into the parts of Lean that change from release to release: Lake's set-up, importing,
the command loop and cancellation. The worker supports Lean 4.31 and later, and a port to a new
release starts here.
-/

open Lean Elab Language

namespace Tiller.Worker.Compat

/-- Lean 4.31 is the first that has this. -/
def onCancel (token : IO.CancelToken) (action : BaseIO Unit) : BaseIO Unit := token.onSet action

/-- What Lake gives the file at `path`, if it had this header. Lake builds and fetches nothing. -/
def askLake (path : String) (header : ModuleHeader) : IO ModuleSetup := do
  let document := {
    uri := System.Uri.pathToUri path, mod := .anonymous, version := 0, text := default
    dependencyBuildMode := .never }
  match ← Server.FileWorker.setupFile document header fun _ => pure () with
  | .success setup => return setup
  | .noLakefile => return { name := `_stdin }
  | .importsOutOfDate => throw <| .userError "they are not built, or are out of date"
  | .error message =>
    let cause := (message.splitOn "\n").find? (·.startsWith "error: ")
    throw <| .userError ((cause.map (·.drop 7 |>.toString)).getD message)

def parseHeader (input : Parser.InputContext) : IO (ModuleHeader × Parser.ModuleParserState) := do
  let (stx, parser, messages) ← Parser.parseHeader input
  if let some error := messages.toList.find? (·.severity == .error) then
    throw <| .userError (← error.data.toString)
  return (HeaderSyntax.toModuleHeader stx, parser)

/-- Without `withExtensions`, the environment holds declarations alone and runs no imported code. -/
def importAll (setup : ModuleSetup) (header : ModuleHeader) (withExtensions : Bool) :
    IO Environment :=
  let level := if withExtensions && (setup.isModule || header.isModule) then .exported else .private
  importModules (setup.imports?.getD header.imports) setup.options.toOptions (leakEnv := true)
    (plugins := setup.plugins) (loadExts := withExtensions) (level := level) (arts := setup.importArts)

/-- Lake before 4.35 may leave an import out of its set-up, which Lean then finds on its path. -/
def compiledFile (setup : ModuleSetup) (module : Name) : IO System.FilePath :=
  (setup.importArts.find? module >>= (·.olean?)).getDM (findOLean module)

/-- Elaboration is synchronous, so that an answer covers the kernel's check as well. -/
def initialState (env : Environment) (setup : ModuleSetup) : IO Command.State := do
  let options ← Language.Lean.reparseOptions (Elab.async.set setup.options.toOptions false)
  let env := env.setMainModule setup.name |>.setModulePackage setup.package?
  return { Command.mkState env {} options with infoState.enabled := false }

def parseCommand (input : Parser.InputContext) (parser : Parser.ModuleParserState)
    (state : Command.State) : Syntax × Parser.ModuleParserState × MessageLog :=
  let scope := state.scopes.head!
  Parser.parseCommand input
    { env := state.env, options := scope.opts, currNamespace := scope.currNamespace
      openDecls := scope.openDecls } parser {}

/-- An elaboration, whose unchanged statement and tactics a later one can reuse. -/
abbrev Reusable := SyntaxGuarded (SnapshotTask DynamicSnapshot)

/-- Runs `action` as the command `stx`, and gives the state after it and all its messages. -/
def runCommand (input : Parser.InputContext) (stx : Syntax) (before : Command.State)
    (action : Command.CommandElabM Unit) (cancel : IO.CancelToken) (old? : Option Reusable := none) :
    IO (Command.State × MessageLog × Reusable) := do
  let promise ← IO.Promise.new
  let snapshot : SnapshotTask DynamicSnapshot :=
    { stx? := none, cancelTk? := none, task := promise.resultD default }
  -- A later elaboration cancels this one's token as it drops the snapshot, so that is not `cancel`.
  let own ← IO.CancelToken.new
  onCancel cancel own.set
  let state ← IO.mkRef { before with messages := {}, snapshotTasks := #[] }
  let context : Command.Context := {
    fileName := input.fileName, fileMap := input.fileMap, ref := stx
    cmdPos := stx.getPos?.getD 0, cancelTk? := own, snap? := some { old?, new := promise } }
  discard <| IO.FS.withIsolatedStreams <| EIO.toBaseIO (withLogging action context state)
  promise.resolve default
  if ← cancel.isSet then throw <| .userError "cancelled"
  let state ← state.get
  let tasks := state.snapshotTasks.push (snapshot.map (sync := true) toSnapshotTree)
  let reported := (SnapshotTree.mk { diagnostics := .empty } tasks).getAll
  return (state, reported.foldl (· ++ ·.diagnostics.msgLog) state.messages, ⟨stx, snapshot⟩)

/-- Elaborates `stx` with no linter. Its hygienic names are made from `seed`. -/
def elabWithoutLinters (stx : Syntax) (seed : UInt64) : Command.CommandElabM Unit :=
  Command.withInitQuotContext seed (Command.elabCommand stx)

/-- Elaborates `stx` as `lean` itself does. -/
def elabWithLinters (stx : Syntax) : Command.CommandElabM Unit := do
  modify ({ · with infoState.enabled := true })
  Command.elabCommandTopLevel stx

/-- The declarations of the file itself, in order. -/
def ownConstants (env : Environment) : BaseIO (Array (ConstantVal × ConstantKind)) :=
  return (← env.getLocalConstantInfos (skipTheoremSubDecls := true)).map fun constant =>
    (constant.toConstantVal, constant.kind)

private instance : MonadEnv (StateM Environment) := ⟨get, modify⟩

/-- Before Lean 4.30, this could miss axioms in a `module` file. -/
def importedAxioms (env : Environment) (name : Name) : Array Name :=
  ((collectAxioms name : StateM Environment _).run' env).run

/-- The first and last line of a declaration in its source. -/
def sourceLines? (env : Environment) (name : Name) : Option (Nat × Nat) :=
  (declRangeExt.find? (level := .server) env name).map fun { range, .. } =>
    (range.pos.line, range.endPos.line)

end Tiller.Worker.Compat
