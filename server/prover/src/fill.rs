//! Takes each `sorry` of a file in turn, with the proofs found so far in place.

use std::collections::VecDeque;
use std::ops::Range;
use std::path::{Path, PathBuf};

use tiller_lean::{Edit, Source};

use crate::{Error, Outcome, Progress, Prover, Report, Site, Task};

pub struct Filling {
    path: PathBuf,
    text: String,
    /// Each `sorry` still to do: its first line, and its range in `text`.
    pending: VecDeque<(usize, Range<usize>)>,
}

impl Filling {
    pub fn new(path: &Path, text: &str) -> Self {
        let (mut line, mut counted) = (1, 0);
        let located = Site::sorries(text).map(|site| {
            line += text[counted..site.range().start].matches('\n').count();
            counted = site.range().start;
            (line, site.range())
        });
        Self { path: path.to_owned(), text: text.to_owned(), pending: located.collect() }
    }

    /// The text with every proof found so far.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn remaining(&self) -> usize {
        self.pending.len()
    }

    /// Tries the next `sorry`, and gives its 1-based line in the text as it first was.
    pub async fn next(
        &mut self,
        prover: &Prover,
        task: &Task,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Option<(usize, Report)> {
        loop {
            let (line, range) = self.pending.pop_front()?;
            let source = Source::new(&self.path, &self.text);
            let report = prover.prove(&source, &Site::Sorry(range), task, progress).await;
            match &report.outcome {
                Err(Error::Quoted) => continue,
                Ok(Outcome::Proved(proof)) => self.insert(&proof.edits),
                _ => {}
            }
            return Some((line, report));
        }
    }

    fn insert(&mut self, edits: &[Edit]) {
        self.text = Edit::apply_all(edits, &self.text);
        for (_, range) in &mut self.pending {
            let start = edits.iter().rev().fold(range.start, |offset, edit| edit.shift(offset));
            *range = start..start + range.len();
        }
    }
}
