import Worker.Header

/-!
Takes Lean through a text, command by command, and keeps what the next text can reuse.

On the way to a goal, the tactic proofs of earlier theorems are skipped: only their statements
matter, until a proof cites them (see `Worker.Axioms`).
-/

open Lean Elab Language

namespace Tiller.Worker

/-- A message of severity "error", at a byte offset. -/
structure Fault where
  offset : Nat
  message : String
  deriving ToJson

/-- One command, and the state that it starts from. -/
structure Step where
  input : Parser.InputContext
  stx : Syntax
  /-- The parser's state after the command. -/
  parser : Parser.ModuleParserState
  syntaxErrors : MessageLog
  before : Command.State
  /-- The latest elaboration from `before`, whose unchanged statement and tactics Lean reuses. -/
  latest : IO.Ref (Option (SyntaxGuarded (SnapshotTask DynamicSnapshot)))
  /-- The state after the command, with its proof skipped. -/
  after : IO.Ref (Option Command.State)
  /-- The environment after the command as it is written. -/
  whole : IO.Ref (Option Environment)

def Step.faults (step : Step) (messages : MessageLog) : IO (Array Fault) :=
  messages.toArray.filter (·.severity == .error) |>.mapM fun message => do
    let offset := (step.input.fileMap.ofPosition message.pos).byteIdx
    return { offset, message := ← message.data.toString }

/-- Elaborates `stx`, the step's command or a variant of it, and gives its messages. -/
def Step.elaborate (step : Step) (stx : Syntax) (cancel : IO.CancelToken) :
    IO (Command.State × MessageLog) := do
  let promise ← IO.Promise.new
  let snapshot : SnapshotTask DynamicSnapshot :=
    { stx? := none, cancelTk? := none, task := promise.resultD default }
  -- A later elaboration cancels this one's token as it drops the snapshot, so that is not `cancel`.
  let own ← IO.CancelToken.new
  cancel.onSet own.set
  let state ← IO.mkRef { step.before with messages := {}, snapshotTasks := #[] }
  let context : Command.Context := {
    fileName := step.input.fileName, fileMap := step.input.fileMap, ref := stx
    cmdPos := step.stx.getPos?.getD 0, cancelTk? := own
    snap? := some { old? := ← step.latest.swap none, new := promise } }
  let quotation := (step.stx.getSubstring? false false).map (hash ·.toString)
  let action := withLogging <| Command.withInitQuotContext quotation <| Command.elabCommand stx
  discard <| IO.FS.withIsolatedStreams <| EIO.toBaseIO (action context state)
  promise.resolve default
  if ← cancel.isSet then throw <| .userError "cancelled"
  step.latest.set (some ⟨stx, snapshot⟩)
  let state ← state.get
  let tasks := state.snapshotTasks.push (snapshot.map (sync := true) toSnapshotTree)
  let reported := (SnapshotTree.mk { diagnostics := .empty } tasks).getAll
  return (state, reported.foldl (· ++ ·.diagnostics.msgLog) (step.syntaxErrors ++ state.messages))

private def queries : List String :=
  ["#eval", "#eval!", "#guard", "#check", "#print", "#reduce", "#synth", "#lint"]

/-- Whether the command leaves nothing behind for later ones. -/
private partial def isInert (stx : Syntax) : Bool :=
  if stx.isOfKind ``Parser.Command.in then isInert stx[2]
  else stx[1].isOfKind ``Parser.Command.example || queries.contains stx[0].getAtomVal

/-- The theorem with `sorry` for its tactic proof. Proofs that declare names of their own stay. -/
partial def withoutProof? (stx : Syntax) : Option Syntax := do
  if stx.isOfKind ``Parser.Command.in then return stx.setArg 2 (← withoutProof? stx[2])
  let declaration := stx[1]
  guard <| declaration.getNumArgs == 4 && ["theorem", "lemma"].contains declaration[0].getAtomVal
  let has (kind : Name) := (declaration[3].find? (·.isOfKind kind)).isSome
  guard <| has ``Parser.Term.byTactic && !has ``Parser.Term.letRecDecl
  let skipped := Unhygienic.run `(Parser.Command.declValSimple| := sorry)
  return stx.setArg 1 (declaration.setArg 3 skipped)

private def remember (cell : IO.Ref (Option α)) (compute : IO α) : IO α := do
  if let some value ← cell.get then return value
  let value ← compute
  cell.set value
  return value

def Step.passOver (step : Step) (cancel : IO.CancelToken) : IO Command.State :=
  remember step.after do
    if isInert step.stx then return step.before
    (·.1) <$> step.elaborate ((withoutProof? step.stx).getD step.stx) cancel

def Step.wholeEnv (step : Step) (cancel : IO.CancelToken) : IO Environment :=
  remember step.whole <| (·.1.env) <$> step.elaborate step.stx cancel

def Step.parse (input : Parser.InputContext) (parser : Parser.ModuleParserState)
    (before : Command.State) : IO Step := do
  let scope := before.scopes.head!
  let (stx, parser, syntaxErrors) := Parser.parseCommand input
    { env := before.env, options := scope.opts, currNamespace := scope.currNamespace
      openDecls := scope.openDecls } parser {}
  return { input, stx, parser, syntaxErrors, before
           latest := ← IO.mkRef none, after := ← IO.mkRef none, whole := ← IO.mkRef none }

/-- The commands met so far. The first `known` are those of `text`; the rest may be. -/
structure Document where
  text : String := ""
  steps : Array Step := #[]
  known : Nat := 0

/-- The commands of `text`, up to and including the one that holds `offset`. -/
def reach (imported : Imported) (text : String) (offset : Nat) (cancel : IO.CancelToken) :
    StateRefT Document IO (Array Step) := do
  let input := Parser.mkInputContext text imported.path (normalizeLineEndings := false)
  modify fun document =>
    let edited := document.text.firstDiffPos text
    -- The parser looks ahead, so an edit can change how the two commands before it are read.
    let known := if document.text == text then document.known
      else (document.steps.takeWhile (·.parser.pos < edited)).size - 2
    { document with text, known := min known document.known }
  let mut parser := (← Parser.parseHeader input).2.1
  let mut state := imported.state
  let mut reached := #[]
  repeat
    let step ← stepAt reached.size input parser state
    reached := reached.push step
    if offset < step.parser.pos.byteIdx || Parser.isTerminalCommand step.stx then break
    parser := step.parser
    state ← step.passOver cancel
  return reached
where
  stepAt (index : Nat) (input : Parser.InputContext) (parser : Parser.ModuleParserState)
      (state : Command.State) : StateRefT Document IO Step := do
    let { steps, known, .. } ← get
    if let some old := steps[index]?.filter fun _ => index < known then return { old with input }
    let fresh ← Step.parse input parser state
    let (step, steps) := match steps[index]? with
      | none => (fresh, steps.push fresh)
      | some old =>
        -- A command that has only moved leaves the same declarations behind.
        if old.stx.structEq fresh.stx then
          let step := { fresh with latest := old.latest, after := old.after, whole := old.whole }
          (step, steps.set! index step)
        else
          let step := { fresh with latest := old.latest }
          (step, (steps.take index).push step)
    modify ({ · with steps, known := index + 1 })
    return step

/-- Every error of `text`, with nothing skipped that could hold one. -/
def allFaults (imported : Imported) (text : String) (cancel : IO.CancelToken) :
    IO (Array Fault) := do
  let input := Parser.mkInputContext text imported.path (normalizeLineEndings := false)
  let mut step ← Step.parse input (← Parser.parseHeader input).2.1 imported.state
  let mut faults := #[]
  repeat
    -- `#eval` may have effects, which the user's own Lean has had already.
    let stx := if step.stx[0].getAtomVal.startsWith "#eval" then mkNullNode else step.stx
    let (state, messages) ← step.elaborate stx cancel
    faults := faults ++ (← step.faults messages)
    if Parser.isTerminalCommand step.stx then break
    step ← Step.parse input step.parser state
  return faults

end Tiller.Worker
