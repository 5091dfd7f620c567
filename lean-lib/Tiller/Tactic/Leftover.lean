module
public meta import Tiller.Evident.Scope
public meta import Tiller.Reify.Print

/-! The message for a certificate that does not add up. Only here does the tactic multiply anything out. -/

meta section

namespace Tiller.Tactic
open Lean Reify Evident

/-- Coefficients by monomial, which is a sorted list of atoms. -/
abbrev Expanded := Std.HashMap (List Nat) Int

/-- Expansion fails once it has taken as many products of monomials as its state allows. -/
abbrev ExpandM := StateT Nat Option

def Expanded.addTerm (p : Expanded) (monomial : List Nat) (c : Int) : Expanded :=
  p.alter monomial fun old => some (old.getD 0 + c) |>.filter (· != 0)

def Expanded.add (p q : Expanded) (sign : Int := 1) : Expanded := q.fold (fun p m c => p.addTerm m (sign * c)) p

def Expanded.mul (p q : Expanded) : ExpandM Expanded := do
  guard (p.size * q.size ≤ (← get))
  modify (· - p.size * q.size)
  return p.fold (fun sum m c => q.fold (fun sum n d => sum.addTerm (m.merge n) (c * d)) sum) {}

partial def expand (term : Expr) : ExpandM Expanded := do
  let literal (e : Expr) := e.rawNatLit?.getD 0
  let constant (c : Int) := Expanded.addTerm {} [] c
  match term.getAppFn.constName!.getString!, term.getAppArgs with
  | "num", #[n] => return constant (literal n)
  | "atom", #[i] => return Expanded.addTerm {} [literal i] 1
  | "add", #[a, b] => return (← expand a).add (← expand b)
  | "sub", #[a, b] => return (← expand a).add (← expand b) (-1)
  | "mul", #[a, b] => (← expand a).mul (← expand b)
  | "neg", #[a] => (← expand a).mul (constant (-1))
  | "sq", #[a] => let p ← expand a; p.mul p
  | "pow", #[a, k] => let p ← expand a; (literal k).foldM (fun _ _ power => power.mul p) (constant 1)
  | _, _ => expand term.appArg!

def shownTerms : Nat := 12

/-- `p / divisor`, highest degree first. -/
def Expanded.text (p : Expanded) (atoms : Array String) (divisor : Nat := 1) : String := Id.run do
  let terms := p.toArray.qsort fun (m, _) (n, _) => m.length > n.length || m.length == n.length && m < n
  let mut text := ""
  for (monomial, c) in terms.take shownTerms do
    let size := mkRat c.natAbs divisor
    let powers := monomial.eraseDups.map fun i =>
      if monomial.count i == 1 then atoms[i]! else s!"{atoms[i]!}^{monomial.count i}"
    let sign := if text.isEmpty then (if c < 0 then "-" else "") else if c < 0 then " - " else " + "
    text := text ++ sign ++ "*".intercalate (if size == 1 && !powers.isEmpty then powers else toString size :: powers)
  return if terms.size > shownTerms then s!"{text} + … ({terms.size - shownTerms} more terms)" else text

/-- Reports that `target` and the certificate `witness` differ. -/
public def throwLeftover {α} (ref : Syntax) (target witness : Fraction) : ScopeM α := do
  let table := (← get).factors
  let atoms ← (← read).terms.mapM (·.text (← read).carrier)
  let difference := Fraction.sum table #[target, witness.neg]
  let written : ExpandM String := do
    let above := (← expand difference.numerator.expr).text atoms difference.denominator.constant
    let below ← difference.denominator.factors.mapM fun i => return s!" / ({(← expand table[i]!.expr).text atoms})"
    return if below.isEmpty then above else s!"({above}){String.join below}"
  let leftover := (written.run' 100000).getD "a polynomial too large to show"
  let shown := atoms.take ((← read).terms.size - (← read).divisors.size)
  throwErrorAt ref "the certificate does not add up. The claim less the certificate leaves{indentD leftover}\n\
    in the atoms{indentD (", ".intercalate shown.toList)}\n\
    If the statement has changed, put `sorry` here, then use the code action \"Prove nonnegativity\" \
    or run `tiller prove`."

end Tiller.Tactic
