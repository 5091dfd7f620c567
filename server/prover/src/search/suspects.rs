//! Some tactics end Lean itself, as by asking for 2 ^ 2 ^ 100. A new worker goes on without them.

use std::collections::HashSet;
use std::sync::Mutex;

#[derive(Default)]
pub struct Suspects {
    running: Mutex<Vec<String>>,
    blamed: Mutex<HashSet<String>>,
}

/// A tactic runs until this is dropped, whether it was answered or cancelled.
pub struct Running<'a>(&'a Suspects, String);

impl Drop for Running<'_> {
    fn drop(&mut self) {
        let mut running = self.0.running.lock().unwrap();
        running.iter().position(|other| *other == self.1).map(|at| running.swap_remove(at));
    }
}

impl Suspects {
    /// Nothing, if the tactic was running when a worker stopped.
    pub fn admit(&self, tactic: String) -> Option<Running<'_>> {
        (!self.blamed.lock().unwrap().contains(&tactic)).then(|| {
            self.running.lock().unwrap().push(tactic.clone());
            Running(self, tactic)
        })
    }

    pub fn blame_running(&self) {
        self.blamed.lock().unwrap().extend(self.running.lock().unwrap().iter().cloned());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_runs_at_the_stop_is_blamed() {
        let suspects = Suspects::default();
        drop(suspects.admit("cancelled".into()));
        let _running = suspects.admit("running".into());
        suspects.blame_running();
        assert!(suspects.admit("cancelled".into()).is_some());
        assert!(suspects.admit("running".into()).is_none());
    }
}
