//! Lean's and Mathlib's automation, alone and with the goal's own definitions.

use tiller_lean::{Definition, Local, Shape};

use super::candidate::Proposals;
use super::instances::wants_facts;
use super::rules::Rule;
use crate::check::Toolbox;
use crate::text::Tactic;

/// The goal's definitions, the nearest first: those are the least likely to have lemmas yet.
pub fn nearest_definitions(shape: &Shape) -> Vec<&Definition> {
    let mut definitions: Vec<_> = shape.definitions.iter().collect();
    definitions.sort_by_key(|definition| (definition.distance, !definition.in_target));
    definitions.truncate(6);
    definitions
}

pub fn has_hypotheses(shape: &Shape) -> bool {
    shape.locals.iter().any(|local| local.is_proof) || !shape.unnamed.is_empty()
}

/// The `simp` that uses all that the goal has.
pub fn simplifier(shape: &Shape) -> &'static str {
    if has_hypotheses(shape) { "simp_all" } else { "simp" }
}

const ANYWHERE: [(Rule, &str); 18] = [
    (Rule::Simp, "simp"),
    (Rule::Omega, "omega"),
    (Rule::Grind, "grind"),
    (Rule::Linarith, "linarith"),
    (Rule::NormNum, "norm_num"),
    (Rule::Positivity, "positivity"),
    (Rule::Ring, "ring"),
    (Rule::FunProp, "fun_prop"),
    (Rule::Nlinarith, "nlinarith"),
    (Rule::Abel, "abel"),
    (Rule::Group, "group"),
    (Rule::Aesop, "aesop"),
    (Rule::Tauto, "tauto"),
    (Rule::FieldSimp, "field_simp"),
    (Rule::Gcongr, "gcongr"),
    (Rule::RingNf, "ring_nf"),
    (Rule::Bound, "bound"),
    (Rule::Order, "order"),
];

fn with_definitions(shape: &Shape, toolbox: &Toolbox, out: &mut Proposals) {
    let (definitions, simp) = (nearest_definitions(shape), simplifier(shape));
    for (rank, Definition { name, distance, in_target, .. }) in
        definitions.iter().copied().enumerate()
    {
        let rules = if *distance == 0 {
            (Rule::SimpOwnDefinition, Rule::UnfoldOwn)
        } else {
            (Rule::SimpDefinition, Rule::Unfold)
        };
        out.ranked(rules.0, rank, Tactic::call(simp, [name]));
        if *in_target {
            out.ranked(rules.1, rank, format!("unfold {name}"));
        } else if *distance == 0 {
            out.ranked(rules.1, rank, Tactic::call("simp only", [name]).ending("at *"));
        }
    }
    let defined = shape.locals.iter().filter(|local| local.is_defined && !local.is_proof);
    let defined: Vec<_> = defined.map(|local| &local.name).collect();
    if !defined.is_empty() {
        out.add(Rule::SimpOwnDefinition, Tactic::call(simp, defined.clone()));
        out.add(Rule::UnfoldLocals, Tactic::call("simp only", defined));
    }
    let own: Vec<_> = definitions.iter().filter(|d| d.distance == 0).map(|d| &d.name).collect();
    let all: Vec<_> = definitions.iter().map(|d| &d.name).collect();
    for (by_simp, by_grind, names) in [
        (Rule::SimpOwnDefinitions, Rule::GrindOwnDefinitions, own),
        (Rule::SimpDefinitions, Rule::GrindDefinitions, all),
    ] {
        if names.len() > 1 {
            out.add(by_simp, Tactic::call(simp, names.clone()));
        }
        if !names.is_empty() && toolbox.has("grind") {
            out.add(by_grind, Tactic::call("grind", names));
        }
    }
}

pub fn propose(shape: &Shape, toolbox: &Toolbox, out: &mut Proposals) {
    out.add(Rule::Rfl, "rfl");
    if ["Eq", "Iff", "HEq"].contains(&shape.head.as_str()) {
        out.add(Rule::AcRfl, "ac_rfl");
    }
    if has_hypotheses(shape) {
        out.add(Rule::Assumption, "assumption");
        out.add(Rule::SimpAll, Tactic::bare("simp_all"));
        out.add(Rule::SimpHypotheses, Tactic::call("simp", ["*"]));
        out.add(Rule::Contradiction, "contradiction");
    }
    let is_finite =
        |local: &Local| local.is_proof || ["Bool", "Fin", "Nat"].contains(&local.head.as_str());
    if shape.locals.is_empty() && shape.unnamed.is_empty() {
        out.add(Rule::Decide, "decide");
        out.add(Rule::DecideKernel, "decide +kernel");
    } else if shape.locals.iter().all(is_finite) {
        out.add(Rule::DecideRevert, "decide +revert");
    }
    let is_relation = wants_facts(shape) || ["Iff", "And", "Or"].contains(&&*shape.head);
    let may_help = |&(rule, tactic): &(Rule, &str)| {
        toolbox.has(tactic)
            && match rule {
                Rule::NormNum => !shape.numerals.is_empty(),
                Rule::FunProp => !is_relation,
                Rule::Ring | Rule::Abel | Rule::Group => shape.head == "Eq",
                _ => true,
            }
    };
    for (rule, tactic) in ANYWHERE.into_iter().filter(may_help) {
        out.add(rule, Tactic::bare(tactic));
    }
    with_definitions(shape, toolbox, out);
}
