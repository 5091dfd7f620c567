//! Puts a proof into the editor, only ever into the very text that Lean checked it against.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use tiller_prover::{Draft, Edit};
use tower_lsp_server::gen_lsp_types::{self as lsp, MessageType};

use super::document::{Document, Mark, Snapshot};
use super::open_file::OpenFile;
use super::position::text_edit;
use super::session::Session;

pub const DROPPED: &str = "the goal was edited meanwhile, so its proof was dropped: try again";
/// How long the editor may take to report a change.
const ECHO: Duration = Duration::from_secs(2);

fn workspace_edit(document: &Document, snapshot: &Snapshot, edits: &[Edit]) -> lsp::WorkspaceEdit {
    let edit = lsp::TextDocumentEdit {
        text_document: lsp::OptionalVersionedTextDocumentIdentifier {
            version: Some(snapshot.version),
            text_document_identifier: lsp::TextDocumentIdentifier { uri: document.uri.clone() },
        },
        edits: edits.iter().map(|edit| text_edit(&snapshot.text, edit).into()).collect(),
    };
    lsp::WorkspaceEdit { document_changes: Some(vec![edit.into()]), ..Default::default() }
}

/// Whether the editor took the edits. If not, the text has changed since `snapshot`.
async fn apply(
    session: &Session,
    file: &OpenFile,
    snapshot: &Snapshot,
    edits: &[Edit],
) -> anyhow::Result<bool> {
    let (document, _turn) = (&file.document, file.editing.lock().await);
    if !document.is_at(snapshot) {
        return Ok(false);
    }
    let answer = session.client.apply_edit(workspace_edit(document, snapshot, edits)).await?;
    // The next proof must see this one, and a second try must see what the user typed.
    let has_changed = tokio::time::timeout(ECHO, document.changed_since(snapshot)).await.is_ok();
    ensure!(
        answer.applied || has_changed,
        "the editor refused the edit: check that the file is writable"
    );
    Ok(answer.applied)
}

/// Inserts `draft`, which was checked for `snapshot`, moving and rechecking it if the text has changed.
pub async fn insert(
    session: &Arc<Session>,
    file: &Arc<OpenFile>,
    mark: &Mark,
    mut snapshot: Snapshot,
    mut draft: Draft,
) -> anyhow::Result<()> {
    loop {
        // An edit that has been sent cannot be cancelled, so its turn must outlast a cancel.
        let (own, of, at, edits) =
            (Arc::clone(session), Arc::clone(file), snapshot, draft.edits().to_vec());
        if tokio::spawn(async move { apply(&own, &of, &at, &edits).await }).await?? {
            break;
        }
        let (now, site) = file.document.locate(mark).context(DROPPED)?;
        draft = session
            .prover
            .confirm(&draft, &file.document.source(&now), &site)
            .await?
            .context(DROPPED)?;
        snapshot = now;
    }
    if draft.adds_import() {
        session
            .tell(MessageType::Info, "Added `import Tiller`, which breaks no file of the project.");
    }
    Ok(())
}
