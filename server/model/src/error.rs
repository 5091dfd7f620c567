//! What can go wrong, each with what to do about it.

use std::fmt::Display;
use std::path::{Path, PathBuf};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("no model is set: run `tiller model pull`, or set `name` in the [model] table")]
    NoModel,
    #[error("the model {0} is not on this machine: run `tiller model pull {0}`")]
    NotPulled(String),
    #[error("in the [model] table, {0}")]
    Setting(String),
    #[error("{}: {problem}", path.display())]
    File { path: PathBuf, problem: String },
    #[error(
        "the model needs {:.1} GB and the {device} has {:.1} GB free: choose a smaller model, \
         or a 4-bit GGUF of this one, which `tiller model convert --q4` writes",
        *needed as f64 / 1e9,
        *free as f64 / 1e9
    )]
    TooBig { needed: u64, free: u64, device: &'static str },
    #[error("{url}: {problem}")]
    Server { url: String, problem: String },
    #[error("{0}")]
    Input(String),
    #[error("the model failed to run: {0}")]
    Compute(#[from] candle_core::Error),
}

impl Error {
    pub(crate) fn file(path: &Path, problem: impl Display) -> Self {
        Self::File { path: path.to_owned(), problem: problem.to_string() }
    }
}

/// Names the file that a failure is about.
pub(crate) trait InFile<T> {
    fn in_file(self, path: &Path) -> Result<T>;
}

impl<T, E: Display> InFile<T> for Result<T, E> {
    fn in_file(self, path: &Path) -> Result<T> {
        self.map_err(|problem| Error::file(path, problem))
    }
}
