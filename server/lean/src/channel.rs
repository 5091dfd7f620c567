//! A worker's process, and the lines of JSON that go to and from it.

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, Command};
use tokio::sync::{Notify, mpsc, oneshot};

use crate::error::{Error, gist};
use crate::memory;

/// How long Lean has to give up a cancelled request, before it counts as hung and is killed.
const GRACE: Duration = Duration::from_secs(8);
const MEMORY_CHECK: Duration = Duration::from_millis(100);

type Answer = Result<Value, String>;

#[derive(Deserialize)]
struct Reply {
    id: u64,
    #[serde(default)]
    result: Value,
    error: Option<String>,
}

/// The worker's last line, when a command has outlasted its patience.
#[derive(Deserialize)]
struct Farewell {
    stalled: Stall,
}

#[derive(Deserialize)]
struct Stall {
    path: PathBuf,
    line: usize,
    patience: u64,
}

/// Those who wait for an answer, or else why none will come.
type Waiting = Mutex<Result<HashMap<u64, oneshot::Sender<Answer>>, Error>>;

#[derive(Default)]
struct Signals {
    kill: Notify,
    asked: Notify,
}

/// Ends when the process takes more than `limit` bytes. It sleeps while nobody waits for an answer.
async fn outgrows(process: u32, limit: u64, waiting: &Waiting, asked: &Notify) {
    while memory::of_process(process) <= limit {
        if waiting.lock().unwrap().as_ref().is_ok_and(HashMap::is_empty) {
            asked.notified().await;
        }
        tokio::time::sleep(MEMORY_CHECK).await;
    }
}

/// Dropping it kills the process. So does tiller's own end, by closing the process's input.
pub(crate) struct Channel {
    lines: mpsc::UnboundedSender<String>,
    waiting: Arc<Waiting>,
    signals: Arc<Signals>,
    next: AtomicU64,
}

/// Hands out the replies until the process ends, and says why it did.
async fn supervise(mut child: Child, memory: u64, waiting: &Waiting, signals: &Signals) -> Error {
    let outgrown = outgrows(child.id().unwrap_or_default(), memory, waiting, &signals.asked);
    tokio::pin!(outgrown);
    let mut replies = BufReader::new(child.stdout.take().expect("piped")).split(b'\n');
    let mut complaints = BufReader::new(child.stderr.take().expect("piped")).split(b'\n');
    let mut last_words = String::new();
    loop {
        tokio::select! {
            biased;
            () = signals.kill.notified() => return Error::Stopped("it hung, and was killed".to_owned()),
            () = &mut outgrown => {
                let megabytes = memory / 1_000_000;
                return Error::Stopped(format!("it took more than {megabytes} MB, which `lean.memory_mb` allows"));
            }
            Ok(Some(line)) = complaints.next_segment() => {
                last_words = String::from_utf8_lossy(&line).into_owned();
                tracing::debug!("worker: {last_words}");
            }
            line = replies.next_segment() => {
                let Ok(Some(line)) = line else { break };
                // Programs that the user's file starts may write to the same output.
                let Ok(reply) = serde_json::from_slice::<Reply>(&line) else {
                    let Ok(Farewell { stalled }) = serde_json::from_slice(&line) else { continue };
                    let Stall { path, line, patience } = stalled;
                    return Error::Stalled { path, line, patience };
                };
                if let Ok(Some(asker)) = waiting.lock().unwrap().as_mut().map(|w| w.remove(&reply.id)) {
                    asker.send(reply.error.map_or(Ok(reply.result), Err)).ok();
                }
            }
        }
    }
    let status = child.wait().await.map_or_else(|e| e.to_string(), |status| status.to_string());
    let cause =
        if last_words.is_empty() { status } else { format!("{status}; {}", gist(&last_words)) };
    Error::Stopped(cause)
}

/// A request on its way. Dropping it cancels the request.
struct Pending<'a> {
    channel: &'a Channel,
    id: u64,
    answer: Option<oneshot::Receiver<Answer>>,
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        let Some(answer) = self.answer.take() else { return };
        self.channel.notify(&json!({ "cancel": self.id }));
        let signals = Arc::clone(&self.channel.signals);
        tokio::spawn(async move {
            if tokio::time::timeout(GRACE, answer).await.is_err() {
                signals.kill.notify_one();
            }
        });
    }
}

impl Channel {
    /// The process is killed if it takes more than `memory` bytes.
    pub fn open(mut command: Command, memory: u64) -> Result<Self, Error> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let spawned = command.process_group(0).kill_on_drop(true).spawn();
        let mut child = spawned.map_err(|error| Error::Stopped(error.to_string()))?;
        let mut input = child.stdin.take().expect("piped");
        let (lines, mut queued) = mpsc::unbounded_channel::<String>();
        tokio::spawn(async move {
            while let Some(line) = queued.recv().await
                && input.write_all(line.as_bytes()).await.is_ok()
            {}
        });
        let waiting = Arc::new(Mutex::new(Ok(HashMap::new())));
        let signals = Arc::<Signals>::default();
        let channel =
            Self { lines, waiting: waiting.clone(), signals: signals.clone(), next: 0.into() };
        tokio::spawn(async move {
            let cause = supervise(child, memory, &waiting, &signals).await;
            *waiting.lock().unwrap() = Err(cause);
        });
        Ok(channel)
    }

    pub fn is_open(&self) -> bool {
        self.waiting.lock().unwrap().is_ok()
    }

    pub fn fresh_id(&self) -> u64 {
        self.next.fetch_add(1, Ordering::Relaxed)
    }

    pub fn notify(&self, message: &Value) {
        self.lines.send(format!("{message}\n")).ok();
    }

    pub async fn call<T: DeserializeOwned>(&self, mut request: Value) -> Result<T, Error> {
        let id = self.fresh_id();
        let (asker, answer) = oneshot::channel();
        if let Ok(waiting) = &mut *self.waiting.lock().unwrap() {
            waiting.insert(id, asker);
        } else {
            drop(asker);
        }
        request["id"] = id.into();
        self.notify(&request);
        self.signals.asked.notify_one();
        let mut pending = Pending { channel: self, id, answer: Some(answer) };
        let answer = pending.answer.as_mut().expect("just set").await;
        pending.answer = None;
        let stopped = |_| match self.waiting.lock().unwrap().as_ref().unwrap_err() {
            Error::Stalled { path, .. } if request["path"].as_str() != path.to_str() => {
                Error::Stopped(format!("a command of {} did not finish", path.display()))
            }
            cause => cause.clone(),
        };
        let result = answer.map_err(stopped)?.map_err(Error::Refused)?;
        serde_json::from_value(result).map_err(|error| Error::Refused(error.to_string()))
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        self.signals.kill.notify_one();
    }
}
