//! Tactics that hand instances of hypotheses and theorems to a closer.

use tiller_lean::Shape;

use super::candidate::{Candidate, Proposals};
use super::rules::Rule;
use crate::check::Toolbox;
use crate::text::Tactic;

/// Whether arithmetic might finish the goal, given more facts.
pub fn wants_facts(shape: &Shape) -> bool {
    ["LE.le", "LT.lt", "GE.ge", "GT.gt", "Eq", "Ne", "False"].contains(&shape.head.as_str())
}

pub fn from_instances(instances: &[String], toolbox: &Toolbox) -> Vec<Candidate> {
    let mut out = Proposals::default();
    let terms = |count| instances.iter().take(count);
    if instances.is_empty() {
        return out.0;
    }
    if toolbox.has("linarith") {
        out.add(Rule::LinarithInstances, Tactic::call("linarith", terms(usize::MAX)));
        out.add(Rule::NlinarithInstances, Tactic::call("nlinarith", terms(5)));
    }
    for (rule, closer) in [(Rule::OmegaInstances, "omega"), (Rule::GrindInstances, "grind")] {
        let facts = terms(8).map(|term| format!("have := {term}"));
        out.add(rule, Tactic::lines(facts.chain([closer.to_owned()])));
    }
    for (rank, term) in terms(6).enumerate() {
        out.ranked(Rule::SimpaInstance, rank, format!("simpa using {term}"));
        if toolbox.has("grw") {
            out.ranked(Rule::BoundByInstance, rank, Tactic::call("grw", [term]));
        }
    }
    out.0
}
