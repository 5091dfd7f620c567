import Worker.Document
import Worker.Features

/-! The entries of the premise index, for an imported module or for the file above a goal. -/

open Lean

namespace Tiller.Worker

structure Entry where
  name : String
  id : Nat
  likeness : Array Nat
  /-- The skeletons of the conclusion, and of the two sides of an equation, an equivalence or an inequality. -/
  patterns : Array (Array Nat)
  /-- The theorems that its proof cites. -/
  cites : Array Nat
  /-- Its first and last line in the source. -/
  lines : Option (Nat × Nat)
  deriving ToJson

private def isPremise (env : Environment) (name : Name) : Bool :=
  let name' := privateToUserName name
  let internal := [`Lean, `Int.Linear, `Nat.Linear, `Int.Internal, `Nat.Internal, `Mathlib, `Aesop, `Tiller]
  !name'.isInternalDetail && !internal.any (·.isPrefixOf name') && wasOriginallyTheorem env name
    && !Linter.isDeprecated env name && !(name matches .str _ "sizeOf_spec" | .str _ "congr_simp")
    && !(name.isStr && name.getString!.startsWith "inst")

private def idOf (name : Name) : Nat := feature (hash (privateToUserName name))

private def entry (env : Environment) (constant : ConstantVal) (cites : Array Name)
    (lines : Option (Nat × Nat)) : Entry :=
  let conclusion := constant.type.getForallBody.consumeMData
  let isRelation := [(``Iff, 2), (``Eq, 3), (``LE.le, 4), (``LT.lt, 4)].any conclusion.isAppOfArity.uncurry
  let sides := if isRelation then #[conclusion.appFn!.appArg!, conclusion.appArg!] else #[]
  { name := toString (privateToUserName constant.name), id := idOf constant.name, lines
    likeness := likeness env #[constant.type], cites := cites.map idOf
    patterns := (#[conclusion] ++ sides).map (skeleton env #[·] (fuel := 40)) }

/-- `simp` cites a theorem through a lemma that it derives, such as `foo._simp_1`. -/
private def citedIn (env : Environment) (proof : Expr) : Array Name :=
  proof.getUsedConstants.filterMap fun name =>
    let name := if name.isInternalDetail then name.getPrefix else name
    if (env.find? name matches some (.thmInfo _)) && isPremise env name then some name else none

def moduleEntries (env : Environment) (module : String) : Array Entry := Id.run do
  let some index := env.getModuleIdx? module.toName | return #[]
  env.header.moduleData[index.toNat]!.constants.filterMap fun info => do
    let .thmInfo { value, name, .. } := info | none
    guard <| !isPrivateName name && isPremise env name
    return entry env info.toConstantVal (citedIn env value) (Compat.sourceLines? env name)

/-- The proofs above a goal are skipped, so they cite what their text names. -/
private def namedIn (step : Step) : Array Name :=
  let { env, scopes, .. } := step.before
  let scope := scopes.head!
  (identifiers step.parsed.stx[1][3]).flatMap fun name =>
    (ResolveName.resolveGlobalName env scope.opts scope.currNamespace scope.openDecls name).toArray.map (·.1)

/-- The theorems that the file declares before the command that holds `offset`, in order. -/
def Visit.ownEntries (visit : Visit) (entries : Cache Entry) (offset : Nat) : IO (Array Entry) := do
  let steps ← visit.reach offset
  let some last := steps.back? | return #[]
  let env := last.before.env.setExporting false
  let owners : Std.HashMap Name Step := (steps.zip (steps.extract 1)).foldl (init := {}) fun owners (step, next) =>
    let stx := innermost step.parsed.stx
    if !isTheorem stx then owners else
      let declared := declared? stx[1][1][0].getId step.before next.before.env
      declared.elim owners (owners.insert · { step with parsed.stx := stx })
  entries.room.modify (max (2 * steps.size + 256))
  let lineAt (offset : Nat) := (visit.input.fileMap.toPosition ⟨offset⟩).line
  (← Compat.ownConstants env).filterMapM fun (constant, kind) => do
    unless kind == .thm && isPremise env constant.name do return none
    let owner? := owners[constant.name]?
    let key := hash (constant.name, constant.type, owner?.map (·.parsed.wholeKey))
    let entry ← entries.remember key <| IO.lazyPure fun _ => entry env constant (owner?.elim #[] namedIn) none
    let lines (step : Step) :=
      (lineAt step.start, lineAt ((step.parsed.stx.getTailPos?.getD 0).byteIdx - step.parsed.start + step.start))
    return some { entry with lines := owner?.map lines }

end Tiller.Worker
