module
public meta import Tiller.Reify.Goal

/-!
Reads a certificate from its syntax. Only atoms are elaborated: Lean's own elaborator takes
seconds over a few dozen bare exponents, and knows nothing of facts as factors.
-/

public meta section

namespace Tiller.Tactic
open Lean Meta Reify

set_option genSizeOf false in
set_option genInjectivity false in
inductive Certificate where
  | sum (ref : Syntax) (node : Node)
  | absurd (ref : Syntax) (node : Node)
  | parts (ref : Syntax) (parts : Array Certificate)
  | lemma (name? : Option Name) (claim : Relation) (proof rest : Certificate)
  | cases (name? : Option Name) (condition : Relation) (yes no : Certificate)
  deriving Inhabited

structure Reader where
  /-- Elaborates a term, with a hint at its type. -/
  elaborate : Syntax → Expr → MetaM Expr
  original : LocalContext
  /-- The names of facts, and what `let` has defined. -/
  names : NameMap (Syntax → Node)

/-- What has been elaborated already. -/
structure Seen where
  variables : NameMap Node := {}
  terms : Array (Syntax × Node) := #[]

abbrev ReadM := ReaderT Reader (StateRefT Seen ReifyM)

private def readTerm (stx : Syntax) (e : Expr) : ReadM Node := do
  if let some node ← reifyCast? e then return node
  let type ← inferType e
  if ← isProp type then
    throwErrorAt stx "`{stx}` is not a fact that `llm_ineq` can use; it states{indentExpr type}"
  throwErrorAt stx "`{stx}` has type `{type}`, but the goal is about `{(← readThe Carrier).type}`"

private def readAtom (stx : Syntax) : ReadM Node := do
  if let some (_, node) := (← get).terms.find? (·.1 == stx) then return node
  let node ← readTerm stx (← (← read).elaborate stx (← readThe Carrier).type)
  modify fun s => { s with terms := s.terms.push (stx, node) }
  return node

private def readIdent (stx : Syntax) : ReadM Node := do
  let name := stx.getId
  if let some named := (← read).names.find? name then return named stx
  if let some node := (← get).variables.find? name then return node
  -- `absurd -x` is parsed as a difference.
  if name.eraseMacroScopes == `absurd then return .num 0
  let node ← match (← read).original.findFromUserName? name with
    | some decl => readTerm stx decl.toExpr
    | none => readAtom stx
  modify fun s => { s with variables := s.variables.insert name node }
  return node

/-- `h.1.2` as a name. -/
private partial def projected? : Syntax → Option Name
  | `($h:ident) => h.getId
  | `($e.$i:fieldIdx) => return .num (← projected? e) (← i.raw.isFieldIdx?)
  | _ => none

private partial def exponent? (stx : Syntax) : Option Nat :=
  stx.isNatLit? <|> match stx with
    | `(($k)) | `(($k : $_)) => exponent? k
    | _ => none

mutual

partial def readNode (stx : Syntax) : ReadM Node := do
  let .node _ kind args := stx | readIdent stx
  if kind == ``«term_*_» then
    if args[0]!.isOfKind `Lean.Parser.Term.hole then return .multiple (← readNode args[2]!)
    return .mul (← readNode args[0]!) (← readNode args[2]!)
  else if kind == numLitKind then return .num (stx.isNatLit?.getD 0)
  else if kind == `Lean.Parser.Term.paren then readNode args[1]!
  else if kind == ``«term_^_» then
    let some k := (exponent? args[2]!).filter (· ≤ maxExponent) | readAtom stx
    return .pow (← readNode args[0]!) k
  else if kind == ``«term_+_» || kind == ``«term_-_» then readSum stx #[]
  else if kind == ``«term_/_» then return .mul (← readNode args[0]!) (.inv (← readNode args[2]!))
  else readRare stx

/-- Goes down the left of a sum in a loop, since it may have thousands of terms. -/
private partial def readSum (stx : Syntax) (later : Array (Bool × Syntax)) : ReadM Node := do
  let kind := stx.getKind
  if kind == ``«term_+_» || kind == ``«term_-_» then
    readSum stx[0] (later.push (kind == ``«term_-_», stx[2]))
  else return .sum (← readNode stx) (← later.reverse.mapM fun (minus, t) => return (minus, ← readNode t))

private partial def readRare (stx : Syntax) : ReadM Node := do
  if stx.isMissing || stx.hasMissing then Elab.throwAbortTactic
  if let some (mantissa, negative, exponent) := stx.isScientificLit? then
    if exponent ≤ maxExponent then return .decimal mantissa negative exponent
  if let some named := (projected? stx).bind (← read).names.find? then return named stx
  match stx with
  | `(_) => throwErrorAt stx "`_` can stand only as the cofactor of an equation, in `_ * h`"
  | `(-$a) => return .neg (← readNode a)
  | `($a⁻¹) => return .inv (← readNode a)
  | `(‹$r›) => let r ← readRelation r; return .cited r.sign r.difference stx
  | `($f:ident $a) => if f.getId.eraseMacroScopes == `absurd then readNode a else readAtom stx
  | _ => readAtom stx

partial def readRelation (stx : Syntax) : ReadM Relation := do
  let relation (sign : Sign) (greater lesser : Syntax) : ReadM Relation :=
    return ⟨sign, ← readNode greater, ← readNode lesser⟩
  match stx with
  | `(($r)) => readRelation r
  | `($a ≤ $b) | `($b ≥ $a) => relation .nonneg b a
  | `($a < $b) | `($b > $a) => relation .pos b a
  | `($a = $b) => relation .zero a b
  | `($a ≠ $b) => relation .nonzero a b
  | _ => throwErrorAt stx "expected a relation: `≤`, `<`, `≥`, `>`, `=` or `≠` between two terms"

end

private def naming {α} (name? : Option Name) (k : ReadM α) : ReadM α :=
  withReader (fun r => { r with names := name?.elim r.names fun name => r.names.insert name (.fact name) }) k

partial def readCertificate (stx : Syntax) : ReadM Certificate := withIncRecDepth do
  let lemma (name? : Option Name) (claim proof rest : Syntax) : ReadM Certificate :=
    return .lemma name? (← readRelation claim) (← readCertificate proof) (← naming name? (readCertificate rest))
  let cases (name? : Option Name) (condition yes no : Syntax) : ReadM Certificate := do
    let condition ← readRelation condition
    naming name? do return .cases name? condition (← readCertificate yes) (← readCertificate no)
  match stx with
  | `(($c)) => readCertificate c
  | `(⟨$parts,*⟩) => return .parts stx (← parts.getElems.mapM (readCertificate ·))
  | `(have $h:ident : $claim := $proof; $rest) => lemma h.getId claim proof rest
  | `(have : $claim := $proof; $rest) => lemma `this claim proof rest
  | `(if $h:ident : $condition then $yes else $no) => cases h.getId condition yes no
  | `(if $condition then $yes else $no) => cases none condition yes no
  | `(let $x:ident := $value; $rest) =>
    let node ← readNode value
    withReader (fun r => { r with names := r.names.insert x.getId fun _ => node }) (readCertificate rest)
  | _ =>
    let absurd := stx.getHead?.any fun head => head.isIdent && head.getId.eraseMacroScopes == `absurd
    return (if absurd then Certificate.absurd else .sum) stx (← readNode stx)

/-- Reads the certificate for `goal`. -/
def Certificate.read (goal : Goal) (elaborate : Syntax → Expr → MetaM Expr) (stx : Syntax) : ReifyM Certificate := do
  let names := (← get).facts.foldl (init := {}) fun names fact =>
    fact.name?.elim names fun name => names.insert name (Node.fact name)
  ((readCertificate stx).run { elaborate, original := goal.original, names }).run' {}

end Tiller.Tactic
