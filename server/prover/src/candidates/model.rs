//! What the model is told of a state, and its answers as candidates.

use tiller_lean::{Error, State};
use tiller_model::{Proposal, Request};

use super::candidate::Candidate;
use super::rules::Rule;
use crate::check::Place;
use crate::task::SearchSettings;
use crate::text::{Step, Tactic};

/// `path` leads from the place to the state.
pub async fn request(
    place: &Place,
    state: &State,
    path: &[String],
    premises: &[String],
    settings: &SearchSettings,
) -> Result<Request, Error> {
    let (above, start) = place.text_above();
    let written = above[start..].split_once(":= by").map_or("", |(_, tactics)| tactics.trim());
    Ok(Request {
        goal: state.print().await?,
        name: place.hole.name.clone(),
        proof_before: [&[written.to_owned()], path].concat().join("\n").trim().to_owned(),
        premises: premises.iter().take(8).cloned().collect(),
        samples: settings.samples,
        thoughts: settings.thoughts,
        ..Request::default()
    })
}

/// A whole proof is also worth each of its prefixes, the longest first.
pub fn from_proposal(proposal: Proposal) -> Vec<Candidate> {
    let tactic = proposal.tactic.trim_end();
    let starts_step = |&(at, _): &(usize, &str)| !tactic[at + 1..].starts_with([' ', '|', '\n']);
    let cuts = tactic.rmatch_indices('\n').filter(|cut| proposal.whole_proof && starts_step(cut));
    let ends = [tactic.len()].into_iter().chain(cuts.map(|(at, _)| at));
    let candidate = |(i, end): (usize, usize)| Candidate {
        step: Step {
            tactic: Tactic::read(tactic[..end].trim_end()),
            thought: proposal.thought.clone(),
        },
        rule: Rule::Model,
        doubt: 0.1 * i as f32 - proposal.logprob.min(0.0),
    };
    ends.enumerate().map(candidate).collect()
}
