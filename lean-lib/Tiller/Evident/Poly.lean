module
public meta import Tiller.Reify.Node

/-! The checker's terms as the tactic builds them, with what it needs to know of each. -/

public meta section

namespace Tiller.Evident
open Lean

/--
A `Tiller.Term`, never expanded. Two are taken for equal if they agree at two fixed points with
large scattered coordinates. That only guides the tactic: the kernel checks every identity.
-/
structure Poly where
  expr : Expr
  first : Int
  second : Int
  /-- As `Term.sign`, `Term.degree` and `Term.norm` compute them. -/
  sign : Sign
  degree : Nat
  norm : Nat
  /-- Every atom in it has a smaller index. -/
  width : Nat
  deriving Inhabited

namespace Poly

def num (n : Nat) : Poly :=
  ⟨.app (mkConst `Tiller.Term.num) (mkRawNatLit n), n, n, if n == 0 then .zero else .pos, 0, n, 0⟩

def atom (index : Nat) : Poly :=
  let coordinate (point : UInt64) : Int := (mixHash (mixHash point index.toUInt64) point >>> 16).toNat
  ⟨.app (mkConst `Tiller.Term.atom) (mkRawNatLit index), coordinate 1, coordinate 2, .unknown, 1, 1, index + 1⟩

def add (a b : Poly) : Poly :=
  ⟨.app (.app (mkConst `Tiller.Term.add) a.expr) b.expr, a.first + b.first, a.second + b.second,
    a.sign.add b.sign, max a.degree b.degree, a.norm + b.norm, max a.width b.width⟩

def sub (a b : Poly) : Poly :=
  ⟨.app (.app (mkConst `Tiller.Term.sub) a.expr) b.expr, a.first - b.first, a.second - b.second,
    a.sign.add b.sign.flip, max a.degree b.degree, a.norm + b.norm, max a.width b.width⟩

def mul (a b : Poly) : Poly :=
  ⟨.app (.app (mkConst `Tiller.Term.mul) a.expr) b.expr, a.first * b.first, a.second * b.second,
    a.sign.mul b.sign, a.degree + b.degree, a.norm * b.norm, max a.width b.width⟩

def neg (a : Poly) : Poly :=
  { a with expr := .app (mkConst `Tiller.Term.neg) a.expr, first := -a.first, second := -a.second, sign := a.sign.flip }

def pow (a : Poly) (k : Nat) : Poly :=
  ⟨.app (.app (mkConst `Tiller.Term.pow) a.expr) (mkRawNatLit k), a.first ^ k, a.second ^ k,
    a.sign.pow k, a.degree * k, a.norm ^ k, a.width⟩

/-- `a ^ 2`, whose sign the kernel takes for nonnegative without looking at `a`. -/
def sq (a : Poly) : Poly :=
  ⟨.app (mkConst `Tiller.Term.sq) a.expr, a.first * a.first, a.second * a.second, .nonneg,
    a.degree * 2, a.norm * a.norm, a.width⟩

/-- `a`, with the sign that a fact gives it. -/
def cite (sign : Sign) (a : Poly) : Poly :=
  { a with expr := mkApp2 (mkConst `Tiller.Term.cite) (Reify.signExpr sign) a.expr, sign }

/-- The sum of `terms[start:stop]` as a balanced tree, which keeps recursion and merging shallow. -/
partial def sum (terms : Array Poly) (start := 0) (stop := terms.size) : Poly :=
  if stop ≤ start then num 0
  else if start + 1 == stop then terms[start]!
  else (sum terms start ((start + stop) / 2)).add (sum terms ((start + stop) / 2) stop)

def same (a b : Poly) : Bool := a.first == b.first && a.second == b.second

/-- The nonzero constant `p / q` such that `a = p / q * b`. -/
def ratio? (a b : Poly) : Option (Int × Nat) :=
  if a.first * b.second != b.first * a.second || a.first == 0 || b.first == 0 then none
  else
    let common := a.first.gcd b.first
    some (b.first.sign * a.first / common, b.first.natAbs / common)

end Tiller.Evident.Poly
