//! Proves the goal at a mark, while the user goes on typing.

use std::sync::Arc;

use anyhow::{Context, bail};
use tiller_prover::{Method, Outcome, Progress, Site, Task};
use tower_lsp_server::gen_lsp_types::{DiagnosticSeverity, MessageType};

use super::document::{Mark, Snapshot};
use super::insertion::{DROPPED, insert};
use super::job;
use super::open_file::OpenFile;
use super::session::Session;

pub fn title(method: Method) -> &'static str {
    match method {
        Method::Certificate | Method::CertificateFrom(_) => "Prove nonnegativity",
        Method::StockCertificate => "Prove nonnegativity (without tiller's library)",
        Method::Search | Method::Any => "Search for a proof",
    }
}

/// The outcome, and the place that it holds for. A counterexample is shown at the goal.
pub async fn attempt(
    session: &Session,
    file: &OpenFile,
    mark: &Mark,
    method: Method,
    show: &(dyn Fn(Progress) + Sync),
) -> anyhow::Result<(Outcome, (Snapshot, Site))> {
    let place = file.document.locate(mark).context(DROPPED)?;
    let (source, task) = (file.document.source(&place.0), Task { method, ..Task::default() });
    let report = |progress| match progress {
        Progress::ModelFailed(_) => session.complain_once(progress.to_string()),
        _ => show(progress),
    };
    let outcome = tokio::select! {
        report = session.prover.prove(&source, &place.1, &task, &report) => report.outcome?,
        () = file.document.lost(mark) => bail!(DROPPED),
    };
    if let Outcome::Counterexample(point) = &outcome {
        file.findings.add(mark, &place, DiagnosticSeverity::Error, format!("The goal is {point}"));
        file.findings.publish(&session.client, &file.document).await;
    }
    Ok((outcome, place))
}

pub async fn prove(session: Arc<Session>, file: Arc<OpenFile>, mark: Option<Mark>, method: Method) {
    let Some(mark) = mark else {
        let remedy = "put the cursor on a `sorry`, an empty `by` or a failed arithmetic tactic";
        return session
            .tell(MessageType::Warning, format!("There is no goal on this line: {remedy}"));
    };
    let title = title(method);
    let work = async |status: job::Status| {
        let Some(_claim) = file.claims.claim(&mark, method).await else { return Ok(None) };
        let show = |progress| {
            if let Progress::Searching { spent, .. } = progress {
                status.advance(spent);
            }
            status.set(progress);
        };
        let (outcome, (snapshot, _)) = attempt(&session, &file, &mark, method, &show).await?;
        let (conclusion, left) = match outcome {
            Outcome::Proved(proof, _) => {
                insert(&session, &file, &mark, snapshot, (*proof).clone()).await?;
                ("proved", None)
            }
            Outcome::Counterexample(point) => {
                ("the goal is false", Some((format!("the goal is {point}"), None)))
            }
            Outcome::Unknown { reason, draft } => {
                ("no proof", Some((reason, draft.map(|draft| (snapshot, draft)))))
            }
        };
        status.conclude(conclusion);
        Ok(left)
    };
    let Some(Some((reason, nearest))) = job::run(&session, title, work).await else { return };
    let Some((snapshot, draft)) = nearest else {
        return session.tell(MessageType::Info, format!("{title}: {reason}"));
    };
    let caveat = draft.caveat().unwrap_or_default();
    let question = format!("{title}: no full proof was found. Insert the best attempt ({caveat})?");
    // The request must not wait for an answer that the user may never give.
    tokio::spawn(async move {
        if session.ask(question, &["Insert it".into()]).await.is_some() {
            job::run(&session, title, |_| insert(&session, &file, &mark, snapshot, draft)).await;
        }
    });
}
