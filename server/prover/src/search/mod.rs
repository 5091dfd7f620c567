//! "Search for a proof": attempts at each state of a place, until Lean's recheck accepts one.

mod best_first;
mod graph;
mod polish;
mod sampling;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use best_first::BestFirst;
use graph::Graph;
use tiller_lean::{Limits, Premise, State, Trial};
use tiller_model::Request;
use tokio::time::{Instant, timeout_at};

use crate::candidates::{self, Candidate, Scope};
use crate::model::Model;
use crate::place::{Draft, Place, for_each_state};
use crate::prove::{Deadline, Reporter};
use crate::script::Script;
use crate::{Error, Outcome, Progress, Prover, SearchSettings, Strategy, Task};

const POLISH_TIME: Duration = Duration::from_millis(1500);

/// What the attempts at one place share.
struct Context<'a> {
    place: &'a Place,
    scope: &'a Scope,
    task: &'a Task,
    settings: SearchSettings,
    model: Arc<Model>,
    deadline: Deadline,
    report: Reporter<'a>,
    /// Declarations that turned out to rest on `sorry` or an axiom.
    banned: Vec<String>,
    draws: AtomicU64,
    /// The tactics that were running when an earlier worker stopped.
    suspects: Vec<String>,
    running: &'a Running,
}

/// The tactics that Lean has not answered for. One of them is to blame if the worker stops.
pub(crate) type Running = Mutex<Vec<String>>;

enum End {
    Proof(Script),
    /// The counterexample.
    False(String),
    Exhausted,
    OutOfTime,
}

/// One attempt at one state.
enum Attempt<'a> {
    BestFirst(Box<BestFirst<'a>>),
    Sampling(&'a Context<'a>, Graph),
}

impl<'a> Attempt<'a> {
    fn new(context: &'a Context<'a>, state: &State) -> Self {
        let graph = Graph::new(state.clone());
        match context.settings.strategy {
            Strategy::Sampling if context.model.is_set() => Self::Sampling(context, graph),
            _ => Self::BestFirst(Box::new(BestFirst::new(context, graph))),
        }
    }

    async fn run(&mut self) -> Result<End, Error> {
        match self {
            Self::BestFirst(search) => search.run().await,
            Self::Sampling(context, graph) => sampling::run(context, graph).await,
        }
    }

    /// Frees the cores for Lean's recheck.
    fn pause(&mut self) {
        if let Self::BestFirst(search) = self {
            search.pause();
        }
    }

    fn refuse_last(&mut self) {
        match self {
            Self::BestFirst(search) => {
                let opened = search.graph.refuse_last();
                search.open(opened);
            }
            Self::Sampling(_, graph) => drop(graph.refuse_last()),
        }
    }

    fn partial_proof(&self) -> Option<Script> {
        match self {
            Self::BestFirst(search) => search.graph.partial_proof(),
            Self::Sampling(_, graph) => graph.partial_proof(),
        }
    }
}

impl Context<'_> {
    fn request(&self, state: &State, path: &[&str], premises: &[Premise]) -> Request {
        let mut request = candidates::request(self.place, state, premises, &self.settings);
        request.proof_before =
            [&[request.proof_before.as_str()], path].concat().join("\n").trim().to_owned();
        request.informal.clone_from(&self.task.informal);
        request.seed = self.draws.fetch_add(1, Ordering::Relaxed);
        request
    }

    async fn try_on(
        &self,
        state: &State,
        candidate: &mut Candidate,
        limits: Limits,
    ) -> Result<Trial, Error> {
        let tactic = candidate.step.tactic.clone();
        if self.suspects.contains(&tactic) {
            return Ok(Trial::Failed {
                message: "it may have stopped the worker".to_owned(),
                offset: None,
            });
        }
        self.running.lock().unwrap().push(tactic.clone());
        let start = Instant::now();
        let trial = candidate.attempt(state, limits, &self.banned).await?;
        let goals = if let Trial::Advanced { states } = &trial { Some(states.len()) } else { None };
        tracing::trace!(?goals, time = ?start.elapsed(), "{tactic}");
        self.running.lock().unwrap().retain(|other| *other != tactic);
        Ok(trial)
    }

    /// Lean's recheck of a script for each state, if there is time for it.
    async fn recheck(&self, scripts: &[Script]) -> Result<Option<Draft>, Error> {
        let blocks: Vec<_> = scripts.iter().map(|script| |column| script.write(column)).collect();
        let write = |column| for_each_state(&blocks, column);
        let Ok(checked) = timeout_at(self.deadline.recheck, self.place.recheck(&write)).await
        else {
            return Ok(None);
        };
        Ok(checked?
            .map_err(|rejection| tracing::debug!("refused ({}):\n{}", rejection.0, write(0)))
            .ok())
    }

    async fn polish_and_recheck(&self, scripts: &[Script]) -> Result<Option<Draft>, Error> {
        (self.report)(Progress::Rechecking);
        let deadline = self.deadline.propose.min(Instant::now() + POLISH_TIME);
        let mut polished = Vec::new();
        for (script, state) in scripts.iter().zip(&self.place.states) {
            polished.push(polish::polish(script, state, &self.banned, deadline).await?);
        }
        match self.recheck(&polished).await? {
            None if polished != scripts => self.recheck(scripts).await,
            draft => Ok(draft),
        }
    }

    async fn attempt(&self) -> Result<Outcome, Error> {
        let mut scripts = Vec::new();
        for (position, state) in self.place.states.iter().enumerate() {
            let mut attempt = Attempt::new(self, state);
            loop {
                let end = timeout_at(self.deadline.propose, attempt.run()).await;
                let reason = match end.unwrap_or(Ok(End::OutOfTime))? {
                    End::Proof(script) => {
                        scripts.push(script);
                        if position + 1 < self.place.states.len() {
                            break;
                        }
                        attempt.pause();
                        if let Some(draft) = self.polish_and_recheck(&scripts).await? {
                            return Ok(Outcome::of_draft(draft));
                        }
                        scripts.pop();
                        attempt.refuse_last();
                        continue;
                    }
                    End::False(point) => return Ok(Outcome::Counterexample(point)),
                    End::Exhausted => "no proof, and no tactic left to try",
                    End::OutOfTime => "no proof in the time given",
                };
                let partial = attempt.partial_proof().filter(|_| self.place.states.len() == 1);
                drop(attempt);
                let draft = match partial {
                    Some(script) => self.recheck(&[script]).await?,
                    None => None,
                };
                return Ok(Outcome::Unknown { reason: reason.to_owned(), draft });
            }
        }
        unreachable!("a place has a state, and the last one's attempt returns")
    }
}

pub(crate) async fn run(
    prover: &Prover,
    place: &Place,
    scope: &Scope,
    task: &Task,
    deadline: Deadline,
    report: Reporter<'_>,
    running: &Running,
) -> Result<Outcome, Error> {
    let (settings, model) = (prover.settings().search, prover.model());
    let mut attempts = if model.is_set() { settings.attempts.max(1) } else { 1 };
    let (banned, draws) = (Vec::new(), AtomicU64::new(0));
    let suspects = running.lock().unwrap().clone();
    let mut context = Context {
        place,
        scope,
        task,
        settings,
        model,
        deadline,
        report,
        banned,
        draws,
        suspects,
        running,
    };
    // A proof that cites something unproved is the last resort: first, search again without that.
    let mut indebted = None;
    loop {
        let outcome = context.attempt().await?;
        let Outcome::Unknown { draft, .. } = &outcome else { return Ok(outcome) };
        let creditors: Vec<_> = draft.iter().flat_map(Draft::creditors).collect();
        let is_partial = creditors.iter().any(|name| name == "sorryAx");
        if !is_partial && creditors.iter().any(|name| !context.banned.contains(name)) {
            context.banned.extend(creditors);
            indebted.get_or_insert(outcome.clone());
        } else {
            attempts -= 1;
        }
        if attempts == 0 || Instant::now() >= deadline.propose {
            return Ok(indebted.unwrap_or(outcome));
        }
    }
}
