//! `textDocument/inlineCompletion`.

use std::sync::Arc;

use tiller_prover::Completion;
use tokio_util::task::AbortOnDropHandle;
use tower_lsp_server::gen_lsp_types::*;

use crate::lsp::completions::Asked;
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
    // It would be shown as part of an item of Lean's menu.
    if params.context.selected_completion_info.is_some() {
        return None;
    }
    let asked = Asked::at(session, &place)?;
    asked
        .wait(session, async {
            if is_explicit { asked.job.ended().await } else { asked.job.ready().await }
        })
        .await?;
    let Asked { file, snapshot, job, .. } = asked;
    let completions = job.now();
    let (shown, session) = (completions.first().cloned(), Arc::clone(session));
    let announce = tokio::spawn(async move {
        if job.overtaken(shown.as_ref()).await {
            session.client.send_notification::<Improved>(place).await;
        }
        job.ended().await;
        job.error().into_iter().for_each(|error| session.complain_once(error));
    });
    file.completions.lock().unwrap().follow_up = Some(AbortOnDropHandle::new(announce));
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
