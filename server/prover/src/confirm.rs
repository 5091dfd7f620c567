//! Checks a draft again, in a text that has changed since it was made.

use tiller_lean::Source;

use crate::place::Place;
use crate::{Draft, Error, Method, Outcome, Prover, Site, Task};

impl Prover {
    /// The draft for `site` in `source`, if Lean takes there what it took at `old_site`.
    pub async fn confirm(
        &self,
        draft: &Draft,
        old_site: &Site,
        source: &Source,
        site: &Site,
    ) -> Result<Option<Draft>, Error> {
        let [edit] = &draft.edits[..] else {
            // An import concerns the whole file, and only a certificate brings one.
            let task = Task { method: Method::Certificate, ..Task::default() };
            return Ok(match self.prove(source, site, &task, &|_| {}).await.outcome? {
                Outcome::Proved(proof) => Some(Draft::clone(&proof)),
                _ => None,
            });
        };
        // The edit may also take the spaces before its site.
        let (start, end) = (source.offset(site.range().start), source.offset(site.range().end));
        let takes_spaces = edit.range.start < old_site.range().start;
        let before = &source.text()[..start];
        let start = if takes_spaces { before.trim_end_matches(' ').len() } else { start };
        let text = edit.text.replace("\r\n", "\n");
        let (lead, tactics) = text.split_at(text.len() - text.trim_start().len());
        let place = Place::open(self, source, start..end, lead, false).await.1?;
        let moved = place.recheck_text(tactics).await?.ok();
        Ok(moved.filter(|moved| moved.caveat() == draft.caveat()))
    }
}
