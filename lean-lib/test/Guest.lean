import Lean
import Tiller

/-! The library adds one tactic to a file, and otherwise nothing but names in its own namespace. -/

open Lean Meta

def ourModules : CoreM (Array (ModuleIdx × ModuleData)) := do
  let header := (← getEnv).header
  let ours := header.moduleNames.zipIdx.filter (·.1.getRoot == `Tiller)
  if ours.isEmpty then throwError "the library is not imported"
  return ours.map fun (_, index) => (index, header.moduleData[index]!)

def entries {α β σ} (extension : ScopedEnvExtension α β σ) : CoreM (Array α) := do
  let env ← getEnv
  return (← ourModules).flatMap fun (index, _) =>
    (extension.ext.getModuleEntries env index).map fun | .global entry | .scoped _ entry => entry

def isOurs (name : Name) : Bool := ((privateToUserName? name).getD name).getRoot == `Tiller

def isAboutOurs (name : Name) : CoreM Bool :=
  return (← getConstInfo name).type.getUsedConstants.any isOurs

-- Lean makes the equations of others' definitions on demand, under reserved names.
run_meta do
  for (_, data) in ← ourModules do
    for name in data.constNames do
      unless isOurs name || name.isInternal || isReservedName (← getEnv) name do
        throwError "{name} is outside the namespace"

/-- info: [tactic Tiller.llmIneq] -/
#guard_msgs in
run_meta do
  logInfo <| toString <| (← entries Parser.parserExtension).toList.filterMap fun
    | .token token => some s!"token {token}"
    | .category name .. => some s!"category {name}"
    | .parser category name _ => some s!"{category} {name}"
    | .kind _ => none

run_meta do
  for entry in ← entries instanceExtension do
    unless ← isAboutOurs entry.globalName?.get! do throwError "{entry.val} is about others' types"
  for entry in ← entries simpExtension do
    let .thm { origin := .decl name .., .. } := entry | throwError "`simp` is told to unfold something"
    unless ← isAboutOurs name do throwError "{name} is about others' types"
  for entry in ← entries Grind.grindExt do
    let .ematch { origin := .decl name, .. } := entry | throwError "`grind` is told of a definition"
    unless ← isAboutOurs name do throwError "{name} is about others' types"

run_meta do
  for (_, data) in ← ourModules do
    for (extension, added) in data.entries do
      let mentions (word : String) := extension.toString.toLower.contains word
      if !added.isEmpty && ["simproc", "unificationhint", "macroattribute", "unexpander"].any mentions then
        throwError "{extension} has entries"

-- The words of a certificate stay the user's.
def llm_ineq (multiplier absurd square : Nat) : Nat := multiplier + absurd + square
