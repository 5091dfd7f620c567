//! Diagnostics on goals that are false or were left, each shown for as long as its goal cannot have changed.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Mutex;

use tiller_lean::lexer::{self, Token};
use tiller_prover::Site;
use tower_lsp_server::Client;
use tower_lsp_server::gen_lsp_types::{Diagnostic, DiagnosticSeverity, Message};

use super::document::{Document, Mark, Snapshot};
use super::position;

struct Finding {
    mark: Mark,
    context: Option<u64>,
    severity: DiagnosticSeverity,
    message: String,
}

#[derive(Default)]
pub struct Findings {
    shown: Mutex<Vec<Finding>>,
    /// Held while they are sent, so that an older list cannot overtake a newer.
    sending: tokio::sync::Mutex<()>,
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

impl Findings {
    fn replace(&self, finding: Finding) {
        let mut shown = self.shown.lock().unwrap();
        shown.retain(|other| other.mark.site() != finding.mark.site());
        shown.push(finding);
    }

    /// Adds one at the mark, whose site in `snapshot` it was found for.
    pub fn add(
        &self,
        mark: &Mark,
        (snapshot, site): &(Snapshot, Site),
        severity: DiagnosticSeverity,
        message: String,
    ) {
        let context = Commands::of(&snapshot.text).context(site);
        self.replace(Finding { mark: mark.clone(), context, severity, message });
    }

    /// Adds one at each mark, for the present text.
    pub fn add_all(
        &self,
        document: &Document,
        marks: &[Mark],
        severity: DiagnosticSeverity,
        message: &str,
    ) {
        let (snapshot, sites) = document.sites(marks);
        let commands = Commands::of(&snapshot.text);
        for (mark, site) in
            marks.iter().zip(sites).filter_map(|(mark, site)| Some((mark.clone(), site?)))
        {
            self.replace(Finding {
                mark,
                context: commands.context(&site),
                severity,
                message: message.into(),
            });
        }
    }

    /// Moves the diagnostics with the text, and drops those that may no longer be true.
    pub async fn publish(&self, client: &Client, document: &Document) {
        let (_turn, mut diagnostics) = (self.sending.lock().await, Vec::new());
        let version = {
            let mut shown = self.shown.lock().unwrap();
            if shown.is_empty() {
                return;
            }
            let (snapshot, sites) = document.sites(shown.iter().map(|shown| &shown.mark));
            let (commands, mut sites) = (Commands::of(&snapshot.text), sites.into_iter());
            shown.retain(|finding| {
                let Some(site) = sites.next().flatten() else { return false };
                let holds = commands.context(&site) == finding.context;
                diagnostics.extend(holds.then(|| Diagnostic {
                    range: position::range(&snapshot.text, &site.range()),
                    severity: Some(finding.severity),
                    source: Some("tiller".into()),
                    message: Message::String(finding.message.clone()),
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
        client.publish_diagnostics(document.uri.clone(), diagnostics, Some(version)).await;
    }
}
