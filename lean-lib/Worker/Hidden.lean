import Tiller.Reify.Goal

/-! The facts that a class, a subtype, a `Fin`, a structure or a definition holds, unseen by arithmetic. -/

open Lean Meta Tiller.Reify

namespace Tiller.Worker

def isNumberType (type : Expr) : ReifyM Bool := do
  let type ← whnfR type
  pure (type.isConstOf ``Nat || type.isConstOf ``Int) <||> withReducible (isDefEq type (← read).type)

/-- An instance that says something of types alone, as the classes of algebra do. -/
def isAboutTypes (type : Expr) : MetaM Bool := do
  pure (isClass (← getEnv) type.getAppFn.constName) <&&> type.getAppArgs.allM fun argument => do
    pure !(← isProp argument) <&&> (isTypeFormer argument <||> (·.isSome) <$> (isClass? (← inferType argument)))

/-- The fields of `value`, if its type is a structure that is neither a number nor a class of algebra. -/
def fieldsOf? (value : Expr) : ReifyM (Option (Array (Name × Expr))) := do
  let stated ← instantiateMVars (← inferType value)
  if ← isNumberType stated <||> isAboutTypes stated then return none
  let some name := (← whnfD stated).getAppFn.constName? | return none
  let env ← getEnv
  unless isStructure env name && isNonRecStructure env name do return none
  some <$> (getStructureFields env name).mapM fun field => return (field, ← mkProjection value field)

/-- The proposition, or what its definition says, if the reifier can read some of that. -/
partial def readable? (prop : Expr) : ReifyM (Option Expr) := do
  let prop := (← instantiateMVars prop).cleanupAnnotations.headBeta
  let before ← get
  discard <| addHypothesis none prop (mkConst ``True.intro)
  let isRead := (← get).facts.size > before.facts.size
  set before
  if isRead then return prop
  (← withDefault (unfoldDefinition? prop)).bindM readable?

/-- How deep fields are looked into. -/
def fieldDepth : Nat := 3

/-- Each is a statement, a proof, and that proof as text. -/
private def factsIn (value : Expr) (text : String) : Nat → ReifyM (Array (Expr × Expr × String))
  | 0 => return #[]
  | depth + 1 => do
    let type := (← instantiateMVars (← inferType value)).cleanupAnnotations.headBeta
    if ← isProp type then
      if let some prop ← readable? type then
        if prop != type then return #[(prop, value, s!"show {(← ppExpr prop).pretty 1000} from {text}")]
        return if value.isFVar then #[] else #[(prop, value, text)]
    ((← fieldsOf? value).getD #[]).flatMapM fun (field, part) => factsIn part s!"{text}.{field}" depth

/-- Adds the hidden facts, and gives the name and the proof of each. -/
def addHiddenFacts : ReifyM (Array (String × String)) := do
  let context ← getLCtx
  let mut pending := #[]
  for decl in context do
    if decl.isImplementationDetail then continue
    let text ← if decl.binderInfo.isInstImplicit && (← isProp decl.type) then
      pure s!"‹{(← ppExpr decl.type).pretty 1000}›" else pure (toString decl.userName)
    pending := pending ++ (← factsIn decl.toExpr text fieldDepth)
  let names := (List.range (context.size + pending.size + 1)).map fun i => s!"h{(i + 1).toSubscriptString}"
  let names := names.filter fun name => !context.usesUserName (.mkSimple name)
  (pending.zip names.toArray).mapM fun ((prop, proof, text), name) => do
    discard <| addHypothesis (some (.mkSimple name)) prop proof
    return (name, text)

end Tiller.Worker
