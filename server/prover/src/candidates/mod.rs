//! Tactics worth trying on a goal, each with a cost: roughly, minus the logarithm of its chance to
//! help for each unit of time that it takes.

mod arithmetic;
mod closers;
mod premises;
mod structure;

use std::ops::Range;

pub use premises::{PREMISES, from_premises};
use tiller_lean::{Error, Limits, Premise, Shape, State, Trial};
use tiller_model::Request;
use tiller_sos::{Certificate, Problem};

use crate::SearchSettings;
use crate::place::Place;
use crate::script::Step;

#[derive(Debug, Clone)]
pub struct Candidate {
    pub step: Step,
    pub cost: f32,
    /// It loses nothing, so the goals that it leaves are as promising as the one it ran on.
    pub is_safe: bool,
    pub is_from_model: bool,
}

/// The entries of the last `[…]` of a one-line tactic.
pub fn list_entries(tactic: &str) -> Vec<Range<usize>> {
    let Some((head, list)) = tactic.split_once(" [").filter(|_| !tactic.contains('\n')) else {
        return Vec::new();
    };
    let (mut entries, mut start, mut depth) = (Vec::new(), head.len() + 2, 0);
    for (at, c) in list.char_indices().map(|(at, c)| (at + head.len() + 2, c)) {
        match c {
            '(' | '[' | '⟨' => depth += 1,
            ',' | ']' if depth == 0 => {
                entries.push(start..at);
                start = at + 1;
                if c == ']' {
                    return entries;
                }
            }
            ')' | ']' | '⟩' => depth -= 1,
            _ => {}
        }
    }
    Vec::new()
}

/// The tactic with only those entries of its list whose positions `keep` accepts.
pub fn with_entries(tactic: &str, keep: impl Fn(usize) -> bool) -> String {
    let entries = list_entries(tactic);
    let (Some(first), Some(last)) = (entries.first(), entries.last()) else {
        return tactic.to_owned();
    };
    let kept = entries.iter().enumerate().filter(|&(i, _)| keep(i));
    let kept: Vec<_> = kept.map(|(_, entry)| tactic[entry.clone()].trim()).collect();
    let list = if kept.is_empty() { String::new() } else { format!(" [{}]", kept.join(", ")) };
    format!("{}{list}{}", &tactic[..first.start - 2], &tactic[last.end + 1..])
}

impl Candidate {
    pub fn from_model(step: Step, cost: f32) -> Self {
        Self { step, cost, is_safe: false, is_from_model: true }
    }

    /// Runs it, and becomes what ran: what `exact?` found, or a list less a name that Lean refuses.
    pub async fn attempt(
        &mut self,
        state: &State,
        limits: Limits,
        banned: &[String],
    ) -> Result<Trial, Error> {
        let mut searched = false;
        loop {
            let tactic = &self.step.tactic;
            self.step.tactic = match state.attempt(tactic, limits, banned).await? {
                Trial::Suggested { tactic } if !std::mem::replace(&mut searched, true) => tactic,
                trial @ Trial::Failed { offset: Some(offset), .. } if !tactic.starts_with("rw") => {
                    let entries = list_entries(tactic);
                    match entries.iter().position(|entry| entry.contains(&offset)) {
                        Some(refused) if entries.len() > 1 => {
                            with_entries(tactic, |i| i != refused)
                        }
                        _ => return Ok(trial),
                    }
                }
                // Where `ring` fails it runs `ring_nf`, and leaves a message in the user's file.
                Trial::Advanced { states }
                    if !states.is_empty() && matches!(&**tactic, "ring" | "abel") =>
                {
                    return Ok(Trial::Failed {
                        message: "it does not close the goal".to_owned(),
                        offset: None,
                    });
                }
                trial => return Ok(trial),
            };
        }
    }
}

/// Which of the tactics that need an import a file has.
pub struct Scope(Vec<String>);

impl Scope {
    const CALL: &str = "llm_ineq 0";
    const OPTIONAL: [&str; 16] = [
        Self::CALL,
        "grind",
        "ring",
        "ring_nf",
        "linarith",
        "nlinarith",
        "norm_num",
        "positivity",
        "aesop",
        "tauto",
        "field_simp",
        "gcongr",
        "fun_prop",
        "abel",
        "group",
        "interval_cases n",
    ];

    pub async fn at(state: &State) -> Result<Self, Error> {
        state.in_scope(&Self::OPTIONAL).await.map(Self)
    }

    pub fn has(&self, tactic: &str) -> bool {
        self.0.iter().any(|known| known.split(' ').next() == Some(tactic))
    }

    pub fn has_library(&self) -> bool {
        self.has("llm_ineq")
    }
}

#[derive(Default)]
struct Proposals(Vec<Candidate>);

impl Proposals {
    fn add(&mut self, cost: f32, tactic: impl Into<String>) {
        self.0.push(Candidate {
            step: Step::plain(tactic),
            cost,
            is_safe: false,
            is_from_model: false,
        });
    }

    fn add_safe(&mut self, cost: f32, tactic: impl Into<String>) {
        self.0.push(Candidate {
            step: Step::plain(tactic),
            cost,
            is_safe: true,
            is_from_model: false,
        });
    }
}

/// The step that names a goal's inaccessible hypotheses, so that later steps can speak of them.
pub fn naming(shape: &Shape) -> Option<Candidate> {
    let step = Step::plain(format!("rename_i {}", shape.unnamed.join(" ")));
    (!shape.unnamed.is_empty()).then_some(Candidate {
        step,
        cost: 0.0,
        is_safe: true,
        is_from_model: false,
    })
}

pub fn from_shape(shape: &Shape, scope: &Scope) -> Vec<Candidate> {
    let mut proposals = Proposals::default();
    closers::propose(shape, scope, &mut proposals);
    structure::propose(shape, &mut proposals);
    arithmetic::propose(shape, scope, &mut proposals);
    proposals.0
}

pub fn may_be_inequality(shape: &Shape) -> bool {
    match shape.head.as_str() {
        "LE.le" | "LT.lt" | "GE.ge" | "GT.gt" | "False" => true,
        "Eq" | "Ne" => ["Rat", "Real", "Int"].contains(&shape.carrier.as_str()),
        _ => false,
    }
}

pub fn from_certificate(
    problem: &Problem,
    certificate: &Certificate,
    scope: &Scope,
) -> Vec<Candidate> {
    let mut proposals = Proposals::default();
    for (i, tactic) in
        crate::inequality::tactics(problem, certificate, scope, 0).into_iter().enumerate()
    {
        proposals.add(0.1 * i as f32, tactic);
    }
    proposals.0
}

/// What the model is told of a state.
pub fn request(
    place: &Place,
    state: &State,
    premises: &[Premise],
    settings: &SearchSettings,
) -> Request {
    let tactics = place.text_before().split_once(":= by").map_or("", |(_, tactics)| tactics.trim());
    Request {
        goal: state.text().to_owned(),
        name: place.name.clone(),
        proof_before: tactics.to_owned(),
        premises: premises.iter().take(8).map(|premise| premise.name.clone()).collect(),
        samples: settings.samples,
        thoughts: settings.thoughts,
        ..Request::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_leave_a_list() {
        let tactic = "simp [a, f ⟨b, c⟩, xs[0]] at h";
        assert_eq!(with_entries(tactic, |i| i != 1), "simp [a, xs[0]] at h");
        assert_eq!(with_entries(tactic, |_| false), "simp at h");
    }
}
