//! Lean's part: the goal of a record's source, and which tactics work on it.

use std::path::Path;
use std::time::Duration;

use futures::{StreamExt, TryStreamExt, stream};
use tiller_lean::{Limits, Source, State, Trial, lexer};
use tiller_model::steering::Pair;
use tiller_prover::{Prover, Task, cores};

use super::error::Error;

/// Takes a line on what is being done.
pub type Watch<'a> = &'a (dyn Fn(String) + Sync);

/// Heartbeats decide, so that a verdict does not depend on the machine's load.
const LIMITS: Limits = Limits { heartbeats: 20_000, time: Duration::from_secs(20) };

/// The state at the first `sorry` of the pair's source, if it has one and Lean gets there.
async fn state_of(prover: &Prover, folder: &Path, pair: &Pair) -> Result<Option<State>, Error> {
    let Some(source) = &pair.source else { return Ok(None) };
    let source = Source::new(&folder.join("Steering.lean"), source);
    let Some(sorry) = lexer::sorries(source.text()).next() else { return Ok(None) };
    let document = prover.document(&source, &Task::default()).await?;
    let hole = document.hole(source.text(), sorry.start, true).await?;
    Ok(hole.states.into_iter().next())
}

/// Gives each pair that has a source the goal that Lean finds there, or else leaves it out.
pub async fn with_goals(
    prover: &Prover,
    folder: &Path,
    pairs: Vec<Pair>,
    watch: Watch<'_>,
) -> Result<Vec<Pair>, Error> {
    let (count, mut kept) = (pairs.len(), Vec::new());
    for (index, pair) in pairs.into_iter().enumerate() {
        watch(format!("reading goal {} of {count}", index + 1));
        match state_of(prover, folder, &pair).await? {
            Some(state) => kept.push(Pair { goal: state.print().await?, ..pair }),
            None if pair.source.is_none() => kept.push(pair),
            None => tracing::warn!("Lean has no goal in the source of record {}", index + 1),
        }
    }
    if kept.is_empty() { Err(Error::NoGoals(folder.to_owned())) } else { Ok(kept) }
}

/// Those of `tactics` that change the pair's goal. Without a source, all are taken on trust.
pub(super) async fn accepted(
    prover: &Prover,
    folder: &Path,
    pair: &Pair,
    tactics: Vec<String>,
) -> Result<Vec<String>, Error> {
    if pair.source.is_none() || tactics.is_empty() {
        return Ok(tactics);
    }
    let Some(state) = &state_of(prover, folder, pair).await? else { return Ok(Vec::new()) };
    let trials = stream::iter(tactics).map(|tactic| async move {
        let helps = match state.attempt(&tactic, LIMITS, &[]).await? {
            Trial::Advanced { states } => {
                states.iter().all(|new| new.summary.key != state.summary.key)
            }
            Trial::Suggested { .. } => true,
            Trial::Failed { .. } | Trial::Exhausted => false,
        };
        Ok::<_, Error>(helps.then_some(tactic))
    });
    let verdicts: Vec<_> = trials.buffered(cores()).try_collect().await?;
    Ok(verdicts.into_iter().flatten().collect())
}
