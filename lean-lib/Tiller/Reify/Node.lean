module
public meta import Tiller.Sign
public meta import Tiller.Reify.Carrier

/-! What statements and certificates are read into, and the state of that reading. -/

public meta section

namespace Tiller.Reify
open Lean Meta

set_option genSizeOf false
set_option genInjectivity false

/-- An arithmetic expression. One read from a Lean term has that term's shape, up to `rewritten`. -/
inductive Node where
  | num (n : Nat)
  | atom (index : Nat)
  /-- `head ± t₁ ± t₂ …`, where `true` marks a subtraction. -/
  | sum (head : Node) (tail : Array (Bool × Node))
  | mul (a b : Node)
  | neg (a : Node)
  | pow (a : Node) (exponent : Nat)
  | inv (a : Node)
  /-- `source`, which `proof` shows equal to the term that `a` spells. -/
  | rewritten (source proof : Expr) (a : Node)
  /-- In a certificate: a fact by its name. -/
  | fact (name : Name) (ref : Syntax)
  /-- In a certificate: `‹…›`, a fact by its statement. -/
  | cited (sign : Sign) (difference : Node) (ref : Syntax)
  /-- In a certificate: `_ * equation`. -/
  | multiple (equation : Node)
  deriving Inhabited, BEq

/-- `greater - lesser` has the sign, which is `pos`, `nonneg`, `zero` or `nonzero`. -/
structure Relation where
  sign : Sign
  greater : Node
  lesser : Node
  deriving Inhabited

def Relation.difference (r : Relation) : Node :=
  if r.lesser matches .num 0 then r.greater else .sum r.greater #[(true, r.lesser)]

/-- A proposition that says a relation. -/
structure Statement extends Relation where
  prop : Expr
  /-- The Lean term that `difference` spells. -/
  element : Expr
  /-- A proof of `prop ↔ sign.Holds element`. -/
  iff : Expr
  deriving Inhabited

/-- A hypothesis, or something true of an atom by its definition. -/
structure Fact extends Statement where
  name? : Option Name := none
  defining : Bool := false
  requires? : Option Statement := none
  /-- A proof of `prop`, or of `requires → prop`. -/
  proof : Expr

/-- A term that is not arithmetic. -/
structure Atom where
  term : Expr
  /-- A function that the solver knows, such as `sqrt`, and its arguments. -/
  definition? : Option (String × Array Node) := none
  deriving Inhabited

structure State where
  atoms : Array Atom := #[]
  atomIndex : Std.HashMap Expr Nat := {}
  /-- Each divisor that is not a numeral, as a Lean term and as read. -/
  divisors : Array (Expr × Node) := #[]
  facts : Array Fact := #[]
  /-- Whether an instance met earlier is the carrier's own. -/
  standard : Std.HashMap Expr Bool := {}

abbrev ReifyM := ReaderT Carrier (StateRefT State MetaM)

/-- The largest exponent that is expanded. -/
def maxExponent : Nat := 4096

def signExpr (s : Sign) : Expr :=
  mkConst <| match s with
    | .neg => `Tiller.Sign.neg | .nonpos => `Tiller.Sign.nonpos | .zero => `Tiller.Sign.zero
    | .nonneg => `Tiller.Sign.nonneg | .pos => `Tiller.Sign.pos | .nonzero => `Tiller.Sign.nonzero
    | .unknown => `Tiller.Sign.unknown

def Carrier.holds (c : Carrier) (s : Sign) (x : Expr) : Expr :=
  c.app `Tiller.Sign.Holds #[c.commRing, c.order[0]!, c.order[1]!, signExpr s, x]

/-- From a proof of the statement to a proof of the sign of its element. -/
def Statement.toHolds (s : Statement) (c : Carrier) (proof : Expr) : Expr :=
  mkApp4 (mkConst ``Iff.mp) s.prop (c.holds s.sign s.element) s.iff proof

/-- From a proof of the sign of its element to a proof of the statement. -/
def Statement.ofHolds (s : Statement) (c : Carrier) (proof : Expr) : Expr :=
  mkApp4 (mkConst ``Iff.mpr) s.prop (c.holds s.sign s.element) s.iff proof

/-- Whether `operation` is `expected`. The answer is kept under `key`. -/
def isStandard (operation : Expr) (expected : Carrier → Expr) (key := operation) : ReifyM Bool := do
  if let some known := (← get).standard[key]? then return known
  let answer ← withNewMCtxDepth <| withDefault <| isDefEq operation (expected (← read))
  modify fun s => { s with standard := s.standard.insert key answer }
  return answer

end Tiller.Reify
