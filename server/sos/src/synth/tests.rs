use fastrand::Rng;

use super::*;
use crate::budget::Budget;

const METHODS: [Method; 5] = [Method::Shift, Method::Ldl, Method::Lmi, Method::Dd, Method::Sdd];

fn recipe() -> Recipe {
    let (variables, basis, methods) = (3..=5, 3..=6, METHODS.into());
    Recipe { variables, degree: 6, basis, density: 0.4, coefficients: 3, methods, seed: 0 }
}

fn squares(text: &str) -> Option<String> {
    Conjecture::read(text).map(|read| text::completion(&read.squares).trim().to_owned())
}

#[test]
fn every_pair_is_exact_and_as_its_recipe_says() {
    let recipes = [
        recipe(),
        Recipe { variables: 1..=1, degree: 2, basis: 1..=9, density: 1.0, ..recipe() },
        Recipe { variables: 60..=60, degree: 4, basis: 1..=1, density: 0.0, ..recipe() },
        Recipe { variables: 9..=10, degree: 18, basis: 8..=9, coefficients: 100, ..recipe() },
    ];
    for recipe in recipes {
        assert_eq!(recipe.fault(), None);
        for pair in (0..200).map(|index| recipe.pair(index)) {
            let (target, answer) = (pair.target().unwrap(), Conjecture::read(&pair.completion));
            assert_eq!(target.reward(answer.as_ref(), true), 1.0, "{pair:?}");
            assert!(recipe.variables.contains(&target.variables()), "{pair:?}");
            let value = answer.unwrap().value;
            assert!(value.degree() as usize <= recipe.degree);
            assert!(value.terms().all(|(_, coefficient)| coefficient.is_integer()));
            assert_eq!(text::pieces(&pair.completion).concat(), pair.completion);
        }
    }
}

#[test]
fn the_prompt_stays_as_trained_models_know_it() {
    let expected = "Write each polynomial as a sum of squares.\n\
        <Polynomial> x1^2 - 2*x1*x2 + 3*x2^2\n<SOS Expression> (x1 - x2)^2 + 2*(x2)^2\n\
        <Polynomial> x1^2*x2^2 - x1*x3 + 1/2\n<SOS Expression>";
    let prompt = prompt(&Target::read("0.5 - x3 x1 + (x2 x1)^2").unwrap().to_string());
    assert_eq!(prompt, expected);
    assert_eq!(text::pieces(&prompt)[2..], ["x1^2*x2^2", " - ", "x1*x3", " + 1/2"]);
}

#[test]
fn answers_are_read_however_they_are_written() {
    let spellings = [
        " 1/2*(x1 - 2*x2)^2 + (x1*x3)^2\n",
        "<SOS Expression> 0.5(x1-2x2)**2 + x1**2 * x3**2 </SOS Expression>",
        r"So $f = \boxed{\frac{1}{2}\left(x_1 - 2x_{2}\right)^{2} + (x_1 \cdot x_3)^2}$.",
        "\u{feff}(x₁ − 2·x₂)²/2 + x₁²x₃² ≥ 0\r\n",
        "Here is a guess 5e-1*[x1 + -2*x2]^2 + (x1 x3)^2 which is a sum of squares",
        "x1^2 + 7 = (2*(x1 - 2*x2)^2 + 4*(x1*x3)^2)/4 - (x2)^2 + x1*x2",
        "1/2*(x1 - 2*x2)^2 + (x1*x3)^2 + 3*(x1 - x",
    ];
    for text in spellings {
        assert_eq!(squares(text).as_deref(), Some("1/2*(x1 - 2*x2)^2 + (x1*x3)^2"), "{text}");
        assert_eq!(Conjecture::read(text).unwrap().is_well_formed, text == spellings[0]);
    }
    assert_eq!(squares("(sqrt(4) x1)^4 + 3").unwrap(), "(4*x1^2)^2 + 3*(1)^2");
    for text in ["", "no idea", "x1^3 - x2^2", "(x1 - x1)^2", "1/0", "x1^-2", "x1^2/x2", ")"] {
        assert_eq!(squares(text), None, "{text}");
    }
}

#[test]
fn answers_past_the_limits_are_refused() {
    let primes = (2..3000).map(|denominator| format!("x1^2/{denominator}"));
    let texts = [
        "(x1 + x2 + x3)^1000".to_owned(),
        "(x1 + x2 + x3 + x4 + x5 + x6)^100".to_owned(),
        "x1^(10^9)".to_owned(),
        "x1^100*x1^100*x1^100".to_owned(),
        "((9^99)^99)^98".to_owned(),
        "(".repeat(60_000),
        "-".repeat(60_000),
        "sqrt ".repeat(10_000),
        "(x1^2 + x2^2)".repeat(40),
        primes.collect::<Vec<_>>().join("+"),
        "x1^2 + ".repeat(10_000),
    ];
    for text in texts {
        assert_eq!(squares(&text), None, "{text:.40}");
    }
}

/// `TILLER_FUZZ` sets the number of texts.
#[test]
fn no_text_upsets_the_reader_or_the_refinement() {
    let scraps: Vec<_> =
        "(|)|)^2|)^2|^|^0|^50|^99|*|**|/|+|-| + |x1|x2|x0|x63|x_{|x99999999999999999999|y|0|\
        1|7|.|1e99|1e-99|e|\\frac|\\|sqrt|²|₁|𝕜|=|\n|\0|99999999999999999999999999"
            .split('|')
            .collect();
    let (mut rng, mut read) = (Rng::with_seed(0), 0);
    let count = std::env::var("TILLER_FUZZ").map_or(3000, |count| count.parse().unwrap());
    for pair in (0..count).map(|index| recipe().pair(index)) {
        let mut text = if rng.u8(..4) == 0 { String::new() } else { pair.completion.clone() };
        for _ in 0..rng.usize(1..=if text.is_empty() { 30 } else { 4 }) {
            let start = text.floor_char_boundary(rng.usize(..=text.len()));
            let end = text.floor_char_boundary(start + rng.usize(..3));
            text.replace_range(start..end, scraps[rng.usize(..scraps.len())]);
        }
        let (target, conjecture) = (pair.target().unwrap(), Conjecture::read(&text));
        assert!((-1.0..=1.0).contains(&target.reward(conjecture.as_ref(), true)), "{text}");
        let Some(conjecture) = conjecture else { continue };
        read += 1;
        assert!(conjecture.squares.iter().all(|(weight, _)| *weight > 0), "{text}");
        let both = [Refinement::GaussNewton, Refinement::Semidefinite];
        if let Some(squares) = target.squares(&[conjecture], 1, &both, &Budget::endless()) {
            assert_eq!(
                text::polynomial(&conjecture::expand(&squares)),
                target.to_string(),
                "{text}"
            );
        }
    }
    assert!(read > count / 2);
}

#[test]
fn rewards_are_the_papers() {
    let target = Target::read("x1^2 - 2*x1*x2 + 3*x2^2").unwrap();
    let cases = [
        ("(x1 - x2)^2 + 2*(x2)^2\n", 1.0, 0.0),
        ("(x1 - x2)^2 + 2 x2^2", 0.9, 0.0),
        ("(x1 - x2)^2\n", 0.55, 0.0),
        ("(x1)^2 + 3*(x2)^2\n", 0.55, 0.5 / 3.0),
        ("(x1 - x2)^2 + 2*(x2)^2 + 2*(x3)^2\n", 0.55, 0.5 / 3.0 + 0.5),
        ("(x1 - x2)^2 + 2*(x2)^2 + 2*(x1*x2)^2\n", 0.55, 0.5 / 3.0 + 0.5),
        ("x1", 0.0, 1.0),
    ];
    for (text, gain, penalty) in cases {
        let reward = |penalise| target.reward(Conjecture::read(text).as_ref(), penalise);
        assert!((reward(false) - gain).abs() < 1e-12, "{text}");
        assert!((reward(true) - gain + penalty).abs() < 1e-12, "{text}");
    }
}

#[test]
fn each_refinement_mends_what_rounding_cannot() {
    use Refinement::{GaussNewton, Semidefinite};
    let mends = |target, text, refinements: &[Refinement]| {
        let (target, conjecture) = (Target::read(target).unwrap(), Conjecture::read(text).unwrap());
        target.squares(&[conjecture], 1, refinements, &Budget::endless()).is_some()
    };
    let (singular, definite) = ("(2*x1^2 - 3*x2)^2", "5*x1^4 - 7*x1^2*x2 + 3*x2^2");
    assert!(mends(definite, "(x1^2 - x2)^2 + (x2)^2", &[]));
    assert!(!mends(singular, "(x1^2 - x2)^2", &[]));
    assert!(mends(singular, "(x1^2 - x2)^2", &[GaussNewton]));
    assert!(!mends(definite, "(x1^2 - x2)^2", &[GaussNewton]));
    assert!(mends(definite, "(x1^2 - x2)^2", &[Semidefinite]));
    assert!(!mends(definite, "(x1^2 - x1)^2 + (x1)^2", &[GaussNewton, Semidefinite]));
}
