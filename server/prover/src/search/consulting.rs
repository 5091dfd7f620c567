//! The model's part in best-first search: one goal at a time, the cheapest that it has not seen.

use futures::StreamExt;
use futures::stream::BoxStream;
use tiller_lean::State;
use tokio::time::Instant;

use super::context::Context;
use super::graph::{Graph, NodeId};
use crate::candidates::{Candidate, rules};
use crate::task::Progress;

struct Asking<'a> {
    node: NodeId,
    start: Instant,
    proposals: BoxStream<'a, Result<Vec<Candidate>, String>>,
}

pub struct Consulting<'a> {
    context: &'a Context<'a>,
    pub unasked: Vec<NodeId>,
    asking: Option<Asking<'a>>,
    expansions: usize,
    /// A model shares the cores with Lean, so one whose tactics fail is asked less often.
    pub has_helped: bool,
    rests_until: Instant,
}

impl<'a> Consulting<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        let expansions = if context.model.is_set() { context.settings.expansions } else { 0 };
        Self {
            context,
            unasked: Vec::new(),
            asking: None,
            expansions,
            has_helped: false,
            rests_until: Instant::now(),
        }
    }

    /// Asks about the next goal, if that is due. `frontier` is the cost of Lean's next work.
    pub fn ask(
        &mut self,
        graph: &Graph<State>,
        frontier: Option<f32>,
        lean_is_idle: bool,
        premises: impl Fn(NodeId) -> Vec<String>,
    ) {
        let is_due =
            frontier.is_none_or(|cost| cost >= rules::MODEL) && Instant::now() >= self.rests_until;
        if self.asking.is_some() || self.expansions == 0 || !(is_due || lean_is_idle) {
            return;
        }
        let cost = |node: NodeId| graph.nodes[node].cost.unwrap_or_default();
        self.unasked.retain(|&node| graph.is_needed(node));
        self.unasked.sort_by(|&a, &b| cost(b).total_cmp(&cost(a)));
        let Some(node) = self.unasked.pop() else { return };
        self.expansions -= 1;
        let (state, samples) = (graph.nodes[node].state.clone(), self.context.settings.samples);
        let proposals = self.context.ask_model(state, graph.path(node), premises(node), samples);
        self.asking = Some(Asking { node, start: Instant::now(), proposals });
    }

    /// The next sample's candidates, or none when an answer ends. Nothing, if the model is not at work.
    pub async fn next(&mut self) -> Option<(NodeId, Vec<Candidate>)> {
        let Asking { node, start, proposals } = self.asking.as_mut()?;
        match proposals.next().await {
            Some(Ok(candidates)) => return Some((*node, candidates)),
            Some(Err(cause)) => {
                self.expansions = 0;
                (self.context.job.report)(Progress::ModelFailed(cause));
            }
            None if std::mem::take(&mut self.has_helped) => {}
            None => self.rests_until = Instant::now() + 4 * start.elapsed(),
        }
        self.asking.take().map(|asking| (asking.node, Vec::new()))
    }

    pub fn pause(&mut self) {
        if let Some(Asking { node, .. }) = self.asking.take() {
            self.unasked.push(node);
            self.expansions += 1;
        }
    }
}
