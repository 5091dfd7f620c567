//! Proves the goal at the cursor, or at every `sorry`, while the user goes on typing.

use std::sync::Arc;

use anyhow::{Context, anyhow, bail};
use tiller_prover::{Draft, Method, Outcome, Progress, Site, Task};
use tower_lsp_server::gen_lsp_types::MessageType;

use super::document::{Document, Mark, Snapshot};
use super::insertion::{DROPPED, insert};
use super::session::Session;
use super::{counterexamples, job, position};

pub const FILL_TITLE: &str = "Fill every sorry in this file";
/// How many of the goals that are left a message explains.
const EXPLAINED: usize = 3;

pub fn title(method: Method) -> &'static str {
    match method {
        Method::Certificate | Method::CertificateFrom(_) => "Prove nonnegativity",
        Method::StockCertificate => "Prove nonnegativity (without tiller's library)",
        Method::Search | Method::Any => "Search for a proof",
    }
}

/// Why a goal is left, and the nearest thing to a proof with the place that it was checked for.
struct Left {
    reason: String,
    draft: Option<(Draft, (Snapshot, Site))>,
}

async fn settle(
    session: &Session,
    document: &Document,
    mark: &Mark,
    method: Method,
    show: &(dyn Fn(Progress) + Sync),
) -> anyhow::Result<Option<Left>> {
    let place = document.locate(mark).context(DROPPED)?;
    let (source, task) = (document.source(&place.0), Task { method, ..Task::default() });
    let report = |progress| match progress {
        Progress::ModelFailed(_) => session.complain_once(progress.to_string()),
        _ => show(progress),
    };
    let report = tokio::select! {
        report = session.prover.prove(&source, &place.1, &task, &report) => report,
        () = document.lost(mark) => bail!(DROPPED),
    };
    Ok(match report.outcome? {
        Outcome::Proved(proof) => {
            insert(session, document, mark, place, Draft::clone(&proof)).await?;
            None
        }
        Outcome::Counterexample(point) => {
            counterexamples::add(session, document, mark, &place, &point).await;
            Some(Left { reason: format!("the goal is {point}"), draft: None })
        }
        Outcome::Unknown { reason, draft } => {
            Some(Left { reason, draft: draft.map(|d| (d, place)) })
        }
    })
}

pub async fn prove(
    session: Arc<Session>,
    document: Arc<Document>,
    mark: Option<Mark>,
    method: Method,
) {
    let Some(mark) = mark else {
        let remedy = "put the cursor on a `sorry`, an empty `by` or a failed arithmetic tactic";
        return session
            .tell(MessageType::Warning, format!("There is no goal on this line: {remedy}"));
    };
    let title = title(method);
    let work = async |status: job::Status| {
        settle(&session, &document, &mark, method, &|progress| status.set(progress)).await
    };
    let Some(Some(Left { reason, draft })) = job::run(&session, title, work).await else { return };
    let Some((draft, place)) = draft else {
        return session.tell(MessageType::Info, format!("{title}: {reason}"));
    };
    let caveat = draft.caveat().unwrap_or_default();
    let question = format!("{title}: no full proof was found. Insert the best attempt ({caveat})?");
    // The request must not wait for an answer that the user may never give.
    tokio::spawn(async move {
        if session.ask(question, &["Insert it".into()]).await.is_some() {
            job::run(&session, title, |_| insert(&session, &document, &mark, place, draft)).await;
        }
    });
}

pub async fn fill(session: Arc<Session>, document: Arc<Document>, marks: Vec<Mark>) {
    let work = async |status: job::Status| {
        let (mut proved, mut left) = (0, Vec::new());
        for (i, mark) in marks.iter().enumerate() {
            let show = |progress| status.set(format!("{} of {}: {progress}", i + 1, marks.len()));
            match settle(&session, &document, mark, Method::Any, &show).await {
                Ok(None) => proved += 1,
                Ok(Some(Left { reason, .. })) => left.push((mark, reason)),
                Err(error) => match error.downcast_ref() {
                    Some(tiller_prover::Error::Quoted) => {}
                    Some(cause) if cause.concerns_file() => return Err(anyhow!(error)),
                    _ => left.push((mark, error.to_string())),
                },
            }
        }
        let mut message = format!("Proved {proved} of {} goals.", proved + left.len());
        for (mark, reason) in left.iter().take(EXPLAINED) {
            message += &match document.locate(mark) {
                Some((now, site)) => {
                    let line = position::position(&now.text, site.range().start).line + 1;
                    format!(" Line {line}: {reason}.")
                }
                None => format!(" Elsewhere: {reason}."),
            };
        }
        session.tell(MessageType::Info, message);
        Ok(())
    };
    job::run(&session, FILL_TITLE, work).await;
}
