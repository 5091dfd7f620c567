//! A range of a text that a proof is to replace, and Lean's recheck of exactly that edit.

use std::fmt::{self, Display, Formatter};
use std::ops::Range;

use tiller_lean::{Document, Edit, Fault, Header, Source, Verdict};
use tokio::sync::OnceCell;

use super::draft::Draft;
use crate::resources::Prover;
use crate::task::{Error, Task};
use crate::text::Site;

const SORRY: &str = "sorry";
pub(super) const LIBRARY: &str = "Tiller";

/// Why a text may not stand at its place.
#[derive(Debug, Clone, PartialEq)]
pub enum Rejection {
    /// Lean's message.
    Fault(String),
    Misfit,
    Signature,
}

impl Display for Rejection {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Fault(message) => message,
            Self::Misfit => "it does not fit the text around it",
            Self::Signature => "it would add a section variable to the declaration's signature",
        })
    }
}

pub type Checked = Result<Result<Draft, Rejection>, Error>;

/// The first of the faults `after` an edit that was not among those `before` it.
pub(super) fn new_fault<'a>(
    before: &[Fault],
    edit: &Edit,
    after: &'a [Fault],
) -> Option<&'a Fault> {
    after.iter().find(|new| {
        !before
            .iter()
            .any(|old| edit.shift(old.offset) == new.offset && old.summary() == new.summary())
    })
}

pub struct Spot {
    pub source: Source,
    /// What the proof replaces in `source`.
    pub range: Range<usize>,
    /// What stands between the start of `range` and the proof.
    pub(super) lead: &'static str,
    /// Of `source`, and made together with the proof.
    pub(super) import: Option<Edit>,
    pub document: Document,
    /// The text with the import, and with a `sorry` for the proof.
    pub(super) shadow: String,
    /// Where the command ends in `shadow`, if Lean has said so.
    pub(super) stop: Option<usize>,
    baseline: OnceCell<Verdict>,
}

impl Spot {
    pub async fn new(
        prover: &Prover,
        task: &Task,
        source: &Source,
        (range, lead): (Range<usize>, &'static str),
        with_library: bool,
    ) -> Result<Self, Error> {
        let header = Header::parse(source.text());
        let lacks_library = with_library && !header.imports.iter().any(|name| name == LIBRARY);
        let import = lacks_library.then(|| header.import(source.text(), LIBRARY));
        let hole = Edit { range: range.clone(), text: format!("{lead}{SORRY}") };
        let shadow = Edit::apply_all(
            &Vec::from_iter(import.clone().into_iter().chain([hole])),
            source.text(),
        );
        let document = prover.document(&Source::new(source.path(), &shadow), task).await?;
        Ok(Self {
            source: source.clone(),
            range,
            lead,
            import,
            document,
            shadow,
            stop: None,
            baseline: OnceCell::new(),
        })
    }

    /// At a site of the saved text.
    pub async fn at(
        prover: &Prover,
        task: &Task,
        source: &Source,
        site: &Site,
        with_library: bool,
    ) -> Result<Self, Error> {
        let range = source.offset(site.range().start)..source.offset(site.range().end);
        Self::new(prover, task, source, (range, site.lead()), with_library).await
    }

    pub(super) fn sorry(&self) -> Range<usize> {
        let start = self.range.start
            + self.import.as_ref().map_or(0, |edit| edit.text.len())
            + self.lead.len();
        start..start + SORRY.len()
    }

    /// Lean's word on the command with the `sorry`.
    async fn baseline(&self) -> Result<&Verdict, Error> {
        Ok(self
            .baseline
            .get_or_try_init(|| self.document.recheck(&self.shadow, self.sorry()))
            .await?)
    }

    /// A `#guard_msgs in #print axioms` further down may pin that the declaration rests on `sorry`.
    async fn fault_below(&self, edit: &Edit, edited: &str) -> Result<Option<Fault>, Error> {
        let below = &self.shadow[edit.range.end..];
        if !(below.contains("#guard_msgs") && below.contains("sorryAx")) {
            return Ok(None);
        }
        let (before, after) =
            tokio::try_join!(self.document.faults(&self.shadow), self.document.faults(edited))?;
        Ok(new_fault(&before, edit, &after).cloned())
    }

    async fn objection(
        &self,
        edit: &Edit,
        edited: &str,
        verdict: &Verdict,
    ) -> Result<Option<Rejection>, Error> {
        let blame = |fault: &Fault| {
            let is_guard = edited[fault.offset.min(edited.len())..].starts_with("#guard_msgs");
            Rejection::Fault(
                if is_guard { "`#guard_msgs` expects other messages" } else { fault.summary() }
                    .into(),
            )
        };
        let inserted = edit.range.start..edit.range.start + edit.text.len();
        if let Some(fault) = verdict.faults.iter().find(|fault| inserted.contains(&fault.offset)) {
            return Ok(Some(blame(fault)));
        }
        let stop = match self.stop {
            Some(stop) if verdict.faults.is_empty() && verdict.signature.is_empty() => stop,
            _ => {
                let baseline = self.baseline().await?;
                if let Some(fault) = new_fault(&baseline.faults, edit, &verdict.faults) {
                    return Ok(Some(blame(fault)));
                }
                if baseline.signature != verdict.signature {
                    return Ok(Some(Rejection::Signature));
                }
                baseline.stop
            }
        };
        if !verdict.ran || verdict.stop != edit.shift(stop) {
            return Ok(Some(Rejection::Misfit));
        }
        Ok(self.fault_below(edit, edited).await?.as_ref().map(blame))
    }

    /// Has Lean elaborate exactly `text` for the `sorry` and the `spaces` before it.
    pub async fn recheck(&self, spaces: usize, text: &str) -> Checked {
        let sorry = self.sorry();
        let edit = Edit { range: sorry.start - spaces..sorry.end, text: text.to_owned() };
        let edited = edit.apply(&self.shadow);
        let verdict =
            self.document.recheck(&edited, edit.range.start..edit.range.start + text.len()).await?;
        if let Some(rejection) = self.objection(&edit, &edited, &verdict).await? {
            return Ok(Err(rejection));
        }
        let lead = &self.lead[..self.lead.len().saturating_sub(spaces)];
        let start = self.range.start - spaces.saturating_sub(self.lead.len());
        let proof = Edit { range: start..self.range.end, text: format!("{lead}{text}") };
        let edits =
            self.import.iter().chain([&proof]).map(|edit| self.source.saved_edit(edit)).collect();
        Ok(Ok(Draft { edits, text: edit.text, spaces, debts: verdict.debts }))
    }

    /// Whether what stands there now works.
    pub async fn holds_already(&self) -> Result<bool, Error> {
        Ok(self.recheck(0, &self.source.text()[self.range.clone()]).await?.is_ok())
    }
}

impl Prover {
    /// The draft for `site` in a text that has changed since it was made, if Lean still takes it.
    pub async fn confirm(
        &self,
        draft: &Draft,
        source: &Source,
        site: &Site,
    ) -> Result<Option<Draft>, Error> {
        let spot = Spot::at(self, &Task::default(), source, site, draft.adds_import()).await?;
        let before = &spot.shadow[..spot.sorry().start];
        let spaces =
            if draft.spaces == 0 { 0 } else { before.len() - before.trim_end_matches(' ').len() };
        Ok(spot.recheck(spaces, &draft.text).await?.ok().filter(|moved| moved.debts == draft.debts))
    }
}
