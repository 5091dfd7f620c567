import Worker.Compat

/-! Loads imports, and gives each file its name and options, as Lake has them. -/

open Lean Elab

namespace Tiller.Worker

/-- Lean cannot unload modules, so a worker has one environment for life. -/
structure Imported where
  env : Environment
  /-- The file that the imports were loaded for, and its set-up. -/
  path : String
  setup : ModuleSetup
  inProject : Bool

private def setupOf (path : String) (inProject : Bool) (header : ModuleHeader) : IO ModuleSetup :=
  if inProject then Compat.askLake path header else pure { name := `_stdin }

private def noImports : ModuleHeader := { imports := #[], isModule := false }

inductive Loading where
  /-- For files to be elaborated in. -/
  | current
  /-- The same, from the compiled files that are there, even if their sources have changed. -/
  | stale
  /-- To be read alone, with every proof. -/
  | proofs
  deriving FromJson, BEq

def loadImports (path text : String) (inProject : Bool) (loading : Loading) : IO Imported := do
  let (header, _) ← Compat.parseHeader (Parser.mkInputContext text path)
  let header := if loading != .proofs then header
    else { imports := header.imports.map ({ module := ·.module }), isModule := false }
  let setup ← setupOf path inProject (if loading == .stale then noImports else header)
  let setup := if loading == .stale then { setup with imports? := none } else setup
  return { env := ← Compat.importAll setup header (loading != .proofs), path, setup, inProject }

/-- The state in which the file at `path` starts. Lake is quick about a file with no imports. -/
def Imported.stateFor (imported : Imported) (path : String) : IO Command.State := do
  Compat.initialState imported.env <|
    ← if path == imported.path then pure imported.setup else setupOf path imported.inProject noImports

structure Module where
  name : String
  /-- Its path below a folder of sources or of compiled files, with no extension. -/
  stem : String
  compiled : String
  isDirect : Bool
  deriving ToJson

def Imported.modules (imported : Imported) : IO (Array Module) :=
  imported.env.header.moduleNames.mapM fun name => return {
    name := toString name, compiled := (← Compat.compiledFile imported.setup name).toString
    stem := "/".intercalate (name.components.map (·.toString (escape := false)))
    isDirect := imported.env.header.imports.any (·.module == name) }

end Tiller.Worker
