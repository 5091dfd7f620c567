//! `textDocument/inlineCompletion`.

use std::sync::Arc;

use tiller_prover::Completion;
use tokio_util::task::AbortOnDropHandle;
use tower_lsp_server::gen_lsp_types::*;

use crate::lsp::completions::{self, Answer};
use crate::lsp::position;
use crate::lsp::session::Session;

/// Our one extension of LSP: asking again at this place would now give a better first answer.
enum Improved {}

impl Notification for Improved {
    type Params = TextDocumentPositionParams;
    const METHOD: LspNotificationMethod<'static> =
        LspNotificationMethod::Custom("tiller/completionsImproved");
    const MESSAGE_DIRECTION: MessageDirection = MessageDirection::ServerToClient;
}

pub async fn handle(
    session: &Arc<Session>,
    params: InlineCompletionParams,
) -> Option<Vec<InlineCompletionItem>> {
    let place = params.text_document_position_params;
    let is_explicit = params.context.trigger_kind == InlineCompletionTriggerKind::Invoked;
    let Answer { document, snapshot, job, completions } =
        completions::answer(session, &place, |_| is_explicit).await?;
    let best = |completions: &[Completion]| completions.first().map(|best| best.edit.clone());
    let (shown, session) = (best(&completions), Arc::clone(session));
    let announce = tokio::spawn(async move {
        if best(&job.all().await) != shown {
            session.client.send_notification::<Improved>(place).await;
        }
        if let Some(error) = job.error() {
            session.complain_once(error);
        }
    });
    document.completions.lock().unwrap().follow_up = Some(AbortOnDropHandle::new(announce));
    // Ghost text has no room to say that a tactic rests on `sorry`.
    let sound = completions.into_iter().filter(|completion| completion.caveat.is_none());
    let items = sound.map(|Completion { edit, .. }| InlineCompletionItem {
        range: Some(position::range(&snapshot.text, &edit.range)),
        insert_text: InsertText::String(edit.text),
        filter_text: None,
        command: None,
    });
    Some(items.collect())
}
