module
public meta import Tiller.Reify.Definition

/-! Writes atoms, expressions and relations as a certificate would. -/

public meta section

namespace Tiller.Reify
open Lean Meta

private def oneLine (e : Expr) : MetaM String := do
  let options (o : Options) := (o.set `pp.deepTerms true).set `pp.maxSteps (1000000 : Nat) |>.set `pp.proofs true
  return (← withOptions options (ppExpr e)).pretty (width := 1000000)

/-- The atom as a certificate names it, in parentheses unless it can be the base of a power. -/
def Atom.text (atom : Atom) (c : Carrier) : MetaM String := do
  let uncast? := atom.uncast? c
  let e := uncast?.getD atom.term
  if let .fvar id := e then return toString (← id.getUserName)
  let text ← oneLine e
  -- Without its type, `a - b` or `a / b` on integers would be read as the carrier's arithmetic.
  let arithmetic := [``HAdd.hAdd, ``HSub.hSub, ``HMul.hMul, ``HDiv.hDiv, ``HPow.hPow, ``Neg.neg, ``Inv.inv]
  if uncast?.isSome || arithmetic.any e.isAppOf || text.contains '↑' || !e.hasFVar then
    return s!"({text} : {← oneLine (← inferType e)})"
  return if e.isAppOf `abs || e.isAppOf `Real.sqrt && text.startsWith "√" then text else s!"({text})"

/-- `node` in a place that needs at least this precedence. -/
partial def Node.text (atoms : Array String) (node : Node) (precedence := 0) : String :=
  let wrap (own : Nat) (text : String) := if own < precedence then s!"({text})" else text
  match node with
  | .num n => toString n
  | .atom i => atoms[i]!
  | .sum head tail => wrap 65 <| tail.foldl (init := head.text atoms 65) fun text (minus, t) =>
    text ++ (if minus then " - " else " + ") ++ t.text atoms 66
  | .mul a (.inv b) => wrap 70 s!"{a.text atoms 70}/{b.text atoms 76}"
  | .mul a b => wrap 70 s!"{a.text atoms 70}*{b.text atoms 76}"
  | .inv a => wrap 70 s!"1/{a.text atoms 76}"
  | .neg a => wrap 75 s!"-{a.text atoms 76}"
  | .pow a k => wrap 80 s!"{a.text atoms 81}^{k}"
  | .rewritten _ _ a => a.text atoms precedence
  | .multiple equation => wrap 70 s!"_*{equation.text atoms 76}"
  | .fact name _ => toString name
  | .cited _ difference _ => difference.text atoms precedence

/-- The relation as left side, symbol and right side. -/
def Relation.written (r : Relation) : Node × String × Node :=
  match r.sign with
  | .pos => (r.lesser, "<", r.greater)
  | .nonneg => (r.lesser, "≤", r.greater)
  | .zero => (r.greater, "=", r.lesser)
  | _ => (r.greater, "≠", r.lesser)

def Relation.text (atoms : Array String) (r : Relation) : String :=
  let (left, symbol, right) := r.written
  s!"{left.text atoms} {symbol} {right.text atoms}"

end Tiller.Reify
