//! `textDocument/didOpen`, `didChange` and `didClose`.
//!
//! Notifications run side by side, so each does its work on the text before it first waits.

use std::sync::Arc;

use tower_lsp_server::gen_lsp_types::*;

use crate::lsp::document::Document;
use crate::lsp::session::Session;
use crate::lsp::{completions, counterexamples, first_run};

pub fn did_open(session: &Arc<Session>, params: DidOpenTextDocumentParams) {
    let TextDocumentItem { uri, text, version, .. } = params.text_document;
    let document = Arc::new(Document::new(uri.clone(), text, version));
    first_run::offer(session, &document.path);
    if let Some(replaced) = session.documents.lock().unwrap().insert(uri, document) {
        replaced.close();
    }
}

pub async fn did_change(session: &Arc<Session>, params: DidChangeTextDocumentParams) {
    let VersionedTextDocumentIdentifier { version, text_document_identifier } =
        params.text_document;
    let Some(document) = session.document(&text_document_identifier.uri) else { return };
    let edit = document.change(params.content_changes, version);
    *document.fit.lock().unwrap() = None;
    completions::after_edit(session, &document, edit);
    counterexamples::publish(session, &document).await;
}

pub async fn did_close(session: &Arc<Session>, params: DidCloseTextDocumentParams) {
    let closed = session.documents.lock().unwrap().remove(&params.text_document.uri);
    let Some(document) = closed else { return };
    document.close();
    *document.fit.lock().unwrap() = None;
    completions::after_edit(session, &document, None);
    session.prover.close(&document.path);
    counterexamples::publish(session, &document).await;
}
