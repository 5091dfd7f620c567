import Worker.Compat

/-!
One parsed command, and what later commands can depend on. On the way to a goal, the proofs of
earlier theorems are skipped: only their statements matter, until a proof cites them.
-/

open Lean Elab

namespace Tiller.Worker

inductive Role where
  /-- It leaves nothing behind for later commands. -/
  | inert
  /-- A theorem or a definition, on which only the commands that mention `name` can depend. -/
  | named (name : Name) (isTheorem : Bool)
  /-- Anything may depend on it: notation, an instance, `open`, `variable`. -/
  | ambient

structure Parsed where
  /-- The text that it was parsed in, which may since have changed around it. -/
  input : Parser.InputContext
  stx : Syntax
  start : Nat
  /-- The parser's state after the command. -/
  parser : Parser.ModuleParserState
  syntaxErrors : MessageLog
  role : Role
  /-- The command with its proof skipped, if it has one. -/
  skipped? : Option Syntax
  /-- Hashes of its tokens: all of them, and those that are elaborated on the way to a goal. -/
  wholeKey : UInt64
  key : UInt64
  /-- The components of the names in those. -/
  mentions : Array Name

private def queries : List String :=
  ["#eval", "#eval!", "#guard", "#check", "#print", "#reduce", "#synth", "#lint"]

/-- The command under `open … in` or `#guard_msgs in`. -/
private def inner? (stx : Syntax) : Option Syntax :=
  if stx.isOfKind ``Parser.Command.in || stx.isOfKind ``guardMsgsCmd then stx.getArgs.back? else none

partial def innermost (stx : Syntax) : Syntax := (inner? stx).elim stx innermost

def isQuery (stx : Syntax) : Bool := queries.contains (innermost stx)[0].getAtomVal

private def keyword (stx : Syntax) : String := stx[1][0].getAtomVal

def isTheorem (stx : Syntax) : Bool :=
  stx[1].getNumArgs == 4 && ["theorem", "lemma"].contains (keyword stx)

def isExample (stx : Syntax) : Bool := stx[1].isOfKind ``Parser.Command.example

def hasKind (stx : Syntax) (kind : Name) : Bool := (stx.find? (·.isOfKind kind)).isSome

/-- The attributes of a declaration. -/
def attributesOf (stx : Syntax) : Array Syntax := stx[0][1][0][1].getSepArgs

/--
The theorem with `sorry` for its proof. A proof that declares names of its own stays, and so does
`rfl`, which makes the theorem one that `dsimp` uses.
-/
private partial def withoutProof? (stx : Syntax) : Option Syntax := do
  if stx.isOfKind ``Parser.Command.in then return stx.setArg 2 (← withoutProof? stx[2])
  guard (isTheorem stx)
  let value := stx[1][3]
  guard <| !hasKind value ``Parser.Term.letRecDecl && !value[1].isIdent
  guard <| !(attributesOf stx).any (·[1][0].getId == `defeq)
  let skipped := Unhygienic.run `(Parser.Command.declValSimple| := sorry)
  return stx.setArg 1 (stx[1].setArg 3 skipped)

private def roleOf (stx : Syntax) : Role :=
  let isHarmless (attr : Syntax) := attr[0][0].isNone
    && ((attr[1].find? (·.isAtom)).any fun token => ["simp", "grind"].contains token.getAtomVal)
  let declaresMore := hasKind stx ``Parser.Term.letRecDecl || (stx.find? (·.getAtomVal == "deriving")).isSome
  if isQuery stx || isExample (innermost stx) then .inert
  else if (isTheorem stx || keyword stx == "def") && (attributesOf stx).all isHarmless && !declaresMore then
    .named stx[1][1][0].getId (isTheorem stx)
  else .ambient

/-- A hash of the tokens and their structure, less what documents a declaration. -/
private partial def tokenHash : Syntax → UInt64
  | .node _ kind children =>
    let children := if kind == ``Parser.Command.declModifiers then children.extract 1 else children
    children.foldl (mixHash · <| tokenHash ·) (hash kind)
  | .atom _ token => hash token
  | .ident _ _ name _ => hash name
  | .missing => 1

partial def identifiers (stx : Syntax) (found : Array Name := #[]) : Array Name :=
  match stx with
  | .node _ _ children => children.foldl (fun found child => identifiers child found) found
  | .ident _ _ name _ => if name.isAnonymous then found else found.push name.eraseMacroScopes
  | _ => found

def Parsed.at (input : Parser.InputContext) (from' : Parser.ModuleParserState)
    (before : Command.State) : Parsed :=
  let (stx, parser, syntaxErrors) := Compat.parseCommand input from' before
  let skipped? := withoutProof? stx
  let passed := skipped?.getD stx
  { input, stx, parser, syntaxErrors, skipped?, start := from'.pos.byteIdx, role := roleOf stx
    wholeKey := tokenHash stx, key := tokenHash passed
    mentions := (identifiers passed).flatMap (·.components.toArray) }

/-- With the white space and the comments after it. -/
def Parsed.size (parsed : Parsed) : Nat := parsed.parser.pos.byteIdx - parsed.start

/-- A message of severity "error", at a byte offset. -/
structure Fault where
  offset : Nat
  message : String
  deriving ToJson

def Parsed.faults (parsed : Parsed) (messages : MessageLog) : IO (Array Fault) :=
  (parsed.syntaxErrors ++ messages).toArray.filter (·.severity == .error) |>.mapM fun message => do
    let offset := (parsed.input.fileMap.ofPosition message.pos).byteIdx
    return { offset, message := ← message.data.toString }

end Tiller.Worker
