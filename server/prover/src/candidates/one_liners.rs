//! Proofs of a whole goal in one line: take it apart, and give every case to one closer.

use tiller_lean::{Local, Shape};

use super::candidate::Proposals;
use super::closers::nearest_definitions;
use super::rules::Rule;
use crate::text::Tactic;

pub fn propose(shape: &Shape, out: &mut Proposals) {
    let definitions = nearest_definitions(shape);
    let own = || definitions.iter().filter(|definition| definition.distance == 0);
    let names = || own().map(|definition| &definition.name);
    let closers = [
        Tactic::call("simp_all", names()),
        Tactic::call("grind", names().chain(&shape.predicates)),
    ];
    let mut add = |rule, rank: usize, opening: String| {
        for (more, closer) in closers.iter().enumerate() {
            out.ranked(rule, rank + more, Tactic::from(&opening).each(closer.clone()));
        }
    };
    let matters = |local: &&Local| {
        local.in_target || shape.predicates.iter().any(|name| local.head.ends_with(name))
    };
    let locals = || shape.locals.iter().filter(matters);
    let inductive = locals().filter(|local| local.is_recursive() || local.has_induction);
    for (rank, local) in inductive.take(3).enumerate() {
        add(Rule::InductionLine, rank, format!("induction {}", local.name));
    }
    for definition in own().filter(|d| d.is_recursive && d.in_target).take(2) {
        add(Rule::FunInductionLine, 0, format!("fun_induction {}", definition.name));
    }
    let split = locals().filter(|l| !l.is_proof && (l.has_cases || l.alternatives.len() > 1));
    let split: Vec<_> = split.take(3).map(|local| format!("cases {}", local.name)).collect();
    if !split.is_empty() {
        add(Rule::CasesLine, split.len() - 1, split.join(" <;> "));
    }
    match shape.head.as_str() {
        "Eq" => add(Rule::ExtLine, 0, "ext".into()),
        _ if shape.branches => add(Rule::CasesLine, 0, "split".into()),
        _ => {}
    }
}
