//! Evaluation: a set of theorems, a budget for each, and records that can be resumed and compared.

mod error;
mod run;
mod set;

pub use error::Error;
pub use run::{Journal, Record, Run, Summary};
pub use set::{Problem, read_set};
use tiller_prover::{Outcome, Progress, Prover, Source, Task};

/// Tries one problem. A fault of the set-up is an error, never a failed problem.
pub async fn evaluate(prover: &Prover, problem: &Problem, task: &Task) -> Result<Record, Error> {
    let task = Task { informal: problem.informal.clone(), ..task.clone() };
    let failure = std::sync::OnceLock::new();
    let watch = |progress| {
        if let Progress::ModelFailed(cause) = progress {
            failure.get_or_init(|| cause);
        }
    };
    let source = Source::new(&problem.path, &problem.text);
    let report = prover.prove(&source, &problem.site, &task, &watch).await;
    if let Some(cause) = failure.into_inner() {
        return Err(Error::Model(cause));
    }
    let (proof, message) = match report.outcome {
        Ok(Outcome::Proved(proof, _)) => (Some(proof.text().to_owned()), None),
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
