//! Diagnostics on false goals, each shown for as long as its goal cannot have changed.

use std::hash::{DefaultHasher, Hash, Hasher};

use tiller_lean::lexer;
use tiller_prover::Site;
use tower_lsp_server::gen_lsp_types::{Diagnostic, DiagnosticSeverity, Message};

use super::document::{Document, Mark, Snapshot};
use super::position;
use super::session::Session;

pub struct Counterexample {
    mark: Mark,
    context: u64,
    message: String,
}

/// A hash of the code that the goal at `site` may depend on: that before it, less other theorems.
fn context(text: &str, site: &Site) -> u64 {
    let tokens: Vec<_> = lexer::code(&text[..site.range().start]).collect();
    let commands: Vec<_> = tokens.chunk_by(|_, next| !text[..next.start].ends_with('\n')).collect();
    let mut hasher = DefaultHasher::new();
    for (i, command) in commands.iter().enumerate() {
        let is_other = i + 1 < commands.len();
        if !(is_other && matches!(command[0].text, "theorem" | "lemma" | "example" | "import")) {
            command.iter().for_each(|token| token.text.hash(&mut hasher));
        }
    }
    hasher.finish()
}

/// Shows `point` at the mark, whose site in `snapshot` it was found for.
pub async fn add(
    session: &Session,
    document: &Document,
    mark: &Mark,
    (snapshot, site): &(Snapshot, Site),
    point: &str,
) {
    {
        let mut shown = document.counterexamples.lock().unwrap();
        shown.retain(|other| other.mark.site() != mark.site());
        let (context, message) = (context(&snapshot.text, site), format!("The goal is {point}"));
        shown.push(Counterexample { mark: mark.clone(), context, message });
    }
    publish(session, document).await;
}

/// Moves the diagnostics with the text, and drops those that may no longer be true.
pub async fn publish(session: &Session, document: &Document) {
    let mut diagnostics = Vec::new();
    {
        let mut shown = document.counterexamples.lock().unwrap();
        if shown.is_empty() {
            return;
        }
        shown.retain(|counterexample| {
            let Some((snapshot, site)) = document.locate(&counterexample.mark) else {
                return false;
            };
            let holds = context(&snapshot.text, &site) == counterexample.context;
            diagnostics.extend(holds.then(|| Diagnostic {
                range: position::range(&snapshot.text, &site.range()),
                severity: Some(DiagnosticSeverity::Error),
                source: Some("tiller".into()),
                message: Message::String(counterexample.message.clone()),
                code: None,
                code_description: None,
                tags: None,
                related_information: None,
                data: None,
            }));
            holds
        });
    }
    let version = document.snapshot().version;
    session.client.publish_diagnostics(document.uri.clone(), diagnostics, Some(version)).await;
}
