//! `textDocument/completion`.

use tiller_prover::Completion;
use tower_lsp_server::gen_lsp_types::*;

use crate::lsp::completions;
use crate::lsp::position::text_edit;
use crate::lsp::session::Session;

fn item(text: &str, rank: usize, completion: &Completion) -> CompletionItem {
    let Completion { edit, tactic, comment, goals, caveat, .. } = completion;
    let detail = match (caveat, goals.len()) {
        (Some(caveat), _) => caveat.clone(),
        (None, 0) => "closes the goal".into(),
        (None, 1) => "leaves 1 goal".into(),
        (None, count) => format!("leaves {count} goals"),
    };
    let paragraphs: Vec<_> = comment.iter().chain(goals).map(String::as_str).collect();
    let label = tactic.split_whitespace().collect::<Vec<_>>().join(" ");
    CompletionItem {
        label,
        label_details: Some(CompletionItemLabelDetails {
            detail: None,
            description: Some(detail.clone()),
        }),
        kind: Some(CompletionItemKind::Text),
        detail: Some(detail),
        documentation: (!paragraphs.is_empty())
            .then(|| Documentation::String(paragraphs.join("\n\n"))),
        sort_text: Some(format!("{rank:04}")),
        filter_text: Some(tactic.clone()),
        insert_text_mode: Some(InsertTextMode::AsIs),
        text_edit: Some(text_edit(text, edit).into()),
        ..Default::default()
    }
}

pub async fn handle(session: &Session, params: CompletionParams) -> Option<CompletionResponse> {
    // Editors call a word's first letter an invocation too. With no word, the user asked.
    let waits_for_model =
        |before: &str| before.ends_with(' ') && session.prover.settings().model.is_set();
    let answer =
        completions::answer(session, &params.text_document_position_params, waits_for_model)
            .await?;
    let ranked = answer.completions.iter().enumerate();
    let items =
        ranked.map(|(rank, completion)| item(&answer.snapshot.text, rank, completion)).collect();
    Some(
        CompletionList { is_incomplete: true, items, item_defaults: None, apply_kind: None }.into(),
    )
}
