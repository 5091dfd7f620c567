//! Best-first search: the cheapest job on any goal runs next, one on each core, while the model
//! works on the cheapest goal that it has not seen.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Duration;

use futures::future::BoxFuture;
use futures::stream::{BoxStream, FuturesUnordered};
use futures::{FutureExt, StreamExt};
use tiller_lean::{Limits, Premise, Shape, Trial};
use tokio::time::Instant;

use super::graph::{Graph, NodeId, ROOT};
use super::{Context, End};
use crate::candidates::{self, Candidate};
use crate::{Error, Progress, inequality};

/// A job that runs out of time is queued again at this extra cost, with four times as much.
const RETRY_COST: f32 = 1.8;
const FIRST_LIMITS: Limits = Limits { heartbeats: 6_000, time: Duration::from_millis(400) };
const LAST_LEVEL: u32 = 3;
/// What any step costs that may have lost something.
const STEP_COST: f32 = 0.3;
const PREMISES_COST: f32 = 0.9;
const CERTIFICATE_COST: f32 = 1.5;
/// The model is asked about the root when the search has come this far without it.
const MODEL_COST: f32 = 1.0;
/// No more goals than this are kept, which bounds the worker's memory.
const MOST_STATES: usize = 20_000;

/// What a goal's other jobs cost more, once a step that loses nothing has replaced it.
const SUPERSEDED_COST: f32 = 0.8;
/// A tactic that takes longer than this on average, and closes nothing, waits for quicker ones.
const USUAL_TIME: Duration = Duration::from_millis(40);

enum Job {
    Describe,
    SelectPremises,
    Certify { level: u32 },
    Try { candidate: Candidate, level: u32 },
}

enum Done {
    Described(Box<Shape>),
    Selected(Vec<Premise>),
    Certified { candidates: Vec<Candidate>, retry: Option<u32> },
    Refuted(String),
    Tried { candidate: Candidate, level: u32, trial: Trial, time: Duration },
}

struct Queued {
    node: NodeId,
    job: Job,
    /// The part of its cost that came from [`BestFirst::surcharge`].
    surcharge: f32,
}

/// The model's work on one node.
struct Asking {
    node: NodeId,
    start: Instant,
    proposals: BoxStream<'static, Result<Vec<Candidate>, String>>,
}

pub struct BestFirst<'a> {
    context: &'a Context<'a>,
    pub graph: Graph,
    /// By cost in thousandths, then by age.
    queue: BTreeMap<(i64, usize), Queued>,
    queued: usize,
    superseded: HashSet<NodeId>,
    /// For each tactic, how often it failed to close a goal at its first try, and the time taken.
    misses: HashMap<String, (u32, Duration)>,
    running: FuturesUnordered<BoxFuture<'a, (NodeId, Result<Done, Error>)>>,
    proposed: HashSet<(NodeId, String)>,
    shapes: HashMap<NodeId, Box<Shape>>,
    premises: HashMap<NodeId, Vec<Premise>>,
    /// The nodes that the model has yet to see.
    unasked: Vec<NodeId>,
    asking: Option<Asking>,
    expansions: usize,
    /// A model shares the cores with Lean, so one whose tactics fail is asked less often.
    model_helped: bool,
    model_rests_until: Instant,
    tried: usize,
}

impl<'a> BestFirst<'a> {
    pub fn new(context: &'a Context<'a>, graph: Graph) -> Self {
        let mut search = Self {
            context,
            graph,
            queue: BTreeMap::new(),
            queued: 0,
            superseded: HashSet::new(),
            misses: HashMap::new(),
            running: FuturesUnordered::new(),
            proposed: HashSet::new(),
            shapes: HashMap::new(),
            premises: HashMap::new(),
            unasked: Vec::new(),
            asking: None,
            expansions: if context.model.is_set() { context.settings.expansions } else { 0 },
            model_helped: false,
            model_rests_until: Instant::now(),
            tried: 0,
        };
        search.open(vec![ROOT]);
        search
    }

    fn cost(&self, node: NodeId) -> f32 {
        self.graph.nodes[node].cost.unwrap_or_default()
    }

    fn push(&mut self, node: NodeId, cost: f32, job: Job) {
        self.enqueue(self.cost(node) + cost, Queued { node, job, surcharge: 0.0 });
    }

    fn enqueue(&mut self, cost: f32, queued: Queued) {
        self.queued += 1;
        self.queue.insert(((cost * 1000.0) as i64, self.queued), queued);
    }

    /// What the search has learnt against a job since it was proposed.
    fn surcharge(&self, node: NodeId, job: &Job) -> f32 {
        let slowness = match job {
            Job::Try { candidate, level: 0 } => self.misses.get(&candidate.step.tactic),
            _ => None,
        };
        let slowness =
            slowness.map_or(1.0, |&(count, time)| (time / count).div_duration_f32(USUAL_TIME));
        0.7 * slowness.max(1.0).ln() + SUPERSEDED_COST * f32::from(self.superseded.contains(&node))
    }

    fn pop(&mut self) -> Option<(NodeId, Job)> {
        while let Some(((cost, _), queued)) = self.queue.pop_first() {
            let surcharge = self.surcharge(queued.node, &queued.job);
            if surcharge > queued.surcharge + 0.1 {
                let cost = cost as f32 / 1000.0 + surcharge - queued.surcharge;
                self.enqueue(cost, Queued { surcharge, ..queued });
            } else if self.graph.is_needed(queued.node) {
                return Some((queued.node, queued.job));
            }
        }
        None
    }

    fn propose(&mut self, node: NodeId, candidates: Vec<Candidate>) {
        for candidate in candidates {
            if self.proposed.insert((node, candidate.step.tactic.clone())) {
                // A model's tactic has been paid for already, and Lean's verdict is cheap.
                let cost = if candidate.is_from_model { -100.0 } else { candidate.cost };
                self.push(node, cost, Job::Try { candidate, level: 0 });
            }
        }
    }

    pub fn open(&mut self, nodes: Vec<NodeId>) {
        for node in nodes {
            if self.context.settings.builtin {
                self.push(node, 0.0, Job::Describe);
            } else {
                self.unasked.push(node);
            }
        }
    }

    fn start(&self, node: NodeId, job: Job) -> BoxFuture<'a, (NodeId, Result<Done, Error>)> {
        let (context, state) = (self.context, self.graph.nodes[node].state.clone());
        let work = async move {
            Ok(match job {
                Job::Describe => Done::Described(Box::new(state.shape().await?)),
                Job::SelectPremises => Done::Selected(state.premises(candidates::PREMISES).await?),
                Job::Certify { level } => {
                    let problem = inequality::problem(&state).await?;
                    let deadline = Instant::now() + FIRST_LIMITS.time / 4 * 4u32.pow(level);
                    match inequality::solve(&problem, deadline, 1).await {
                        tiller_sos::Outcome::Proved(found) => Done::Certified {
                            candidates: candidates::from_certificate(
                                &problem,
                                &found,
                                context.scope,
                            ),
                            retry: None,
                        },
                        tiller_sos::Outcome::Counterexample(point) => {
                            Done::Refuted(point.to_string())
                        }
                        tiller_sos::Outcome::Unknown(_) => Done::Certified {
                            candidates: Vec::new(),
                            retry: (Instant::now() >= deadline).then_some(level + 1),
                        },
                    }
                }
                Job::Try { mut candidate, level } => {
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
        };
        work.map(move |done| (node, done)).boxed()
    }

    fn described(&mut self, node: NodeId, shape: Box<Shape>) {
        tracing::trace!(
            node,
            cost = self.cost(node),
            "goal\n{}",
            self.graph.nodes[node].state.text()
        );
        let naming = candidates::naming(&shape)
            .filter(|_| !self.graph.path(node).last().is_some_and(|t| t.starts_with("rename_i")));
        if let Some(naming) = naming {
            // The named goal takes this one's place. Polishing drops the step if no name is used.
            return self.propose(node, vec![naming]);
        }
        self.propose(node, candidates::from_shape(&shape, self.context.scope));
        self.push(node, PREMISES_COST, Job::SelectPremises);
        if candidates::may_be_inequality(&shape) {
            self.push(node, CERTIFICATE_COST, Job::Certify { level: 0 });
        }
        self.shapes.insert(node, shape);
        self.unasked.push(node);
    }

    fn advanced(&mut self, node: NodeId, candidate: Candidate, states: Vec<tiller_lean::State>) {
        let before = self.graph.nodes[node].state.text();
        if !states.is_empty() && self.graph.nodes.len() >= MOST_STATES {
            return;
        }
        self.model_helped |=
            candidate.is_from_model && states.iter().all(|state| state.text() != before);
        let largest = states.iter().map(|state| state.text().len()).max().unwrap_or(1);
        let growth = (largest as f32 / before.len() as f32).ln().clamp(-0.4, 1.5);
        let unknowns =
            states.iter().any(|state| state.text().contains("\n\n") || state.text().contains(" ?"));
        let step = match candidate {
            Candidate { is_from_model: true, cost, .. } => cost + STEP_COST,
            Candidate { is_safe: true, .. } => 0.0,
            Candidate { cost, .. } => {
                STEP_COST + 0.7 * cost.max(0.0) + 0.5 * growth + f32::from(unknowns)
            }
        };
        let opened = self.graph.add(node, candidate.step, states, self.cost(node) + step);
        if candidate.is_safe && !opened.is_empty() {
            self.superseded.insert(node);
        }
        self.open(opened);
    }

    fn finish(&mut self, node: NodeId, done: Done) -> Option<End> {
        match done {
            Done::Described(shape) => self.described(node, shape),
            Done::Selected(premises) => {
                self.propose(
                    node,
                    candidates::from_premises(&premises, &self.shapes[&node], self.context.scope),
                );
                self.premises.insert(node, premises);
            }
            Done::Certified { candidates, retry } => {
                self.propose(node, candidates);
                if let Some(level) = retry.filter(|&level| level <= LAST_LEVEL) {
                    self.push(
                        node,
                        CERTIFICATE_COST + RETRY_COST * level as f32,
                        Job::Certify { level },
                    );
                }
            }
            Done::Refuted(point) if node == ROOT => return Some(End::False(point)),
            Done::Refuted(_) => self.graph.mark_false(node),
            Done::Tried { candidate, level, trial, time } => {
                if level == 0 && !matches!(&trial, Trial::Advanced { states } if states.is_empty())
                {
                    let (count, total) =
                        self.misses.entry(candidate.step.tactic.clone()).or_default();
                    (*count, *total) = (*count + 1, *total + time);
                }
                self.tried += 1;
                (self.context.report)(Progress::Searching {
                    tried: self.tried,
                    states: self.graph.nodes.len(),
                });
                match trial {
                    Trial::Advanced { states } => self.advanced(node, candidate, states),
                    Trial::Exhausted if level < LAST_LEVEL => {
                        let (level, cost) = (level + 1, candidate.cost);
                        self.push(
                            node,
                            cost + RETRY_COST * level as f32,
                            Job::Try { candidate, level },
                        );
                    }
                    _ => {}
                }
            }
        }
        self.graph.proof(ROOT).map(End::Proof)
    }

    fn ask_model(&mut self) {
        let frontier = self.queue.first_key_value().map(|((cost, _), _)| *cost as f32 / 1000.0);
        let is_idle = frontier.is_none() && self.running.is_empty();
        let is_due = frontier.is_none_or(|cost| cost >= MODEL_COST)
            && Instant::now() >= self.model_rests_until;
        if self.asking.is_some() || self.expansions == 0 || !(is_idle || is_due) {
            return;
        }
        self.unasked.retain(|&node| self.graph.is_needed(node));
        let graph = &self.graph;
        self.unasked.sort_by_key(|&node| {
            Reverse((graph.nodes[node].cost.unwrap_or_default() * 1000.0) as i64)
        });
        let Some(node) = self.unasked.pop() else { return };
        self.expansions -= 1;
        let premises = self.premises.get(&node).map_or(&[][..], Vec::as_slice);
        let request =
            self.context.request(&self.graph.nodes[node].state, &self.graph.path(node), premises);
        let proposals = self.context.model.propose(request).boxed();
        self.asking = Some(Asking { node, start: Instant::now(), proposals });
    }

    fn heard(&mut self, proposed: Option<Result<Vec<Candidate>, String>>) {
        let Some(Asking { node, start, .. }) = self.asking else { return };
        match proposed {
            Some(Ok(candidates)) => return self.propose(node, candidates),
            Some(Err(cause)) => {
                self.expansions = 0;
                (self.context.report)(Progress::ModelFailed(cause));
            }
            None if std::mem::take(&mut self.model_helped) => {}
            None => self.model_rests_until = Instant::now() + 4 * start.elapsed(),
        }
        self.asking = None;
    }

    /// Drops the work in progress, but not the queue.
    pub fn pause(&mut self) {
        self.running.clear();
        self.asking = None;
    }

    /// Runs until there is a proof or nothing left to try. It can be called again after either.
    pub async fn run(&mut self) -> Result<End, Error> {
        loop {
            while self.running.len() < crate::cores()
                && let Some((node, job)) = self.pop()
            {
                self.running.push(self.start(node, job));
            }
            self.ask_model();
            let is_asking = self.asking.is_some();
            let proposals = async { self.asking.as_mut().expect("asking").proposals.next().await };
            tokio::select! {
                Some((node, done)) = self.running.next() => match done {
                    Ok(done) => if let Some(end) = self.finish(node, done) {
                        return Ok(end);
                    },
                    Err(Error::NotAnInequality(_) | Error::Lean(tiller_lean::Error::Refused(_))) => {}
                    Err(error) => return Err(error),
                },
                proposed = proposals, if is_asking => self.heard(proposed),
                else => return Ok(End::Exhausted),
            }
        }
    }
}
