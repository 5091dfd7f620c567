import Worker.Shape

/-!
Instances of hypotheses and theorems at a goal's own terms, such as `abs_add_le (f n) m`. The atoms of
a conclusion are matched against the goal's subterms, and what it assumes is then proved.
-/

open Lean Elab Meta Tactic

namespace Tiller.Worker

/-- For one theorem. -/
private def mostKept := 3
private def mostMatches := 40

/-- What linear arithmetic cannot see into. -/
private partial def atoms (term : Expr) : Array Expr :=
  let term := term.consumeMData
  let last (count : Nat) := (term.getAppArgs.extract (term.getAppNumArgs - count)).flatMap atoms
  match term.getAppFn.constName?.getD .anonymous with
  | ``LE.le | ``LT.lt | ``GE.ge | ``GT.gt | ``Eq | ``Ne | ``And | ``Or | ``Iff
  | ``HAdd.hAdd | ``HSub.hSub | ``HMul.hMul | ``HDiv.hDiv => last 2
  | ``Not | ``Neg.neg => last 1
  | ``HPow.hPow => if term.appArg!.nat?.isSome then atoms term.appFn!.appArg! else #[term]
  | ``OfNat.ofNat => #[]
  | _ => if term.isApp then #[term] else #[]

private structure Match where
  name : String
  /-- The binders' names, with their values. An assumption has its statement. -/
  arguments : Array (Name × BinderInfo × Expr × Bool)
  conclusion : Expr
  /-- How many of its atoms the goal does not have. -/
  novelty : Nat

private def isAmong (terms : Array Expr) (atom : Expr) : MetaM Bool :=
  terms.anyM fun term => pure (term.getAppFn.toHeadIndex == atom.getAppFn.toHeadIndex) <&&> isDefEq atom term

/-- Calls `found` for each way to match the triggers, of which `spare` may go unmatched. -/
private def matchAll (terms : Array Expr) (found : StateRefT (Array Match × Nat) MetaM Unit) :
    List Expr → (spare : Nat) → StateRefT (Array Match × Nat) MetaM Unit
  | [], _ => found
  | trigger :: rest, spare => do
    let trigger ← instantiateMVars trigger
    if !trigger.hasExprMVar then return ← matchAll terms found rest spare
    for term in terms do
      unless term.getAppFn.toHeadIndex == trigger.getAppFn.toHeadIndex && (← get).2 < mostMatches do continue
      let before ← getMCtx
      if ← isDefEq trigger term then
        modify fun (all, count) => (all, count + 1)
        matchAll terms found rest spare
      setMCtx before
    if 0 < spare then matchAll terms found rest (spare - 1)

private def matchesOf (terms : Array Expr) (name : String) (statement : Expr) : MetaM (Array Match) :=
  withoutModifyingMCtx <| withReducible do
    let (variables, infos, conclusion) ← forallMetaTelescope statement
    let triggers := (atoms conclusion).toList.eraseDups.filter (!·.getAppFn.isMVar)
    if variables.isEmpty || triggers.isEmpty || triggers.length > 4 then return #[]
    let found : StateRefT (Array Match × Nat) MetaM Unit := do
      let mut arguments := #[]
      for x in variables, info in infos, binder in statement.getForallBinderNames do
        let type ← instantiateMVars (← inferType x)
        if info.isInstImplicit then
          unless ← x.mvarId!.isAssigned do
            let .some value ← trySynthInstance type | return
            x.mvarId!.assign value
        else
          let isAssumed ← isProp type
          let value ← if isAssumed then pure type else instantiateMVars x
          if value.hasExprMVar then return
          arguments := arguments.push (binder, info, value, isAssumed)
      let conclusion ← instantiateMVars conclusion
      let novelty := (← (atoms conclusion).filterM (not <$> isAmong terms ·)).size
      let isIdle := conclusion.getAppNumArgs ≥ 2 && conclusion.appArg! == conclusion.appFn!.appArg!
      unless isIdle || novelty > 1 || (← get).1.any (·.conclusion == conclusion) do
        modify fun (all, count) => (all.push { name, arguments, conclusion, novelty }, count)
    let (_, all, _) ← (matchAll terms (withoutModifyingMCtx found) triggers 2).run (#[], 0)
    return ((all.filter (·.novelty == 0)) ++ all.filter (·.novelty > 0)).take mostKept

private def holdsBy (tactic : String) (claim : Expr) : TacticM Bool := withoutModifyingState do
  let .ok stx := Parser.runParserCategory (← getEnv) `tactic tactic | return false
  try (·.isEmpty) <$> evalTacticAt stx (← mkFreshExprSyntheticOpaqueMVar claim).mvarId! catch _ => pure false

private def proof? (hypotheses : Array LocalDecl) (claim : Expr) : TacticM (Option String) := do
  if let some decl ← hypotheses.findM? (withReducible <| isDefEq ·.type claim) then
    return decl.userName.toString
  if (atoms claim).contains claim then return none
  return (← ["omega", "positivity", "linarith"].findM? (holdsBy · claim)).map (s!"(by {·})")

private def argument? (value : Expr) : MetaM (Option String) :=
  withOptions (·.setBool `pp.coercions.types true) do
    let some text ← written? value | return none
    if value.hasFVar then return if text.all isIdRest then text else s!"({text})"
    return (← written? (← inferType value)).map (s!"({text} : {·})")

private def Match.term? (found : Match) (hypotheses : Array LocalDecl) :
    StateRefT (ExprMap (Option String)) TacticM (Option String) := OptionT.run do
  let mut (words, shown) := (#[], #[])
  for (_, info, value, isAssumed) in found.arguments do
    unless info.isExplicit do continue
    if isAssumed then
      let proof? ← (← get)[value]?.getDM (proof? hypotheses value)
      modify (·.insert value proof?)
      let proof ← OptionT.mk (pure proof?)
      words := words.push proof
      unless proof.startsWith "(" do shown := shown.push value
    else
      words := words.push (← OptionT.mk (argument? value))
      shown := shown.push (← inferType value)
  for (binder, info, value, _) in found.arguments do
    unless info.isExplicit || shown.any (value.occurs ·) || (← isType value) do
      words := #[s!"({binder} := {← OptionT.mk (argument? value)})"] ++ words
  return " ".intercalate (found.name :: words.toList)

/-- At most `count` terms: of the hypotheses first, and then of the theorems `names`, in their order. -/
def instances (names : Array String) (count : Nat) : TacticM (Array String) := withMainContext do
  let hypotheses ← namedHypotheses
  let plain := hypotheses.filter (!·.type.isForall)
  let within (terms : Array Expr) :=
    return (← terms.flatMapM (subterms ·)).toList.eraseDups.toArray.filter fun term => term.isApp && !term.hasLooseBVars
  let terms := (← within (#[← getMainTarget] ++ plain.map (·.type))).take 200
  let own ← (hypotheses.filter (·.type.isForall)).flatMapM fun decl =>
    matchesOf terms decl.userName.toString decl.type
  -- What the hypotheses say of the goal's terms is as good as part of it.
  let terms := terms ++ (← within (own.map (·.conclusion))).filter (!terms.contains ·)
  let cited ← names.flatMapM fun written => do
    let some (constant, name) ← citable? written | return #[]
    try matchesOf terms name (← inferType (← mkConstWithFreshMVarLevels constant)) catch _ => pure #[]
  let all := own ++ cited.filter (·.novelty == 0) ++ cited.filter (·.novelty > 0)
  StateRefT'.run' (s := {}) <| (all.take (3 * count)).foldlM (init := #[]) fun kept found => do
    if kept.size == count || plain.any (·.type == found.conclusion) then return kept
    return (← found.term? hypotheses).elim kept kept.push

end Tiller.Worker
