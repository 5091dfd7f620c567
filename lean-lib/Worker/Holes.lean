import Worker.Document

/-! Where a proof is missing: a `sorry`, an `admit`, or a block with no tactic. -/

open Lean

namespace Tiller.Worker

def isEmptyBlock (stx : Syntax) : Bool :=
  stx.isOfKind ``Parser.Tactic.tacticSeq1Indented && stx[0].getNumArgs == 0

def isSorry (stx : Syntax) : Bool :=
  [``Parser.Term.sorry, ``Parser.Tactic.tacticSorry, ``Parser.Tactic.tacticAdmit].contains stx.getKind

/-- The ranges of the holes outside quotations. That of an empty block is empty. -/
private partial def holesIn (stx : Syntax) (found : Array (Nat × Nat)) : Array (Nat × Nat) :=
  if stx.isQuot then found
  else if let (true, some range) := (isSorry stx, stx.getRange?) then
    found.push (range.start.byteIdx, range.stop.byteIdx)
  else if stx.getArgs.back?.any (isEmptyBlock ·[0]) then
    let found := stx.getArgs.pop.foldl (flip holesIn) found
    stx.getTailPos?.elim found fun stop => found.push (stop.byteIdx, stop.byteIdx)
  else stx.getArgs.foldl (flip holesIn) found

structure Holes where
  holes : Array (Nat × Nat) := #[]
  /-- Commands with a syntax error, of which the parser has passed over the rest. -/
  damaged : Array (Nat × Nat) := #[]
  deriving ToJson

/-- The holes of the commands up to the one that holds `offset`. -/
def Visit.holes (visit : Visit) (offset : Nat) : IO Holes :=
  return (← visit.reach offset).foldl (init := {}) fun { holes, damaged } step =>
    let moved (old : Nat) := old - step.parsed.start + step.start
    let isDamaged := step.parsed.syntaxErrors.hasErrors || step.parser.recovering
    { holes := holes ++ (holesIn step.parsed.stx #[]).map (Prod.map moved moved)
      damaged := if isDamaged then damaged.push (step.start, step.stop) else damaged }

end Tiller.Worker
