//! The solver without Lean. A certificate exists only once it has passed the exact check, so
//! these tests ask what is found. `tests/test_inequalities.py` puts certificates before Lean.

mod reader;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use fastrand::Rng;
use tiller_sos::{Budget, Limit, Outcome, Reason, solve};

fn within(seconds: f64, threads: usize) -> Budget {
    let deadline = Instant::now() + Duration::from_secs_f64(seconds);
    Budget { deadline, cancel: Arc::default(), threads }
}

fn outcome(text: &str) -> Outcome {
    solve(&reader::problem("field", text), &within(60.0, 1))
}

fn proof(text: &str) -> String {
    match outcome(text) {
        Outcome::Proved(certificate) => certificate.tactic(2),
        other => panic!("{text}: {other:?}"),
    }
}

fn refutation(text: &str) -> String {
    match outcome(text) {
        Outcome::Counterexample(point) => point.to_string(),
        other => panic!("{text}: {other:?}"),
    }
}

fn reason(text: &str) -> Reason {
    match outcome(text) {
        Outcome::Unknown(reason) => reason,
        other => panic!("{text}: {other:?}"),
    }
}

fn joined(count: usize, separator: &str, each: impl FnMut(usize) -> String) -> String {
    (0..count).map(each).collect::<Vec<_>>().join(separator)
}

fn random_poly(rng: &mut Rng, variables: usize, degree: usize, terms: usize) -> String {
    joined(terms, " + ", |_| {
        let factors = joined(rng.usize(..=degree), "", |_| format!("*x{}", rng.usize(..variables)));
        format!("({}){factors}", rng.i8(-3..=3))
    })
}

/// A sum of squares, written so that its sign is not evident.
fn hidden(squares: &[String]) -> String {
    joined(squares.len(), " + ", |i| format!("({0})*({0} + 1) - ({0})", squares[i]))
}

#[test]
fn certificates_are_short() {
    assert_eq!(proof("2*a*b ≤ a^2 + b^2"), "llm_ineq (a - b)^2");
    assert_eq!(
        proof("a*b + b*c + c*a ≤ a^2 + b^2 + c^2"),
        "llm_ineq ((a - b)^2 + (a - c)^2 + (b - c)^2)/2"
    );
    assert_eq!(proof("0 < a; 0 < b ⊢ 2 ≤ a/b + b/a"), "llm_ineq (a - b)^2/(a*b)");
    let schur = proof(
        "0 ≤ a; 0 ≤ b; 0 ≤ c ⊢ 0 ≤ a^2*(a - b)*(a - c) + b^2*(b - a)*(b - c) + c^2*(c - a)*(c - b)",
    );
    assert!(schur.len() < 200, "{schur}");
}

#[test]
fn a_fact_without_a_name_is_cited_in_tokens_that_stay_apart() {
    let mut problem = reader::problem("field", "a*b ≤ 1 ⊢ a*b*c^2 ≤ c^2");
    (problem.atoms[0].text, problem.atoms[1].text) = ("|x|".into(), "|y|".into());
    problem.facts[0].name = "‹|x|*|y| ≤ 1›".into();
    let Outcome::Proved(certificate) = solve(&problem, &within(60.0, 1)) else { panic!() };
    assert_eq!(certificate.tactic(2), "llm_ineq c^2*‹ |x| * |y| ≤ 1 ›");
}

#[test]
fn random_sums_of_few_squares_are_recovered() {
    let mut rng = Rng::with_seed(1);
    for round in 0..60 {
        let squares: Vec<_> =
            (0..1 + round % 4).map(|_| random_poly(&mut rng, 1 + round % 5, 2, 5)).collect();
        proof(&format!("0 ≤ {}", hidden(&squares)));
    }
}

#[test]
fn a_chain_of_squares_in_many_variables_is_recovered() {
    let squares: Vec<_> =
        (0..28).map(|i| format!("x{i}*x{} - 2*x{}^2 + 3*x{i}", i + 1, i + 2)).collect();
    proof(&format!("0 ≤ {}", hidden(&squares)));
}

#[test]
fn zeros_may_be_irrational() {
    proof(&format!("0 ≤ {}", hidden(&["x^3 - 2".into(), "y - x^2".into()])));
    proof("3*(a^3*b + b^3*c + c^3*a) ≤ (a^2 + b^2 + c^2)^2");
}

#[test]
fn margins_may_be_thin() {
    proof("2*x < x^2 + 1 + 1/10^30");
    proof("4*x < x^4 + 3 + 1/10^9");
    assert_eq!(refutation("2*x ≤ x^2 + 1 - 1/10^30"), "false at x = 1");
}

#[test]
fn factors_in_unrelated_variables_are_compared_one_by_one() {
    let signs = joined(8, "; ", |i| format!("0 < x{i}"));
    proof(&format!(
        "{signs}; x0 + x1 + x2 + x3 = 4; x4 + x5 + x6 + x7 = 8 ⊢ 64 ≤ (x0^4 + x1^4 + x2^4 + x3^4)*(x4^4 + x5^4 + x6^4 + x7^4)/4"
    ));
}

#[test]
fn hypotheses_may_leave_little_room() {
    proof("x^2 ≤ x ⊢ 0 ≤ x");
    proof("x^2 + y^2 ≤ 0 ⊢ x = y");
    proof("x^2 + 1 ≤ x ⊢ x^3 ≤ 5");
}

#[test]
fn clutter_is_left_out() {
    let clutter = joined(80, "; ", |i| format!("y{i}^3 + a ≤ y{}*y{i}", i + 1));
    let text = format!("{clutter}; 0 < z^1000; 1 ≤ a; a ≤ b ⊢ a ≤ b^2");
    assert!(!proof(&text).contains('y'));
}

#[test]
fn a_point_refutes_only_if_nothing_is_hidden() {
    assert_eq!(refutation("a^2 + b^2 = 1; 0 < a; 0 < b ⊢ a + b ≤ 1").matches('/').count(), 2);
    assert_eq!(refutation("0 ≤ x; x ≤ 1 ⊢ x/x = 1"), "false at x = 0");
    assert!(matches!(reason("0 ≤ Opaque"), Reason::Doubtful(_)));
    assert!(matches!(reason("x^1000 = 0 ⊢ x ≤ 1"), Reason::Doubtful(_)));
}

#[test]
fn integers_are_not_refuted_by_fractions() {
    for text in ["x ≤ x^2", "3*x ≤ x^2 + 2", "1 ≤ 2*x; 1 ≤ 2*y ⊢ x + y ≤ x*y + 1"] {
        let found = solve(&reader::problem("integers", text), &within(60.0, 1));
        assert!(matches!(found, Outcome::Proved(_)), "{text}: {found:?}");
        refutation(text);
    }
}

#[test]
fn integers_in_a_field_get_whole_values() {
    assert_eq!(refutation("0 ≤ n ⊢ 4 ≤ n + 4/n"), "false at n = 0");
    assert_eq!(refutation("0 ≤ n ⊢ 1 ≤ n"), "false at n = 0");
    assert_eq!(refutation("0 < n; n*x = 1; 6 < n; n < 8 ⊢ x ≤ 0"), "false at x = 1/7, n = 7");
    for text in [
        "0 ≤ x ⊢ x ≤ n*x",
        "0 < x; x < 1; 0 < n ⊢ n*x ≤ n*x^2",
        "13*x = n; 0 < x ⊢ 1 ≤ x",
        "x^2 + y^2 = n; 0 < x; 0 < y; n < 2 ⊢ x + y ≤ 1",
        "0 ≤ n; 7*x = monus(n, 3) ⊢ x ≤ x^2",
        "rem(n, 5) = 3; 11*x = quot(n, 5) ⊢ x ≤ x^2",
    ] {
        let Outcome::Counterexample(point) = outcome(text) else { panic!("{text}") };
        let mut values = point.0.iter();
        assert!(values.any(|(atom, value)| atom == "n" && value.is_integer()), "{text}: {point}");
    }
    assert!(matches!(reason("0 ≤ N"), Reason::Doubtful(_)));
}

#[test]
fn integers_in_a_field_are_not_refuted_by_fractions() {
    for text in [
        "n ≤ n^2",
        "0 < x ⊢ n*x ≤ n^2*x",
        "x = n ⊢ x ≤ x^2",
        "2*x = n ⊢ x ≤ 2*x^2",
        "x^2 + n^2 = 1; 0 < n ⊢ x = 0",
        "2*n ≠ 1",
        "0 ≤ n; 0 ≤ m ⊢ monus(n, m) ≤ monus(n, m)^2",
        "x = rem(n, 2) ⊢ x^2 = x",
        "n ≤ 2*quot(n, 2) + 1",
    ] {
        let problem = reader::problem("field", text);
        let found = solve(&problem, &within(0.3, 1));
        let has_point =
            matches!(found, Outcome::Counterexample(_) | Outcome::Unknown(Reason::Doubtful(_)));
        assert!(!has_point, "{text}: {found:?}");
    }
    // Only `integer` stands in the way.
    assert_eq!(refutation("2*a ≠ 1"), "false at a = 1/2");
}

#[test]
fn every_form_of_goal_is_refuted() {
    for carrier in ["field", "integers"] {
        for (text, expected) in [
            ("0 ≤ n ⊢ n ≠ 0", "false at n = 0"),
            ("0 ≤ n; n < 3 ⊢ n*n = n", "false at n = 2"),
            ("0 ≤ n ⊢ n*n ≠ 1369", "false at n = 37"),
            ("0 ≤ n ⊢ 0 ≤ n*n ∧ n ≠ 12345", "false at n = 12345"),
            ("0 ≤ n; n < 3 ⊢ n ≤ 2 ∧ n*n = n ∧ n ≠ 5", "false at n = 2"),
            ("0 ≤ n; n < 9 ⊢ rem(n, 10) ≠ 7", "false at n = 7"),
        ] {
            match solve(&reader::problem(carrier, text), &within(60.0, 1)) {
                Outcome::Counterexample(point) => assert_eq!(point.to_string(), expected),
                other => panic!("{text} over {carrier}: {other:?}"),
            }
        }
    }
    assert_eq!(refutation("7*x ≠ 1"), "false at x = 1/7");
    assert_eq!(refutation("0 < x ⊢ 169*x^2 ≠ 4"), "false at x = 2/13");
    assert_eq!(refutation("1/x ≠ 0"), "false at x = 0");
}

#[test]
fn random_goals_get_one_answer() {
    let mut rng = Rng::with_seed(2);
    let (mut proved, mut refuted) = (0, 0);
    for round in 0..300 {
        let mut claim = |relations: &[&str]| {
            let below = if rng.u8(..5) == 0 { random_poly(&mut rng, 3, 1, 2) } else { "1".into() };
            let relation = relations[rng.usize(..relations.len())];
            format!(
                "({})/({below}) {relation} {}",
                random_poly(&mut rng, 3, 2, 2),
                random_poly(&mut rng, 3, 3, 2)
            )
        };
        let facts = joined(1 + round % 5, "; ", |_| claim(&["≤", "≤", "<", "=", "≠"]));
        let text = format!("{facts} ⊢ {}", claim(&["≤", "<", "=", "≠"]));
        let carrier = if text.contains("/((") { "field" } else { ["field", "integers"][round % 2] };
        match solve(&reader::problem(carrier, &text.replace("/(1)", "")), &within(0.05, 1)) {
            Outcome::Proved(_) => proved += 1,
            Outcome::Counterexample(point) => {
                // With the point for hypotheses, the goal's negation must follow.
                let values =
                    joined(point.0.len(), "; ", |i| format!("{} = {}", point.0[i].0, point.0[i].1));
                let goal = text.split_once('⊢').unwrap().1;
                let again = outcome(&if values.is_empty() {
                    goal.into()
                } else {
                    format!("{values} ⊢ {goal}")
                });
                assert!(!matches!(again, Outcome::Proved(_)), "{text} at {values}");
                refuted += 1;
            }
            Outcome::Unknown(_) => {}
        }
    }
    assert!(proved > 10 && refuted > 100, "{proved} proved, {refuted} refuted");
}

#[test]
fn goals_past_the_limits_are_refused() {
    let many = joined(61, " + ", |i| format!("x{i}"));
    for (text, limit) in [
        ("0 ≤ (a + b + c)^1000".into(), Limit::Degree),
        ("0 ≤ x^1000000000".into(), Limit::Degree),
        ("0 ≤ ((x + 1)^20)^20".into(), Limit::Degree),
        ("0 ≤ (a + b + c + d + e + f + g + h)^40".into(), Limit::Terms),
        ("x ≤ 10^1000000000".into(), Limit::Digits),
        (format!("0 ≤ {many}"), Limit::Variables),
        (format!("0 ≤ {}x{}", "(1 + ".repeat(201), ")".repeat(201)), Limit::Nesting),
    ] {
        assert_eq!(reason(&text), Reason::TooLarge(limit), "{text}");
    }
}

#[test]
fn a_spent_budget_ends_the_search() {
    let problem = reader::problem("field", "4*a*b*c*d ≤ a^4 + b^4 + c^4 + d^4");
    let late = solve(&problem, &within(0.0, 2));
    assert!(matches!(late, Outcome::Unknown(Reason::OutOfTime { .. })), "{late:?}");
    let cancelled =
        solve(&problem, &Budget { cancel: Arc::new(AtomicBool::new(true)), ..within(60.0, 2) });
    assert!(matches!(cancelled, Outcome::Unknown(Reason::Cancelled)), "{cancelled:?}");
}

#[test]
fn threads_share_a_longer_search() {
    let terms = joined(5, " + ", |i| format!("x{i}/(x{} + x{})", (i + 1) % 5, (i + 2) % 5));
    let text = format!("{} ⊢ 5/2 ≤ {terms}", joined(5, "; ", |i| format!("0 < x{i}")));
    assert!(matches!(
        solve(&reader::problem("field", &text), &within(60.0, 3)),
        Outcome::Proved(_)
    ));
}
