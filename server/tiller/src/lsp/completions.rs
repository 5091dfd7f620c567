//! The one completion job of a document: started ahead in a pause, dropped at the next keystroke.

use std::sync::Arc;
use std::time::Duration;

use tiller_prover::{Completion, Completions, Edit};
use tokio_util::task::AbortOnDropHandle;
use tower_lsp_server::gen_lsp_types::TextDocumentPositionParams;

use super::document::{Document, Snapshot};
use super::session::Session;

const PAUSE: Duration = Duration::from_millis(60);
/// An edit that inserts more bytes than this is no keystroke.
const KEYSTROKE: usize = 4;

#[derive(Default)]
pub struct AtCursor {
    /// With the version and the cursor that it is for.
    job: Option<((i32, usize), Arc<Completions>)>,
    /// What is due next: the start of the job, or the news that it found more.
    pub follow_up: Option<AbortOnDropHandle<()>>,
    /// An editor that never asks gets no work done ahead.
    is_wanted: bool,
}

pub fn job(
    session: &Session,
    document: &Document,
    now: &Snapshot,
    cursor: usize,
) -> Arc<Completions> {
    let mut at = document.completions.lock().unwrap();
    at.is_wanted = true;
    let key = (now.version, cursor);
    at.job.take_if(|(known, _)| *known != key);
    let start = || (key, Arc::new(session.prover.complete(document.source(now), cursor)));
    Arc::clone(&at.job.get_or_insert_with(start).1)
}

/// Drops the work that `edit` made stale.
pub fn after_edit(session: &Arc<Session>, document: &Arc<Document>, edit: Option<Edit>) {
    let mut at = document.completions.lock().unwrap();
    (at.job, at.follow_up) = (None, None);
    let is_typed = |edit: &Edit| edit.text.trim_start().len() <= KEYSTROKE;
    if let Some(edit) = edit.filter(|edit| at.is_wanted && is_typed(edit) && session.jobs.is_idle())
    {
        let (session, document, now) =
            (Arc::clone(session), Arc::clone(document), document.snapshot());
        at.follow_up = Some(AbortOnDropHandle::new(tokio::spawn(async move {
            tokio::time::sleep(PAUSE).await;
            job(&session, &document, &now, edit.range.start + edit.text.len());
        })));
    }
}

pub struct Answer {
    pub document: Arc<Document>,
    pub snapshot: Snapshot,
    pub job: Arc<Completions>,
    pub completions: Vec<Completion>,
}

/// There is no answer once the text has changed.
pub async fn answer(
    session: &Session,
    place: &TextDocumentPositionParams,
    is_thorough: impl FnOnce(&str) -> bool,
) -> Option<Answer> {
    let document = session.document(&place.text_document.uri)?;
    let snapshot = document.snapshot();
    let cursor = snapshot.offset(place.position);
    document.completions.lock().unwrap().follow_up = None;
    let job = job(session, &document, &snapshot, cursor);
    let is_thorough = is_thorough(&snapshot.text[..cursor]);
    let completions = tokio::select! {
        biased;
        () = document.changed_since(&snapshot) => return None,
        all = job.all(), if is_thorough => all,
        first = job.first(), if !is_thorough => first,
    };
    if let Some(error) = job.error() {
        session.complain_once(error);
    }
    Some(Answer { document, snapshot, job, completions })
}
