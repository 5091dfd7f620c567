import Lean

/-! Ranks the theorems in scope by the rare symbols that their statements share with a goal. -/

open Lean

namespace Tiller.Worker

/-- Hashes of constants, of their last components (so that `Array.map` resembles `List.map`), and
of the pairs of a function with the head of an argument. -/
abbrev Features := Std.HashSet Nat

private def feature (hash : UInt64) : Nat := (hash >>> 2).toNat

private def lastHash : Name → UInt64
  | .str _ last => hash last
  | name => hash name

private partial def collect (env : Environment) (depth : Nat) (term : Expr) (found : Features) :
    Features :=
  if depth == 0 || found.size > 400 then found else
  match term with
  | .forallE _ domain body info | .lam _ domain body info =>
    collect env depth body (if info.isInstImplicit then found else collect env (depth - 1) domain found)
  | .letE _ _ value body _ => collect env depth body (collect env (depth - 1) value found)
  | .mdata _ inner | .proj _ _ inner => collect env depth inner found
  | .lit (.natVal n) => found.insert (feature (mixHash 7 (hash n)))
  | .const .. | .app .. => term.withApp fun head arguments => Id.run do
    let .const name _ := head | return arguments.foldr (collect env (depth - 1)) found
    let mut found := found.insert (feature (hash name)) |>.insert (feature (lastHash name))
    let mut type := ((env.findConstVal? name).map (·.type)).getD default
    for argument in arguments do
      let info := if type.isForall then type.bindingInfo! else .default
      if type.isForall then type := type.bindingBody!
      if info.isInstImplicit then continue
      if let .const inner _ := argument.getAppFn then
        found := found.insert (feature (mixHash (lastHash name) (lastHash inner)))
      found := collect env (if info.isExplicit then depth - 1 else min (depth - 1) 1) argument found
    return found
  | _ => found

def features (env : Environment) (terms : Array Expr) : Features :=
  terms.foldl (fun found term => collect env 12 term found) {}

private def isPremise (env : Environment) (name : Name) : Bool :=
  let name' := privateToUserName name
  let internal := [`Lean, `Int.Linear, `Nat.Linear, `Int.Internal, `Nat.Internal, `Mathlib, `Aesop]
  !name'.isInternalDetail && !internal.any (·.isPrefixOf name') && wasOriginallyTheorem env name
    && !Linter.isDeprecated env name && !(name matches .str _ "sizeOf_spec" | .str _ "congr_simp")

/-- The imported theorems. -/
structure Index where
  names : Array Name := #[]
  /-- For each feature, the theorems that have it. -/
  postings : Std.HashMap Nat (Array Nat) := {}
  /-- For each theorem, the weight of all its features. -/
  weights : FloatArray := .empty
  deriving Inhabited

private def Index.weight (index : Index) (feature : Nat) : Float :=
  Float.log ((index.names.size + 100).toFloat / ((index.postings.getD feature #[]).size + 2).toFloat)

private def zeros (size : Nat) : FloatArray := Nat.fold size (fun _ _ all => all.push 0) .empty

private def Index.sum (index : Index) (features : List Nat) : FloatArray :=
  features.foldl (init := zeros index.names.size) fun sums feature =>
    let weight := index.weight feature
    (index.postings.getD feature #[]).foldl (fun sums i => sums.set! i (sums[i]! + weight)) sums

def Index.build (env : Environment) : Index := Id.run do
  let mut names := #[]
  let mut postings : Std.HashMap Nat (Array Nat) := {}
  for data in env.header.moduleData, module in env.header.modules do
    if (`Lean).isPrefixOf module.module then continue
    for info in data.constants do
      let hidden := isPrivateName info.name && !module.importAll
      unless (info matches .thmInfo _ | .axiomInfo _) && !hidden && isPremise env info.name do continue
      let id := names.size
      for feature in features env #[info.type] do
        postings := postings.alter feature fun ids => (ids.getD #[]).push id
      names := names.push info.name
  let index : Index := { names, postings }
  return { index with weights := index.sum postings.keys }

/-- The `count` theorems most like the goal, from the imports and from the file above the goal. -/
def Index.rank (index : Index) (env : Environment) (goal : Features) (count : Nat) :
    BaseIO (Array (Name × Float)) := do
  let total (features : Features) := features.fold (· + index.weight ·) 0
  let goalWeight := total goal
  -- A lemma is usually about a part of the goal, so what only the goal has counts for less.
  let score (shared own : Float) := shared / (own + 0.35 * (goalWeight - shared) + 1)
  let best (all : Array (Name × Float)) := (all.qsort (·.2 > ·.2)).take count
  let mut ranked := #[]
  for constant in ← env.getLocalConstantInfos (skipTheoremSubDecls := true) do
    unless constant.kind == .thm && isPremise env constant.name do continue
    let own := features env #[constant.toConstantVal.type]
    -- What is proved in a file is mostly proved for use in that file.
    ranked := ranked.push (constant.name, 1.25 * score (total (own.filter goal.contains)) (total own))
  let shared := index.sum goal.toList
  let mut bar := 0.02
  for i in [0:index.names.size] do
    let value := score shared[i]! index.weights[i]!
    if value > bar then ranked := ranked.push (index.names[i]!, value)
    if ranked.size > 4 * count then
      ranked := best ranked
      bar := (ranked.back?.map (·.2)).getD bar
  return best ranked

end Tiller.Worker
