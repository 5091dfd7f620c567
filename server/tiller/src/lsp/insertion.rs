//! Puts a proof into the editor, only ever into the very text that Lean checked it against.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use tiller_prover::{Draft, Edit, Site};
use tower_lsp_server::gen_lsp_types as lsp;

use super::document::{Document, Mark, Snapshot};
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

/// Whether the editor took the edits. If not, the user has typed since `snapshot`.
async fn apply(
    session: &Session,
    document: &Document,
    snapshot: &Snapshot,
    edits: &[Edit],
) -> anyhow::Result<bool> {
    if !Arc::ptr_eq(&document.snapshot().text, &snapshot.text) {
        return Ok(false);
    }
    let is_new = edits.iter().any(|edit| snapshot.text[edit.range.clone()] != edit.text);
    ensure!(is_new, "this proof is already the one that tiller finds");
    let answer = session.client.apply_edit(workspace_edit(document, snapshot, edits)).await?;
    // The next proof must see this one, and a second try must see what the user typed.
    let has_changed = tokio::time::timeout(ECHO, document.changed_since(snapshot)).await.is_ok();
    ensure!(
        answer.applied || has_changed,
        "the editor refused the edit: check that the file is writable"
    );
    Ok(answer.applied)
}

/// Inserts `draft`, which was checked for `place`, moving and rechecking it if the user has typed.
pub async fn insert(
    session: &Session,
    document: &Document,
    mark: &Mark,
    mut place: (Snapshot, Site),
    mut draft: Draft,
) -> anyhow::Result<()> {
    while !apply(session, document, &place.0, &draft.edits).await? {
        let now = document.locate(mark).context(DROPPED)?;
        let source = document.source(&now.0);
        let Some(moved) = session.prover.confirm(&draft, &place.1, &source, &now.1).await? else {
            bail!(DROPPED);
        };
        (place, draft) = (now, moved);
    }
    Ok(())
}
