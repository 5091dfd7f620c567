import Worker.Document

/-! What a proof cites, and the axioms on which those declarations rest. -/

open Lean Meta

namespace Tiller.Worker

/-- The terms that `goals` were assigned, with those under binders that still wait for subgoals. -/
partial def assignments (goals : List MVarId) : MetaM (Array Expr) :=
  (·.2.2) <$> (goals.forM visit).run ({}, #[])
where
  visit (goal : MVarId) : StateRefT (MVarIdSet × Array Expr) MetaM Unit := do
    if (← get).1.contains goal then return
    let term ← instantiateMVars (.mvar goal)
    modify fun (seen, terms) => (seen.insert goal, terms.push term)
    for inner in (term.collectMVars {}).result do
      if let some delayed ← getDelayedMVarAssignment? inner then visit delayed.mvarIdPending

/-- The constants in `terms`, looking through the auxiliary lemmas that were added since `base`. -/
partial def citations (base env : Environment) (terms : Array Expr) : Array Name :=
  let seen := terms.foldl (fun seen term => term.foldConsts seen visit) {}
  seen.toArray.filter fun name => (auxiliary? name).isNone
where
  auxiliary? (name : Name) : Option Expr := do
    guard !((base.setExporting false).contains name)
    (← (env.setExporting false).find? name).value? (allowOpaque := true)
  visit (name : Name) (seen : NameSet) : NameSet :=
    if seen.contains name then seen
    else (auxiliary? name).elim (seen.insert name) (·.foldConsts (seen.insert name) visit)

/-- The environment in which `name` has its real proof, if one of `steps` skipped that. -/
private def unskipped? (visit : Visit) (steps : Array Step) (name : Name) :
    IO (Option Environment) := do
  let some owner := steps.findRev? fun step => !(step.before.env.setExporting false).contains name
    | return none
  owner.parsed.skipped?.mapM fun _ => visit.wholeEnv owner

/-- The axioms behind `name`. Skipped proofs are elaborated as they are met. -/
partial def axiomsOf (visit : Visit) (steps : Array Step) (env : Environment)
    (name : Name) : StateRefT (NameMap NameSet) IO NameSet := do
  if let some known := (← get).find? name then return known
  -- An inductive type and its constructors mention each other.
  modify (·.insert name {})
  let mut env := env.setExporting false
  let mut axioms : NameSet := {}
  if env.isImportedConst name then
    axioms := .ofArray (Compat.importedAxioms env name)
  else
    if (env.find? name >>= (·.value? (allowOpaque := true))).any (·.hasSorry) then
      env := ((← unskipped? visit steps name).getD env).setExporting false
    match env.find? name with
    | none => axioms := axioms.insert ``sorryAx
    | some info =>
      if info matches .axiomInfo _ then axioms := axioms.insert name
      for used in info.getUsedConstantsAsSet do
        axioms := axioms ++ (← axiomsOf visit steps env used)
  modify (·.insert name axioms)
  return axioms

end Tiller.Worker
