//! The configured model: loaded at its first use, and asked on a thread of its own.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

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

pub struct Model {
    settings: Settings,
    engine: OnceLock<Result<Engine, String>>,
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
        Self { settings, engine: OnceLock::new() }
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
            let load = || Engine::load(&model.settings).map_err(|error| error.to_string());
            let result =
                model.engine.get_or_init(load).as_ref().map_err(String::clone).and_then(|engine| {
                    let mut emit = |proposal| drop(sender.send(Ok(candidates(proposal))));
                    engine.propose(&request, &stopped, &mut emit).map_err(|error| error.to_string())
                });
            if let Err(message) = result {
                sender.send(Err(message)).ok();
            }
        });
        futures::stream::poll_fn(move |context| {
            let _held = &stop;
            receiver.poll_recv(context)
        })
    }
}
