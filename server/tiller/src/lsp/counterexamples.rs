//! Diagnostics on false goals, each shown for as long as its goal cannot have changed.

use std::hash::{DefaultHasher, Hash, Hasher};

use tiller_lean::lexer::{self, Token};
use tiller_prover::Site;
use tower_lsp_server::gen_lsp_types::{Diagnostic, DiagnosticSeverity, Message};

use super::document::{Document, Mark, Snapshot};
use super::position;
use super::session::Session;

pub struct Counterexample {
    mark: Mark,
    context: Option<u64>,
    message: String,
}

/// A text's commands, each with a hash of those before it that a goal may depend on.
struct Commands<'a>(Vec<(u64, Vec<Token<'a>>)>);

fn hashed(seed: u64, tokens: &[Token]) -> u64 {
    let mut hasher = DefaultHasher::new();
    seed.hash(&mut hasher);
    tokens.iter().for_each(|token| token.text.hash(&mut hasher));
    hasher.finish()
}

impl<'a> Commands<'a> {
    fn of(text: &'a str) -> Self {
        let tokens: Vec<_> = lexer::code(text).collect();
        let mut above = 0;
        let with_hash = |command: &[Token<'a>]| {
            let before = above;
            if !matches!(command[0].text, "theorem" | "lemma" | "example" | "import") {
                above = hashed(above, command);
            }
            (before, command.to_vec())
        };
        let commands = tokens.chunk_by(|_, next| !text[..next.start].ends_with('\n'));
        Self(commands.map(with_hash).collect())
    }

    /// A hash of the code that decides the goal at `site`, up to and including the site's own.
    fn context(&self, site: &Site) -> Option<u64> {
        let is_before = |token: &Token| token.start < site.range().end;
        let (above, own) =
            self.0[..self.0.partition_point(|(_, own)| is_before(&own[0]))].last()?;
        Some(hashed(*above, &own[..own.partition_point(is_before)]))
    }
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
        let context = Commands::of(&snapshot.text).context(site);
        let message = format!("The goal is {point}");
        shown.push(Counterexample { mark: mark.clone(), context, message });
    }
    publish(session, document).await;
}

/// Moves the diagnostics with the text, and drops those that may no longer be true.
pub async fn publish(session: &Session, document: &Document) {
    let mut diagnostics = Vec::new();
    let version = {
        let mut shown = document.counterexamples.lock().unwrap();
        if shown.is_empty() {
            return;
        }
        let (snapshot, sites) = document.sites(shown.iter().map(|shown| &shown.mark));
        let (commands, mut sites) = (Commands::of(&snapshot.text), sites.into_iter());
        shown.retain(|counterexample| {
            let Some(site) = sites.next().flatten() else { return false };
            let holds = commands.context(&site) == counterexample.context;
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
        snapshot.version
    };
    session.client.publish_diagnostics(document.uri.clone(), diagnostics, Some(version)).await;
}
