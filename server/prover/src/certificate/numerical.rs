//! A goal as a polynomial problem, and the solver's answer to it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::Deserialize;
use tiller_lean::State;
use tiller_sos::problem::Carrier;
use tiller_sos::{Budget, Outcome, Problem, Relation};

use crate::resources::Stop;
use crate::task::Error;

/// A goal as `llm_ineq` reads it, once `additions` have stated what the context only implies.
#[derive(Clone)]
pub struct Reading {
    pub problem: Arc<Problem>,
    pub additions: Vec<String>,
}

#[derive(Deserialize)]
struct Answer {
    #[serde(flatten)]
    problem: Problem,
    additions: Vec<String>,
}

impl Reading {
    pub async fn of(state: &State) -> Result<Self, Error> {
        match state.problem().await {
            Ok(Answer { problem, additions }) => Ok(Self { problem: Arc::new(problem), additions }),
            Err(tiller_lean::Error::Refused(cause)) => Err(Error::NotAnInequality(
                cause.lines().next().unwrap_or_default().trim_end_matches(['.', ':']).to_owned(),
            )),
            Err(error) => Err(error.into()),
        }
    }

    /// Of equations, of `False`, and on ℕ and ℤ, `grind` and `omega` settle most, and in fewer words.
    pub fn is_plain(&self) -> bool {
        let Problem { carrier, goals, .. } = &*self.problem;
        *carrier != Carrier::Integers
            && goals.iter().all(|goal| {
                matches!(goal.rel, Relation::Less | Relation::AtMost) && goal.lhs != goal.rhs
            })
    }
}

/// A panic of the solver is an error for this problem alone.
pub async fn solve(
    problem: &Arc<Problem>,
    time: Duration,
    threads: usize,
) -> Result<Outcome, String> {
    let (problem, stop) = (Arc::clone(problem), Stop::default());
    let budget = Budget { deadline: Instant::now() + time, cancel: stop.flag(), threads };
    let solving = tokio::task::spawn_blocking(move || tiller_sos::solve(&problem, &budget));
    solving
        .await
        .map_err(|_| "the solver met a fault of its own: please report this goal".to_owned())
}
