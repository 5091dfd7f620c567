//! Whether `import Tiller` can be added to a file. An import reaches every file that imports this
//! one, and brings parts of Lean's own library, with their tokens, names and instances.

use std::collections::HashSet;
use std::path::Path;

use tiller_lean::{Document, Edit, Header, ImportGraph, Source, lexer};

use super::place::Place;
use super::spot::{LIBRARY, Spot, new_fault};
use crate::resources::Prover;
use crate::task::{Error, Task};

/// Each file downstream takes a worker of its own. With more than this, stock tactics serve.
const MOST_CHECKED: usize = 16;

/// Whether the text has one of the two names that the library itself takes.
fn names_library(text: &str) -> bool {
    lexer::code(text)
        .any(|token| token.text == "llm_ineq" || token.text.split('.').any(|part| part == LIBRARY))
}

/// Whether `with` has an error in `text` after `import` that `without` does not have before it.
async fn breaks(
    text: &str,
    import: &Edit,
    with: &Document,
    without: impl Future<Output = Result<Document, tiller_lean::Error>>,
) -> Result<bool, tiller_lean::Error> {
    let after = with.faults(&import.apply(text)).await?;
    Ok(!after.is_empty()
        && new_fault(&without.await?.faults(text).await?, import, &after).is_some())
}

async fn breaks_downstream(
    prover: &Prover,
    task: &Task,
    source: &Source,
) -> Result<bool, tiller_lean::Error> {
    let (path, text, patience) = (source.path(), source.text(), prover.patience(task));
    let import = Header::parse(text).import(text, LIBRARY);
    let with = prover.pool.stale_document(path, &import.apply(text), patience).await?;
    breaks(text, &import, &with, prover.pool.stale_document(path, text, patience)).await
}

/// The files that would get the library through `path`, less those that only pass it on.
fn downstream(root: &Path, path: &Path) -> Vec<Source> {
    let graph = ImportGraph::of_folder(root);
    let files = graph.importers(path, |header| !header.imports.iter().any(|name| name == LIBRARY));
    let read = |file: &Path| Some(Source::new(file, &std::fs::read_to_string(file).ok()?));
    let only_passes_on = |source: &Source| {
        let header = Header::parse(source.text());
        header.imports.len() == 1 && header.is_all_of(source.text())
    };
    files.into_iter().filter_map(read).filter(|source| !only_passes_on(source)).collect()
}

impl Place {
    /// Whether the file could import the library at all.
    pub fn may_import(&self) -> bool {
        !Header::parse(self.spot.source.text()).is_prelude
            && self.spot.document.worker.project().is_some_and(|project| project.requires_tiller())
    }

    /// The same place with `import Tiller`, if no file of the project then breaks. A file that
    /// cannot be checked counts as broken.
    pub async fn importing(&self, prover: &Prover, task: &Task) -> Option<Self> {
        let Spot { source, range, lead, document, shadow, .. } = &self.spot;
        let (root, path) = (document.worker.project()?.root.clone(), source.path().to_owned());
        let spot = Spot::new(prover, task, source, (range.clone(), lead), true);
        let (spot, files) =
            tokio::join!(spot, tokio::task::spawn_blocking(move || downstream(&root, &path)));
        let (spot, mut files) = (spot.ok()?, files.ok()?);
        let had: HashSet<_> = document.worker.modules().collect();
        let brings_more = spot
            .document
            .worker
            .modules()
            .any(|name| !had.contains(name) && !name.starts_with(LIBRARY));
        let may_break = |text: &str| brings_more || names_library(text);
        files.retain(|file| may_break(file.text()));
        let own = async { Ok(document.clone()) };
        if files.len() > MOST_CHECKED
            || may_break(shadow)
                && breaks(shadow, spot.import.as_ref()?, &spot.document, own).await.ok()?
        {
            return None;
        }
        for file in &files {
            (!breaks_downstream(prover, task, file).await.ok()?).then_some(())?;
        }
        Self::open(Ok::<_, Error>(spot), false).await.1.ok()
    }
}
