//! The running workers: started at the first request, closed when idle or least recently used.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use futures::future::{BoxFuture, FutureExt, Shared};
use serde::{Deserialize, Serialize};
use tokio::time::Instant;
use tokio_util::task::AbortOnDropHandle;

use crate::chore::Chores;
use crate::document::Document;
use crate::error::Error;
use crate::header::Header;
use crate::launch::{self, Launcher, Loading};
use crate::memory;
use crate::worker::Worker;

/// A worker whose last file is closed waits this long for the next.
const LINGER: Duration = Duration::from_secs(10);

#[derive(Debug, Clone, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// How many workers may run.
    pub workers: usize,
    /// A worker that has had no request for this long is closed.
    pub idle_seconds: u32,
    /// A worker that takes more private memory is stopped. The default is half of the machine's.
    pub memory_mb: Option<u32>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { workers: 2, idle_seconds: 900, memory_mb: None }
    }
}

type Starting = Shared<BoxFuture<'static, Result<Arc<Worker>, Error>>>;

/// Files share a worker if they agree in their home and in the words of their headers.
type Key = (PathBuf, Vec<String>);

struct Slot {
    key: Key,
    worker: Starting,
    files: HashSet<PathBuf>,
    closer: Option<AbortOnDropHandle<()>>,
    expires: Instant,
}

/// The most recently used comes last. A worker that leaves ends with its last request.
type Slots = Mutex<Vec<Slot>>;

pub struct Pool {
    settings: Mutex<Settings>,
    slots: Arc<Slots>,
    pub chores: Chores,
}

impl Slot {
    fn started(&self) -> Option<Result<Arc<Worker>, Error>> {
        self.worker.clone().now_or_never()
    }

    fn expire_after(&mut self, time: Duration, slots: Weak<Slots>) {
        self.expires = Instant::now() + time;
        self.closer = Some(AbortOnDropHandle::new(tokio::spawn(async move {
            tokio::time::sleep(time).await;
            if let Some(slots) = slots.upgrade() {
                slots.lock().unwrap().retain(|slot| Instant::now() < slot.expires);
            }
        })));
    }
}

fn key(path: &Path, text: &str) -> Key {
    (launch::home(path), Header::parse(text).words)
}

impl Pool {
    pub fn new(settings: Settings) -> Self {
        Self { settings: Mutex::new(settings), slots: Arc::default(), chores: Chores::default() }
    }

    pub fn configure(&self, settings: Settings) {
        *self.settings.lock().unwrap() = settings;
    }

    fn start(&self, path: &Path, text: &str, loading: Loading) -> Starting {
        let megabytes = self.settings.lock().unwrap().memory_mb;
        let memory = megabytes.map_or_else(memory::default_limit, |mb| 1_000_000 * u64::from(mb));
        let imports_library = Header::parse(text).imports.iter().any(|name| name == "Tiller");
        let launcher = Launcher::new(path.to_owned(), text.to_owned(), memory, self.chores.clone());
        // A task of its own: the start goes on when the request that caused it is cancelled.
        let task = tokio::spawn(async move {
            Worker::start(launcher.await?, loading, imports_library).await.map(Arc::new)
        });
        let task = AbortOnDropHandle::new(task);
        task.map(|ended| ended.map_err(|error| Error::Stopped(error.to_string()))?).boxed().shared()
    }

    fn worker(&self, path: &Path, text: &str) -> Starting {
        let (settings, key) = (self.settings.lock().unwrap().clone(), key(path, text));
        let mut slots = self.slots.lock().unwrap();
        let is_usable =
            |slot: &Slot| slot.started().is_none_or(|w| w.is_ok_and(|w| w.is_current()));
        let known = slots.iter().position(|slot| slot.key == key).map(|at| slots.remove(at));
        let mut slot = known.filter(is_usable).unwrap_or_else(|| {
            let worker = self.start(path, text, Loading::Current);
            Slot { key, worker, files: HashSet::new(), closer: None, expires: Instant::now() }
        });
        slot.files.insert(path.to_owned());
        slot.expire_after(
            Duration::from_secs(settings.idle_seconds.into()),
            Arc::downgrade(&self.slots),
        );
        let starting = slot.worker.clone();
        slots.retain(|slot| slot.started().is_none_or(|started| started.is_ok()));
        slots.push(slot);
        let excess = slots.len().saturating_sub(settings.workers.max(1));
        slots.drain(..excess);
        starting
    }

    /// The file at `path`, with the imports of `text`. One of its commands may take `patience`.
    pub async fn document(
        &self,
        path: &Path,
        text: &str,
        patience: Duration,
    ) -> Result<Document, Error> {
        Ok(Document { worker: self.worker(path, text).await?, path: path.to_owned(), patience })
    }

    /// The same, in a worker of its own, which takes the imports as they were last built.
    pub async fn stale_document(
        &self,
        path: &Path,
        text: &str,
        patience: Duration,
    ) -> Result<Document, Error> {
        let worker = self.start(path, text, Loading::Stale).await?;
        Ok(Document { worker, path: path.to_owned(), patience })
    }

    /// Readies a file ahead of its first request, if a worker has its imports already.
    pub fn prepare(&self, path: &Path, text: &str) {
        let (key, path) = (key(path, text), path.to_owned());
        if let Some(slot) = self.slots.lock().unwrap().iter_mut().find(|slot| slot.key == key) {
            slot.files.insert(path.clone());
            let starting = slot.worker.clone();
            tokio::spawn(async move { starting.await?.prepare(&path).await });
        }
    }

    /// Has the workers forget a file.
    pub fn close(&self, path: &Path) {
        for slot in self.slots.lock().unwrap().iter_mut().filter(|slot| slot.files.contains(path)) {
            slot.files.remove(path);
            slot.started().into_iter().flatten().for_each(|worker| worker.close(path));
            if slot.files.is_empty() {
                slot.expire_after(LINGER, Arc::downgrade(&self.slots));
            }
        }
    }
}
