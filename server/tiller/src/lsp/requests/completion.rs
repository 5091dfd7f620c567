//! `textDocument/completion`.

use std::time::Duration;

use tiller_lean::lexer::is_name_part;
use tiller_prover::Completion;
use tokio::time::{Instant, timeout_at};
use tower_lsp_server::gen_lsp_types::*;

use crate::lsp::completions::Asked;
use crate::lsp::position::text_edit;
use crate::lsp::session::Session;

/// An editor shows no menu until every provider has answered.
const PATIENCE: Duration = Duration::from_millis(25);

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
        // After Lean's own items.
        sort_text: Some(format!("\u{ffff}{rank:04}")),
        filter_text: Some(tactic.clone()),
        insert_text_mode: Some(InsertTextMode::AsIs),
        text_edit: Some(text_edit(text, edit).into()),
        ..Default::default()
    }
}

/// Whether a name is being typed: a word that is not the first of its tactic. That is for Lean's menu.
fn names_something(typed: &str) -> bool {
    !typed.ends_with(' ') && !typed.chars().all(is_name_part)
}

pub async fn handle(session: &Session, params: CompletionParams) -> Option<CompletionResponse> {
    let deadline = Instant::now() + PATIENCE;
    let asked = Asked::at(session, &params.text_document_position_params)?;
    asked.wait(session, timeout_at(deadline, asked.job.ready())).await?;
    let (text, mut completions) = (&asked.snapshot.text, asked.job.now());
    completions
        .retain(|completion| !names_something(&text[completion.edit.range.start..asked.cursor]));
    let items: Vec<_> = completions
        .iter()
        .enumerate()
        .map(|(rank, completion)| item(text, rank, completion))
        .collect();
    // While a list is incomplete, VS Code asks no other provider again.
    Some(
        CompletionList { is_incomplete: false, items, item_defaults: None, apply_kind: None }
            .into(),
    )
}
