//! The sources of steps: rules on a goal's shape, premises, similar proofs, certificates and the model.

mod arithmetic;
mod candidate;
mod closers;
mod instances;
mod library;
pub mod model;
mod one_liners;
mod premises;
mod relevance;
pub mod rules;
mod similar;
mod structure;

pub use candidate::Candidate;
use candidate::Proposals;
pub use instances::{from_instances, wants_facts};
pub use library::Library;
pub use premises::from_premises;
use rules::Rule;
pub use similar::Borrowed;
use tiller_lean::{Shape, State};

use crate::certificate::{Certified, form_at_hand};
use crate::check::Toolbox;
use crate::task::Error;

/// The step that names a goal's inaccessible hypotheses, so that later steps can speak of them.
pub fn naming(shape: &Shape) -> Option<Candidate> {
    let mut out = Proposals::default();
    out.add(Rule::Naming, format!("rename_i {}", shape.unnamed.join(" ")));
    out.0.pop().filter(|_| !shape.unnamed.is_empty())
}

pub fn from_shape(shape: &Shape, toolbox: &Toolbox) -> Vec<Candidate> {
    let mut out = Proposals::default();
    closers::propose(shape, toolbox, &mut out);
    structure::propose(shape, toolbox, &mut out);
    one_liners::propose(shape, &mut out);
    arithmetic::propose(shape, toolbox, &mut out);
    out.0
}

pub fn may_be_inequality(shape: &Shape) -> bool {
    match shape.head.as_str() {
        "LE.le" | "LT.lt" | "GE.ge" | "GT.gt" | "False" => true,
        "Eq" | "Ne" => ["Rat", "Real", "Int"].contains(&shape.carrier.as_str()),
        _ => false,
    }
}

pub async fn from_certificate(
    mut certified: Certified,
    state: &State,
    toolbox: &Toolbox,
) -> Result<Vec<Candidate>, Error> {
    let (mut out, form) = (Proposals::default(), form_at_hand(toolbox));
    certified.trim(state, form).await?;
    for (rank, tactic) in certified.tactics(form, 0).into_iter().enumerate() {
        out.ranked(Rule::Certificate, rank, tactic);
    }
    Ok(out.0)
}
