//! A step that is worth trying, with the rule that proposed it.

use tiller_lean::{Error, Limits, State, Trial};

use super::rules::{Kind, Rule};
use crate::text::{Step, Tactic};

#[derive(Debug, Clone)]
pub struct Candidate {
    pub step: Step,
    pub rule: Rule,
    /// How much less likely it is than the rule's best, as a logarithm.
    pub doubt: f32,
}

impl Candidate {
    pub fn cost(&self) -> f32 {
        let costs = self.rule.costs();
        costs.cost + costs.slope * self.doubt
    }

    pub fn is_from_model(&self) -> bool {
        self.rule == Rule::Model
    }

    fn is_borrowed_proof(&self) -> bool {
        matches!(self.rule, Rule::AnalogousProof | Rule::SimilarProof | Rule::SiblingProof)
    }

    /// Runs it, and becomes what ran: what `exact?` found, a list less a name that Lean refuses, or
    /// a chain of rewrites or a borrowed proof up to the step that fails.
    pub async fn attempt(
        &mut self,
        state: &State,
        limits: Limits,
        banned: &[String],
    ) -> Result<Trial, Error> {
        let mut searched = false;
        loop {
            let tactic = &self.step.tactic;
            let is_chain = matches!(tactic, Tactic::Call { name, .. } if name.contains("rw"));
            self.step.tactic = match state.attempt(&tactic.to_string(), limits, banned).await? {
                Trial::Suggested { tactic } if !std::mem::replace(&mut searched, true) => {
                    Tactic::read(&tactic)
                }
                Trial::Failed { offset: Some(offset), .. }
                    if self.is_borrowed_proof()
                        && tactic.lemma_at(offset).is_none()
                        && let Some(start) = tactic.steps_before(offset) =>
                {
                    start
                }
                Trial::Failed { offset: Some(offset), .. }
                    if is_chain && let Some(refused @ 1..) = tactic.lemma_at(offset) =>
                {
                    tactic.with_lemmas(&|position| position < refused)
                }
                Trial::Failed { offset: Some(offset), .. }
                    if !is_chain
                        && tactic.lemmas().len() > 1
                        && let Some(refused) = tactic.lemma_at(offset) =>
                {
                    tactic.with_lemmas(&|position| position != refused)
                }
                // Where `ring` or `aesop` only makes progress, it leaves a message in the user's file.
                Trial::Advanced { states }
                    if !states.is_empty() && self.rule.costs().kind == Kind::Closes =>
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

#[derive(Default)]
pub struct Proposals(pub Vec<Candidate>);

impl Proposals {
    pub fn add(&mut self, rule: Rule, tactic: impl Into<Tactic>) {
        self.ranked(rule, 0, tactic);
    }

    /// Doubt grows slowly: the tenth that fits is still a fair bet.
    pub fn ranked(&mut self, rule: Rule, rank: usize, tactic: impl Into<Tactic>) {
        self.0.push(Candidate { step: Step::plain(tactic), rule, doubt: (1.0 + rank as f32).ln() });
    }
}
