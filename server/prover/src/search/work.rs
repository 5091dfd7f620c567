//! One piece of work on one goal, done by Lean or by the solver.

use std::time::Duration;

use tiller_lean::{Limits, Premise, Shape, State, Trial};
use tiller_sos::Outcome;
use tokio::time::Instant;

use super::context::Context;
use crate::candidates::{self, Borrowed, Candidate};
use crate::certificate::{self, Certified, Reading};
use crate::task::Error;

const FIRST_LIMITS: Limits = Limits { heartbeats: 6_000, time: Duration::from_millis(400) };
const FIRST_SOLVING: Duration = Duration::from_millis(100);
/// Work that runs out of time comes back at the next level, with four times as much.
pub const LAST_LEVEL: u32 = 3;

#[derive(Clone)]
pub enum Work {
    Describe,
    SelectPremises,
    Instantiate,
    Borrow,
    Certify { level: u32 },
    Try { candidate: Candidate, level: u32 },
}

pub enum Done {
    Described(Box<Shape>),
    Selected(Vec<Premise>),
    Borrowed(Borrowed),
    Proposed(Vec<Candidate>),
    Unsolved { level: u32 },
    Refuted(tiller_sos::Point),
    Tried { candidate: Candidate, level: u32, trial: Trial, time: Duration },
}

async fn certify(context: &Context<'_>, state: &State, level: u32) -> Result<Done, Error> {
    let reading = Reading::of(state).await?;
    let (start, time) = (Instant::now(), FIRST_SOLVING * 4u32.pow(level));
    Ok(match certificate::solve(&reading.problem, time, 1).await {
        Ok(Outcome::Proved(certificate)) => {
            let certified = Certified { reading, certificate };
            Done::Proposed(
                candidates::from_certificate(certified, state, context.job.toolbox).await?,
            )
        }
        Ok(Outcome::Counterexample(point)) => Done::Refuted(point),
        Ok(Outcome::Unknown(_)) if start.elapsed() >= time => Done::Unsolved { level },
        _ => Done::Proposed(Vec::new()),
    })
}

impl Work {
    pub async fn run(self, context: &Context<'_>, state: State) -> Result<Done, Error> {
        Ok(match self {
            Self::Describe => Done::Described(Box::new(state.shape().await?)),
            Self::SelectPremises => {
                Done::Selected(context.library().await?.premises(&state).await?)
            }
            Self::Instantiate => {
                let instances = context.library().await?.instances(&state).await?;
                Done::Proposed(candidates::from_instances(&instances, context.job.toolbox))
            }
            Self::Borrow => {
                Done::Borrowed(context.library().await?.borrow(context.job.place, &state).await?)
            }
            Self::Certify { level } => certify(context, &state, level).await?,
            Self::Try { mut candidate, level } => {
                let scale = 4u32.pow(level);
                let limits = Limits {
                    heartbeats: FIRST_LIMITS.heartbeats * scale,
                    time: FIRST_LIMITS.time * scale,
                };
                let start = Instant::now();
                let trial = context.try_on(&state, &mut candidate, limits).await?;
                Done::Tried { candidate, level, trial, time: start.elapsed() }
            }
        })
    }
}
