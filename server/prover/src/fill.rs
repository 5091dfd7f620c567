//! Takes each hole of a file in turn, with the proofs found so far in place.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use tiller_lean::{Edit, Holes, Source, lexer};

use crate::check::Outcome;
use crate::prove::Report;
use crate::resources::Prover;
use crate::task::{Error, Reporter, Task};
use crate::text::{Site, line_start};

impl Prover {
    async fn holes(&self, source: &Source, task: &Task, last: usize) -> Result<Holes, Error> {
        Ok(self.document(source, task).await?.holes(source.text(), last).await?)
    }

    /// Each `sorry`, `admit` and empty block of a file, as Lean parses it. Those that Lean does not
    /// get to are found without it, and come with the reason.
    pub async fn sites(
        &self,
        source: &Source,
        task: &Task,
    ) -> Result<Vec<(Site, Option<Error>)>, Error> {
        let text = source.text();
        let Some(last) = Site::last_suspect(text) else { return Ok(Vec::new()) };
        let (mut found, mut stall) = (self.holes(source, task, last).await, None);
        if let Err(error @ Error::Lean(tiller_lean::Error::Stalled { line, .. })) = &found {
            let start = line_start(text, *line);
            stall = Some((start, error.clone()));
            found = self.holes(source, task, start.saturating_sub(1)).await;
        }
        let Holes { mut holes, mut damaged } = match found {
            // Each goal then gets a new worker, and its own answer.
            Err(stop) if stop.is_stop() => {
                Holes { holes: Vec::new(), damaged: vec![(0, text.len())] }
            }
            found => found?,
        };
        damaged.extend(stall.as_ref().map(|(start, _)| (*start, text.len())));
        let is_unparsed =
            |start: usize| damaged.iter().any(|&(from, to)| (from..to).contains(&start));
        holes.extend(
            lexer::sorries(text).filter(|r| is_unparsed(r.start)).map(|r| (r.start, r.end)),
        );
        holes.sort_unstable();
        holes.dedup();
        let site = |(start, stop)| {
            let range = source.saved_edit(&Edit { range: start..stop, text: String::new() }).range;
            let site = if range.is_empty() { Site::EmptyBy(range.end) } else { Site::Sorry(range) };
            (site, stall.clone().filter(|(from, _)| *from <= start).map(|(_, error)| error))
        };
        Ok(holes.into_iter().map(site).collect())
    }
}

/// A site, its 1-based line in the text as it first was, and why it cannot be tried.
type Pending = (Site, usize, Option<Error>);

pub struct Filling {
    path: PathBuf,
    text: String,
    pending: VecDeque<Pending>,
    deferred: Vec<Pending>,
}

impl Filling {
    /// The sites are in order.
    pub fn new(path: &Path, text: &str, sites: Vec<(Site, Option<Error>)>) -> Self {
        let (mut line, mut counted) = (1, 0);
        let located = sites.into_iter().map(|(site, obstacle)| {
            line += text[counted..site.range().start].matches('\n').count();
            counted = site.range().start;
            (site, line, obstacle)
        });
        Self {
            path: path.to_owned(),
            text: text.to_owned(),
            pending: located.collect(),
            deferred: Vec::new(),
        }
    }

    /// The text with every proof found so far.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Tries the next site, and gives its line. If `defer` holds of the report, [`Self::resume`]
    /// brings the site back.
    pub async fn next(
        &mut self,
        prover: &Prover,
        task: &Task,
        progress: Reporter<'_>,
        defer: impl Fn(&Report) -> bool,
    ) -> Option<(usize, Report)> {
        let (site, line, obstacle) = self.pending.pop_front()?;
        if let Some(error) = obstacle {
            return Some((
                line,
                Report { name: String::new(), outcome: Err(error), time: <_>::default() },
            ));
        }
        let report =
            prover.prove(&Source::new(&self.path, &self.text), &site, task, progress).await;
        if let Ok(Outcome::Proved(proof, _)) = &report.outcome {
            self.text = Edit::apply_all(proof.edits(), &self.text);
            for (site, ..) in self.pending.iter_mut().chain(&mut self.deferred) {
                *site =
                    proof.edits().iter().rev().fold(site.clone(), |site, edit| site.shifted(edit));
            }
        } else if defer(&report) {
            self.deferred.push((site, line, None));
        }
        Some((line, report))
    }

    pub fn resume(&mut self) {
        self.pending.extend(self.deferred.drain(..));
    }
}
