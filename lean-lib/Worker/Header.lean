import Lean

/-! Loads a file's imports and options, as Lake gives them, without building anything. -/

open Lean Elab

namespace Tiller.Worker

/-- What the imports of a file provide. Lean cannot unload modules, so a worker has one for life. -/
structure Imported where
  path : String
  state : Command.State

private def askLake (path : String) (text : FileMap) (header : ModuleHeader) :
    IO ModuleSetup := do
  let uri := System.Uri.pathToUri path
  let document := { uri, mod := .anonymous, version := 0, text, dependencyBuildMode := .never }
  match ← Server.FileWorker.setupFile document header fun _ => pure () with
  | .success setup => return setup
  | .noLakefile => return { name := `_stdin }
  | .importsOutOfDate => throw <| .userError "they are not built, or are out of date"
  | .error message =>
    let cause := (message.splitOn "\n").find? (·.startsWith "error: ")
    throw <| .userError ((cause.map (·.drop 7 |>.toString)).getD message)

/-- Also gives the compiled files of the direct imports, which change when those are rebuilt. -/
def loadImports (path text : String) (inProject : Bool) : IO (Imported × Array String) := do
  let input := Parser.mkInputContext text path
  let (stx, _, messages) ← Parser.parseHeader input
  let header := HeaderSyntax.toModuleHeader stx
  let setup ← if inProject then askLake path input.fileMap header else pure { name := `_stdin }
  let imports := setup.imports?.getD header.imports
  -- Elaboration is synchronous, so that an answer covers the kernel's check as well.
  let options := Elab.async.set setup.options.toOptions false
  let (env, messages) ← processHeaderCore 0 imports (setup.isModule || header.isModule) options
    messages input (plugins := setup.plugins) (leakEnv := true) (mainModule := setup.name)
    (package? := setup.package?) (arts := setup.importArts)
  if let some error := messages.toList.find? (·.severity == .error) then
    throw <| .userError (← error.data.toString)
  let state := Command.mkState env {} (← Language.Lean.reparseOptions options)
  let compiled := imports.filterMap fun i => setup.importArts.find? i.module >>= (·.olean?)
  let state := { state with infoState.enabled := false }
  return ({ path, state }, compiled.map (·.toString))

end Tiller.Worker
