"""The inequality solver end to end: plain Lean accepts each certificate that it writes."""

POSITIVE = "(a b c : Rat) (ha : 0 < a) (hb : 0 < b) (hc : 0 < c)"
NONNEGATIVE = "(a b c : Rat) (ha : 0 ≤ a) (hb : 0 ≤ b) (hc : 0 ≤ c)"
BOX = " ".join(f"(_ : 2/5 ≤ {x}) (_ : {x} ≤ 1/2)" for x in "xyz")

CLASSICAL = {
    "motzkin": "(x y : Rat) : 3*x^2*y^2 ≤ x^4*y^2 + x^2*y^4 + 1",
    "robinson": "(x y z : Rat) : x^2*y^2*(x^2 + y^2) + y^2*z^2*(y^2 + z^2) + z^2*x^2*(z^2 + x^2)"
    " ≤ x^(6:Nat) + y^(6:Nat) + z^(6:Nat) + 3*(x*y*z)^(2:Nat)",
    "schur": f"{NONNEGATIVE} : 0 ≤ a*(a - b)*(a - c) + b*(b - a)*(b - c) + c*(c - a)*(c - b)",
    "nesbitt": f"{POSITIVE} : 3/2 ≤ a/(b + c) + b/(c + a) + c/(a + b)",
    "iran_1996": f"{POSITIVE} : 9/4 ≤ (a*b + b*c + c*a)*(1/(a + b)^2 + 1/(b + c)^2 + 1/(c + a)^2)",
    "cauchy_schwarz": "(a b c d e v w x y z : Rat) : (a*v + b*w + c*x + d*y + e*z)^2"
    " ≤ (a*a + b*b + c*c + d*d + e*e)*(v*v + w*w + x*x + y*y + z*z)",
}

FORMS = {
    "homogenized": f"{POSITIVE} (h : a + b + c = 1) : 9 ≤ 1/a + 1/b + 1/c",
    "product_is_one": f"{POSITIVE} (h : a*b*c = 1) : a + b + c ≤ a^2 + b^2 + c^2",
    "two_equations": "(a b c : Rat) (h : a + b + c = 0) (g : a^2 + b^2 + c^2 = 6) : a ≤ 2",
    "definition": "(s x y : Rat) (h : s = x^2 - x*y + y^2) : 0 ≤ s",
    "triangle": "(a b c : Rat) (_ : a < b + c) (_ : b < c + a) (_ : c < a + b)"
    " : a^2 + b^2 + c^2 < 2*(a*b + b*c + c*a)",
    "box": f"(x y z : Rat) {BOX} : x*y*z^2 - x^3 + y^2*z ≤ 1/8",
    "divisor_needs_lemma": "(x : Rat) : 2*x/(x^2 - x + 1) ≤ 2",
    "divisor_may_vanish": "(x y : Rat) : 2*x*y/(x^2 + y^2) ≤ 1",
    "root_as_variable": "(x r : Rat) (_ : 0 < x) (_ : 0 ≤ r) (h : r^2 = x) : 2 ≤ (x + 1)/r",
    "odd_power": "(x y : Rat) (h : x^3 ≤ y^3) : x ≤ y",
    "strict": "(x y : Rat) (h : x ≠ y) : 2*x*y < x^2 + y^2",
    "unequal": "(x : Rat) : x^2 + 1 ≠ x",
    "equal": "(x y : Rat) (h : x^2 + y^2 ≤ 0) : x = y",
    "absurd": "(x y : Rat) (h : x*y = 1) (g : x + y = 1) : False",
    "conjunction": "(x : Rat) (h : x^2 ≤ x) : 0 ≤ x ∧ x ≤ 1",
    "extremes": "(x y : Rat) : min x y * max x y ≤ (x^2 + y^2)/2",
    "factors": "(a b x y : Rat) (_ : a + b = 2) (_ : x + y = 4) : 32 ≤ (a^8 + b^8)*(x^3*x + y^4)/2",
    "integers": "(n : Int) : 3*n ≤ n^2 + 2",
    "naturals": "(m n : Nat) (_ : 0 < m) (_ : 0 < n) : m + n ≤ m*n + 1",
    "truncated": "(m n : Nat) : (m - n)*(m - n) ≤ m*m",
    "halves": "(n : Nat) : n/2 * (n/2) * 4 ≤ n*n",
}


def answers(project, statements):
    theorems = (f"theorem {name} {text} := by\n  sorry\n" for name, text in statements.items())
    file = project.write("import Tiller\n\nnamespace Example\n\n" + "\n".join(theorems))
    lines = project.prove("--only", "sos", "--write", "--timeout", "60", file)
    return dict(zip(statements, lines, strict=True)), file.read_text()


def assert_proved(project, statements):
    found, text = answers(project, statements)
    assert {name: line for name, line in found.items() if line["status"] != "proved"} == {}
    project.assert_accepted(text)
    return found


def test_the_classical_inequalities_have_short_certificates(project):
    found = assert_proved(project, CLASSICAL)
    assert all(line["proof"].startswith("llm_ineq") for line in found.values())
    assert len(found["nesbitt"]["proof"]) < 120
    assert len(found["iran_1996"]["proof"]) < 400


def test_every_form_of_goal_is_proved(project):
    assert_proved(project, FORMS)


def test_a_point_is_a_counterexample_only_in_the_goals_own_terms(project):
    found, _ = answers(
        project,
        {
            "between": "(x : Rat) (_ : 0 < x) : x ≤ x^2",
            "on_a_circle": "(x y : Rat) (_ : x^2 + y^2 = 1) : x + y ≤ 4/3",
            "by_zero": "(x : Rat) : 0 < x^2/x^2",
            "truncated": "(m n : Nat) : m - n + n ≤ m",
            "opaque_atom": "(f : Nat → Rat) : 0 ≤ f 0",
            "left_out": "(x : Rat) (_ : x = 0 ∨ x = 1) : x^2 ≤ x",
        },
    )
    statuses = [line["status"] for line in found.values()]
    assert statuses == ["counterexample"] * 4 + ["unknown"] * 2
