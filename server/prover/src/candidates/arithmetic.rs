//! Steps for goals about numbers: instances of hypotheses, residues, and bounded ranges.

use tiller_lean::{Local, Shape};

use super::{Proposals, Scope};
use crate::script::OPEN_CLAIM;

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

/// A hypothesis about all numbers, at the arguments in the goal and at small values.
fn instances(hypothesis: &Local, shape: &Shape, out: &mut Proposals) {
    let name = &hypothesis.name;
    out.add(1.2, format!("simp only [{name}] at *"));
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
        let instance = |value: &String| match value.chars().all(char::is_alphanumeric) {
            true => format!("have := {name} {value}"),
            false => format!("have := {name} ({value})"),
        };
        let mut lines: Vec<_> = values.iter().take(10).map(instance).collect();
        // What the hypothesis still offers is rarely worth the instances that `grind` would draw.
        lines.push(format!("clear {name}"));
        out.add(1.4 + 0.3 * rank as f32, lines.join("\n"));
    }
}

fn residues(shape: &Shape, out: &mut Proposals) {
    if !shape.mentions("HMod.hMod") && !shape.mentions("Dvd.dvd") {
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
                1.8,
                format!("obtain ⟨{quotient}, {pattern}⟩ : ∃ {quotient}, {cases} :=\n  {proof}"),
            );
        }
    }
    for kind in ["Nat", "Int"].into_iter().filter(|kind| !variables(shape, &[kind]).is_empty()) {
        let remainder = if kind == "Nat" { "mod" } else { "emod" };
        let lemmas = format!("{kind}.pow_succ, {kind}.mul_{remainder}, {kind}.add_{remainder}");
        out.add(1.8, format!("simp [{lemmas}, *]"));
    }
}

/// Has the kernel try every value below a bound, and leaves the bounds as goals.
fn enumeration(shape: &Shape, scope: &Scope, out: &mut Proposals) {
    for name in variables(shape, &["Int"]) {
        let natural = &shape.fresh_variable;
        out.add(2.2, format!("obtain ⟨{name}, rfl⟩ : ∃ {natural} : Nat, {name} = {natural} := ⟨{name}.toNat, by omega⟩"));
    }
    let names = variables(shape, &["Nat"]);
    let data = shape.locals.iter().filter(|local| !local.is_proof);
    if names.is_empty() || names.len() > 3 || data.count() > names.len() {
        return;
    }
    if let ([name], true) = (names.as_slice(), scope.has("interval_cases")) {
        out.add(1.8, format!("interval_cases {name}"));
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
            names.iter().map(|name| format!("have : {name} < {bound}{OPEN_CLAIM}")).collect();
        lines.push(format!("revert{proofs}"));
        lines.extend(names.iter().rev().map(|name| format!("revert {name}")));
        lines.push("decide +kernel".to_owned());
        out.add(2.0 + 0.3 * rank as f32, lines.join("\n"));
    }
}

pub fn propose(shape: &Shape, scope: &Scope, out: &mut Proposals) {
    let universal = shape.locals.iter().filter(|l| l.is_proof && !l.quantifies.is_empty());
    for hypothesis in universal.take(4) {
        instances(hypothesis, shape, out);
    }
    residues(shape, out);
    enumeration(shape, scope, out);
    if ["Nat.cast", "Int.cast"].iter().any(|cast| shape.mentions(cast)) {
        out.add(2.0, "norm_cast at *");
        out.add(2.2, "push_cast at *");
    }
}
