//! `textDocument/codeAction`: lists commands at once, and leaves the slow work to them.

use std::sync::Arc;
use std::time::Duration;

use tiller_lean::{Project, lexer};
use tiller_prover::{Method, Site};
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};
use tokio_util::task::AbortOnDropHandle;
use tower_lsp_server::gen_lsp_types::*;

use super::execute_command::{self, Action};
use crate::lsp::document::Snapshot;
use crate::lsp::open_file::{Fit, OpenFile};
use crate::lsp::session::Session;
use crate::lsp::{filling, proving};

/// How long after the request the list stops waiting for Lean's word on the goal.
const PATIENCE: Duration = Duration::from_millis(20);

/// The guess that stands in for Lean's word: the declaration so far has an order relation.
fn looks_like_inequality(text: &str, site: &Site) -> bool {
    let before = &text[..site.range().start];
    let tokens: Vec<_> = lexer::code(before).collect();
    let start = tokens.iter().rposition(|token| before[..token.start].ends_with('\n'));
    let is_order = |token: &lexer::Token| match token.text {
        "<" => !before[token.start..].starts_with("<|"),
        ">" => !before[..token.start].ends_with(['-', '|']),
        word => matches!(word, "≤" | "≥"),
    };
    matches!(site, Site::Tactic(_)) || tokens[start.unwrap_or(0)..].iter().any(is_order)
}

fn ask_lean(
    session: &Session,
    file: &OpenFile,
    now: &Snapshot,
    site: &Site,
) -> watch::Receiver<Option<bool>> {
    let mut fit = file.fit.lock().unwrap();
    fit.take_if(|fit| fit.site != *site);
    let start = || {
        let (sender, verdict) = watch::channel(None);
        let (prover, source, at) =
            (Arc::clone(&session.prover), file.document.source(now), site.clone());
        let work = tokio::spawn(async move {
            sender.send_replace(prover.is_inequality(&source, &at).await.ok());
        });
        Fit { site: site.clone(), verdict, _work: AbortOnDropHandle::new(work) }
    };
    fit.get_or_insert_with(start).verdict.clone()
}

pub async fn handle(
    session: &Session,
    params: CodeActionParams,
) -> Option<Vec<CodeActionResponse>> {
    let deadline = Instant::now() + PATIENCE;
    let CodeActionParams { text_document, range, context, .. } = params;
    let kinds = [CodeActionKind::QuickFix, CodeActionKind::Empty];
    if context.only.is_some_and(|only| !kinds.iter().any(|kind| only.contains(kind))) {
        return None;
    }
    let file = session.file(&text_document.uri)?;
    let now = file.document.snapshot();
    let site = Site::at(&now.text, now.offset(range.start))?;
    // A tactic that works needs no light bulb.
    let is_unasked = context.trigger_kind == Some(CodeActionTriggerKind::Automatic);
    if matches!(site, Site::Tactic(_)) && is_unasked && context.diagnostics.is_empty() {
        return None;
    }
    let mut verdict = ask_lean(session, &file, &now, &site);
    timeout_at(deadline, verdict.wait_for(Option::is_some)).await.ok();
    let fits = verdict.borrow().unwrap_or_else(|| looks_like_inequality(&now.text, &site));
    let has_library =
        || Project::find(&file.document.path).is_some_and(|project| project.requires_tiller());
    let prove = |method| (Action::Prove(method), proving::title(method));
    let offers = [
        fits.then(|| prove(Method::Certificate)),
        Some(prove(Method::Search)),
        (fits && has_library()).then(|| prove(Method::StockCertificate)),
        Site::sorries(&now.text).nth(1).map(|_| (Action::Fill, filling::TITLE)),
    ];
    let place = TextDocumentPositionParams { text_document, position: range.start };
    let actions = offers.into_iter().flatten().map(|(action, title)| CodeAction {
        title: title.into(),
        kind: Some(CodeActionKind::QuickFix),
        command: Some(execute_command::command(action, title, &place)),
        ..Default::default()
    });
    Some(actions.map(Into::into).collect())
}
