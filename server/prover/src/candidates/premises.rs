//! Tactics that use the theorems which resemble the goal.

use tiller_lean::{Premise, Shape};

use super::closers::has_hypotheses;
use super::{Candidate, Proposals, Scope};

/// How many premises are looked at for each goal.
pub const PREMISES: usize = 96;

fn list<'a>(premises: impl Iterator<Item = &'a Premise>, count: usize) -> Option<String> {
    let names: Vec<_> = premises.take(count).map(|premise| premise.name.as_str()).collect();
    (!names.is_empty()).then(|| names.join(", "))
}

/// Grows slowly: the tenth premise that fits is still a fair bet.
fn rank_cost(rank: usize) -> f32 {
    0.55 * (1.0 + rank as f32).ln()
}

pub fn from_premises(premises: &[Premise], shape: &Shape, scope: &Scope) -> Vec<Candidate> {
    let mut out = Proposals::default();
    let simp = if has_hypotheses(shape) { "simp_all" } else { "simp" };
    let with = |test: fn(&Premise) -> bool| premises.iter().filter(move |premise| test(premise));

    for (rank, premise) in with(|p| !p.applies.is_empty()).take(12).enumerate() {
        for term in &premise.applies {
            out.add(0.8 + rank_cost(rank), format!("apply {term}"));
        }
    }
    let rewriting = with(|p| !p.is_simp && (p.rewrites || !p.rewrites_at.is_empty()));
    for (rank, premise) in rewriting.clone().take(16).enumerate() {
        let name = &premise.name;
        out.add(1.0 + rank_cost(rank), format!("{simp} [{name}]"));
        if premise.rewrites {
            out.add(1.7 + rank_cost(rank), format!("rw [{name}]"));
        }
        if let Some(hypothesis) = premise.rewrites_at.first() {
            out.add(2.2 + rank_cost(rank), format!("rw [{name}] at {hypothesis}"));
        }
    }
    for (rank, premise) in with(|p| p.is_simp && p.rewrites).take(4).enumerate() {
        out.add(2.4 + rank_cost(rank), format!("rw [{}]", premise.name));
    }
    for (rank, premise) in with(|p| p.rewrites_back).take(8).enumerate() {
        out.add(2.3 + rank_cost(rank), format!("rw [← {}]", premise.name));
        if !premise.is_simp {
            out.add(2.2 + rank_cost(rank), format!("{simp} [← {}]", premise.name));
        }
    }
    for (rank, premise) in with(|p| !p.follows.is_empty()).take(6).enumerate() {
        let (name, hypothesis) = (&premise.name, &premise.follows[0]);
        out.add(
            2.0 + rank_cost(rank),
            format!("have {} := {name} {hypothesis}", shape.fresh_hypothesis),
        );
    }
    for (rank, premise) in with(|p| !p.is_simp && p.applies.is_empty()).take(6).enumerate() {
        out.add(2.2 + rank_cost(rank), format!("simpa using {}", premise.name));
    }
    for (cost, count) in [(1.2, 3), (2.0, 10)] {
        if let Some(names) = list(with(|p| !p.is_simp), count) {
            out.add(cost, format!("{simp} [{names}]"));
        }
    }
    if scope.has("grind") {
        for (cost, count) in [(1.3, 4), (2.0, 12), (3.2, 32)] {
            if let Some(names) = list(premises.iter(), count) {
                out.add(cost, format!("grind [{names}]"));
            }
        }
        if let Some(names) = list(rewriting, 5) {
            out.add(2.2, format!("grind [{names}]"));
        }
    }
    out.0
}
