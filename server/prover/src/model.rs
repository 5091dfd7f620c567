//! The configured model: loaded at its first use, and asked on a thread of its own.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use futures::Stream;
use tiller_model::{Engine, Proposal, Request, Settings};

use crate::candidates::Candidate;
use crate::script::Step;

/// Tells blocking work to stop when it is dropped.
#[derive(Default)]
pub struct Stop(pub Arc<AtomicBool>);

impl Drop for Stop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// The engine that was last asked for, with its settings.
#[derive(Clone, Default)]
pub struct Loaded(Arc<Mutex<Option<Configured>>>);

type Configured = (Settings, Arc<Engine>);

impl Loaded {
    /// A failure is not kept: the user may mend its cause before the next request.
    pub fn engine(&self, settings: &Settings) -> Result<Arc<Engine>, tiller_model::Error> {
        let mut last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let engine = match last.take().filter(|(old, _)| old == settings) {
            Some((_, engine)) => engine,
            None => Arc::new(Engine::load(settings)?),
        };
        *last = Some((settings.clone(), Arc::clone(&engine)));
        Ok(engine)
    }
}

pub struct Model {
    settings: Settings,
    loaded: Loaded,
}

/// A whole proof is also worth each of its prefixes, the longest first.
fn candidates(proposal: Proposal) -> Vec<Candidate> {
    let cost = -proposal.logprob.min(0.0);
    let tactic = proposal.tactic.trim_end();
    let starts_step = |&(at, _): &(usize, &str)| !tactic[at + 1..].starts_with([' ', '|', '\n']);
    let cuts = tactic.rmatch_indices('\n').filter(|cut| proposal.whole_proof && starts_step(cut));
    let ends = [tactic.len()].into_iter().chain(cuts.map(|(at, _)| at));
    let candidate = |(i, end): (usize, usize)| {
        let step =
            Step { tactic: tactic[..end].trim_end().to_owned(), thought: proposal.thought.clone() };
        Candidate::from_model(step, cost + 0.1 * i as f32)
    };
    ends.enumerate().map(candidate).collect()
}

impl Model {
    pub fn new(settings: Settings) -> Self {
        Self { settings, loaded: Loaded::default() }
    }

    pub fn is_set(&self) -> bool {
        self.settings.is_set()
    }

    /// Each sample's candidates as the model ends it, then an error if there was one.
    pub fn propose(
        self: &Arc<Self>,
        request: Request,
    ) -> impl Stream<Item = Result<Vec<Candidate>, String>> + Unpin + use<> {
        let (sender, mut receiver) = tokio::sync::mpsc::unbounded_channel();
        let (model, stop) = (Arc::clone(self), Stop::default());
        let stopped = Arc::clone(&stop.0);
        tokio::task::spawn_blocking(move || {
            let mut emit = |proposal| drop(sender.send(Ok(candidates(proposal))));
            let result = model
                .loaded
                .engine(&model.settings)
                .and_then(|e| e.propose(&request, &stopped, &mut emit));
            if let Err(error) = result {
                sender.send(Err(error.to_string())).ok();
            }
        });
        futures::stream::poll_fn(move |context| {
            let _held = &stop;
            receiver.poll_recv(context)
        })
    }
}
