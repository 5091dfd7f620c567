//! Tactics that use the theorems which resemble the goal.

use tiller_lean::{Premise, Shape};

use super::candidate::{Candidate, Proposals};
use super::closers::simplifier;
use super::rules::Rule;
use crate::check::Toolbox;
use crate::text::Tactic;

fn list<'a>(
    name: &str,
    premises: impl Iterator<Item = &'a Premise>,
    count: usize,
) -> Option<Tactic> {
    Some(Tactic::call(name, premises.take(count).map(|premise| &premise.name)))
        .filter(|call| !call.lemmas().is_empty())
}

pub fn from_premises(premises: &[Premise], shape: &Shape, toolbox: &Toolbox) -> Vec<Candidate> {
    let (mut out, simp) = (Proposals::default(), simplifier(shape));
    let (generic, telling): (Vec<_>, Vec<_>) = premises.iter().partition(|p| p.is_generic);
    let with = |test: fn(&Premise) -> bool| telling.iter().copied().filter(move |p| test(p));

    for (rank, term) in generic.iter().flat_map(|premise| &premise.applies).take(4).enumerate() {
        out.ranked(Rule::ApplyGeneric, rank, Tactic::Apply(term.clone()));
    }

    for (rank, premise) in with(|p| !p.applies.is_empty()).take(12).enumerate() {
        for term in &premise.applies {
            out.ranked(Rule::ApplyPremise, rank, Tactic::Apply(term.clone()));
        }
    }
    let rewriting = with(|p| !p.is_simp && (p.rewrites || !p.rewrites_at.is_empty()));
    for (rank, premise) in rewriting.clone().take(16).enumerate() {
        let rewrite = Tactic::call("rw", [&premise.name]);
        out.ranked(Rule::SimpPremise, rank, Tactic::call(simp, [&premise.name]));
        if premise.rewrites {
            out.ranked(Rule::RewritePremise, rank, rewrite.clone());
        }
        if let Some(hypothesis) = premise.rewrites_at.first() {
            out.ranked(Rule::RewritePremiseAt, rank, rewrite.ending(format!("at {hypothesis}")));
        }
    }
    for (rank, premise) in with(|p| p.is_simp && p.rewrites).take(4).enumerate() {
        out.ranked(Rule::RewriteSimpLemma, rank, Tactic::call("rw", [&premise.name]));
    }
    for (rank, premise) in with(|p| p.rewrites_back).take(8).enumerate() {
        let back = format!("← {}", premise.name);
        out.ranked(Rule::RewriteBack, rank, Tactic::call("rw", [&back]));
        if !premise.is_simp {
            out.ranked(Rule::SimpBack, rank, Tactic::call(simp, [back]));
        }
    }
    for (rank, term) in with(|_| true).filter_map(|p| p.follows.as_ref()).take(8).enumerate() {
        out.ranked(Rule::Forward, rank, format!("have {} := {term}", shape.fresh_hypothesis));
        out.ranked(Rule::SimpaForward, rank * rank, format!("simpa using {term}"));
    }
    for (rank, premise) in with(|p| !p.is_simp && p.applies.is_empty()).take(6).enumerate() {
        out.ranked(Rule::SimpaPremise, rank, format!("simpa using {}", premise.name));
    }
    let by_simp = [(0, 3), (3, 10)]
        .map(|(rank, count)| (Rule::SimpPremises, rank, list(simp, with(|p| !p.is_simp), count)));
    let by_grind = [(0, 4), (3, 12), (30, 32)]
        .map(|(rank, count)| (Rule::GrindPremises, rank, list("grind", with(|_| true), count)));
    let by_grind =
        by_grind.into_iter().chain([(Rule::GrindRewrites, 0, list("grind", rewriting, 5))]);
    for (rule, rank, tactic) in by_simp.into_iter().chain(by_grind.filter(|_| toolbox.has("grind")))
    {
        tactic.into_iter().for_each(|tactic| out.ranked(rule, rank, tactic));
    }
    out.0
}
