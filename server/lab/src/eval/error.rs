//! What can stop an evaluation.

use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot use {}: {}", .0.display(), .1)]
    File(PathBuf, std::io::Error),
    #[error("{}:{line}: {cause}", path.display())]
    Line { path: PathBuf, line: usize, cause: String },
    #[error("{} holds no theorem with a `sorry`: give a Lean file, a folder of them, or JSON Lines", .0.display())]
    NoProblems(PathBuf),
    #[error("{} holds no results: give the folder that `tiller eval run` wrote", .0.display())]
    NoResults(PathBuf),
    #[error("{} was written with other settings: use those, or another folder", .0.display())]
    OtherSettings(PathBuf),
    #[error("{} is in use by another run: give each run a shard of its own", .0.display())]
    InUse(PathBuf),
    #[error("{0}: {1}")]
    Lean(String, tiller_prover::Error),
    #[error("the model failed, so the run stops here and can be resumed: {0}")]
    Model(String),
}

pub fn file_error(path: &Path) -> impl Fn(std::io::Error) -> Error {
    move |error| Error::File(path.to_owned(), error)
}
