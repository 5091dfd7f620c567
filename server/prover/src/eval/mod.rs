//! Evaluation: a set of theorems, a budget for each, and records that can be resumed and compared.

mod run;
mod set;

use std::path::{Path, PathBuf};

pub use run::{Journal, Record, Run, Summary};
pub use set::{Problem, read_set};
use tiller_lean::{Source, lexer};

use crate::{Outcome, Progress, Prover, Task};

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
    Lean(String, crate::Error),
    #[error("the model failed, so the run stops here and can be resumed: {0}")]
    Model(String),
}

fn file_error(path: &Path) -> impl Fn(std::io::Error) -> Error {
    move |error| Error::File(path.to_owned(), error)
}

impl Prover {
    /// Tries one problem. A fault of the set-up is an error, never a failed problem.
    pub async fn evaluate(&self, problem: &Problem, task: &Task) -> Result<Record, Error> {
        let task = Task { informal: problem.informal.clone(), ..task.clone() };
        let failure = std::sync::OnceLock::new();
        let watch = |progress| {
            if let Progress::ModelFailed(cause) = progress {
                failure.get_or_init(|| cause);
            }
        };
        let source = Source::new(&problem.path, &problem.text);
        let report = self.prove(&source, &problem.site, &task, &watch).await;
        if let Some(cause) = failure.into_inner() {
            return Err(Error::Model(cause));
        }
        let (proof, message) = match report.outcome {
            Ok(Outcome::Proved(proof)) => (Some(proof.text.clone()), None),
            Ok(Outcome::Counterexample(reason) | Outcome::Unknown { reason, .. }) => {
                (None, Some(reason))
            }
            Err(error) if error.concerns_file() => {
                return Err(Error::Lean(problem.id.clone(), error));
            }
            Err(error) => (None, Some(error.to_string())),
        };
        Ok(Record { id: problem.id.clone(), proof, message, seconds: report.time.as_secs_f64() })
    }
}

/// The lines of a proof that start a tactic.
fn steps(proof: &str) -> usize {
    let is_step = |line: &&str| {
        let words: Vec<_> = lexer::code(line).map(|token| token.text).collect();
        !matches!(words.as_slice(), [] | ["by"] | ["|", .., "=>"])
    };
    proof.lines().filter(is_step).count()
}
