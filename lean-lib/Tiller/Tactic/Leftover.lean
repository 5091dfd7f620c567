module
public meta import Tiller.Evident.Scope
public meta import Tiller.Reify.Print
public meta import Tiller.Tactic.Expand

/-! The message for a certificate that does not add up. -/

meta section

namespace Tiller.Tactic
open Lean Reify Evident

def shownTerms : Nat := 12

/-- `p / divisor`, highest degree first. -/
def written (p : Poly) (atoms : Array String) (divisor : Nat := 1) : String := Id.run do
  let terms := (expand p).qsort fun (m, _) (n, _) => m.length > n.length || m.length == n.length && m < n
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
  let above := written difference.numerator atoms difference.denominator.constant
  let below := difference.denominator.factors.map fun i => s!"({written table[i]! atoms})"
  let leftover := if below.isEmpty then above else " / ".intercalate (s!"({above})" :: below)
  let shown := atoms.take ((← read).terms.size - (← read).divisors.size)
  throwErrorAt ref "the certificate does not add up. The claim less the certificate leaves{indentD leftover}\n\
    in the atoms{indentD (", ".intercalate shown.toList)}\n\
    If the statement has changed, put `sorry` here, then use the code action \"Prove nonnegativity\" \
    or run `tiller prove`."

end Tiller.Tactic
