//! A certificate as tactics: a call of `llm_ineq`, or stock tactics.

use std::time::Duration;

use tiller_lean::{Limits, State};
use tiller_sos::{Certificate, Problem};

use super::numerical::Reading;
use super::stock;
use crate::task::Error;

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Call,
    Stock { mathlib: bool },
}

const LIMITS: Limits = Limits { heartbeats: 40_000, time: Duration::from_secs(1) };

pub struct Certified {
    pub reading: Reading,
    pub certificate: Certificate,
}

impl Certified {
    /// The tactics that may prove the goal, the best first, for a block that starts at `column`.
    pub fn tactics(&self, form: Form, column: usize) -> Vec<String> {
        let Reading { problem, additions } = &self.reading;
        let opening = [&problem.opening[..], additions].concat();
        match form {
            Form::Call if additions.is_empty() => vec![self.certificate.tactic(column)],
            Form::Call => {
                let lines = [opening, vec![self.certificate.tactic(column)]].concat();
                vec![lines.join(&format!("\n{}", " ".repeat(column)))]
            }
            Form::Stock { mathlib } => {
                let problem = Problem { opening, ..Problem::clone(problem) };
                stock::proofs(&problem, &self.certificate, column, mathlib)
            }
        }
    }

    /// Drops each added fact that the proof of `state` can do without.
    pub async fn trim(&mut self, state: &State, form: Form) -> Result<(), Error> {
        for position in (0..self.reading.additions.len()).rev() {
            let fact = self.reading.additions.remove(position);
            let tactic = self.tactics(form, 0).into_iter().next().unwrap_or_default();
            if !state.attempt(&tactic, LIMITS, &[]).await?.closes() {
                self.reading.additions.insert(position, fact);
            }
        }
        Ok(())
    }
}
