//! Lean-STaR's search: draw one tactic, take it if Lean does, and draw again, never going back.

use std::time::Duration;

use futures::StreamExt;
use tiller_lean::{Limits, State, Trial};

use super::context::{Context, End};
use super::graph::{Graph, ROOT};
use crate::task::{Error, Progress};

const LIMITS: Limits = Limits { heartbeats: 200_000, time: Duration::from_secs(10) };

/// One attempt, of at most N draws.
pub async fn run<'a>(context: &'a Context<'a>, graph: &mut Graph<State>) -> Result<End, Error> {
    let mut open = vec![ROOT];
    for tried in 1..=context.settings.expansions {
        let Some(&node) = open.last() else { break };
        let state = graph.nodes[node].state.clone();
        let candidates =
            match context.ask_model(state.clone(), graph.path(node), Vec::new(), 1).next().await {
                Some(Err(cause)) => {
                    (context.job.report)(Progress::ModelFailed(cause));
                    break;
                }
                drawn => drawn.and_then(Result::ok).unwrap_or_default(),
            };
        context.report(tried, graph.nodes.len());
        for mut candidate in candidates {
            let trial = context.try_on(&state, &mut candidate, LIMITS).await?;
            let Trial::Advanced { states } = trial else { continue };
            let opened = graph.add(node, candidate.step, states, 0.0);
            if let Some(proof) = graph.proof(ROOT) {
                return Ok(End::Proof(proof));
            }
            open.extend(opened);
            open.retain(|&node| graph.is_needed(node));
            break;
        }
    }
    Ok(End::Exhausted)
}
