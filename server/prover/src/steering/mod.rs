//! Builds a steering vector, and measures it and its controls by the tactics that Lean accepts.
//!
//! The method is that of "Steering LLMs for Formal Theorem Proving" (arXiv 2502.15507).

mod corpus;
mod judge;
mod score;
mod study;

use std::path::{Path, PathBuf};

pub use corpus::Split;
pub use score::{Estimate, Score};
pub use study::{Condition, STRENGTHS, Study, Sweep, Training};
use tiller_model::steering::Vector;

use crate::Prover;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Model(#[from] tiller_model::Error),
    #[error(transparent)]
    Lean(#[from] tiller_lean::Error),
    #[error(
        "Lean reaches the `sorry` of no record's `source` from {}: run this in the project that \
         the records come from",
        .0.display()
    )]
    NoGoals(PathBuf),
}

/// Takes a line on what is being done.
pub type Watch<'a> = &'a (dyn Fn(String) + Sync);

impl Prover {
    /// Builds the model's vector from the bundled pairs, chooses its default, and stores it.
    /// Lean is the one of `folder`.
    pub async fn build_vector(&self, folder: &Path, watch: Watch<'_>) -> Result<Vector, Error> {
        let study = Study::open(self, folder, watch).await?;
        let pairs = self.with_goals(folder, Split::Training.pairs(), watch).await?;
        let goals = self.with_goals(folder, Split::Validation.pairs(), watch).await?;
        let mut vector = study.build(&pairs).await?;
        study.choose(&mut vector, &goals, &STRENGTHS).await?;
        study.store(&vector)?;
        Ok(vector)
    }
}
