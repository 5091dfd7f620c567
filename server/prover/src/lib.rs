//! Completions, proof search and inequality proving: policy, with no protocol.
//!
//! Everything that proposes is untrusted: only Lean's recheck makes a [`Proof`]. Offsets and edits
//! in this interface are bytes of the text as the user saved it. Dropping a future cancels its work.

mod candidates;
mod complete;
mod confirm;
pub mod conjecturer;
mod error;
pub mod eval;
mod fill;
mod inequality;
mod layout;
mod model;
mod place;
mod prove;
mod script;
mod search;
mod settings;
mod site;
pub mod steering;
mod stock;

use std::path::Path;
use std::sync::{Arc, Mutex};

pub use complete::{Completion, Completions};
pub use error::Error;
pub use fill::Filling;
pub use place::{Draft, Proof};
pub use prove::{Method, Outcome, Progress, Report, Task};
pub use settings::{SearchSettings, Settings, Strategy};
pub use site::Site;
pub use tiller_lean::{Edit, Source};

/// The workers and the model, shared by all requests.
pub struct Prover {
    pool: tiller_lean::Pool,
    configured: Mutex<(Settings, Arc<model::Model>)>,
    conjecturer: model::Loaded,
}

impl Prover {
    pub fn new(settings: Settings) -> Self {
        let model = Arc::new(model::Model::new(settings.model.clone()));
        let pool = tiller_lean::Pool::new(settings.lean.clone());
        Self { pool, configured: Mutex::new((settings, model)), conjecturer: <_>::default() }
    }

    /// Applies to the requests that start from now on.
    pub fn configure(&self, settings: Settings) {
        self.pool.configure(settings.lean.clone());
        let mut configured = self.configured.lock().unwrap();
        if configured.0.model != settings.model {
            configured.1 = Arc::new(model::Model::new(settings.model.clone()));
        }
        configured.0 = settings;
    }

    /// Has the next request load the model again, as after a download or a new steering vector.
    pub fn reload_model(&self) {
        let mut configured = self.configured.lock().unwrap();
        configured.1 = Arc::new(model::Model::new(configured.0.model.clone()));
    }

    pub fn settings(&self) -> Settings {
        self.configured.lock().unwrap().0.clone()
    }

    fn model(&self) -> Arc<model::Model> {
        Arc::clone(&self.configured.lock().unwrap().1)
    }

    /// Ends the workers of a file.
    pub fn close(&self, path: &Path) {
        self.pool.close(Source::new(path, "").path());
    }
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
