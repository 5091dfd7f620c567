//! What can stop the study.

use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Model(#[from] tiller_model::Error),
    #[error(transparent)]
    Lean(#[from] tiller_lean::Error),
    #[error(transparent)]
    Prover(#[from] tiller_prover::Error),
    #[error(
        "Lean reaches the `sorry` of no record's `source` from {}: run this in the project that \
         the records come from",
        .0.display()
    )]
    NoGoals(PathBuf),
}
