//! Search from one state to a script, best first or by sampling.

mod agenda;
mod best_first;
mod consulting;
mod context;
mod graph;
mod sampling;
mod suspects;
mod work;

use best_first::BestFirst;
pub use context::{Context, End};
use graph::Graph;
pub use suspects::Suspects;
use tiller_lean::State;

use crate::task::{Error, Strategy};
use crate::text::Script;

/// One attempt at one state.
pub enum Search<'a> {
    BestFirst(Box<BestFirst<'a>>),
    Sampling(&'a Context<'a>, Graph<State>),
}

impl<'a> Search<'a> {
    pub fn new(context: &'a Context<'a>, state: &State) -> Self {
        let graph = Graph::new(state.clone(), |state| state.summary.key);
        match context.settings.strategy {
            Strategy::Sampling if context.model.is_set() => Self::Sampling(context, graph),
            _ => Self::BestFirst(Box::new(BestFirst::new(context, graph))),
        }
    }

    /// Nothing, when the time is up. Either way it leaves the cores free, and can be run again.
    pub async fn run(&mut self, clock: &crate::task::Clock) -> Option<Result<End, Error>> {
        match self {
            Self::BestFirst(search) => {
                let end = clock.in_time(search.run()).await;
                search.pause();
                end
            }
            Self::Sampling(context, graph) => clock.in_time(sampling::run(context, graph)).await,
        }
    }

    /// Drops the step at this position of the last proof.
    pub fn refuse(&mut self, position: usize) {
        match self {
            Self::BestFirst(search) => {
                let opened = search.graph.refuse(position);
                search.open(opened);
            }
            Self::Sampling(_, graph) => drop(graph.refuse(position)),
        }
    }

    pub fn partial_proof(&self) -> Option<Script> {
        match self {
            Self::BestFirst(search) => search.graph.partial_proof(),
            Self::Sampling(_, graph) => graph.partial_proof(),
        }
    }

    /// Why Lean refused a certificate for the whole goal, if it did.
    pub fn refused_certificate(&self) -> Option<&str> {
        if let Self::BestFirst(search) = self { search.refusal.as_deref() } else { None }
    }
}
