//! `textDocument/didOpen`, `didChange` and `didClose`.
//!
//! Notifications run side by side, so each does its work on the text before it first waits.

use std::sync::Arc;

use tiller_prover::Edit;
use tower_lsp_server::gen_lsp_types::*;

use crate::lsp::document::Document;
use crate::lsp::open_file::OpenFile;
use crate::lsp::session::Session;
use crate::lsp::{completions, first_run};

pub fn did_open(session: &Arc<Session>, params: DidOpenTextDocumentParams) {
    let TextDocumentItem { uri, text, version, .. } = params.text_document;
    let document = Document::new(uri.clone(), text, version);
    session.prover.prepare(&document.source(&document.snapshot()));
    first_run::offer(session, &document.path);
    if let Some(replaced) =
        session.files.lock().unwrap().insert(uri, Arc::new(OpenFile::new(document)))
    {
        replaced.document.close();
    }
}

async fn after_change(session: &Arc<Session>, file: &Arc<OpenFile>, edit: Option<Edit>) {
    *file.fit.lock().unwrap() = None;
    completions::after_edit(session, file, edit);
    file.findings.publish(&session.client, &file.document).await;
}

pub async fn did_change(session: &Arc<Session>, params: DidChangeTextDocumentParams) {
    let VersionedTextDocumentIdentifier { version, text_document_identifier } =
        params.text_document;
    let Some(file) = session.file(&text_document_identifier.uri) else { return };
    after_change(session, &file, file.document.change(params.content_changes, version)).await;
}

pub async fn did_close(session: &Arc<Session>, params: DidCloseTextDocumentParams) {
    let closed = session.files.lock().unwrap().remove(&params.text_document.uri);
    let Some(file) = closed else { return };
    file.document.close();
    session.prover.close(&file.document.path);
    after_change(session, &file, None).await;
}
