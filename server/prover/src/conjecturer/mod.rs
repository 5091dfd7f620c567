//! A model as a source of certificates: it guesses the squares, and the solver makes them exact.

mod training;

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures::future::{Either, select};
use serde::{Deserialize, Serialize};
use tiller_model::{Request, Settings as ModelSettings};
use tiller_sos::synth::{self, Conjecture, Goal, Refinement};
use tiller_sos::{Budget, Outcome, Problem};
use tokio::time::{Instant, sleep, sleep_until, timeout_at};
pub use training::{History, Plan, Stage, Start, Training, TrainingError};

use crate::model::Stop;
use crate::prove::Reporter;
use crate::{Progress, Prover, inequality};

/// The numerical source settles most goals within this, and the model is then never even loaded.
const HEAD_START: Duration = Duration::from_millis(100);

/// Where a certificate comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Numerical,
    Model,
}

#[derive(Debug, Clone, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// With one, the model source races the numerical source.
    pub model: ModelSettings,
    /// K: conjectures for each goal.
    pub samples: usize,
    /// How many of them are refined, the least error first.
    pub best: usize,
    pub refinements: Vec<Refinement>,
}

impl Default for Settings {
    fn default() -> Self {
        let refinements = vec![Refinement::GaussNewton, Refinement::Semidefinite];
        Self { model: ModelSettings::default(), samples: 32, best: 8, refinements }
    }
}

/// The settings under which a model's "tactic" is one line of squares, and its "goal" a polynomial.
fn for_conjectures(own: ModelSettings) -> ModelSettings {
    ModelSettings {
        preset: Some("few-shot".into()),
        template: own.template.or_else(|| Some(synth::prompt("{goal}"))),
        stop: own.stop.or_else(|| Some(vec!["\n".into()])),
        temperature: own.temperature.or(Some(1.0)),
        max_tokens: own.max_tokens.or(Some(512)),
        strength: own.strength.or(own.vector.is_none().then_some(0.0)),
        ..own
    }
}

/// The tactic model, less all that suits it to tactics.
fn untuned(tactics: ModelSettings) -> ModelSettings {
    let ModelSettings { name, device, precision, threads, server, key_variable, timeout, .. } =
        tactics;
    ModelSettings {
        name,
        device,
        precision,
        threads,
        server,
        key_variable,
        timeout,
        ..<_>::default()
    }
}

type Answer = (Outcome, Origin);

#[derive(Debug, thiserror::Error)]
pub(crate) enum Miss {
    #[error("the model source takes only a polynomial inequality of even degree")]
    Unsuited,
    #[error("none of the model's {0} conjectures led to a certificate")]
    Inexact(usize),
    #[error("out of time, with no certificate from the model")]
    OutOfTime,
    #[error("the conjecturer failed: {0}")]
    Failed(#[from] tiller_model::Error),
}

/// Has this thread, and those that it starts, take only the processor time that others leave.
fn give_way() {
    // Elsewhere a priority belongs to the whole process.
    #[cfg(target_os = "linux")]
    // SAFETY: the call takes a number and touches no memory.
    unsafe {
        libc::nice(19);
    }
}

/// The model's answer counts if it comes first, or if the numerical source leaves the problem open.
async fn first_settled(
    numerical: impl Future<Output = Answer>,
    conjectured: impl Future<Output = Result<Answer, Miss>>,
) -> Answer {
    match select(pin!(numerical), pin!(conjectured)).await {
        Either::Left((open @ (Outcome::Unknown(_), _), model)) => model.await.unwrap_or(open),
        Either::Left((settled, _)) | Either::Right((Ok(settled), _)) => settled,
        Either::Right((Err(_), numerical)) => numerical.await,
    }
}

impl Prover {
    /// The answer of the source that is asked for, or else of whichever settles the problem first.
    pub(crate) async fn race(
        &self,
        problem: &Arc<Problem>,
        only: Option<Origin>,
        deadline: Instant,
        report: Reporter<'_>,
    ) -> Result<Answer, Miss> {
        let solving = inequality::solve(problem, deadline, crate::cores());
        let numerical = async { (solving.await, Origin::Numerical) };
        let crate::Settings { conjecturer: mut settings, model, .. } = self.settings();
        if only == Some(Origin::Model) {
            if !settings.model.is_set() {
                settings.model = untuned(model);
            }
            return self.conjecture(problem, settings, deadline, || {}).await;
        }
        if only == Some(Origin::Numerical) || !settings.model.is_set() {
            return Ok(numerical.await);
        }
        let conjectured = async {
            sleep_until(deadline.min(Instant::now() + HEAD_START)).await;
            let found = self.conjecture(problem, settings, deadline, give_way).await;
            if let Err(failure @ Miss::Failed(_)) = &found {
                report(Progress::ModelFailed(failure.to_string()));
            }
            found
        };
        Ok(first_settled(numerical, conjectured).await)
    }

    /// `prepare` runs first on the thread that does the work.
    async fn conjecture(
        &self,
        problem: &Arc<Problem>,
        settings: Settings,
        deadline: Instant,
        prepare: fn(),
    ) -> Result<Answer, Miss> {
        let (problem, loaded) = (Arc::clone(problem), self.conjecturer.clone());
        let (sampling, refining) = (Stop::default(), Stop::default());
        let (enough, cancel) = (Arc::clone(&sampling.0), Arc::clone(&refining.0));
        let work = move || {
            let goal = Goal::of(&problem).ok_or(Miss::Unsuited)?;
            let Settings { model, samples, best, refinements } = settings;
            let request = Request { goal: goal.target.to_string(), samples, ..Request::default() };
            let mut conjectures = Vec::new();
            loaded.engine(&for_conjectures(model))?.propose(&request, &enough, &mut |answer| {
                conjectures.extend(Conjecture::read(&answer.tactic));
            })?;
            let budget = Budget { deadline: deadline.into_std(), cancel, threads: 1 };
            goal.prove(&conjectures, best, &refinements, &budget)
                .ok_or(Miss::Inexact(conjectures.len()))
        };
        let (sender, receiver) = tokio::sync::oneshot::channel();
        // Not one of the runtime's threads, which would keep a lowered priority.
        std::thread::spawn(move || {
            prepare();
            sender.send(work()).ok();
        });
        // A slow model's first conjectures still get a fifth of the time.
        let cut_short = async move {
            sleep(deadline.saturating_duration_since(Instant::now()).mul_f32(0.8)).await;
            drop(sampling);
            std::future::pending().await
        };
        let found = tokio::select! {
            found = timeout_at(deadline, receiver) => found.map_err(|_| Miss::OutOfTime)?,
            never = cut_short => never,
        };
        Ok((Outcome::Proved(found.expect("the conjecturer does not panic")?), Origin::Model))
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
            let numerical = after(own_turns, (outcome.clone(), Origin::Numerical));
            let guess = succeeds.then(|| (settled.clone(), Origin::Model)).ok_or(Miss::Unsuited);
            assert_eq!(first_settled(numerical, after(model_turns, guess)).await.1, winner);
        }
    }
}
