//! The two sources of certificates, alone or against each other.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures::future::{Either, select};
use tiller_sos::{Outcome, Problem};

use super::conjecturer::{Miss, conjecture, give_way};
use super::numerical::solve;
use crate::resources::Prover;
use crate::task::{Origin, Progress, Reporter, cores};

/// The numerical source settles most goals within this, and the model is then never even loaded.
const HEAD_START: Duration = Duration::from_millis(100);

/// The text says why a source gave no outcome at all.
type Answer = Result<(Outcome, Origin), String>;

/// The model's answer counts if it comes first, or if the numerical source leaves the problem open.
async fn first_settled(
    numerical: impl Future<Output = Answer>,
    conjectured: impl Future<Output = Answer>,
) -> Answer {
    match select(pin!(numerical), pin!(conjectured)).await {
        Either::Left((open @ (Ok((Outcome::Unknown(_), _)) | Err(_)), model)) => {
            model.await.or(open)
        }
        Either::Left((settled, _)) | Either::Right((settled @ Ok(_), _)) => settled,
        Either::Right((Err(_), numerical)) => numerical.await,
    }
}

/// The answer of the source that is asked for, or else of whichever settles the problem first.
pub async fn answer(
    prover: &Prover,
    problem: &Arc<Problem>,
    only: Option<Origin>,
    time: Duration,
    report: Reporter<'_>,
) -> Answer {
    let numerical = async { Ok((solve(problem, time, cores()).await?, Origin::Numerical)) };
    let of_model = |found: Result<_, Miss>| match found {
        Ok(certificate) => Ok((Outcome::Proved(certificate), Origin::Model)),
        Err(miss) => Err(miss.to_string()),
    };
    match only {
        Some(Origin::Model) => of_model(conjecture(prover, problem, time, || {}).await),
        None if prover.settings().conjecturer.model.is_set() => {
            let conjectured = async {
                tokio::time::sleep(HEAD_START.min(time)).await;
                let found =
                    conjecture(prover, problem, time.saturating_sub(HEAD_START), give_way).await;
                if let Err(failure @ Miss::Failed(_)) = &found {
                    report(Progress::ModelFailed(failure.to_string()));
                }
                of_model(found)
            };
            first_settled(numerical, conjectured).await
        }
        _ => numerical.await,
    }
}

#[cfg(test)]
mod tests {
    use tiller_sos::{Point, Reason};

    use super::*;

    /// Answers after so many turns of the runtime.
    async fn after<T>(turns: u32, answer: T) -> T {
        for _ in 0..turns {
            tokio::task::yield_now().await;
        }
        answer
    }

    #[tokio::test]
    async fn the_first_source_to_settle_the_problem_wins() {
        let settled = Outcome::Counterexample(Point(Vec::new()));
        let open = Outcome::Unknown(Reason::Cancelled);
        let cases = [
            ((1, &settled), (9, true), Origin::Numerical),
            ((9, &settled), (1, true), Origin::Model),
            ((9, &settled), (1, false), Origin::Numerical),
            ((1, &open), (9, true), Origin::Model),
            ((1, &open), (9, false), Origin::Numerical),
        ];
        for ((own_turns, outcome), (model_turns, succeeds), winner) in cases {
            let numerical = after(own_turns, Ok((outcome.clone(), Origin::Numerical)));
            let guess = succeeds.then(|| (settled.clone(), Origin::Model)).ok_or(String::new());
            assert_eq!(
                first_settled(numerical, after(model_turns, guess)).await.unwrap().1,
                winner
            );
        }
    }
}
