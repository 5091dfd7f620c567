//! Why a goal could not be tried, each as one sentence with its remedy.

/// The largest file, in bytes.
pub const FILE_LIMIT: usize = 16 << 20;

#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Lean(#[from] tiller_lean::Error),
    #[error("the file is larger than {} MiB: split it", FILE_LIMIT >> 20)]
    TooLarge,
    #[error("Lean does not reach this goal: fix the error on line {line} first ({message})")]
    Blocked { line: usize, message: String },
    #[error("Lean never comes to this `sorry`, or has no goal left there: remove it")]
    Unused,
    #[error("the statement has an error on line {line}: {message}")]
    Misstated { line: usize, message: String },
    #[error("this tactic already proves its goal")]
    AlreadyProved,
    #[error("this `sorry` stands for data, not for a proof: write the value yourself")]
    NotAProposition,
    #[error("{0}: search for a proof instead")]
    NotAnInequality(String),
    #[error("{0}; split it, or search for a proof instead")]
    PastLimit(tiller_sos::Reason),
}

impl Error {
    /// Whether no other goal of the file can fare better.
    pub fn concerns_file(&self) -> bool {
        use tiller_lean::Error::{Refused, Stalled, Stopped};
        matches!(self, Self::TooLarge | Self::Lean(_))
            && !matches!(self, Self::Lean(Stopped(_) | Refused(_) | Stalled { .. }))
    }

    pub(crate) fn is_stop(&self) -> bool {
        matches!(self, Self::Lean(tiller_lean::Error::Stopped(_)))
    }

    /// Whether Lean gave the goal, and tiller declined it.
    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::NotAProposition | Self::NotAnInequality(_) | Self::PastLimit(_))
    }
}
