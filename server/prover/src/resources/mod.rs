//! What all requests share: the workers, the models and the settings.

mod model;

use std::sync::{Arc, Mutex};
use std::time::Duration;

pub use model::{Model, Stop};
use tiller_lean::{Chores, Document, Pool, Source};

use crate::task::{Error, FILE_LIMIT, Settings, Task};

/// One command on the way to a goal may take this many of the goal's timeouts, and at least this long.
const PATIENCE: (u32, Duration) = (4, Duration::from_secs(10));

pub struct Prover {
    pub(crate) pool: Pool,
    configured: Mutex<(Settings, Arc<Model>)>,
    pub(crate) conjecturer: model::Loaded,
}

impl Prover {
    pub fn new(settings: Settings) -> Self {
        let model = Arc::new(Model::new(settings.model.clone()));
        let pool = Pool::new(settings.lean.clone());
        Self { pool, configured: Mutex::new((settings, model)), conjecturer: <_>::default() }
    }

    /// Applies to the requests that start from now on.
    pub fn configure(&self, settings: Settings) {
        self.pool.configure(settings.lean.clone());
        let mut configured = self.configured.lock().unwrap();
        if configured.0.model != settings.model {
            configured.1 = Arc::new(Model::new(settings.model.clone()));
        }
        configured.0 = settings;
    }

    /// Has the next request load the model again, as after a download or a new steering vector.
    pub fn reload_model(&self) {
        let mut configured = self.configured.lock().unwrap();
        configured.1 = Arc::new(Model::new(configured.0.model.clone()));
    }

    pub fn settings(&self) -> Settings {
        self.configured.lock().unwrap().0.clone()
    }

    pub(crate) fn model(&self) -> Arc<Model> {
        Arc::clone(&self.configured.lock().unwrap().1)
    }

    pub(crate) fn timeout(&self, task: &Task) -> Duration {
        task.timeout.unwrap_or(Duration::from_secs(self.settings().search.timeout.into()))
    }

    pub(crate) fn patience(&self, task: &Task) -> Duration {
        (PATIENCE.0 * self.timeout(task)).max(PATIENCE.1)
    }

    /// The file in a worker that has the imports of this text.
    pub async fn document(&self, source: &Source, task: &Task) -> Result<Document, Error> {
        if source.text().len() > FILE_LIMIT {
            return Err(Error::TooLarge);
        }
        Ok(self.pool.document(source.path(), source.text(), self.patience(task)).await?)
    }

    /// Readies a file that will be needed, where that takes no new worker.
    pub fn prepare(&self, source: &Source) {
        self.pool.prepare(source.path(), source.text());
    }

    /// Has the workers forget a file.
    pub fn close(&self, path: &std::path::Path) {
        self.pool.close(Source::new(path, "").path());
    }

    pub fn chores(&self) -> &Chores {
        &self.pool.chores
    }
}
