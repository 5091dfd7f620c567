//! Slow work, with progress shown in the editor and three ways to cancel it.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tower_lsp_server::gen_lsp_types::{MessageType, ProgressToken};

use super::session::{Session, inert};

const REPORT_INTERVAL: Duration = Duration::from_millis(200);

#[derive(Default)]
pub struct Jobs {
    running: Mutex<HashMap<ProgressToken, CancellationToken>>,
    started: AtomicU64,
}

impl Jobs {
    pub fn is_idle(&self) -> bool {
        self.running.lock().unwrap().is_empty()
    }

    pub fn cancel(&self, token: &ProgressToken) {
        if let Some(job) = self.running.lock().unwrap().get(token) {
            job.cancel();
        }
    }

    pub fn cancel_all(&self) {
        self.running.lock().unwrap().values().for_each(CancellationToken::cancel);
    }
}

/// Where a job says what it is doing.
#[derive(Clone)]
pub struct Status(watch::Sender<String>);

impl Status {
    pub fn set(&self, message: impl Display) {
        self.0.send_replace(inert(message));
    }
}

/// A task of its own, since it must still end the progress when the job is dropped.
async fn show_progress(
    session: Arc<Session>,
    token: ProgressToken,
    title: &'static str,
    mut messages: watch::Receiver<String>,
    ended: CancellationToken,
) {
    let window = session.capabilities.get().and_then(|client| client.window.as_ref());
    let is_shown = window.is_some_and(|window| window.work_done_progress == Some(true));
    if is_shown && session.client.create_work_done_progress(token.clone()).await.is_ok() {
        let progress = session.client.progress(token, title).with_cancel_button().begin().await;
        let report = async {
            while messages.changed().await.is_ok() {
                let message = messages.borrow_and_update().clone();
                progress.report_with_message(message, Some(true)).await;
                tokio::time::sleep(REPORT_INTERVAL).await;
            }
        };
        ended.run_until_cancelled(report).await;
        progress.finish().await;
    }
}

struct Running<'a>(&'a Jobs, ProgressToken);

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.0.cancel(&self.1);
        self.0.running.lock().unwrap().remove(&self.1);
    }
}

/// Gives nothing if the work was cancelled, or if it failed, which the user is told.
pub async fn run<T, Work: Future<Output = anyhow::Result<T>>>(
    session: &Arc<Session>,
    title: &'static str,
    work: impl FnOnce(Status) -> Work,
) -> Option<T> {
    let jobs = &session.jobs;
    let token =
        ProgressToken::String(format!("tiller/{}", jobs.started.fetch_add(1, Ordering::Relaxed)));
    let ended = CancellationToken::new();
    jobs.running.lock().unwrap().insert(token.clone(), ended.clone());
    let _running = Running(jobs, token.clone());
    let (status, messages) = watch::channel(String::new());
    tokio::spawn(show_progress(Arc::clone(session), token, title, messages, ended.clone()));
    let result = ended.run_until_cancelled(work(Status(status))).await?;
    result.map_err(|error| session.tell(MessageType::Warning, format!("{title}: {error:#}"))).ok()
}
