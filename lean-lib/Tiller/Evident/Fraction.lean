module
public meta import Tiller.Evident.Radix

/-! Rational functions over positive denominators, which are kept in factors. -/

public meta section

namespace Tiller.Evident

/-- A positive integer times a product of evidently positive polynomials. -/
structure Denominator where
  constant : Nat := 1
  /-- Indices into the table of factors, in order, each as often as it divides. -/
  factors : List Nat := []
  deriving Inhabited

namespace Denominator

def mul (a b : Denominator) : Denominator :=
  ⟨a.constant * b.constant, if b.factors.isEmpty then a.factors else a.factors.merge b.factors⟩

def pow (a : Denominator) (k : Nat) : Denominator :=
  ⟨a.constant ^ k, a.factors.flatMap (List.replicate k)⟩

/-- What `a` lacks to be a multiple of `b`. -/
def lacks (a b : Denominator) : Denominator :=
  ⟨b.constant / b.constant.gcd a.constant, a.factors.foldl List.erase b.factors⟩

def lcm (a b : Denominator) : Denominator := a.mul (a.lacks b)

end Denominator

/-- `scale * body / denominator`. Constants stay out of the body until a sum needs them. -/
structure Fraction where
  scale : Int := 1
  body? : Option Poly := none
  denominator : Denominator := {}
  deriving Inhabited

namespace Fraction

def ofPoly (body : Poly) : Fraction := { body? := body }

def sign (a : Fraction) : Sign :=
  let body := match a.body? with | some body => body.sign | none => .pos
  if a.scale > 0 then body else if a.scale == 0 then .zero else body.flip

def neg (a : Fraction) : Fraction := { a with scale := -a.scale }

def mul (a b : Fraction) : Fraction where
  scale := a.scale * b.scale
  body? := match a.body?, b.body? with
    | some p, some q => p.mul q
    | p, none | none, p => p
  denominator := a.denominator.mul b.denominator

def pow (a : Fraction) (k : Nat) (power : Poly → Poly) : Fraction :=
  ⟨a.scale ^ k, a.body?.map power, a.denominator.pow k⟩

/-- A denominator as a fraction of its own, given the table of factors. -/
def ofDenominator (table : Array Poly) (d : Denominator) : Fraction :=
  d.factors.foldl (fun product i => product.mul (ofPoly table[i]!)) { scale := d.constant }

/-- `|scale| * body`. -/
private def magnitude (a : Fraction) : Poly :=
  match a.body? with
  | none => .num a.scale.natAbs
  | some body => if a.scale.natAbs == 1 then body else (Poly.num a.scale.natAbs).mul body

def numerator (a : Fraction) : Poly := if a.scale < 0 then a.magnitude.neg else a.magnitude

/-- The same fraction with the scale inside its body. -/
def absorb (a : Fraction) : Fraction := { body? := a.numerator, denominator := a.denominator }

private def reduce (a : Fraction) : Fraction :=
  let common := a.denominator.constant.gcd a.scale.natAbs
  if common == 1 then a
  else { a with scale := a.scale / common, denominator.constant := a.denominator.constant / common }

/-- The sum, over the least common denominator. -/
def sum (table : Array Poly) (terms : Array Fraction) : Fraction := Id.run do
  let whole := terms.all fun t => t.denominator.constant == 1 && t.denominator.factors.isEmpty
  let mut terms := terms
  let mut denominator : Denominator := {}
  unless whole do
    terms := terms.map reduce
    let common := terms.foldl (·.lcm ·.denominator) denominator
    terms := terms.map fun t => t.mul (ofDenominator table (t.denominator.lacks common))
    denominator := common
  if terms.all (·.body?.isNone) then return { scale := terms.foldl (· + ·.scale) 0, denominator }
  let mut added := #[]
  let mut subtracted := #[]
  for t in terms do
    if t.scale > 0 then added := added.push t.magnitude
    else if t.scale < 0 then subtracted := subtracted.push t.magnitude
  let body := if subtracted.isEmpty then Poly.sum added else (Poly.sum added).sub (.sum subtracted)
  return { body? := body, denominator }

/-- The numerators of `a` and `b` over their least common denominator. -/
def cross (table : Array Poly) (a b : Fraction) : Poly × Poly :=
  let over (a b : Fraction) := (a.mul (ofDenominator table (a.denominator.lacks b.denominator))).numerator
  (over a b, over b a)

def same (table : Array Poly) (a b : Fraction) : Bool :=
  let (p, q) := cross table a b
  p.same q

end Tiller.Evident.Fraction
