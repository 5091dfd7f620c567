//! The one completion job of a file: started ahead in a pause, dropped at the next keystroke.

use std::sync::Arc;
use std::time::Duration;

use tiller_prover::{Completions, Edit};
use tokio_util::task::AbortOnDropHandle;
use tower_lsp_server::gen_lsp_types::TextDocumentPositionParams;

use super::document::Snapshot;
use super::open_file::OpenFile;
use super::session::Session;

const PAUSE: Duration = Duration::from_millis(60);
/// An edit that inserts more bytes than this is no keystroke.
const KEYSTROKE: usize = 4;

fn job(session: &Session, file: &OpenFile, now: &Snapshot, cursor: usize) -> Arc<Completions> {
    let mut at = file.completions.lock().unwrap();
    let key = (now.version, cursor);
    at.job.take_if(|(known, _)| *known != key);
    let start = || (key, Arc::new(session.prover.complete(file.document.source(now), cursor)));
    Arc::clone(&at.job.get_or_insert_with(start).1)
}

/// Drops the work that `edit` made stale.
pub fn after_edit(session: &Arc<Session>, file: &Arc<OpenFile>, edit: Option<Edit>) {
    let mut at = file.completions.lock().unwrap();
    (at.job, at.follow_up) = (None, None);
    let is_typed = |edit: &Edit| edit.text.trim_start().len() <= KEYSTROKE;
    if let Some(edit) = edit.filter(|edit| at.is_wanted && is_typed(edit) && session.jobs.is_idle())
    {
        let (session, file, now) =
            (Arc::clone(session), Arc::clone(file), file.document.snapshot());
        at.follow_up = Some(AbortOnDropHandle::new(tokio::spawn(async move {
            tokio::time::sleep(PAUSE).await;
            job(&session, &file, &now, edit.range.start + edit.text.len());
        })));
    }
}

/// A request for completions, and the job that serves it.
pub struct Asked {
    pub file: Arc<OpenFile>,
    pub snapshot: Snapshot,
    pub cursor: usize,
    pub job: Arc<Completions>,
}

impl Asked {
    pub fn at(session: &Session, place: &TextDocumentPositionParams) -> Option<Self> {
        let file = session.file(&place.text_document.uri)?;
        let snapshot = file.document.snapshot();
        let cursor = snapshot.offset(place.position);
        file.completions.lock().unwrap().is_wanted = true;
        let job = job(session, &file, &snapshot, cursor);
        Some(Self { file, snapshot, cursor, job })
    }

    /// Waits for `work`. There is no answer once the text has changed.
    pub async fn wait(&self, session: &Session, work: impl Future) -> Option<()> {
        tokio::select! {
            biased;
            () = self.file.document.changed_since(&self.snapshot) => return None,
            _ = work => {}
        }
        self.job.error().into_iter().for_each(|error| session.complain_once(error));
        Some(())
    }
}
