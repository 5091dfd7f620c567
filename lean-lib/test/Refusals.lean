import Lean.Elab.Command
import Tiller

/-! Seeded property tests: true certificates pass, and any one change to them is refused. -/

open Lean Elab Tiller

abbrev Random := StateT StdGen TermElabM

def below (n : Nat) : Random Nat := modifyGet (randNat · 0 (n - 1))

/-! ### The whole tactic -/

/-- Whether the tactic proves the statement. It is an error if it claims to and the kernel disagrees. -/
def accepts (statement certificate : String) : TermElabM Bool := withoutModifyingEnv do
  let parse (text : String) := do ofExcept (Parser.runParserCategory (← getEnv) `term text)
  let type ← Term.withoutErrToSorry (Term.elabTermAndSynthesize (← parse statement) none)
  let proof ← parse s!"by llm_ineq {certificate}"
  let some value ← observing? (Term.withoutErrToSorry (Term.elabTermAndSynthesize proof type)) | return false
  withOptions (Elab.async.set · false) <| addDecl (.thmDecl { name := `sample, levelParams := [], type, value })
  return !value.hasSorry

/-- A random polynomial with a positive constant term, and the same with that term changed. -/
def polynomial (width : Nat) : Random (String × String) := do
  let mut text := "x0^(3 : Nat)"
  for _ in [0:3] do
    let sign := if (← below 2) == 0 then "+" else "-"
    text := s!"{text} {sign} {1 + (← below (10 ^ (1 + (← below 30))))}*x{← below width}*x{← below width}"
  let constant := 1 + (← below 9)
  return (s!"({text} + {constant})", s!"({text} + {constant + 1})")

def tacticSample : Random Unit := do
  let width := 2 + (← below 9)
  let ((p, changed), (q, _)) := (← polynomial width, ← polynomial width)
  let weight := s!"{1 + (← below 100)}/{1 + (← below 100)}"
  let variables := " ".intercalate ((List.range width).map (s!"x{·}"))
  let statement (hypothesis sign : String) (relation := "≤") :=
    s!"∀ ({variables} : Rat) (h : {hypothesis}), 0 {relation} {weight}*{p}*{p} {sign} (x1 - x0)*{q}*{q}"
  let certificate (p sign : String) := s!"{weight}*{p}^2 {sign} h*{q}^2"
  let expect (verdict : Bool) (statement certificate : String) : Random Unit := do
    unless (← accepts statement certificate) == verdict do throwError "expected {verdict}: {statement} by {certificate}"
  expect true (statement "x0 ≤ x1" "+") (certificate p "+")
  expect false (statement "x0 ≤ x1" "+") (certificate changed "+")
  expect false (statement "x0 ≤ x1" "-") (certificate p "-")
  expect false (statement "x1 ≤ x0" "+") (certificate p "+")
  expect false (statement "x0 ≠ x1" "+") (certificate p "+")
  expect false (statement "x0 ≤ x1" "+" "<") (certificate p "+")

run_elab (Nat.forM 12 fun _ _ => tacticSample).run' (mkStdGen 1)

/-! ### The checker alone, with a radix that the tactic would never choose -/

deriving instance ToExpr for Sign
deriving instance ToExpr for Tiller.Term
deriving instance ToExpr for Radix

def kernelSays (r : Radix) (t : Tiller.Term) : TermElabM Bool := do
  let e := mkApp2 (mkConst ``Tiller.Term.vanishes) (toExpr r) (toExpr t)
  return (← ofExceptKernelException (Kernel.whnf (← getEnv) {} e)).isConstOf ``true

def digitSample : Random Unit := do
  let (degree, base) := (3 + (← below 4), 100 + (← below 1000))
  let radix : Radix := ⟨3, degree, base, degree ^ (← below 4) * (← below 2), 0⟩
  let (x, y, z) : Tiller.Term × Tiller.Term × Tiller.Term := (.atom 0, .atom 1, .atom 2)
  unless ← kernelSays radix (.sub (.mul (.add x y) (.sub x y)) (.sub (.sq x) (.pow y 2))) do
    throwError "an identity was refused"
  -- Each of these is zero at the checker's point, but only because something overflows.
  let coefficient := Tiller.Term.sub (.mul (.num base) x) y
  let exponent := Tiller.Term.sub (.pow y degree) (.mul z (.pow x (degree - 1)))
  let atom := Tiller.Term.sub (.mul (.atom 3) (.num 1)) (.mul x x)
  for t in [coefficient, exponent, atom] do
    if ← kernelSays radix t then throwError "an overflow was accepted: {toExpr t} in {toExpr radix}"

run_elab (Nat.forM 40 fun _ _ => digitSample).run' (mkStdGen 2)

/-- Small random weights often give two monomials the same digit, and then their difference must not pass. -/
def tableSample : Random Unit := do
  let weights := [1 + (← below 3), 1 + (← below 8), 1 + (← below 20)]
  let radix : Radix := ⟨3, 3, 100, ← below 9, weights.foldr (fun weight table => weight + table <<< 32) 0⟩
  let monomials := [[], [0], [1], [2], [0, 0], [0, 1], [0, 2], [1, 1], [1, 2], [2, 2]]
  let code (m : List Nat) := (m.map (weights[·]!)).sum
  let term (m : List Nat) : Tiller.Term := m.foldl (·.mul <| .atom ·) (.num 1)
  let clashes := monomials.flatMap fun m => (monomials.filter fun n => n != m && code n == code m).map (m, ·)
  for (m, n) in clashes do
    if ← kernelSays radix (.sub (term m) (term n)) then throwError "{m} passed for {n} at {weights}"
  unless (← kernelSays radix (.sub (term [0, 2]) (term [2, 0]))) == clashes.isEmpty do
    throwError "the weights {weights} were misjudged"

run_elab (Nat.forM 40 fun _ _ => tableSample).run' (mkStdGen 3)

-- A term cannot cite a sign that no fact gives it.
example : check (.cons .nonneg (.atom 0) .nil) ⟨2, 2, 9, 4, 0⟩ .nonneg (.atom 0) (.cite .nonneg (.atom 0)) = true := rfl
example : check (.cons .nonneg (.atom 0) .nil) ⟨2, 2, 9, 4, 0⟩ .pos (.atom 0) (.cite .pos (.atom 0)) = false := rfl
example : check (.cons .nonneg (.atom 0) .nil) ⟨2, 2, 9, 4, 0⟩ .nonneg (.atom 1) (.cite .nonneg (.atom 1)) = false := rfl

/-! ### Long sums need no raised limit -/

run_elab do
  let squares := (List.range 3000).map fun i => s!"(x - {i})^2"
  let sum (f : Nat → Nat) := ((List.range 3000).map f).sum
  unless ← accepts s!"∀ x : Rat, 0 ≤ 3000*x*x - {sum (2 * ·)}*x + {sum (· ^ 2)}" (" + ".intercalate squares) do
    throwError "a long certificate was refused"

-- This one gets a table of small weights.
run_elab do
  let rows := (List.range 12).map fun k =>
    " + ".intercalate ((List.range 49).map fun i => s!"{(k + 1) * i % 50}*x{i / 7}*x{i % 7}")
  let sum (square : String → String) := " + ".intercalate (rows.map square)
  let statement := s!"∀ x0 x1 x2 x3 x4 x5 x6 : Rat, 0 ≤ {sum fun row => s!"({row})^(2 : Nat)"}"
  unless ← accepts statement (sum (s!"({·})^2")) do throwError "a dense certificate was refused"

run_elab do
  let terms := (List.range 40).map fun i => s!"{if i % 2 == 0 then "+" else "-"} {i}*x"
  unless ← accepts s!"∀ x : Rat, -100 ≤ x*x {" ".intercalate terms}" "(x - 10)^2" do
    throwError "a long statement was refused"
