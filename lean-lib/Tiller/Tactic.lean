module
public import Tiller.Sound.Rules
public import Tiller.Sound.Statements
public meta import Lean.Elab.Tactic.Basic
public meta import Lean.Elab.SyntheticMVars
public meta import Tiller.Tactic.Prove

/-! The tactic `llm_ineq`. -/

public meta section

namespace Tiller
open Lean Elab

/--
`llm_ineq cert` proves an inequality from a certificate: an expression that is *identically equal*
to the greater side less the lesser, and *evidently* nonnegative (positive, for `<`).

```
example (a b c : Rat) : a*b + b*c + c*a ≤ a^2 + b^2 + c^2 := by
  llm_ineq 1/2*(a - b)^2 + 1/2*(b - c)^2 + 1/2*(a - c)^2

example (a b : Rat) (ha : 0 < a) (hb : 0 < b) : 2 ≤ a/b + b/a := by
  llm_ineq (a - b)^2 / (ha*hb)
```

**Goals:** `≤ < ≥ > = ≠`, their negations and conjunctions, and `False`, under `∀` and `→`, over any
linearly ordered commutative ring or field, and over `Nat`. Any other subterm is an atom. `√`, `|·|`,
`max`, `min`, and `-`, `/`, `%` on integers bring their defining facts.

**Facts:** a hypothesis's name (`h`, `h.1`, `‹0 ≤ x›`) stands for its greater side less its lesser;
for `l = r` and `l ≠ r`, for `l - r`. Signs are evident from numerals, facts and even powers, through
`+ - * /`. A divisor is cleared only if it is evidently nonzero.

**Steps:**
* `have h : 0 < x := cert; cert` proves a fact first.
* `if h : x ≤ y then cert else cert` splits into cases.
* `⟨cert, cert⟩` proves a conjunction, or an equation by `≤` and then `≥`.
* `absurd sum` closes any goal, if `sum` is evidently nonzero and yet identically zero.
* `_ * h` in a sum is the multiple of the equation `h` that makes it add up.
* `let r := term; cert` abbreviates.

The tactic does not search. To find a certificate, use the code action "Prove nonnegativity" on a
`sorry`, or run `tiller prove`.
-/
elab (name := llmIneq) "llm_ineq " certificate:term : tactic => do
  let goal ← Tactic.getMainGoal
  (controlAt MetaM fun run => do
    let elaborate (stx : Syntax) (type : Expr) : MetaM Expr := run <| Term.withoutErrToSorry do
      instantiateMVars (← Term.withSynthesize (Term.elabTerm stx type))
    Tactic.closeGoal goal elaborate certificate : TermElabM Unit)
  Tactic.replaceMainGoal []

end Tiller
