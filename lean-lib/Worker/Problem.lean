import Tiller.Evident.Assume
import Tiller.Reify.Print
import Worker.Hidden
import Worker.Refutable

/-! A goal as JSON for the solver, read exactly as `llm_ineq` reads it. -/

namespace Tiller.Reify
open Lean Meta Evident Worker

/-- The table of nodes, in which equal nodes are shared. -/
structure Table where
  nodes : Array Json := #[]
  index : Std.HashMap (String × Nat × Nat) Nat := {}

def intern (kind : String) (a : Nat) (b : Option Nat := none) : StateM Table Nat := do
  let key := (kind, a, b.getD 0)
  if let some i := (← get).index[key]? then return i
  let value := match b with
    | some b => toJson #[a, b]
    | none => if kind == "num" then toJson (toString a) else toJson a
  modifyGet fun t => (t.nodes.size, ⟨t.nodes.push (Json.mkObj [(kind, value)]), t.index.insert key t.nodes.size⟩)

partial def Node.index : Node → StateM Table Nat
  | .num n => intern "num" n
  | .atom i => intern "atom" i
  | .sum head tail => do
    tail.foldlM (fun i (minus, t) => do intern (if minus then "sub" else "add") i (← t.index)) (← head.index)
  | .mul a (.inv b) => do intern "div" (← a.index) (← b.index)
  | .mul a b => do intern "mul" (← a.index) (← b.index)
  | .inv a => do intern "div" (← intern "num" 1) (← a.index)
  | .neg a => do intern "neg" (← a.index)
  | .pow a k => do intern "pow" (← a.index) k
  | .rewritten _ _ a => a.index
  | .fact .. | .cited .. | .multiple _ => intern "num" 0

def Relation.fields (r : Relation) : StateM Table (List (String × Json)) := do
  let (left, symbol, right) := r.written
  return [("lhs", toJson (← left.index)), ("rel", symbol), ("rhs", toJson (← right.index))]

def Atom.json (atom : Atom) (text : String) (isVariable isInteger : Bool) : StateM Table Json := do
  let definition ← atom.definition?.mapM fun (function, arguments) => do
    let indices ← arguments.mapM (·.index)
    return Json.mkObj [(function, if let #[i] := indices then toJson i else toJson indices)]
  return Json.mkObj [("text", text), ("variable", isVariable), ("integer", isInteger),
    ("definition", toJson definition)]

def Fact.json (fact : Fact) (atoms : Array String) : StateM Table Json := do
  let name := (fact.name?.map toString).getD s!"‹{fact.text atoms}›"
  let requires ← fact.requires?.mapM fun r => Json.mkObj <$> r.fields
  return Json.mkObj <|
    [("name", Json.str name), ("defining", fact.defining), ("requires", toJson requires)] ++ (← fact.fields)

/-- The facts that the tactic can use, without the conditions that are evident. -/
def usable (facts : Array Fact) : ScopeM (Array Fact) :=
  facts.filterMapM fun fact => do
    if (← fact.cleared?).isNone then return none
    return some <| if (← fact.requires?.bindM evident?).isSome then { fact with requires? := none } else fact

/-- The tactics that bring a proof without `llm_ineq` to the names that the problem uses. -/
def Goal.opening (goal : Goal) : MetaM (Array String) := do
  let names := goal.introduced.map fun name => if name.hasMacroScopes then "_" else toString name
  let renamed ← (← getLCtx).anyM fun decl =>
    pure (decl.userName != (goal.original.get! decl.fvarId).userName) <&&> notM (isProp decl.type)
  return (if names.isEmpty then #[] else #[" ".intercalate ("intro" :: names.toList)])
    ++ (if renamed then #["expose_names"] else #[])

/--
The goal as a polynomial problem. It leaves the goal as it is, and throws if it is no inequality.

```
{ "carrier": "field" | "ring" | "integers",      ℕ is lifted to "integers"
  "type": "ℝ",
  "nodes": [{"num": "12"} | {"atom": 0} | {"neg": i} | {"pow": [i, 4]}
            | {"add" | "sub" | "mul" | "div": [i, j]}],       indices point backwards
  "atoms": [{"text": "a",                        as a certificate writes it, fit to be raised to a power
             "variable": true,                   a counterexample may assign it
             "integer": false,                   it is the cast of an integer
             "definition": null | {"sqrt" | "abs": i}
                           | {"max" | "min" | "monus" | "quot" | "rem": [i, j]}}],
  "facts": [{"name": "ha", "lhs": i, "rel": "<" | "≤" | "=" | "≠", "rhs": j,
             "defining": false,                  true if it follows from the atoms and other facts
             "requires": null | {"lhs": i, "rel": "≤", "rhs": j}}],   citable where this is evident
  "goals": [{"lhs": i, "rel": "≤", "rhs": j}],   the conjuncts; `False` is `0 < 0`
  "complete": true,                              a point that satisfies the facts satisfies the context
  "opening": ["intro x h"],                      what `llm_ineq` does first, as tactics
  "additions": ["have h₁ := i.isLt"],            what then states the facts that the context only implies
  "taken": ["a", "ha"] }                         the names in scope
```
-/
def problem (goal : MVarId) : MetaM Json := withoutModifyingState <| withGoal goal fun goal => do
  let c ← read
  let additions ← addHiddenFacts
  let free? ← freeTerms?
  defineAtoms
  let state ← get
  let texts ← state.atoms.mapM (·.text c)
  let isVariable (atom : Atom) := free?.any (·.contains ((atom.uncast? c).getD atom.term))
  let facts ← withFacts (usable state.facts)
  let indexed : StateM Table (List (String × Json)) := return [
    ("goals", toJson (← goal.conjuncts.mapM fun r => Json.mkObj <$> r.fields)),
    ("facts", toJson (← facts.mapM (·.json texts))),
    ("atoms", toJson (← state.atoms.mapIdxM fun i atom => 
      atom.json texts[i]! (isVariable atom) (atom.uncast? c).isSome))]
  let (fields, table) := Id.run (indexed.run {})
  return Json.mkObj <| fields ++ [
    ("carrier", Json.str (if c.field?.isSome then "field" else if c.isInt then "integers" else "ring")),
    ("type", Json.str (toString (← ppExpr c.type))),
    ("nodes", Json.arr table.nodes),
    ("complete", Json.bool (free?.isSome && facts.size == state.facts.size)),
    ("opening", toJson (← goal.opening)),
    ("additions", toJson (additions.map fun (name, proof) => s!"have {name} := {proof}")),
    ("taken", toJson ((← getLCtx).foldl (·.push <| toString ·.userName) (additions.map (·.1))))]

end Tiller.Reify
