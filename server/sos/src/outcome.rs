//! What the solver answers.

use std::fmt::{self, Display, Formatter};

use rug::Rational;

use crate::certificate::Certificate;
use crate::limits::Limit;

#[derive(Clone, Debug)]
pub enum Outcome {
    Proved(Certificate),
    /// The hypotheses hold at the point and the goal does not, by exact arithmetic.
    Counterexample(Point),
    Unknown(Reason),
}

/// Values for atoms, each with its text.
#[derive(Clone, PartialEq, Debug)]
pub struct Point(pub Vec<(String, Rational)>);

impl Point {
    fn assignments(&self) -> String {
        let each: Vec<_> = self.0.iter().map(|(atom, value)| format!("{atom} = {value}")).collect();
        each.join(", ")
    }
}

impl Display for Point {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if self.0.is_empty() {
            f.write_str("false")
        } else {
            write!(f, "false at {}", self.assignments())
        }
    }
}

#[derive(Clone, PartialEq, Debug, thiserror::Error)]
pub enum Reason {
    #[error("no certificate up to degree {degree}")]
    NoCertificate { degree: u32 },
    #[error("out of time, with no certificate up to degree {degree}")]
    OutOfTime { degree: u32 },
    #[error("cancelled")]
    Cancelled,
    /// The point refutes what the solver was shown, which is less than Lean knows.
    #[error("it does not follow from the polynomial hypotheses alone: consider {}", .0.assignments())]
    Doubtful(Point),
    #[error("the goal is too large for the inequality solver: it has {0}")]
    TooLarge(#[from] Limit),
    #[error("the problem refers to a node or an atom that it does not have")]
    Malformed,
}
