//! Best-first search: the cheapest work on any goal runs next, one on each core, while the model
//! works on the cheapest goal that it has not seen.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use tiller_lean::{Shape, State, Trial};

use super::agenda::{Agenda, Ticket};
use super::consulting::Consulting;
use super::context::{Context, End};
use super::graph::{Graph, NodeId, ROOT};
use super::work::{Done, LAST_LEVEL, Work};
use crate::candidates::rules::{self, Kind, Rule};
use crate::candidates::{self, Borrowed, Candidate};
use crate::task::{Error, cores};
use crate::text::Tactic;

/// No more goals than this are kept, which bounds the worker's memory.
const MOST_STATES: usize = 20_000;
/// A rule whose tactics take longer than this on average, and close nothing, waits for quicker ones.
const USUAL_TIME: Duration = Duration::from_millis(15);

/// What is known of a goal.
#[derive(Default)]
struct Notes {
    shape: Option<Box<Shape>>,
    premises: Vec<String>,
    proposed: HashSet<Tactic>,
    is_superseded: bool,
    /// It came from a step that named its hypotheses.
    is_named: bool,
}

type Running<'a> = BoxFuture<'a, (Ticket, NodeId, Result<Done, Error>)>;

pub struct BestFirst<'a> {
    context: &'a Context<'a>,
    pub graph: Graph<State>,
    agenda: Agenda<(NodeId, Work)>,
    running: FuturesUnordered<Running<'a>>,
    notes: HashMap<NodeId, Notes>,
    /// For each rule, how often it failed to close a goal at its first try, and the time taken.
    misses: HashMap<Rule, (u32, Duration)>,
    /// The steps of similar proofs, which are tried on every goal.
    borrowed: Vec<Candidate>,
    consulting: Consulting<'a>,
    tried: usize,
    /// Why Lean refused a certificate for the root.
    pub refusal: Option<String>,
}

impl<'a> BestFirst<'a> {
    pub fn new(context: &'a Context<'a>, graph: Graph<State>) -> Self {
        let mut search = Self {
            context,
            graph,
            agenda: Agenda::new(),
            running: FuturesUnordered::new(),
            notes: HashMap::new(),
            misses: HashMap::new(),
            borrowed: Vec::new(),
            consulting: Consulting::new(context),
            tried: 0,
            refusal: None,
        };
        search.open(vec![ROOT]);
        search
    }

    fn notes(&mut self, node: NodeId) -> &mut Notes {
        self.notes.entry(node).or_default()
    }

    fn cost(&self, node: NodeId) -> f32 {
        self.graph.nodes[node].cost.unwrap_or_default()
    }

    fn push(&mut self, node: NodeId, cost: f32, work: Work) {
        self.agenda.push(self.cost(node) + cost, (node, work));
    }

    fn start_next(&mut self) -> Option<Running<'a>> {
        // What the search has learnt against some work since it was proposed.
        let surcharge = |(node, work): &(NodeId, Work)| {
            let misses = if let Work::Try { candidate, level: 0 } = work {
                self.misses.get(&candidate.rule)
            } else {
                None
            };
            let slowness = misses
                .map_or(1.0, |&(count, time)| (time / (count + 1)).div_duration_f32(USUAL_TIME));
            let is_superseded = self.notes.get(node).is_some_and(|notes| notes.is_superseded);
            let cost = rules::SLOWNESS * slowness.max(1.0).ln()
                + rules::SUPERSEDED * f32::from(is_superseded);
            self.graph.is_needed(*node).then_some(cost)
        };
        let (ticket, (node, work)) = self.agenda.take(surcharge)?;
        let running = work.run(self.context, self.graph.nodes[node].state.clone());
        Some(running.map(move |done| (ticket, node, done)).boxed())
    }

    fn propose(&mut self, node: NodeId, candidates: Vec<Candidate>) {
        for candidate in candidates {
            if self.notes(node).proposed.insert(candidate.step.tactic.clone()) {
                // A model's tactic has been paid for already, and Lean's verdict is cheap.
                let cost = if candidate.is_from_model() { -100.0 } else { candidate.cost() };
                self.push(node, cost, Work::Try { candidate, level: 0 });
            }
        }
    }

    pub fn open(&mut self, nodes: Vec<NodeId>) {
        for node in nodes {
            if self.context.settings.builtin {
                self.push(node, 0.0, Work::Describe);
            } else {
                self.consulting.unasked.push(node);
            }
        }
    }

    fn described(&mut self, node: NodeId, shape: Box<Shape>) {
        if if node == ROOT {
            self.context.solves_root
        } else {
            candidates::may_be_inequality(&shape)
        } {
            self.push(node, rules::CERTIFICATE, Work::Certify { level: 0 });
        }
        if node == ROOT {
            self.push(node, rules::BORROWING, Work::Borrow);
        }
        if let Some(naming) = candidates::naming(&shape).filter(|_| !self.notes(node).is_named) {
            // The named goal takes this one's place. Polishing drops the step if no name is used.
            return self.propose(node, vec![naming]);
        }
        self.propose(node, candidates::from_shape(&shape, self.context.job.toolbox));
        self.propose(node, self.borrowed.clone());
        self.push(node, rules::PREMISES, Work::SelectPremises);
        if candidates::wants_facts(&shape) {
            self.push(node, rules::INSTANCES, Work::Instantiate);
        }
        self.notes(node).shape = Some(shape);
        self.consulting.unasked.push(node);
    }

    fn advanced(&mut self, node: NodeId, candidate: Candidate, states: Vec<State>) {
        if !states.is_empty() && self.graph.nodes.len() >= MOST_STATES {
            return;
        }
        let (before, costs) = (self.graph.nodes[node].state.summary, candidate.rule.costs());
        let after = || states.iter().map(|state| state.summary);
        self.consulting.has_helped |=
            candidate.is_from_model() && after().all(|state| state.key != before.key);
        let largest = after().map(|state| state.size).max().unwrap_or(0);
        let growth = ((largest + 1) as f32 / (before.size + 1) as f32).ln().clamp(-0.4, 1.5);
        let has_unknowns = after().any(|state| state.goals > 1 || state.has_metavariables);
        let mut step = costs.after + costs.slope * candidate.doubt;
        if costs.kind == Kind::Risky && !candidate.is_from_model() {
            step += rules::GROWTH * growth + rules::UNKNOWNS * f32::from(has_unknowns);
        }
        let opened = self.graph.add(node, candidate.step, states, self.cost(node) + step);
        self.notes(node).is_superseded |= costs.kind == Kind::Safe && !opened.is_empty();
        opened.iter().for_each(|&next| self.notes(next).is_named = candidate.rule == Rule::Naming);
        self.open(opened);
    }

    fn tried(
        &mut self,
        node: NodeId,
        candidate: Candidate,
        level: u32,
        trial: Trial,
        time: Duration,
    ) {
        if level == 0 && !trial.closes() {
            let (count, total) = self.misses.entry(candidate.rule).or_default();
            (*count, *total) = (*count + 1, *total + time);
        }
        let outcome = match &trial {
            Trial::Advanced { states } => format!("{} left", states.len()),
            Trial::Exhausted => "exhausted".to_owned(),
            _ => "failed".to_owned(),
        };
        let (rule, tactic) = (candidate.rule, &candidate.step.tactic);
        tracing::trace!("goal {node}, {rule:?}, {time:.0?}, {outcome}: {tactic}");
        self.tried += 1;
        self.context.report(self.tried, self.graph.nodes.len());
        match trial {
            Trial::Advanced { states } => self.advanced(node, candidate, states),
            Trial::Exhausted if level < LAST_LEVEL => {
                let (level, cost) = (level + 1, candidate.cost());
                self.push(node, cost + rules::RETRY * level as f32, Work::Try { candidate, level });
            }
            Trial::Failed { message, .. }
                if node == ROOT && candidate.rule == Rule::Certificate =>
            {
                self.refusal = message.lines().next().map(str::to_owned);
            }
            _ => {}
        }
    }

    fn finish(&mut self, node: NodeId, done: Done) -> Option<End> {
        match done {
            Done::Described(shape) => self.described(node, shape),
            Done::Selected(premises) => {
                let (toolbox, notes) = (self.context.job.toolbox, self.notes(node));
                notes.premises = premises.iter().map(|premise| premise.name.clone()).collect();
                let candidates =
                    candidates::from_premises(&premises, notes.shape.as_ref()?, toolbox);
                self.propose(node, candidates);
            }
            Done::Borrowed(Borrowed { proofs, steps }) => {
                self.propose(node, proofs);
                let described =
                    |node: &NodeId| self.notes.get(node).is_some_and(|n| n.shape.is_some());
                for node in Vec::from_iter((0..self.graph.nodes.len()).filter(described)) {
                    self.propose(node, steps.clone());
                }
                self.borrowed = steps;
            }
            Done::Proposed(candidates) => self.propose(node, candidates),
            Done::Unsolved { level } if level < LAST_LEVEL => {
                let level = level + 1;
                self.push(
                    node,
                    rules::CERTIFICATE + rules::RETRY * level as f32,
                    Work::Certify { level },
                );
            }
            Done::Unsolved { .. } => {}
            Done::Refuted(point) if node == ROOT => return Some(End::False(point)),
            Done::Refuted(_) => self.graph.mark_false(node),
            Done::Tried { candidate, level, trial, time } => {
                self.tried(node, candidate, level, trial, time)
            }
        }
        self.graph.proof(ROOT).map(End::Proof)
    }

    /// Stops the work in progress, which starts again when the search does.
    pub fn pause(&mut self) {
        self.running.clear();
        self.agenda.take_back();
        self.consulting.pause();
    }

    /// Runs until there is a proof or nothing left to try. It can be called again after a pause.
    pub async fn run(&mut self) -> Result<End, Error> {
        if let Some(proof) = self.graph.proof(ROOT) {
            return Ok(End::Proof(proof));
        }
        loop {
            while self.running.len() < cores()
                && let Some(running) = self.start_next()
            {
                self.running.push(running);
            }
            let premises = |node| {
                self.notes.get(&node).map(|notes| notes.premises.clone()).unwrap_or_default()
            };
            self.consulting.ask(
                &self.graph,
                self.agenda.frontier(),
                self.running.is_empty(),
                premises,
            );
            tokio::select! {
                Some((ticket, node, done)) = self.running.next() => {
                    self.agenda.finish(ticket);
                    match done {
                        Ok(done) => if let Some(end) = self.finish(node, done) {
                            return Ok(end);
                        },
                        Err(Error::NotAnInequality(_) | Error::Lean(tiller_lean::Error::Refused(_))) => {}
                        Err(error) => return Err(error),
                    }
                }
                Some((node, candidates)) = self.consulting.next() => self.propose(node, candidates),
                else => return Ok(End::Exhausted),
            }
        }
    }
}
