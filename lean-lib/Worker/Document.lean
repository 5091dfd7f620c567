import Worker.Cache
import Worker.Job
import Worker.Replay

/-!
Takes Lean through a text, command by command. All that it keeps is filed under a hash of what it
was made from, so requests about different versions of a file can run side by side, with no lock.
-/

open Lean Elab

namespace Tiller.Worker

structure Document where
  path : String
  initial : Command.State
  /-- By the notation in force and the first lines, each with a hash of all lines that were read. -/
  parsed : Cache (List (Parsed × UInt64))
  /-- The state after a command with its proof skipped, by the `history` after it. -/
  states : Cache Command.State
  passing : SharedJobs Command.State
  /-- By fingerprint. -/
  statements : Cache TheoremVal
  /-- The environment after a command as it is written. -/
  wholes : Cache Environment
  proving : SharedJobs Environment
  /-- By the `history` before the command. -/
  latest : Cache Compat.Reusable

def Document.new (path : String) (initial : Command.State) : BaseIO Document := return {
  path, initial, parsed := ← Cache.new 256, states := ← Cache.new 256, statements := ← Cache.new 256
  wholes := ← Cache.new 256, latest := ← Cache.new 2
  passing := ← Std.Mutex.new {}, proving := ← Std.Mutex.new {} }

def Document.close (document : Document) : IO Unit :=
  document.passing.abandon *> document.proving.abandon

/-- One request about one version of a document. -/
structure Visit where
  document : Document
  input : Parser.InputContext
  /-- The seconds that one command may take. -/
  patience : Nat
  cancel : IO.CancelToken

/-- A command at its place in a text, and the state that it starts from. -/
structure Step where
  parsed : Parsed
  /-- The parser's state before it. -/
  parser : Parser.ModuleParserState
  before : Command.State
  /-- A hash of all that made `before`. -/
  history : UInt64

def Step.start (step : Step) : Nat := step.parser.pos.byteIdx

def Step.stop (step : Step) : Nat := step.start + step.parsed.size

/-- A hash of the whole lines around `[start, stop]`, of `more` lines after them, and of whether the text
ends at `stop`: a command that ran to the end may go on in a longer text. -/
private def linesHash (text : ByteArray) (start stop more : Nat) : UInt64 := Id.run do
  let mut first := start
  while 0 < first && text[first - 1]! != 10 do first := first - 1
  let lineEnd (from' : Nat) := (text.findIdx? (· == 10) from').getD text.size
  let last := more.repeat (fun last => lineEnd (last + 1)) (lineEnd stop)
  return mixHash (hash (start - first, decide (text.size ≤ stop))) (text.extract first last).hash

/-- Where the parser decides that a command has ended. A docstring might have been a constructor's. -/
private def pastDocstring (text : ByteArray) (stop : Nat) : Nat := Id.run do
  unless text.extract stop (stop + 3) == "/--".toUTF8 do return stop
  let mut last := stop + 4
  while last < text.size && !(text[last - 1]! == '-'.toUInt8 && text[last]! == '/'.toUInt8) do last := last + 1
  return (text.findIdx? (· > ' '.toUInt8) (last + 1)).getD text.size

namespace Visit
variable (visit : Visit)

def watch (step : Step) : Watch :=
  { path := visit.document.path, patience := visit.patience
    line := (visit.input.fileMap.toPosition step.parser.pos).line }

/-- A command that has only moved is not parsed again. The parser sees a little of the next. -/
private def parse (text : ByteArray) (ambient : UInt64) (parser : Parser.ModuleParserState)
    (before : Command.State) : BaseIO Parsed := do
  let start := parser.pos.byteIdx
  let key := mixHash ambient (linesHash text start start 1)
  let read (parsed : Parsed) := linesHash text start (pastDocstring text (start + parsed.size)) 0
  let known := (← visit.document.parsed.find? key).getD []
  if let some (parsed, _) := known.find? fun (parsed, lines) => read parsed == lines then
    return parsed
  let parsed := Parsed.at visit.input parser before
  unless parsed.syntaxErrors.hasErrors || parser.recovering || Parser.isTerminalCommand parsed.stx do
    visit.document.parsed.insert key ((parsed, read parsed) :: known.take 7)
  return parsed

/-- The step, with the positions of the present text. -/
def refresh (step : Step) : Step := { step with parsed := .at visit.input step.parser step.before }

end Visit

/-- Elaborates `stx`, the step's command or a variant of it. -/
def Step.elaborate (step : Step) (stx : Syntax) (cancel : IO.CancelToken)
    (old? : Option Compat.Reusable := none) : IO (Command.State × MessageLog × Compat.Reusable) :=
  let action := Compat.elabWithoutLinters stx (mixHash step.history step.parsed.key)
  Compat.runCommand step.parsed.input stx step.before action cancel old?

/-- The same, from where the last variant differed, and as a job. -/
def Visit.elaborate (visit : Visit) (step : Step) (stx : Syntax) : IO (Command.State × Array Fault) := do
  let old? ← visit.document.latest.find? step.history
  let (state, messages, reusable) ← Job.run (visit.watch step) visit.cancel (step.elaborate stx · old?)
  visit.document.latest.insert step.history reusable
  return (state, ← step.parsed.faults messages)

/-- Elaborates the command as `lean` does, linters and all. -/
def Visit.elaborateInFull (visit : Visit) (step : Step) : IO (Command.State × Array Fault) := do
  let { input, stx, .. } := step.parsed
  let (state, messages, _) ← Job.run (visit.watch step) visit.cancel
    (Compat.runCommand input stx step.before (Compat.elabWithLinters stx))
  return ({ state with infoState := step.before.infoState }, ← step.parsed.faults messages)

/-- The environment after the command with its proof. -/
def Visit.wholeEnv (visit : Visit) (step : Step) : IO Environment := do
  let key := mixHash step.history step.parsed.wholeKey
  (← visit.document.wholes.find? key).getDM <|
    visit.document.proving.run key (visit.watch step) visit.cancel fun cancel =>
      visit.document.wholes.remember key <| (·.1.env) <$> step.elaborate step.parsed.stx cancel

private def Visit.replayed? (visit : Visit) (step : Step) (fingerprint : UInt64) :
    IO (Option Command.State) := do
  let some value ← visit.document.statements.find? fingerprint | return none
  let (state, messages, _) ← Compat.runCommand step.parsed.input step.parsed.stx step.before
    (replay step.parsed value) visit.cancel
  return if messages.hasErrors then none else some state

/-- The state after the command, with its proof skipped. -/
private def Visit.passOver (visit : Visit) (step : Step) (history fingerprint : UInt64) :
    IO Command.State := do
  let document := visit.document
  document.states.remember history do
    (← visit.replayed? step fingerprint).getDM <|
      document.passing.run history (visit.watch step) visit.cancel fun cancel => do
        let (after, _) ← step.elaborate (step.parsed.skipped?.getD step.parsed.stx) cancel
        (replayable? step.parsed step.before after.env).forM (document.statements.insert fingerprint ·)
        document.states.insert history after
        return after

/-- The commands of the text, up to and including the one that holds `offset`. -/
def Visit.reach (visit : Visit) (offset : Nat) : IO (Array Step) := do
  let document := visit.document
  let text := visit.input.inputString.toUTF8
  let mut parser := (← Compat.parseHeader visit.input).2
  let mut (before, history, meanings, steps) := (document.initial, (0 : UInt64), ({} : Meanings), #[])
  repeat
    let parsed ← visit.parse text meanings.ambient parser before
    let step : Step := { parsed, parser, before, history }
    steps := steps.push step
    if offset < step.stop || Parser.isTerminalCommand parsed.stx then break
    for room in [document.parsed.room, document.states.room, document.statements.room] do
      room.modify (max (steps.size + 256))
    parser := { parsed.parser with pos := ⟨step.stop⟩ }
    unless parsed.role matches .inert do
      let fingerprint := meanings.fingerprint parsed
      history := mixHash history parsed.key
      meanings := meanings.after parsed fingerprint
      before ← visit.passOver step history fingerprint
  return steps

/-- Every error of the text, with nothing skipped that could hold one. -/
def Visit.allFaults (visit : Visit) : IO (Array Fault) := do
  let mut parser := (← Compat.parseHeader visit.input).2
  let mut (before, faults) := (visit.document.initial, #[])
  repeat
    let parsed := Parsed.at visit.input parser before
    -- `#eval` may have effects, which the user's own Lean has had already.
    let isRun := !parsed.stx[0].getAtomVal.startsWith "#eval"
    let (after, own) ← if isRun then visit.elaborateInFull { parsed, parser, before, history := 0 }
      else (before, ·) <$> parsed.faults {}
    faults := faults ++ own
    if Parser.isTerminalCommand parsed.stx then break
    (parser, before) := (parsed.parser, after)
  return faults

end Tiller.Worker
