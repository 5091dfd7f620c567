import Worker.Command

/-!
After an edit, a theorem below it whose statement cannot have changed is declared again from its
old term, which is some twenty times faster than to elaborate it.
-/

open Lean Elab Command

namespace Tiller.Worker

/--
What the commands so far mean to the next: a hash of all that anything may depend on, and one for
the last component of each name that a theorem or a definition has declared.
-/
structure Meanings where
  ambient : UInt64 := 0
  named : Std.HashMap Name UInt64 := {}

/-- Commands with the same fingerprint declare the same. -/
def Meanings.fingerprint (meanings : Meanings) (parsed : Parsed) : UInt64 :=
  parsed.mentions.foldl (fun all name => mixHash all (meanings.named.getD name 0))
    (mixHash meanings.ambient parsed.key)

def Meanings.after (meanings : Meanings) (parsed : Parsed) (fingerprint : UInt64) : Meanings :=
  match parsed.role with
  | .inert => meanings
  | .ambient => { meanings with ambient := fingerprint }
  -- Its fingerprint covers earlier declarations of the name, since it mentions that.
  | .named name _ => { meanings with named := meanings.named.insert name.componentsRev.head! fingerprint }

/-- The name that a declaration written as `name` gets in `after`. -/
def declared? (name : Name) (before : Command.State) (after : Environment) : Option Name :=
  let full := if (`_root_).isPrefixOf name then name.replacePrefix `_root_ .anonymous
    else before.scopes.head!.currNamespace ++ name
  [full, mkPrivateName after full].find? fun name =>
    (after.setExporting false).contains name && !(before.env.setExporting false).contains name

/-- The theorem that the command declared, unless it needs auxiliary declarations. -/
def replayable? (parsed : Parsed) (before : Command.State) (after : Environment) :
    Option TheoremVal := do
  let (.named name true, some _) := (parsed.role, parsed.skipped?) | none
  let .thmInfo value ← (after.setExporting false).find? (← declared? name before after) | none
  let isStable (used : Name) := after.isImportedConst used || !(privateToUserName used).isInternalDetail
  guard <| !value.type.hasSorry && value.type.getUsedConstants.all isStable
  return value

def replay (parsed : Parsed) (value : TheoremVal) : CommandElabM Unit := do
  liftCoreM <| withOptions (·.setBool `warn.sorry false) <| addDecl (.thmDecl value)
  unless parsed.stx[0][3].isNone do modifyEnv (addProtected · value.name)
  let attributes : Array (TSyntax ``Parser.Term.attrInstance) := (attributesOf parsed.stx).map (⟨·⟩)
  unless attributes.isEmpty do
    elabCommand (← `(attribute [$[$attributes:attrInstance],*] $(mkCIdent value.name)))

end Tiller.Worker
