//! Steps that take a goal or its hypotheses apart: introduction, cases, induction, witnesses.

use tiller_lean::{Local, Shape};

use super::candidate::Proposals;
use super::closers::nearest_definitions;
use super::rules::Rule;
use crate::check::Toolbox;
use crate::text::Tactic;

/// Structures that only wrap the data which their lemmas are about.
const WRAPPERS: [&str; 5] = ["Array", "Vector", "Subtype", "Fin", "Prod"];

const EVENTUAL: [&str; 3] = ["Filter.Eventually", "Filter.EventuallyEq", "Filter.EventuallyLE"];
const ORDERS: [&str; 4] = ["LE.le", "LT.lt", "GE.ge", "GT.gt"];

/// Structures whose fields are no business of a proof.
const ABSTRACT: [&str; 2] = ["Real", "NNReal"];

/// So many variables are looked at. One that is unlikely to matter ranks after them all.
const LAST: usize = 8;

fn with_alternatives(head: String, local: &Local, induction: bool) -> Tactic {
    let alternatives = local.alternatives.iter().map(|alternative| {
        let hypotheses = alternative.hypotheses.iter().filter(|_| induction);
        let names = alternative.fields.iter().chain(hypotheses);
        let names: String = names.map(|name| format!(" {name}")).collect();
        format!("{}{names}", alternative.name)
    });
    Tactic::Cases { head, alternatives: alternatives.collect() }
}

fn on_target(shape: &Shape, out: &mut Proposals) {
    let (variable, hypothesis) = (&shape.fresh_variable, &shape.fresh_hypothesis);
    match shape.head.as_str() {
        "∀" | "→" => out.add(Rule::Intro, format!("intro {}", shape.binders.join(" "))),
        "Not" | "Ne" => out.add(Rule::IntroNot, format!("intro {hypothesis}")),
        "And" => out.add(Rule::SplitAnd, "constructor"),
        "Iff" => out.add(Rule::SplitIff, "constructor"),
        "Or" => {
            out.add(Rule::Side, "left");
            out.add(Rule::Side, "right");
        }
        "Exists" => {
            let variables = shape.locals.iter().filter(|local| !local.is_proof);
            let fitting =
                variables.filter(|local| local.head == shape.carrier).map(|l| l.name.clone());
            let is_number = super::arithmetic::is_number(&shape.carrier);
            let numbers = (0..4).chain(shape.numerals.iter().copied()).filter(|_| is_number);
            for (rank, witness) in
                fitting.chain(numbers.map(|n| n.to_string())).take(10).enumerate()
            {
                out.ranked(Rule::Witness, rank, format!("refine ⟨{witness}, ?_⟩"));
            }
            out.add(Rule::WitnessByRfl, "exact ⟨_, rfl⟩");
            out.add(Rule::WitnessUnknown, "constructor");
        }
        "Eq" => {
            out.add(Rule::Ext, "ext");
            out.add(Rule::Congr, "congr 1");
            match shape.carrier.as_str() {
                "Bool" => out.add(Rule::ExtOfType, "rw [Bool.eq_iff_iff]"),
                "List" => out.add(Rule::ExtOfType, "apply List.ext_getElem"),
                "→" | "∀" => out.add(Rule::Funext, format!("funext {variable}")),
                _ => {}
            }
        }
        "LE.le" | "HasSubset.Subset" if !super::arithmetic::is_number(&shape.carrier) => {
            out.add(Rule::IntroMember, format!("intro {variable} {hypothesis}"));
        }
        "LE.le" | "LT.lt" | "GE.ge" | "GT.gt" | "False" => {}
        _ => {
            out.add(Rule::Constructor, "constructor");
            out.add(Rule::IntroUnfolding, format!("intro {variable}"));
        }
    }
    if shape.branches {
        out.add(Rule::Split, "split");
    }
    for (rank, discriminant) in shape.discriminants.iter().enumerate() {
        let tactic = if discriminant.is_prop { "by_cases" } else { "cases" };
        out.ranked(
            Rule::CasesOnTerm,
            rank,
            format!("{tactic} {hypothesis} : {}", discriminant.term),
        );
    }
    for definition in nearest_definitions(shape).into_iter().filter(|d| d.in_target).take(3) {
        let tactic = if definition.is_recursive { "fun_induction" } else { "fun_cases" };
        let rule =
            if definition.distance == 0 { Rule::FunInductionOwn } else { Rule::FunInduction };
        out.add(rule, format!("{tactic} {}", definition.name));
    }
}

fn on_hypothesis(local: &Local, out: &mut Proposals) {
    let name = &local.name;
    match (local.head.as_str(), local.alternatives.as_slice()) {
        (head @ ("Eq" | "Iff"), _) => {
            if head == "Eq" {
                out.add(Rule::Subst, format!("subst {name}"));
            }
            out.add(Rule::RewriteByHypothesis, Tactic::call("rw", [name]));
            out.add(Rule::RewriteBackByHypothesis, Tactic::call("rw", [format!("← {name}")]));
        }
        ("And" | "Exists", [only]) => {
            let tactic = format!("obtain ⟨{}⟩ := {name}", only.fields.join(", "));
            // Automation sees through a conjunction, so few proofs need it taken apart.
            out.add(if local.head == "And" { Rule::ObtainAnd } else { Rule::ObtainExists }, tactic);
        }
        ("Or", _) => out.add(Rule::CasesOr, format!("rcases {name} with {name} | {name}")),
        ("∀" | "→", _) => {
            out.add(Rule::ApplyHypothesis, Tactic::Apply(name.clone()));
            out.add(Rule::RewriteByUniversal, Tactic::call("rw", [name]));
        }
        ("LE.le" | "LT.lt" | "GE.ge" | "GT.gt", _) | (_, []) => {}
        (_, [only]) if !only.fields.is_empty() && !local.is_recursive() => {
            out.add(
                Rule::ObtainUnfolding,
                format!("obtain ⟨{}⟩ := {name}", only.fields.join(", ")),
            );
        }
        _ => {
            out.add(Rule::CasesHypothesis, format!("cases {name}"));
            if local.is_recursive() {
                out.add(Rule::InductionHypothesis, format!("induction {name}"));
            }
        }
    }
    out.add(Rule::SimpaHypothesis, format!("simpa using {name}"));
}

fn on_variable(local: &Local, shape: &Shape, rank: usize, out: &mut Proposals) {
    let name = &local.name;
    let rank = if local.in_target { rank } else { rank + LAST };
    match local.alternatives.as_slice() {
        _ if local.has_induction && !local.is_recursive() => {
            out.ranked(Rule::Eliminate, rank, format!("induction {name}"));
        }
        _ if local.has_cases && !local.is_recursive() => {
            out.ranked(Rule::Eliminate, rank, format!("cases {name}"));
        }
        _ if ABSTRACT.contains(&local.head.as_str()) => {}
        [] => {}
        [only] if !local.is_recursive() => {
            out.ranked(
                Rule::ObtainVariable,
                rank,
                format!("obtain ⟨{}⟩ := {name}", only.fields.join(", ")),
            );
        }
        _ if local.is_recursive() => {
            // Numbers are mostly indices and bounds, where there is other data to recur on.
            let has_data = shape.locals.iter().any(|other| {
                other.head != "Nat" && !other.is_proof && !other.alternatives.is_empty()
            });
            let rank = if local.head == "Nat" && has_data { rank + LAST } else { rank };
            let others = shape.locals.iter().filter(|other| {
                other.in_target
                    && !other.is_proof
                    && other.name != *name
                    && !["→", "∀"].contains(&other.head.as_str())
            });
            let others: Vec<_> = others.map(|other| other.name.as_str()).collect();
            out.ranked(
                Rule::Induction,
                rank,
                with_alternatives(format!("induction {name}"), local, true),
            );
            if !others.is_empty() {
                let head = format!("induction {name} generalizing {}", others.join(" "));
                out.ranked(Rule::InductionGeneralizing, rank, with_alternatives(head, local, true));
            }
            out.ranked(
                Rule::CasesRecursive,
                rank,
                with_alternatives(format!("cases {name}"), local, false),
            );
        }
        _ => {
            let rank = if local.head == "Int" { rank + LAST } else { rank };
            out.ranked(Rule::Cases, rank, with_alternatives(format!("cases {name}"), local, false));
        }
    }
}

/// Opens all wrappers of one kind at once, since their lemmas need all of them open.
fn unwrap(shape: &Shape, out: &mut Proposals) {
    for wrapper in WRAPPERS {
        let steps = shape.locals.iter().filter(|local| local.head == wrapper).enumerate().map(
            |(i, local)| {
                let name = &local.name;
                match wrapper {
                    "Array" => format!("rcases {name} with ⟨{name}⟩"),
                    "Vector" if i == 0 => format!("rcases {name} with ⟨{name}, rfl⟩"),
                    _ => format!("rcases {name} with ⟨{name}, _⟩"),
                }
            },
        );
        let steps: Vec<_> = steps.collect();
        if !steps.is_empty() {
            out.add(Rule::Unwrap, Tactic::lines(&steps));
            out.add(
                Rule::UnwrapLoosely,
                Tactic::lines(steps.iter().map(|step| step.replace(", rfl⟩", ", _⟩"))),
            );
        }
    }
}

/// Steps that need Mathlib's tactics.
fn in_mathlib(shape: &Shape, toolbox: &Toolbox, out: &mut Proposals) {
    let (variable, fresh) = (&shape.fresh_variable, &shape.fresh_hypothesis);
    let hypotheses = || shape.locals.iter().rev().filter(|local| local.is_proof);
    let with = |heads: &'static [&str]| hypotheses().filter(|local| heads.contains(&&*local.head));
    if EVENTUAL.contains(&shape.head.as_str()) && toolbox.has("filter_upwards") {
        let names: Vec<_> = with(&EVENTUAL).take(4).map(|local| local.name.as_str()).collect();
        let (list, again) = (names.join(", "), names.join(" "));
        let tactic = format!("filter_upwards [{list}] with {variable} {again}");
        out.add(Rule::FilterUpwards, tactic.trim_end());
    }
    if ORDERS.contains(&shape.head.as_str()) && toolbox.has("grw") {
        for (rank, local) in with(&ORDERS).take(4).enumerate() {
            out.ranked(Rule::BoundByHypothesis, rank, Tactic::call("grw", [&local.name]));
        }
    }
    if toolbox.has("contrapose!") {
        out.add(Rule::ByContradiction, format!("by_contra! {fresh}"));
        for (rank, local) in hypotheses().take(2).enumerate() {
            out.ranked(Rule::Contrapose, rank, format!("contrapose! {}", local.name));
        }
    }
}

pub fn propose(shape: &Shape, toolbox: &Toolbox, out: &mut Proposals) {
    in_mathlib(shape, toolbox, out);
    on_target(shape, out);
    unwrap(shape, out);
    for hypothesis in shape.locals.iter().rev().filter(|local| local.is_proof).take(12) {
        on_hypothesis(hypothesis, out);
    }
    for name in &shape.branching_hypotheses {
        out.add(Rule::SplitAt, format!("split at {name}"));
    }
    let variables = shape
        .locals
        .iter()
        .filter(|l| !l.is_proof && (!l.alternatives.is_empty() || l.has_induction || l.has_cases));
    for (rank, variable) in variables.take(LAST).enumerate() {
        on_variable(variable, shape, rank, out);
    }
}
