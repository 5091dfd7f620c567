module
public import Tiller.Checker.Term

/-!
Decides whether a term is the zero polynomial, by Kronecker substitution.

Atom `i` becomes `base ^ weight i`. If the weights tell monomials apart and `base` exceeds every
coefficient, the term's value has the coefficients as its digits, so it is zero only if they all are.
With many atoms that number is astronomical and nearly all zeros, so it is held in blocks of `packed`
digits, and only the blocks that occur are stored. With few atoms it is held whole, which the
kernel does four times as fast.
-/

@[expose] public noncomputable section

namespace Tiller

/--
The number `plus - minus`, with the `Term.norm` and `Term.degree` of the term that it comes from.
The kernel is quick on `Nat` and on projections, and slow on `Int` and on each pass through a term.
-/
structure Whole where
  plus : Nat
  minus : Nat
  norm : Nat
  degree : Nat

def Whole.size (x : Whole) : Nat := (x.1.sub x.2).add (x.2.sub x.1)

def Whole.keepsPositive (x : Whole) (exponent : Nat) : Bool := (x.2.ble x.1).or' ((exponent.mod 2).beq 0)

set_option genSizeOf false in
/-- A number as a sum of `(plus - minus) * block ^ key`. Keys ascend, though only speed relies on it. -/
inductive Blocks where
  | nil
  | cons (key plus minus : Nat) (rest : Blocks)

namespace Blocks

def neg (p : Blocks) : Blocks := p.rec nil fun k a b _ rest => cons k b a rest

def add (p : Blocks) : Blocks → Blocks :=
  p.rec (fun q => q) fun k a b p addP q =>
    q.rec (cons k a b p) fun l c d q addQ =>
      (k.ble l).rec (cons l c d addQ) <|
        (k.beq l).rec (cons k a b (addP (cons l c d q))) <|
          -- One of the two parts stays zero, which makes three products in four free.
          cons k ((a.add c).sub (b.add d)) ((b.add d).sub (a.add c)) (addP q)

/-- The product with the single block `k a b`. -/
def scale (k a b : Nat) (q : Blocks) : Blocks :=
  q.rec nil fun l c d _ rest => cons (k.add l) ((a.mul c).add (b.mul d)) ((a.mul d).add (b.mul c)) rest

def mul (p q : Blocks) : Blocks :=
  q.rec nil fun l c d q _ =>
    p.rec nil fun k a b _ rest =>
      cons (k.add l) ((a.mul c).add (b.mul d)) ((a.mul d).add (b.mul c)) ((scale k a b q).add rest)

def sq (p : Blocks) : Blocks :=
  p.rec nil fun k a b p rest =>
    cons (k.add k) ((a.mul a).add (b.mul b)) ((a.add a).mul b) ((scale k (a.add a) (b.add b) p).add rest)

/-- `p ^ n`, by `n` multiplications. -/
def iterate (p : Blocks) (n : Nat) : Blocks := n.rec (cons 0 1 0 nil) fun _ power => p.mul power

def pow (p : Blocks) (n : Nat) : Blocks :=
  p.rec (nil.iterate n) fun k a b rest _ =>
    rest.rec ((b.beq 0).rec (p.iterate n) (cons (k.mul n) (a.pow n) 0 nil)) fun _ _ _ _ _ =>
      (n.beq 2).rec (p.iterate n) p.sq

def isZero (p : Blocks) : Bool := p.rec true fun _ a b _ rest => (a.beq b).and' rest

end Blocks

/-- Where the tactic would have the substitution made. The checker trusts none of it. -/
structure Radix where
  /-- More than the index of every atom. -/
  width : Nat
  /-- More than the total degree. -/
  degree : Nat
  /-- More than the sum of the coefficients' sizes. -/
  base : Nat
  /-- Digits in a block, or zero to hold the number whole. -/
  packed : Nat
  /-- Weights of the tactic's choice, as `tabled` reads them, or zero for those of `weight`. -/
  table : Nat

/--
Written in base `degree`, the weight of a monomial is its total degree and then the exponents of all
atoms but the first. So a homogeneous polynomial takes the room of one with an atom less.
-/
def weight (width degree i : Nat) : Nat :=
  (degree.pow width.pred).add (i.rec 0 fun j _ => degree.pow j)

/-- Entry `i` of a table of 32-bit numbers. -/
def tabled (table i : Nat) : Nat := (table.shiftRight (i.mul 32)).land 0xffffffff

/-- The weights of the monomials of degree at most `d` in the atoms below `width`, as a set of bits. -/
def sums (weights : Nat → Nat) (width : Nat) : (d : Nat) → Nat :=
  width.rec (fun _ => 1) fun i without d =>
    d.rec 1 fun d lower => (without d.succ).lor (lower.shiftLeft (weights i))

/--
Whether the weights tell apart the monomials of degree at most `d + 1`. At a low degree, such weights
can be far smaller than powers: quartics in ten atoms take 20 thousand digits, and not 10 million.
-/
def separates (weights : Nat → Nat) (width d : Nat) : Bool :=
  width.rec true fun i earlier =>
    earlier.and' (((sums weights i d.succ).land ((sums weights i.succ d).shiftLeft (weights i))).beq 0)

namespace Term

/-- A bound on the total degree, in which an atom beyond `width` counts as `excess`. -/
def degree (width excess : Nat) (t : Term) : Nat :=
  t.rec (fun _ => 0) (fun i => (width.ble i).rec 1 excess) (fun _ _ d e => d.add (e.sub d))
    (fun _ _ d e => d.add (e.sub d)) (fun _ _ d e => d.add e) (fun _ d => d) (fun _ k d => d.mul k)
    (fun _ d => d.add d) (fun _ _ d => d)

/-- A bound on the sum of the sizes of the coefficients. -/
def norm (t : Term) : Nat :=
  t.rec (fun n => n) (fun _ => 1) (fun _ _ m n => m.add n) (fun _ _ m n => m.add n)
    (fun _ _ m n => m.mul n) (fun _ n => n) (fun _ k n => n.pow k) (fun _ n => n.mul n) (fun _ _ n => n)

/-- The value of the term, given those of the atoms. -/
def whole (width excess : Nat) (atoms : Nat → Nat) (t : Term) : Whole :=
  t.rec (fun n => ⟨n, 0, n, 0⟩) (fun i => ⟨atoms i, 0, 1, (width.ble i).rec 1 excess⟩)
    (fun _ _ x y => ⟨x.1.add y.1, x.2.add y.2, x.3.add y.3, x.4.add (y.4.sub x.4)⟩)
    (fun _ _ x y => ⟨(x.1.add y.2).sub (x.2.add y.1), (x.2.add y.1).sub (x.1.add y.2), x.3.add y.3, x.4.add (y.4.sub x.4)⟩)
    (fun _ _ x y => ⟨(x.1.mul y.1).add (x.2.mul y.2), (x.1.mul y.2).add (x.2.mul y.1), x.3.mul y.3, x.4.add y.4⟩)
    (fun _ x => ⟨x.2, x.1, x.3, x.4⟩)
    (fun _ k x => ⟨(x.keepsPositive k).rec 0 (x.size.pow k), (x.keepsPositive k).rec (x.size.pow k) 0, x.3.pow k, x.4.mul k⟩)
    (fun _ x => ⟨x.size.pow 2, 0, x.3.mul x.3, x.4.add x.4⟩) (fun _ _ x => x)

/-- The same in blocks. -/
def blocks (atoms : Nat → Blocks) (t : Term) : Blocks :=
  t.rec (fun n => .cons 0 n 0 .nil) atoms (fun _ _ p q => p.add q) (fun _ _ p q => p.add q.neg)
    (fun _ _ p q => p.mul q) (fun _ p => p.neg) (fun _ k p => p.pow k) (fun _ p => p.sq) (fun _ _ p => p)

end Term

/-- `base ^ w` in blocks of `packed` digits. -/
def Blocks.digit (base packed w : Nat) : Blocks := .cons (w.div packed) (base.pow (w.mod packed)) 0 .nil

/-- Whether the term is within the bounds, and is zero where atom `i` is `base ^ weights i`. -/
def Term.zeroAt (width degree base packed : Nat) (weights : Nat → Nat) (t : Term) : Bool :=
  (packed.beq 0).rec
    (((t.degree width degree).succ.ble degree).and' <| (t.norm.succ.ble base).and'
      (t.blocks fun i => .digit base packed (weights i)).isZero)
    ((t.whole width degree fun i => base.pow (weights i)).rec fun plus minus norm own =>
      (own.succ.ble degree).and' <| (norm.succ.ble base).and' (plus.beq minus))

/-- True only of a term that is zero in every commutative ring: see `Term.denote_of_vanishes`. -/
def Term.vanishes (r : Radix) (t : Term) : Bool :=
  r.rec fun width degree base packed table =>
    (table.beq 0).rec
      ((separates (tabled table) width (degree.sub 2)).and' (t.zeroAt width degree base packed (tabled table)))
      (t.zeroAt width degree base packed (weight width degree))

/-- The one check behind every rule: `a` and `b` are the same polynomial, and `b` evidently has the sign. -/
def check (facts : Facts) (r : Radix) (sign : Sign) (a b : Term) : Bool :=
  ((b.sign facts).implies sign).and' ((a.sub b).vanishes r)

end Tiller
