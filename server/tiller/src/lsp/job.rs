//! Slow work, with progress shown in the editor and three ways to cancel it.

use std::fmt::Display;
use std::sync::Arc;
use std::time::Duration;

use tiller_lean::Chore;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tower_lsp_server::gen_lsp_types::{MessageType, ProgressToken};

use super::session::{Session, inert};

const REPORT_INTERVAL: Duration = Duration::from_millis(200);

#[derive(Clone, Default)]
struct Shown {
    message: String,
    percent: u32,
    /// The last word, unless the job is cancelled.
    conclusion: Option<String>,
}

/// Where a job says what it is doing.
#[derive(Clone)]
pub struct Status(watch::Sender<Shown>);

impl Status {
    pub fn set(&self, message: impl Display) {
        self.0.send_modify(|shown| shown.message = inert(message));
    }

    /// How much of the work, or of its time, is done: from 0 to 1.
    pub fn advance(&self, share: f64) {
        self.0.send_modify(|shown| {
            shown.percent = shown.percent.max((100.0 * share.min(1.0)) as u32)
        });
    }

    /// Only the first conclusion counts.
    pub fn conclude(&self, message: impl Display) {
        self.0.send_modify(|shown| _ = shown.conclusion.get_or_insert(inert(message)));
    }
}

/// A task of its own, since it must still end the progress when the job is dropped.
async fn show_progress(
    session: Arc<Session>,
    token: ProgressToken,
    title: &'static str,
    mut shown: watch::Receiver<Shown>,
    ended: CancellationToken,
) {
    let window = session.capabilities.get().and_then(|client| client.window.as_ref());
    let is_shown = window.is_some_and(|window| window.work_done_progress == Some(true));
    if is_shown && session.client.create_work_done_progress(token.clone()).await.is_ok() {
        let progress = session
            .client
            .progress(token, title)
            .with_percentage(0)
            .with_cancel_button()
            .begin()
            .await;
        let report = async {
            while shown.changed().await.is_ok() {
                let Shown { message, percent, .. } = shown.borrow_and_update().clone();
                progress.report_with_message(message, percent, Some(true)).await;
                tokio::time::sleep(REPORT_INTERVAL).await;
            }
        };
        ended.run_until_cancelled(report).await;
        let conclusion = shown.borrow().conclusion.clone();
        progress.finish_with_message(conclusion.unwrap_or("cancelled".into())).await;
    }
}

/// Gives nothing if the work was cancelled, or if it failed, which the user is told.
pub async fn run<T, Work: Future<Output = anyhow::Result<T>>>(
    session: &Arc<Session>,
    title: &'static str,
    work: impl FnOnce(Status) -> Work,
) -> Option<T> {
    let (running, (status, shown)) = (session.jobs.start(), watch::channel(Shown::default()));
    let status = Status(status);
    tokio::spawn(show_progress(
        Arc::clone(session),
        running.token.clone(),
        title,
        shown,
        running.ended.clone(),
    ));
    let result = running.ended.run_until_cancelled(work(status.clone())).await?;
    status.conclude(if result.is_ok() { "done" } else { "failed" });
    result.map_err(|error| session.tell(MessageType::Warning, format!("{title}: {error:#}"))).ok()
}

/// Shows that the worker is being compiled, which any request may be waiting for.
pub async fn announce_compiling(session: Arc<Session>) {
    let mut chores = session.prover.chores().watch();
    let is_compiling = |chores: &Vec<Chore>| chores.contains(&Chore::Compiling);
    while chores.wait_for(is_compiling).await.is_ok() {
        let mut ending = chores.clone();
        let wait = async |status: Status| {
            status.set(Chore::Compiling);
            Ok(ending.wait_for(|chores| !is_compiling(chores)).await.map(drop)?)
        };
        run(&session, "tiller", wait).await;
        chores.wait_for(|chores| !is_compiling(chores)).await.ok();
    }
}
