//! How long the solver may run.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

#[derive(Clone, Debug)]
pub struct Budget {
    pub deadline: Instant,
    /// Set it to stop the solver early.
    pub cancel: Arc<AtomicBool>,
    pub threads: usize,
}

impl Budget {
    /// For work on which training depends: if the clock could end it, no run could be repeated.
    pub(crate) fn endless() -> Self {
        let deadline = Instant::now() + Duration::from_secs(86_400);
        Self { deadline, cancel: Arc::default(), threads: 1 }
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancel.load(Ordering::Relaxed)
    }

    pub(crate) fn seconds(&self) -> f64 {
        self.deadline.saturating_duration_since(Instant::now()).as_secs_f64()
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.is_cancelled() || Instant::now() >= self.deadline
    }
}
