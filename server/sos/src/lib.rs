//! Proves polynomial and rational inequalities by exact certificates, or refutes them at a point.

mod algebra;
mod budget;
mod certificate;
mod limits;
mod numeric;
mod outcome;
pub mod problem;
mod program;
mod refute;
mod search;
pub mod synth;
mod system;

pub use budget::Budget;
pub use certificate::derivation::{Derivation, Multiple, Rule};
pub use certificate::expr::Expr;
pub use certificate::scope::{Pending, Scope};
pub use certificate::{Certificate, Claim, Relation, Step};
pub use certificate::{layout::wrap, sign::Sign};
pub use limits::Limit;
pub use outcome::{Outcome, Point, Reason};
pub use problem::Problem;

use search::Finding;

/// Proves or refutes the problem's goals, or says why it did neither.
pub fn solve(problem: &Problem, budget: &Budget) -> Outcome {
    let attempt = || {
        let statement = problem.statement()?;
        Ok(match search::search(&statement, budget)? {
            Finding::Certificate(certificate) => Outcome::Proved(certificate),
            Finding::Point(values) => {
                let atoms = problem.atoms.iter().zip(values).zip(&statement.definitions);
                let assigned: Vec<_> = atoms
                    .filter(|(_, definition)| definition.is_none())
                    .map(|(pair, _)| pair)
                    .collect();
                let is_whole = statement.complete && assigned.iter().all(|(atom, _)| atom.variable);
                let point = Point(
                    assigned.into_iter().map(|(atom, value)| (atom.text.clone(), value)).collect(),
                );
                if is_whole {
                    Outcome::Counterexample(point)
                } else {
                    Outcome::Unknown(Reason::Doubtful(point))
                }
            }
        })
    };
    attempt().unwrap_or_else(Outcome::Unknown)
}
