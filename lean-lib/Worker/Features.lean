import Lean

/-! What the premise index knows of a term: small hashes of its symbols, and of their neighbourhoods. -/

open Lean

namespace Tiller.Worker

abbrev Features := Std.HashSet Nat

def feature (hash : UInt64) : Nat := (hash >>> 32).toNat

/-- The constant at the head, with `≥`, `>` and `≠` unfolded, and its arguments other than instances,
each with whether it is written. -/
private def application? (env : Environment) (term : Expr) : Option (Name × Array (Expr × Bool)) := do
  let name ← term.getAppFn.constName?
  let all := term.getAppArgs
  if let (``Ne, #[_, _, _]) := (name, all) then return (``Not, #[(mkAppN (.const ``Eq [1]) all, true)])
  let (name, all) := match name, all with
    | ``GE.ge, #[type, order, a, b] => (``LE.le, #[type, order, b, a])
    | ``GT.gt, #[type, order, a, b] => (``LT.lt, #[type, order, b, a])
    | _, _ => (name, all)
  let mut type := ((env.findConstVal? name).map (·.type)).getD default
  let mut arguments := #[]
  for argument in all do
    let info := if type.isForall then type.bindingInfo! else .default
    if type.isForall then type := type.bindingBody!
    unless info.isInstImplicit do arguments := arguments.push (argument.consumeMData, info.isExplicit)
  return (name, arguments)

/-- Folds over the applications of constants in `term`. Implicit arguments give only their heads. -/
@[specialize] private partial def foldApplications (env : Environment)
    (add : α → Name → Array (Expr × Bool) → α) (term : Expr) (depth : Nat) : α × Nat → α × Nat
  | (found, 0) => (found, 0)
  | (found, fuel + 1) =>
    let inside (term : Expr) := foldApplications env add term (depth - 1)
    if depth == 0 then (found, fuel + 1) else
    match term with
    | .forallE _ domain body info | .lam _ domain body info =>
      foldApplications env add body depth (if info.isInstImplicit then (found, fuel) else inside domain (found, fuel))
    | .letE _ _ value body _ => foldApplications env add body depth (inside value (found, fuel))
    | .mdata _ inner | .proj _ _ inner => foldApplications env add inner depth (found, fuel + 1)
    | _ => match application? env term with
      | none => term.getAppArgs.foldr inside (found, fuel)
      | some (name, arguments) =>
        arguments.foldl (init := (add found name arguments, fuel)) fun all (argument, isWritten) =>
          if isWritten then inside argument all else all

/-- About the number of symbols that Lean prints for `term`. -/
def visibleSize (env : Environment) (term : Expr) : Nat :=
  let fuel := 5000
  fuel - (foldApplications env (fun _ _ _ => ()) term 64 ((), fuel)).2

private def lastHash : Name → UInt64
  | .str _ last => hash last
  | name => hash name

private def headHash? (ofName : Name → UInt64) (term : Expr) : Option UInt64 :=
  match term.getAppFn with
  | .const ``GE.ge _ => ofName ``LE.le
  | .const ``GT.gt _ => ofName ``LT.lt
  | .const ``Ne _ => ofName ``Not
  | .const name _ => ofName name
  | .lit (.natVal n) => mixHash 7 (hash n)
  | _ => none

/--
For likeness: constants, their last components (so that `Array.map` resembles `List.map`), and the
pairs of a function with the head of an argument.
-/
def likeness (env : Environment) (terms : Array Expr) : Array Nat :=
  let add (found : Features) (name : Name) (arguments : Array (Expr × Bool)) :=
    let found := (found.insert (feature (hash name))).insert (feature (lastHash name))
    arguments.foldl (init := found) fun found (argument, isWritten) =>
      let found := (headHash? lastHash argument).elim found (found.insert <| feature <| mixHash (lastHash name) ·)
      if isWritten then found else (headHash? hash argument).elim found (found.insert <| feature ·)
  (terms.foldl (fun found term => (foldApplications env add term 12 (found, 600)).1) {}).toArray

/-- For matching: a pattern can occur in a term only if the term has all of the pattern's skeleton. -/
def skeleton (env : Environment) (terms : Array Expr) (fuel := 4000) : Array Nat :=
  let add (found : Features) (name : Name) (arguments : Array (Expr × Bool)) :=
    arguments.zipIdx.foldl (init := found.insert (feature (hash name))) fun found ((argument, _), i) =>
      (headHash? hash argument).elim found (found.insert <| feature <| mixHash (hash (name, i)) ·)
  (terms.foldl (fun found term => (foldApplications env add term 32 (found, fuel)).1) {}).toArray

end Tiller.Worker
