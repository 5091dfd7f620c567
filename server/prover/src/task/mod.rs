//! What is asked, the time that it may take, and what is told meanwhile. Types alone.

mod clock;
mod error;
mod settings;

use std::fmt::{self, Display, Formatter};
use std::time::Duration;

pub use clock::Clock;
pub use error::{Error, FILE_LIMIT};
use serde::{Deserialize, Serialize};
pub use settings::{ConjecturerSettings, SearchSettings, Settings, Strategy};

/// Where a certificate comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Numerical,
    Model,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Method {
    /// A certificate if the goal is an inequality, then search.
    #[default]
    Any,
    /// A certificate: as an `llm_ineq` call where the file can have one, else in stock tactics.
    Certificate,
    /// A certificate, in stock tactics.
    StockCertificate,
    /// A certificate, from this source alone.
    CertificateFrom(Origin),
    Search,
}

#[derive(Debug, Clone, Default)]
pub struct Task {
    pub method: Method,
    /// From the moment that the goal is known. The default is that of the settings.
    pub timeout: Option<Duration>,
    /// The statement in words, for the model.
    pub informal: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Progress {
    Elaborating,
    Indexing,
    Solving,
    Importing,
    Searching {
        tried: usize,
        states: usize,
        /// The share of the time that has passed.
        spent: f64,
    },
    Rechecking,
    /// The work goes on without the model.
    ModelFailed(String),
}

impl Display for Progress {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Elaborating => write!(f, "waiting for Lean"),
            Self::Indexing => tiller_lean::Chore::Indexing.fmt(f),
            Self::Solving => write!(f, "looking for a certificate"),
            Self::Importing => write!(f, "checking that `import Tiller` breaks no file"),
            Self::Searching { tried, states, .. } => {
                write!(f, "{tried} tactics tried on {states} goals")
            }
            Self::Rechecking => write!(f, "Lean is checking a proof"),
            Self::ModelFailed(cause) => write!(f, "going on without the model: {cause}"),
        }
    }
}

pub type Reporter<'a> = &'a (dyn Fn(Progress) + Sync);

pub fn cores() -> usize {
    static CORES: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
    *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, usize::from))
}
