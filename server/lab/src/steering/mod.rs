//! Builds a steering vector, and measures it and its controls by the tactics that Lean accepts.
//!
//! The method is that of "Steering LLMs for Formal Theorem Proving" (arXiv 2502.15507).

mod corpus;
mod error;
mod judge;
mod score;
mod study;

use std::path::Path;

pub use corpus::Split;
pub use error::Error;
pub use judge::{Watch, with_goals};
pub use score::{Estimate, Score};
pub use study::{Condition, STRENGTHS, Study, Sweep, Training};
use tiller_model::steering::Vector;
use tiller_prover::Prover;

/// Builds the model's vector from the bundled pairs, chooses its default, and stores it.
/// Lean is the one of `folder`.
pub async fn build_vector(
    prover: &Prover,
    folder: &Path,
    watch: Watch<'_>,
) -> Result<Vector, Error> {
    let study = Study::open(prover, folder, watch).await?;
    let pairs = with_goals(prover, folder, Split::Training.pairs(), watch).await?;
    let goals = with_goals(prover, folder, Split::Validation.pairs(), watch).await?;
    let mut vector = study.build(&pairs).await?;
    study.choose(&mut vector, &goals, &STRENGTHS).await?;
    study.store(&vector)?;
    Ok(vector)
}
