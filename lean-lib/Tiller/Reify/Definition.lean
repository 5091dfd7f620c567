module
public meta import Tiller.Reify.Statement

/-! The facts that atoms bring: `√`, `|·|`, `max`, `min`, casts, and `-`, `/` and `%` on integers. -/

public meta section

namespace Tiller.Reify
open Lean Meta

/-- A comparison, perhaps under a condition. -/
private structure Property where
  claim : Expr
  requires? : Option Expr := none

/-- What defines an atom: a function that the solver knows, and properties with their proofs. -/
private structure Definition where
  function : String
  arguments : Array Expr
  properties : List (Property × Expr)

/-- Pairs each property with its part of `proof`, a conjunction of them all in order. -/
private def conjuncts (proof : Expr) : List Property → List (Property × Expr)
  | [] => []
  | [last] => [(last, proof)]
  | first :: rest => (first, .proj ``And 0 proof) :: conjuncts (.proj ``And 1 proof) rest

private def always (claim : MetaM Expr) : MetaM Property := return { claim := ← claim }

private def given (condition claim : MetaM Expr) : MetaM Property :=
  return { claim := ← claim, requires? := ← condition }

/-- A proof of `IsMax e a b` or `IsMin e a b`, for `e` the `max` or the `min` of `a` and `b`. -/
private def extremumProof? (e : Expr) : MetaM (Option Expr) := OptionT.run do
  let #[type, inst, a, b] := e.getAppArgs | failure
  let isMax := e.isAppOf ``Max.max
  if inst.isConstOf ``Rat.instMax then return mkApp2 (mkConst `Tiller.IsMax.rat) a b
  if inst.isConstOf ``Rat.instMin then return mkApp2 (mkConst `Tiller.IsMin.rat) a b
  let on (name : Name) (args : Array Expr) := mkAppN (.app (.const name e.getAppFn.constLevels!) type) args
  let find (cls : Expr) : OptionT MetaM Expr := OptionT.mk (synthInstance? cls)
  let le ← find (on ``LE #[])
  let linear ← find (on ``Std.IsLinearOrder #[le])
  let either ← find (on (if isMax then ``Std.MaxEqOr else ``Std.MinEqOr) #[inst])
  let bound ← find (on (if isMax then ``Std.LawfulOrderSup else ``Std.LawfulOrderInf) #[inst, le])
  return on (if isMax then `Tiller.IsMax.max else `Tiller.IsMin.min) #[le, linear, inst, either, bound, a, b]

private def maxProperties (m a b : Expr) : MetaM (List Property) :=
  [always (mkLE a m), always (mkLE b m), given (mkLE b a) (mkEq m a), given (mkLE a b) (mkEq m b)].mapM id

private def minProperties (m a b : Expr) : MetaM (List Property) :=
  [always (mkLE m a), always (mkLE m b), given (mkLE a b) (mkEq m a), given (mkLE b a) (mkEq m b)].mapM id

/-- `m` is `|x|`, given a proof of `IsMax m x (-x)`. -/
private def absolute? (m x isMax : Expr) : ReifyM (Option Definition) := do
  let type ← inferType x
  let some c ← (if type == (← read).type then some <$> read else Carrier.of? type) | return none
  let (zero, minus) := (c.numeral 0, c.neg.app x)
  let square (e : Expr) := mkApp2 c.pow e (mkNatLit 2)
  let properties ← [always (mkLE zero m), always (mkEq (square m) (square x)), always (mkLE x m),
    always (mkLE minus m), given (mkLE zero x) (mkEq m x), given (mkLE x zero) (mkEq m minus)].mapM liftM
  return some ⟨"abs", #[x], conjuncts (c.lemma `Tiller.IsMax.abs #[m, x, isMax]) properties⟩

private def squareRoot (e x : Expr) : ReifyM Definition := do
  let c ← read
  let zero := c.numeral 0
  let of (name : Name) := mkApp (mkConst name) x
  return ⟨"sqrt", #[x], [
    (← always (mkLE zero e), of `Real.sqrt_nonneg),
    (← given (mkLE zero x) (mkEq (mkApp2 c.pow e (mkNatLit 2)) x), of `Real.sq_sqrt),
    (← given (mkLT zero x) (mkLT zero e), .proj ``Iff 1 (of `Real.sqrt_pos)),
    (← given (mkLE x zero) (mkEq e zero), .proj ``Iff 1 (of `Real.sqrt_eq_zero'))]⟩

/-- `e` is `a / b` or `a % b` in `Nat` or `Int`. The facts come with the remainder. -/
private def euclidean? (e a b : Expr) : ReifyM (Option Definition) := do
  let type ← whnfR (← inferType e)
  unless type.isConstOf ``Nat || type.isConstOf ``Int do return none
  let (quotient, remainder) := (← mkAppM ``HDiv.hDiv #[a, b], ← mkAppM ``HMod.hMod #[a, b])
  let isQuotient := e.isAppOf ``HDiv.hDiv
  unless ← isStandard e fun _ => if isQuotient then quotient else remainder do return none
  let zero ← mkNumeral type 0
  let properties ← [always do mkEq (← mkAdd (← mkMul b quotient) remainder) a,
    given (mkLT zero b) (mkLE zero remainder),
    given (mkLT zero b) do mkLE (← mkAdd remainder (← mkNumeral type 1)) b].mapM liftM
  let proof := mkApp2 (mkConst (if type.isConstOf ``Nat then `Tiller.nat_div else `Tiller.int_div)) a b
  let all := conjuncts proof properties
  return some (if isQuotient then ⟨"quot", #[a, b], all.take 1⟩ else ⟨"rem", #[a, b], all.drop 1⟩)

private def truncatedSub? (e a b : Expr) : ReifyM (Option Definition) := do
  unless (← whnfR (← inferType e)).isConstOf ``Nat do return none
  unless ← isStandard e fun _ => mkNatSub a b do return none
  let properties ← [always (mkLE a (mkNatAdd e b)), given (mkLE b a) (mkEq (mkNatAdd e b) a),
    given (mkLE a b) (mkEq e (mkNatLit 0))].mapM liftM
  return some ⟨"monus", #[a, b], conjuncts (mkApp2 (mkConst `Tiller.nat_sub) a b) properties⟩

private def definition? (e : Expr) : ReifyM (Option Definition) := do
  if e.isAppOfArity `Real.sqrt 1 then return ← squareRoot e e.appArg!
  if e.isAppOfArity `abs 4 then
    let some unfolded ← withDefault (unfoldDefinition? e) | return none
    let some isMax ← extremumProof? unfolded | return none
    return ← absolute? e e.appArg! isMax
  match_expr e with
  | Rat.abs x => absolute? e x (mkApp (mkConst `Tiller.IsMax.ratAbs) x)
  | Int.natAbs x => absolute? (← mkAppOptM ``Nat.cast #[Int.mkType, none, e]) x (mkApp (mkConst `Tiller.IsMax.natAbs) x)
  | Max.max _ _ a b =>
    (← extremumProof? e).mapM fun proof => return ⟨"max", #[a, b], conjuncts proof (← maxProperties e a b)⟩
  | Min.min _ _ a b =>
    (← extremumProof? e).mapM fun proof => return ⟨"min", #[a, b], conjuncts proof (← minProperties e a b)⟩
  | HDiv.hDiv _ _ _ _ a b => euclidean? e a b
  | HMod.hMod _ _ _ _ a b => euclidean? e a b
  | HSub.hSub _ _ _ _ a b => truncatedSub? e a b
  | _ => return none

private def addProperty (p : Property) (proof : Expr) : ReifyM Unit := do
  let some claim ← statement? p.claim | return
  let requires? ← p.requires?.bindM statement?
  if requires?.isSome == p.requires?.isSome then addFact { claim with defining := true, requires?, proof }

/-- The term under an atom's cast from `Nat` or `Int`, if it is one. -/
def Atom.uncast? (atom : Atom) (c : Carrier) : Option Expr :=
  match atom.term with
  | .app f e => if f == c.natCast || f == c.intCast then some e else none
  | _ => none

/-- Reads a term of the carrier, of `Nat` or of `Int`. -/
def reifyCast? (e : Expr) : ReifyM (Option Node) := do
  let r : Comparison := { type := ← inferType e, sign := .zero, greater := e, lesser := e }
  (← embedding? r).mapM fun embedding => do reify (embedding.apply (← read) e)

private def define (index : Nat) : ReifyM Unit := do
  let c ← read
  let atom := (← get).atoms[index]!
  let e := (atom.uncast? c).getD atom.term
  if atom.term.isApp && atom.term.appFn! == c.natCast then
    addFact { ← compare .nonneg atom.term (c.numeral 0) with
      defining := true, proof := c.lemma `Tiller.natCast_nonneg #[e] }
  if let .fvar id := e then
    if let some value ← id.getValue? then
      addProperty (← always (mkEq e (← instantiateMVars value))) (← mkEqRefl e)
  let some definition ← definition? e | return
  let arguments ← definition.arguments.filterMapM reifyCast?
  modify fun s => { s with atoms := s.atoms.set! index { atom with definition? := (definition.function, arguments) } }
  for (property, proof) in definition.properties do addProperty property proof

/-- Adds the defining facts of the atoms from `index` on, and of the atoms that those mention. -/
partial def defineAtoms (index : Nat := 0) : ReifyM Unit := do
  if index < (← get).atoms.size then
    define index
    defineAtoms (index + 1)

end Tiller.Reify
