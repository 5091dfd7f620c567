//! What the attempts at one place share, and how they end.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use futures::stream::BoxStream;
use futures::{FutureExt, StreamExt, stream};
use tiller_lean::{Limits, State, Trial};
use tokio::sync::OnceCell;

use super::suspects::Suspects;
use crate::candidates::{self, Candidate, Library};
use crate::check::Job;
use crate::resources::Model;
use crate::task::{Error, Progress, SearchSettings};
use crate::text::Script;

pub enum End {
    Proof(Script),
    False(tiller_sos::Point),
    Exhausted,
}

pub struct Context<'a> {
    pub job: Job<'a>,
    pub settings: SearchSettings,
    pub model: Arc<Model>,
    /// Declarations that turned out to rest on `sorry` or an axiom.
    pub banned: Vec<String>,
    /// Whether the solver has yet to see the place's own goal.
    pub solves_root: bool,
    suspects: &'a Suspects,
    library: OnceCell<Library>,
    draws: AtomicU64,
}

impl<'a> Context<'a> {
    pub fn new(job: Job<'a>, suspects: &'a Suspects, solves_root: bool) -> Self {
        let (settings, model) = (job.prover.settings().search, job.prover.model());
        if settings.builtin {
            drop(job.place.spot.document.worker.index());
        }
        Self {
            job,
            settings,
            model,
            banned: Vec::new(),
            solves_root,
            suspects,
            library: OnceCell::new(),
            draws: 0.into(),
        }
    }

    /// The index belongs to the imports, so the goal's clock waits for it.
    pub(super) async fn library(&self) -> Result<&Library, Error> {
        let Job { place, clock, report, .. } = self.job;
        let load = async || {
            let index = || place.spot.document.worker.index();
            if index().now_or_never().is_none() {
                report(Progress::Indexing);
            }
            Library::at(place, clock.aside(index()).await).await
        };
        Ok(self.library.get_or_try_init(load).await?)
    }

    /// Each sample's candidates as the model ends it, then an error if there was one.
    pub(super) fn ask_model(
        &'a self,
        state: State,
        path: Vec<String>,
        premises: Vec<String>,
        samples: usize,
    ) -> BoxStream<'a, Result<Vec<Candidate>, String>> {
        let proposals = async move {
            let request = candidates::model::request(
                self.job.place,
                &state,
                &path,
                &premises,
                &self.settings,
            )
            .await;
            let proposals = request.ok().map(|mut request| {
                request.informal.clone_from(&self.job.task.informal);
                (request.seed, request.samples) =
                    (self.draws.fetch_add(1, Ordering::Relaxed), samples);
                self.model.propose(request)
            });
            stream::iter(proposals).flatten()
        };
        proposals
            .flatten_stream()
            .map(|proposed| proposed.map(candidates::model::from_proposal))
            .boxed()
    }

    pub(super) fn report(&self, tried: usize, states: usize) {
        let spent = self.job.clock.elapsed().div_duration_f64(self.job.clock.timeout);
        (self.job.report)(Progress::Searching { tried, states, spent });
    }

    pub(super) async fn try_on(
        &self,
        state: &State,
        candidate: &mut Candidate,
        limits: Limits,
    ) -> Result<Trial, Error> {
        let Some(_running) = self.suspects.admit(candidate.step.tactic.to_string()) else {
            return Ok(Trial::Failed {
                message: "it may have stopped the worker".to_owned(),
                offset: None,
            });
        };
        Ok(candidate
            .attempt(state, limits, &self.banned)
            .await
            .inspect_err(|_| self.suspects.blame_running())?)
    }
}
