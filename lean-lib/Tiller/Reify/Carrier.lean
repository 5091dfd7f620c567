module
public meta import Lean.Meta.AppBuilder

/-!
The type in which an inequality lives: its instances, and its operations as the checker spells them.

The modules under `Reify` and `Evident` write Tiller's constants as unchecked names and never ask
for their types, so that they also run in files that do not import Tiller.
-/

public meta section

namespace Tiller.Reify
open Lean Meta Grind

/-- A linearly ordered commutative ring. -/
structure Carrier where
  level : Level
  type : Expr
  commRing : Expr
  ring : Expr
  semiring : Expr
  field? : Option Expr
  /-- `LE`, `LT`, `LawfulOrderLT`, `IsLinearOrder` and `OrderedRing`, in the order lemmas take them. -/
  order : Array Expr

/-- The carrier on `type`, if it has the instances. -/
def Carrier.of? (type : Expr) : MetaM (Option Carrier) := OptionT.run do
  let some level := (← getLevel type).dec | failure
  let on (name : Name) (args : Array Expr := #[]) := mkAppN (.app (.const name [level]) type) args
  let find (cls : Expr) : OptionT MetaM Expr := OptionT.mk (synthInstance? cls)
  let le ← find (on ``LE)
  let field? ← (synthInstance? (on ``Field) : MetaM _) |> OptionT.lift
  let commRing ← match field? with
    | some field => pure (on ``Field.toCommRing #[field])
    | none => find (on ``CommRing)
  let ring := on ``CommRing.toRing #[commRing]
  let semiring := on ``Ring.toSemiring #[ring]
  let lt ← find (on ``LT)
  let lawful ← find (on ``Std.LawfulOrderLT #[lt, le])
  let linear ← find (on ``Std.IsLinearOrder #[le])
  let preorder := on ``Std.IsPartialOrder.toIsPreorder
    #[le, on ``Std.IsLinearOrder.toIsPartialOrder #[le, linear]]
  let ordered ← find (on ``OrderedRing #[semiring, le, lt, preorder])
  return { level, type, commRing, ring, semiring, field?, order := #[le, lt, lawful, linear, ordered] }

namespace Carrier
variable (c : Carrier)

def isInt : Bool := c.type.isConstOf ``Int

/-- The constant `name` at the carrier's type, applied to `args`. -/
def app (name : Name) (args : Array Expr) : Expr :=
  mkAppN (.app (.const name [c.level]) c.type) args

/-- Tiller's lemma `name` about ordered rings, applied to `args`. -/
def lemma (name : Name) (args : Array Expr) : Expr :=
  mkAppN (mkAppN (c.app name #[c.commRing]) c.order) args

def field : Expr := c.field?.getD c.commRing

/-- Tiller's lemma `name` about ordered fields, applied to `args`. -/
def fieldLemma (name : Name) (args : Array Expr) : Expr :=
  mkAppN (mkAppN (c.app name #[c.field]) c.order) args

private def binary (operation lift projection : Name) (parent : Expr) : Expr :=
  mkApp4 (.const operation [c.level, c.level, c.level]) c.type c.type c.type
    (c.app lift #[c.app projection #[parent]])

def add : Expr := c.binary ``HAdd.hAdd ``instHAdd ``Semiring.toAdd c.semiring
def sub : Expr := c.binary ``HSub.hSub ``instHSub ``Ring.toSub c.ring
def mul : Expr := c.binary ``HMul.hMul ``instHMul ``Semiring.toMul c.semiring
def div : Expr := c.binary ``HDiv.hDiv ``instHDiv ``Field.toDiv c.field
def neg : Expr := c.app ``Neg.neg #[c.app ``Ring.toNeg #[c.ring]]
def inv : Expr := c.app ``Inv.inv #[c.app ``Field.toInv #[c.field]]
def natCast : Expr := c.app ``Nat.cast #[c.app ``Semiring.natCast #[c.semiring]]
def intCast : Expr := c.app ``Int.cast #[c.app ``Ring.intCast #[c.ring]]

def pow : Expr :=
  mkApp4 (.const ``HPow.hPow [c.level, 0, c.level]) c.type Nat.mkType c.type
    (c.app ``Semiring.npow #[c.semiring])

def zpow : Expr :=
  mkApp4 (.const ``HPow.hPow [c.level, 0, c.level]) c.type Int.mkType c.type
    (c.app ``Field.zpow #[c.field])

def numeral (n : Nat) : Expr :=
  c.app ``OfNat.ofNat #[mkRawNatLit n, c.app ``Semiring.ofNat #[c.semiring, mkRawNatLit n]]

end Tiller.Reify.Carrier
