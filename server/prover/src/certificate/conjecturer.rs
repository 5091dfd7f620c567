//! A model as a source of certificates: it guesses the squares, and the solver makes them exact.

use std::sync::Arc;
use std::time::Duration;

use tiller_model::{Request, Settings as ModelSettings};
use tiller_sos::synth::{self, Conjecture, Goal};
use tiller_sos::{Budget, Certificate, Problem};
use tokio::time::{Instant, sleep, timeout_at};

use crate::resources::{Prover, Stop};
use crate::task::{ConjecturerSettings, Settings};

/// The settings under which a model's "tactic" is one line of squares, and its "goal" a polynomial.
pub fn for_conjectures(own: ModelSettings) -> ModelSettings {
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

#[derive(Debug, thiserror::Error)]
pub enum Miss {
    #[error("the model source takes only a polynomial inequality of even degree")]
    Unsuited,
    #[error("none of the model's {0} conjectures led to a certificate")]
    Inexact(usize),
    #[error("out of time, with no certificate from the model")]
    OutOfTime,
    #[error("the conjecturer met a fault of its own: please report this goal")]
    Panicked,
    #[error("the conjecturer failed: {0}")]
    Failed(#[from] tiller_model::Error),
}

/// Has this thread, and those that it starts, take only the processor time that others leave.
pub fn give_way() {
    // Elsewhere a priority belongs to the whole process.
    #[cfg(target_os = "linux")]
    // SAFETY: the call takes a number and touches no memory.
    unsafe {
        libc::nice(19);
    }
}

/// With no model of its own, it takes the tactic model. `prepare` runs first on the thread that works.
pub async fn conjecture(
    prover: &Prover,
    problem: &Arc<Problem>,
    time: Duration,
    prepare: fn(),
) -> Result<Certificate, Miss> {
    let Settings { conjecturer, model: tactic_model, .. } = prover.settings();
    let ConjecturerSettings { model, samples, best, refinements } = conjecturer;
    let model = for_conjectures(if model.is_set() { model } else { untuned(tactic_model) });
    let (problem, loaded, deadline) =
        (Arc::clone(problem), prover.conjecturer.clone(), Instant::now() + time);
    let (sampling, refining) = (Stop::default(), Stop::default());
    let (enough, cancel) = (sampling.flag(), refining.flag());
    let work = move || {
        let goal = Goal::of(&problem).ok_or(Miss::Unsuited)?;
        let request = Request { goal: goal.target.to_string(), samples, ..Request::default() };
        let mut conjectures = Vec::new();
        loaded.engine(&model)?.propose(&request, &enough, &mut |answer| {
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
        sleep(time.mul_f32(0.8)).await;
        drop(sampling);
        std::future::pending().await
    };
    tokio::select! {
        found = timeout_at(deadline, receiver) => found.map_err(|_| Miss::OutOfTime)?.map_err(|_| Miss::Panicked)?,
        never = cut_short => never,
    }
}
