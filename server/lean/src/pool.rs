//! The running workers: started at the first request, closed when idle or least recently used.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use futures::future::{BoxFuture, FutureExt, Shared};
use serde::{Deserialize, Serialize};
use tokio::time::Instant;
use tokio_util::task::AbortOnDropHandle;

use crate::{Error, Header, Worker, memory};

#[derive(Debug, Clone, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// How many workers may run.
    pub workers: usize,
    /// A worker that has had no request for this long is closed.
    pub idle_seconds: u32,
    /// A worker that takes more is stopped. The default is half of the machine's, and at least 7000.
    pub memory_mb: Option<u32>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { workers: 2, idle_seconds: 900, memory_mb: None }
    }
}

type Starting = Shared<BoxFuture<'static, Result<Arc<Worker>, Error>>>;

struct Entry {
    path: PathBuf,
    header: Vec<String>,
    worker: Starting,
    closer: Option<AbortOnDropHandle<()>>,
    used: Instant,
}

/// The most recently used comes last. A worker that leaves ends with its last request.
type Entries = Mutex<Vec<Entry>>;

pub struct Pool {
    settings: Mutex<Settings>,
    entries: Arc<Entries>,
}

async fn close_when_idle(entries: Weak<Entries>, idle: Duration) {
    tokio::time::sleep(idle).await;
    if let Some(entries) = entries.upgrade() {
        entries.lock().unwrap().retain(|entry| entry.used.elapsed() < idle);
    }
}

fn start(path: &Path, text: &str, settings: &Settings) -> Starting {
    let memory =
        settings.memory_mb.map_or_else(memory::default_limit, |mb| 1_000_000 * u64::from(mb));
    let (path, text) = (path.to_owned(), text.to_owned());
    // A task of its own: the start goes on when the request that caused it is cancelled.
    let task = tokio::spawn(async move { Worker::start(&path, &text, memory).await.map(Arc::new) });
    let task = AbortOnDropHandle::new(task);
    task.map(|ended| ended.map_err(|error| Error::Stopped(error.to_string()))?).boxed().shared()
}

impl Pool {
    pub fn new(settings: Settings) -> Self {
        Self { settings: Mutex::new(settings), entries: Arc::default() }
    }

    pub fn configure(&self, settings: Settings) {
        *self.settings.lock().unwrap() = settings;
    }

    /// The worker for the file at `path`, with the imports of `text`.
    pub async fn worker(&self, path: &Path, text: &str) -> Result<Arc<Worker>, Error> {
        let settings = self.settings.lock().unwrap().clone();
        let header = Header::parse(text).words;
        let starting = {
            let mut entries = self.entries.lock().unwrap();
            entries.retain(|entry| match entry.worker.clone().now_or_never() {
                Some(started) => started.is_ok_and(|worker| worker.is_current()),
                None => true,
            });
            let known =
                entries.iter().position(|entry| entry.path == path && entry.header == header);
            let mut entry = known.map(|position| entries.remove(position)).unwrap_or_else(|| {
                let (worker, used) = (start(path, text, &settings), Instant::now());
                Entry { path: path.to_owned(), header, worker, closer: None, used }
            });
            entry.used = Instant::now();
            let idle = Duration::from_secs(settings.idle_seconds.into());
            let closer = tokio::spawn(close_when_idle(Arc::downgrade(&self.entries), idle));
            entry.closer = Some(AbortOnDropHandle::new(closer));
            let starting = entry.worker.clone();
            entries.push(entry);
            let excess = entries.len().saturating_sub(settings.workers.max(1));
            entries.drain(..excess);
            starting
        };
        starting.await
    }

    /// Closes the workers of a file.
    pub fn close(&self, path: &Path) {
        self.entries.lock().unwrap().retain(|entry| entry.path != path);
    }
}
