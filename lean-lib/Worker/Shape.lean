import Worker.State

/-! The facts about a goal from which the server proposes tactics. -/

open Lean Elab Meta Tactic

namespace Tiller.Worker

/-- One alternative of `cases` or `induction`, with fresh names for what it introduces. -/
structure Alternative where
  name : String
  fields : Array String
  hypotheses : Array String
  deriving ToJson

/-- A variable or a hypothesis. -/
structure Local where
  name : String
  isProof : Bool
  /-- Whether it has a value, as after `let` or `set`. -/
  isDefined : Bool
  /-- The head of its type; see `headOf`. -/
  head : String
  inTarget : Bool
  /-- The types of the explicit variables that it quantifies over. -/
  quantifies : Array String
  alternatives : Array Alternative
  /-- Whether its type has a principle of induction, or of cases, other than by its constructors. -/
  hasInduction : Bool
  hasCases : Bool
  deriving ToJson

/-- A definition that the goal mentions. -/
structure Definition where
  name : String
  inTarget : Bool
  /-- Whether it has an induction principle of its own. -/
  isRecursive : Bool
  /-- How many modules ago it was defined: 0 is this file. -/
  distance : Nat
  deriving ToJson

/-- A subterm with few possible values. -/
structure Discriminant where
  term : String
  /-- A proposition, not a `Bool` or an `Option`. -/
  isProp : Bool
  deriving ToJson

/-- A numeral raised to a natural number that is not known. -/
structure Power where
  base : Nat
  exponent : String
  deriving ToJson

/-- A hypothesis `name % modulus = rest` about a variable. -/
structure Remainder where
  name : String
  modulus : Nat
  rest : Nat
  deriving ToJson

structure Shape where
  isProp : Bool
  /-- The head of the target, and that of the type which it relates or quantifies over. -/
  head : String
  carrier : String
  /-- Fresh names for the target's binders, and for the inaccessible locals. -/
  binders : Array String
  unnamed : Array String
  /-- More names that are not in use. -/
  freshVariable : String
  freshHypothesis : String
  locals : Array Local
  definitions : Array Definition
  /-- The file's own inductive predicates that the goal mentions. -/
  predicates : Array String
  discriminants : Array Discriminant
  /-- Whether the target, or else a hypothesis, holds an `if` or a `match`. -/
  branches : Bool
  branchingHypotheses : Array String
  numerals : Array Nat
  /-- The constants that the goal applies. -/
  symbols : List String
  /-- The arguments to which the goal applies its own function variables. -/
  arguments : Array String
  powers : Array Power
  remainders : Array Remainder
  deriving ToJson

/-- The shortest way to write a constant at the goal, if it can be written. -/
def spelling? (name : Name) : MetaM (Option String) := do
  let short ← unresolveNameGlobalAvoidingLocals name
  let candidates := [short, privateToUserName name]
  let found ← candidates.findM? fun candidate => do
    return !isPrivateName candidate && (← resolveGlobalName candidate).contains (name, [])
  let tokens := Parser.getTokenTable (← getEnv)
  return found.map (·.toStringWithToken (isToken := fun text => (tokens.find? text).isSome))

/-- The theorem that the index knows as `written`, and how to cite it at the goal. -/
def citable? (written : String) : MetaM (Option (Name × String)) := do
  let env ← getEnv
  let some constant := [written.toName, mkPrivateName env written.toName].find? env.contains | return none
  return (← spelling? constant).map (constant, ·)

/-- The hypotheses that a tactic can name, the latest first. -/
def namedHypotheses : MetaM (Array LocalDecl) := do
  let context ← getLCtx
  (← getLocalHyps).reverse.filterMapM fun proof => do
    let decl := context.getFVar! proof
    let isNamed := !decl.userName.hasMacroScopes && (context.findFromUserName? decl.userName).any (·.toExpr == proof)
    let type := (← instantiateMVars decl.type).cleanupAnnotations
    return if isNamed && (← isProp type) then some (decl.setType type) else none

/-- The constant at the head of a type, or `∀` or `→`. -/
private def headOf (type : Expr) : String :=
  match type.cleanupAnnotations with
  | .forallE _ _ body _ => if body.hasLooseBVars then "∀" else "→"
  | type => (type.getAppFn.constName?.map toString).getD ""

private abbrev Naming := StateRefT NameSet MetaM

private def Naming.run (taken : NameSet) (action : Naming α) : MetaM α := action.run' taken

private def fresh (hint : Name) (type : Expr) : Naming String := do
  let text := hint.eraseMacroScopes.toString (escape := false)
  let isPlain := !hint.hasMacroScopes && text.all (fun c => isIdRest c) && !text.startsWith "_"
  let isProof ← isProp type
  let stem := if isPlain then text else if isProof then "h" else
    match headOf type with
    | "Nat" => "n" | "List" | "Array" | "Vector" => "xs" | _ => "x"
  let taken ← get
  let tokens := Parser.getTokenTable (← getEnv)
  let names := stem :: (List.range (taken.size + 1)).map fun i => stem ++ (i + 1).toSubscriptString
  let name := names.find? (fun name => !taken.contains (.mkSimple name) && (tokens.find? name).isNone)
  modify (·.insert (.mkSimple name.get!))
  return name.get!

private def freshFor (variables : Array Expr) : Naming (Array String) :=
  variables.mapM fun x => do fresh (← x.fvarId!.getUserName) (← inferType x)

private def alternatives (taken : NameSet) (decl : LocalDecl) : MetaM (Array Alternative) := do
  let type ← if ← isProp decl.type then whnfD decl.type else whnfR decl.type
  let some (.inductInfo info) := type.getAppFn.constName? >>= (← getEnv).find? | return #[]
  if info.ctors.length > 8 || isClass (← getEnv) info.name then return #[]
  info.ctors.toArray.mapM fun name => Naming.run (taken.erase decl.userName) do
    let constructor ← getConstInfoCtor name
    forallTelescope constructor.type fun variables _ => do
      let mut fields := #[]
      let mut hypotheses := #[]
      for field in variables[constructor.numParams:] do
        let field ← field.fvarId!.getDecl
        let recurs := field.type.getForallBody.isAppOf info.name
        if field.binderInfo.isExplicit then
          let hint := if recurs then decl.userName else `_
          fields := fields.push (← fresh hint field.type)
        if recurs then hypotheses := hypotheses.push (← fresh `ih field.type)
      return { name := name.componentsRev.head!.toString, fields, hypotheses }

private def quantified (type : Expr) : Array String :=
  match type with
  | .forallE _ domain body info =>
    if body.hasLooseBVar 0 && info.isExplicit then #[headOf domain] ++ quantified body else #[]
  | _ => #[]

/-- The distinct subterms of `term`, outside instances; a few thousand at the most. -/
partial def subterms (term : Expr) : MetaM (Array Expr) :=
  (·.2.2) <$> (visit term).run ({}, #[])
where
  visit (term : Expr) : StateRefT (ExprSet × Array Expr) MetaM Unit := do
    if (← get).1.contains term || (← get).2.size > 4000 then return
    modify fun (seen, found) => (seen.insert term, found.push term)
    match term with
    | .app .. =>
      let head := term.getAppFn
      let parameters ← if head.isConst then (·.paramInfo) <$> getFunInfo head else pure #[]
      unless head.isConst do visit head
      for argument in term.getAppArgs, i in [0:term.getAppNumArgs] do
        unless parameters[i]?.any (·.isInstImplicit) do visit argument
    | .forallE _ domain body _ | .lam _ domain body _ => visit domain; visit body
    | .letE _ _ value body _ => visit value; visit body
    | .mdata _ inner | .proj _ _ inner => visit inner
    | _ => pure ()

private def definition? (name : Name) (inTarget : Bool) : MetaM (Option Definition) := do
  let env ← getEnv
  let some (.defnInfo _) := env.find? name | return none
  let home := env.getModuleIdxFor? name
  let isBasic := home.any fun index => [`Init.Prelude, `Init.Core].contains env.header.moduleNames[index]!
  if isBasic || env.isProjectionFn name || isMatcherCore env name || isAuxRecursor env name
    || (← isInstance name) then return none
  let distance := (home.map (env.header.modules.size - ·.toNat)).getD 0
  (← spelling? name).mapM fun spelled =>
    return { name := spelled, inTarget, isRecursive := ← isRecursiveDefinition name, distance }

def written? (term : Expr) : MetaM (Option String) := do
  if term.hasLooseBVars || term.approxDepth > 24 then return none
  let text := (← ppExpr term).pretty 1000
  return if text.length ≤ 60 && !text.contains '✝' then some text else none

private def discriminant? (term : Expr) : MetaM (Option Discriminant) := do
  if term.hasLooseBVars || !term.isApp || !term.hasFVar then return none
  if term.isIte || term.isDIte then
    return (← written? (term.getArg! 1)).map ({ term := ·, isProp := true })
  let type ← inferType term
  unless (type.isConstOf ``Bool || type.isAppOf ``Option) && !(← isConstructorApp term) do
    return none
  return (← written? term).map ({ term := ·, isProp := false })

private def smallNumeral? (term : Expr) : Option Nat := term.nat?.filter (· < 10 ^ 9)

private def power? (term : Expr) : MetaM (Option Power) := do
  let_expr HPow.hPow carrier kind _ _ base exponent := term | return none
  let some base := smallNumeral? base | return none
  unless carrier.isConstOf ``Nat && kind.isConstOf ``Nat && exponent.hasFVar do return none
  return (← written? exponent).map ({ base, exponent := · })

private def remainder? (type : Expr) : MetaM (Option Remainder) := do
  let_expr Eq _ left rest := type | return none
  let_expr HMod.hMod _ _ _ _ number modulus := left | return none
  let (true, some modulus, some rest) := (number.isFVar, smallNumeral? modulus, smallNumeral? rest)
    | return none
  return (← written? number).map ({ name := ·, modulus, rest })

private def hasBranch (env : Environment) (terms : Array Expr) : Bool :=
  terms.any fun term => term.isIte || term.isDIte || term.isAppOf ``cond || isMatcherAppCore env term

def shape : TacticM Shape := withMainContext do
  let env ← getEnv
  let target := (← getMainTarget).cleanupAnnotations
  let context ← getLCtx
  let decls := context.foldl (init := #[]) fun all decl =>
    if decl.isImplementationDetail then all else all.push decl
  let isNamed (decl : LocalDecl) := !decl.userName.hasMacroScopes
    && (context.findFromUserName? decl.userName).any (·.fvarId == decl.fvarId)
  let taken : NameSet := .ofArray (decls.map (·.userName))
  let naming {α} := Naming.run (α := α) taken
  -- `rename_i` counts from the end, instances and types included.
  let hidden := (decls.filter (!isNamed ·)).toList.dropWhile fun decl =>
    decl.binderInfo.isInstImplicit || decl.type.isSort
  let named ← (decls.filter isNamed).mapM fun decl =>
    return decl.setType (← instantiateMVars decl.type)
  let proofs ← named.filterM (isProp ·.type)
  let inTarget ← subterms target
  let inProofs ← proofs.mapM (subterms ·.type)
  let everywhere := inTarget ++ inProofs.flatten
  let heads (terms : Array Expr) := (terms.filterMap (·.getAppFn.constName?)).toList.eraseDups
  let applied := everywhere.filter fun term => term.isApp && term.getAppFn.isFVar
  return {
    isProp := ← isProp target
    head := headOf target
    carrier := if target.isApp then headOf (target.getArg! 0) else ""
    binders := ← naming <| forallTelescope target fun variables _ => freshFor variables
    unnamed := ← naming <| hidden.toArray.mapM fun decl =>
      if decl.binderInfo.isInstImplicit then pure "_" else fresh decl.userName decl.type
    freshVariable := ← naming (fresh `i target), freshHypothesis := ← naming (fresh `h target)
    locals := ← (named.filter (!·.type.isSort)).mapM fun decl => return {
      name := decl.userName.toString, isProof := proofs.any (·.fvarId == decl.fvarId)
      isDefined := decl.isLet, head := headOf decl.type, inTarget := target.containsFVar decl.fvarId
      quantifies := quantified decl.type, alternatives := ← alternatives taken decl
      hasInduction := (← getCustomEliminator? #[decl.toExpr] true).isSome
      hasCases := (← getCustomEliminator? #[decl.toExpr] false).isSome }
    predicates := ← (heads everywhere).toArray.filterMapM fun name => do
      if !env.isImportedConst name && (← isInductivePredicate name) then spelling? name else pure none
    definitions := ← (heads everywhere).toArray.filterMapM fun name =>
      definition? name (inTarget.any (·.isAppOf name))
    discriminants := (← (everywhere.take 400).filterMapM (discriminant? ·)).take 6
    branches := hasBranch env inTarget
    branchingHypotheses := (proofs.zip inProofs).filterMap fun (decl, terms) =>
      if hasBranch env terms then some decl.userName.toString else none
    numerals := (everywhere.filterMap (·.rawNatLit?)).filter (· < 10 ^ 15) |>.take 32
    symbols := (heads everywhere).map toString
    arguments := ← (applied.take 16).filterMapM (written? ·.appArg!)
    powers := (← everywhere.filterMapM (power? ·)).take 4
    remainders := ← proofs.filterMapM (remainder? ·.type) }

/-- Those of `tactics` that the file's imports define. -/
def inScope (tactics : Array String) : TacticM (Array String) := do
  let env ← getEnv
  return tactics.filter fun tactic => (Parser.runParserCategory env `tactic tactic).isOk

end Tiller.Worker
