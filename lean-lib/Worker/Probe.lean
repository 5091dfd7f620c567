import Lean

/-!
A probe is a tactic node that no text can spell. Put into a parsed command, it shows what happens
there while Lean elaborates the command.
-/

open Lean Elab Tactic

namespace Tiller.Worker

private initialize actions : IO.Ref (Nat × Std.HashMap Nat (Syntax → TacticM Unit)) ← IO.mkRef (0, {})

def probeKind : Name := `Tiller.probe

initialize tacticElabAttribute.addBuiltin probeKind .anonymous fun stx => do
  let action := (← actions.get).2.getD stx[1].getAtomVal.toNat! fun _ => throwInterruptException
  action stx[0]

/--
Runs `k` with a function that wraps a tactic, which `action` then gets in place of Lean. Each use
has a number of its own, which also keeps Lean from reusing the result of an earlier probe.
-/
def withProbe (action : Syntax → TacticM Unit) (k : (Syntax → Syntax) → IO α) : IO α := do
  let id ← actions.modifyGet fun (count, all) => (count, count + 1, all.insert count action)
  try k fun tactic => mkNode probeKind #[tactic, mkAtom (toString id)]
  finally actions.modify fun (count, all) => (count, all.erase id)

end Tiller.Worker
