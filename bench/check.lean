import Lean.Elab.Command
import Lean.Util.ShareCommon
import Tiller

/-! The stopwatch of `check.py`, which appends its `#measure` lines to this file. -/

open Lean Elab Command in
/--
`#measure runs statement tactic` prints the least milliseconds over `runs` runs to parse the
tactic, run it and have the kernel check its proof. The statement is elaborated once, off the clock.
-/
elab "#measure " runs:num statement:str tactic:str : command => liftTermElabM do
  let parse (category : Name) (text : String) : TermElabM Syntax := do
    ofExcept (Parser.runParserCategory (← getEnv) category text)
  let type ← withTheReader Core.Context ({ · with maxRecDepth := 100000, maxHeartbeats := 0 }) <|
    withOptions (maxRecDepth.set · 100000) do
      instantiateMVars (← Term.elabTermAndSynthesize (← parse `term statement.getString) none)
  let mut times := #[]
  for _ in [0:runs.getNat] do
    times := times.push <| ← withoutModifyingEnv <| withCurrHeartbeats <| Meta.withFreshCache <|
      Meta.forallTelescope type fun binders goal => do
        let start ← IO.monoNanosNow
        let proof ← parse `term s!"by\n{tactic.getString}"
        let parsed ← IO.monoNanosNow
        let proof ← Term.withoutErrToSorry <| Term.withSynthesize <| Term.elabTermEnsuringType proof goal
        let value := ShareCommon.shareCommon' (← Meta.mkLambdaFVars binders (← instantiateMVars proof))
        let elaborated ← IO.monoNanosNow
        withOptions (Elab.async.set · false) <| addDecl (.thmDecl { name := `measured, levelParams := [], type, value })
        let checked ← IO.monoNanosNow
        if value.hasSorry then throwError "the tactic failed"
        return #[checked - start, parsed - start, elaborated - parsed, checked - elaborated]
  let best := (times.qsort (·[0]! < ·[0]!))[0]!.map fun nanoseconds => nanoseconds.toFloat / 1e6
  IO.println (Json.compress (toJson best))
