//! Steps for goals about numbers: instances of hypotheses, residues, and bounded ranges.

use tiller_lean::{Local, Power, Remainder, Shape};

use super::candidate::Proposals;
use super::rules::Rule;
use crate::check::Toolbox;
use crate::text::Tactic;

const LARGEST_MODULUS: u64 = 12;
/// The kernel decides about this many cases in a second.
const MOST_CASES: u64 = 3_000;

pub fn is_number(head: &str) -> bool {
    ["Nat", "Int", "Rat", "Real"].contains(&head)
}

fn variables<'a>(shape: &'a Shape, heads: &[&str]) -> Vec<&'a str> {
    let fitting = shape.locals.iter().filter(|l| !l.is_proof && heads.contains(&l.head.as_str()));
    fitting.map(|local| local.name.as_str()).collect()
}

fn argument(term: &str) -> String {
    if term.chars().all(char::is_alphanumeric) { term.to_owned() } else { format!("({term})") }
}

/// A hypothesis about all numbers, at the arguments in the goal and at small values.
fn instances(hypothesis: &Local, shape: &Shape, out: &mut Proposals) {
    let name = &hypothesis.name;
    out.add(Rule::SimpOnlyUniversal, Tactic::call("simp only", [name]).ending("at *"));
    let [kind] = hypothesis.quantifies.as_slice() else { return };
    let small = |values: &[&str]| values.iter().map(|&value| value.to_owned()).collect::<Vec<_>>();
    let sets = match kind.as_str() {
        "Nat" => [small(&["0", "1", "2"]), (0..10).map(|n| n.to_string()).collect()],
        kind if is_number(kind) => [small(&["0", "1", "-1"]), small(&["0", "1", "2", "3", "4"])],
        _ => return,
    };
    let mut arguments = shape.arguments.clone();
    arguments.extend(variables(shape, &[kind]).into_iter().map(str::to_owned));
    for (rank, values) in sets.iter().chain([&arguments]).enumerate() {
        let instance = |value: &String| format!("have := {name} {}", argument(value));
        let mut lines: Vec<_> = values.iter().take(10).map(instance).collect();
        // What the hypothesis still offers is rarely worth the instances that `grind` would draw.
        lines.push(format!("clear {name}"));
        out.ranked(Rule::Instances, rank, Tactic::lines(lines));
    }
}

fn divides(shape: &Shape) -> bool {
    shape.mentions("HMod.hMod") || shape.mentions("Dvd.dvd")
}

fn residues(shape: &Shape, out: &mut Proposals) {
    if !divides(shape) {
        return;
    }
    let quotient = &shape.fresh_variable;
    let moduli = shape.numerals.iter().filter(|&modulus| (2..=LARGEST_MODULUS).contains(modulus));
    for name in variables(shape, &["Nat", "Int"]).into_iter().take(2) {
        for &modulus in moduli.clone().take(4) {
            let case = |rest| match rest {
                0 => format!("{name} = {modulus} * {quotient}"),
                _ => format!("{name} = {modulus} * {quotient} + {rest}"),
            };
            let cases: Vec<_> = (0..modulus).map(case).collect();
            let (pattern, cases) = (vec!["rfl"; cases.len()].join(" | "), cases.join(" ∨ "));
            let proof = format!("⟨{name} / {modulus}, by omega⟩");
            out.add(
                Rule::Residues,
                format!("obtain ⟨{quotient}, {pattern}⟩ : ∃ {quotient}, {cases} :=\n  {proof}"),
            );
        }
    }
    for kind in ["Nat", "Int"].into_iter().filter(|kind| !variables(shape, &[kind]).is_empty()) {
        let remainder = if kind == "Nat" { "mod" } else { "emod" };
        let lemmas = [
            format!("{kind}.pow_succ"),
            format!("{kind}.mul_{remainder}"),
            format!("{kind}.add_{remainder}"),
            "*".into(),
        ];
        out.add(Rule::SimpResidues, Tactic::call("simp", lemmas));
    }
}

/// Writes each variable whose remainder is given as a multiple plus that remainder.
fn known_remainders(shape: &Shape, out: &mut Proposals) {
    let step = |Remainder { name, modulus, rest }: &Remainder| {
        let (quotient, proof) = (&shape.fresh_variable, format!("⟨{name} / {modulus}, by omega⟩"));
        format!(
            "obtain ⟨{name}, rfl⟩ : ∃ {quotient}, {name} = {modulus} * {quotient} + {rest} := {proof}"
        )
    };
    if !shape.remainders.is_empty() {
        out.add(Rule::KnownRemainders, Tactic::lines(shape.remainders.iter().map(step)));
    }
}

/// The least positive exponent at which `base` has the remainder 1, if it is small.
fn period(base: u64, modulus: u64) -> Option<u64> {
    let times_base = |rest: &u128| Some(rest * u128::from(base) % u128::from(modulus));
    let rests = std::iter::successors(Some(1), times_base).zip(0..=LARGEST_MODULUS);
    rests.skip(1).find_map(|(rest, exponent)| (rest == 1).then_some(exponent))
}

/// What linear arithmetic does not know of a power: that it outgrows its exponent, and that its
/// remainders repeat.
fn powers(shape: &Shape, out: &mut Proposals) {
    let fact = &shape.fresh_hypothesis;
    for Power { base, exponent } in shape.powers.iter().filter(|power| power.base > 1) {
        let e = argument(exponent);
        out.add(
            Rule::PowerBound,
            format!("have {fact} : {e} < {base} ^ {e} := Nat.lt_pow_self (by decide)"),
        );
        let moduli = shape.numerals.iter().filter(|&&m| m > 1 && divides(shape));
        for (m, period) in moduli.filter_map(|&m| Some((m, period(*base, m)?))).take(3) {
            let claim = format!("have {fact} : {base} ^ {e} % {m} =");
            if period == 1 {
                out.add(Rule::PowerPeriod, format!("{claim} 1 := by rw [Nat.pow_mod]; simp"));
                continue;
            }
            let lemmas = "Nat.pow_add, Nat.pow_mul, Nat.mul_mod, Nat.pow_mod";
            let cases: Vec<_> =
                (0..period).map(|rest| format!("{e} % {period} = {rest}")).collect();
            let names = vec![format!("{fact}'"); cases.len()].join(" | ");
            let lines = [
                format!("{claim} {base} ^ ({e} % {period}) % {m} := by"),
                format!("  conv => lhs; rw [← Nat.div_add_mod {e} {period}, {lemmas}]"),
                "  simp".to_owned(),
                format!("obtain {names} : {} := by omega", cases.join(" ∨ ")),
                format!("all_goals rw [{fact}'] at {fact}"),
            ];
            out.add(Rule::PowerPeriod, lines.join("\n"));
        }
    }
}

/// Has the kernel try every value below a bound, and leaves the bounds as goals.
fn enumeration(shape: &Shape, toolbox: &Toolbox, out: &mut Proposals) {
    for name in variables(shape, &["Int"]) {
        let natural = &shape.fresh_variable;
        out.add(Rule::ToNatural, format!("obtain ⟨{name}, rfl⟩ : ∃ {natural} : Nat, {name} = {natural} := ⟨{name}.toNat, by omega⟩"));
    }
    let names = variables(shape, &["Nat"]);
    let data = shape.locals.iter().filter(|local| !local.is_proof);
    if names.is_empty() || names.len() > 3 || data.count() > names.len() {
        return;
    }
    if let ([name], true) = (names.as_slice(), toolbox.has("interval_cases")) {
        out.add(Rule::IntervalCases, format!("interval_cases {name}"));
    }
    let proofs = shape.locals.iter().filter(|local| local.is_proof);
    let proofs: String = proofs.map(|local| format!(" {}", local.name)).collect();
    let mut bounds: Vec<_> = shape.numerals.iter().map(|n| n + 1).chain([10]).collect();
    bounds
        .retain(|&bound| bound >= 10 && bound.saturating_pow(names.len() as u32) <= 3 * MOST_CASES);
    bounds.sort_unstable();
    bounds.dedup();
    for (rank, bound) in bounds.into_iter().rev().take(2).enumerate().filter(|_| !proofs.is_empty())
    {
        let mut lines: Vec<_> =
            names.iter().map(|name| Tactic::Claim(format!("have : {name} < {bound}"))).collect();
        lines.push(format!("revert{proofs}").into());
        lines.extend(names.iter().rev().map(|name| format!("revert {name}").into()));
        lines.push("decide +kernel".into());
        out.ranked(Rule::Enumeration, rank, Tactic::Sequence(lines));
    }
}

pub fn propose(shape: &Shape, toolbox: &Toolbox, out: &mut Proposals) {
    let universal = shape.locals.iter().filter(|l| l.is_proof && !l.quantifies.is_empty());
    for hypothesis in universal.take(4) {
        instances(hypothesis, shape, out);
    }
    residues(shape, out);
    known_remainders(shape, out);
    powers(shape, out);
    enumeration(shape, toolbox, out);
    let casts = ["Nat.cast", "Int.cast", "Rat.cast", "NNReal.toReal", "ENNReal.ofNNReal"];
    if casts.iter().any(|cast| shape.mentions(cast)) {
        out.add(Rule::AssumptionModCast, "assumption_mod_cast");
        out.add(Rule::NormCast, "norm_cast at *");
        out.add(Rule::PushCast, "push_cast at *");
    }
}
