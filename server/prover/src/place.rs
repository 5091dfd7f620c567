//! A goal at its place in a text, and Lean's recheck of what is to be inserted there.

use std::ops::Range;
use std::sync::Arc;

use tiller_lean::{Debt, Edit, Fault, Source, State, Worker};
use tokio::sync::OnceCell;

use crate::error::FILE_LIMIT;
use crate::layout::{Writer, layouts, line_number};
use crate::{Error, Prover};

const SORRY: &str = "sorry";

/// Text that Lean has elaborated at its place with no new error. It may hold or cite a `sorry`.
#[derive(Debug, Clone)]
pub struct Draft {
    /// Of the saved text, in order: an import if one is needed, then the tactics.
    pub edits: Vec<Edit>,
    /// The tactics alone.
    pub text: String,
    /// Where its certificate came from, if it is one.
    pub origin: Option<crate::conjecturer::Origin>,
    debts: Vec<Debt>,
}

/// A draft that rests on nothing but Lean's three standard axioms.
#[derive(Debug, Clone)]
pub struct Proof(Draft);

impl std::ops::Deref for Proof {
    type Target = Draft;

    fn deref(&self) -> &Draft {
        &self.0
    }
}

impl Draft {
    pub(crate) fn into_proof(self) -> Result<Proof, Self> {
        if self.debts.is_empty() { Ok(Proof(self)) } else { Err(self) }
    }

    pub(crate) fn creditors(&self) -> impl Iterator<Item = String> {
        self.debts.iter().map(|debt| debt.name.clone())
    }

    /// Why it is no proof, if it is none.
    pub fn caveat(&self) -> Option<String> {
        let debt = self.debts.first()?;
        Some(if self.debts.iter().any(|debt| debt.name == "sorryAx") {
            "partial: some goals are left as `sorry`".to_owned()
        } else if debt.axioms.iter().any(|axiom| axiom == "sorryAx") {
            format!("it cites `{}`, which rests on `sorry`", debt.name)
        } else {
            format!(
                "it cites `{}`, which rests on the axiom `{}`",
                debt.name,
                debt.axioms.join("`, `")
            )
        })
    }
}

/// Lean's reason for refusing a text.
#[derive(Clone)]
pub struct Rejection(pub String);

/// The first of the faults `after` an edit that was not among those `before` it.
pub fn new_fault<'a>(before: &[Fault], edit: &Edit, after: &'a [Fault]) -> Option<&'a Fault> {
    after.iter().find(|new| {
        !before
            .iter()
            .any(|old| edit.shift(old.offset) == new.offset && old.summary() == new.summary())
    })
}

pub struct Place {
    pub source: Source,
    /// What the proof replaces in `source`.
    pub range: Range<usize>,
    /// What stands between the start of `range` and the proof.
    pub lead: String,
    pub worker: Arc<Worker>,
    pub name: String,
    /// Several after `<;>`.
    pub states: Vec<State>,
    pub is_term: bool,
    /// The text with a `sorry` for the proof.
    shadow: String,
    command: Range<usize>,
    /// The command's errors in `shadow`.
    faults: OnceCell<Vec<Fault>>,
}

/// A declaration's name, known even where its goal is not.
pub type Named<T> = (String, Result<T, Error>);

impl Place {
    /// With `first_only`, Lean stops at the place, which is faster but finds one state at most.
    pub async fn open(
        prover: &Prover,
        source: &Source,
        range: Range<usize>,
        lead: &str,
        first_only: bool,
    ) -> Named<Self> {
        let shadow =
            Edit { range: range.clone(), text: format!("{lead}{SORRY}") }.apply(source.text());
        let offset = range.start + lead.len();
        let found = async {
            if shadow.len() > FILE_LIMIT {
                return Err(Error::TooLarge);
            }
            let worker = prover.pool.worker(source.path(), &shadow).await?;
            Ok((worker.hole(&shadow, offset, first_only).await?, worker))
        };
        let (hole, worker) = match found.await {
            Ok(found) => found,
            Err(error) => return (String::new(), Err(error)),
        };
        let Some(goals) = hole.goals else { return (hole.name, Err(Error::Quoted)) };
        if goals.states.is_empty() {
            let before = hole.faults.iter().filter(|fault| fault.offset < offset);
            let after = hole.faults.iter().filter(|fault| fault.offset > offset);
            let cause = before.max_by_key(|fault| fault.offset).or(after.min_by_key(|f| f.offset));
            let error = cause.map_or(Error::Unused, |fault| Error::Blocked {
                line: line_number(&shadow, fault.offset),
                message: fault.summary().to_owned(),
            });
            return (hole.name, Err(error));
        }
        let place = Self {
            source: source.clone(),
            range,
            lead: lead.to_owned(),
            worker,
            name: hole.name.clone(),
            states: goals.states,
            is_term: goals.is_term,
            shadow,
            command: hole.command,
            faults: OnceCell::new_with((!first_only).then_some(hole.faults)),
        };
        (hole.name, Ok(place))
    }

    fn sorry(&self) -> Range<usize> {
        let start = self.range.start + self.lead.len();
        start..start + SORRY.len()
    }

    /// The declaration up to the place.
    pub fn text_before(&self) -> &str {
        &self.shadow[self.command.start..self.sorry().start]
    }

    async fn old_faults(&self) -> Result<&[Fault], Error> {
        let ask = async || {
            self.worker.hole(&self.shadow, self.sorry().start, false).await.map(|h| h.faults)
        };
        Ok(self.faults.get_or_try_init(ask).await?)
    }

    /// Has Lean elaborate exactly `text` for the `sorry`.
    pub async fn recheck_text(&self, text: &str) -> Result<Result<Draft, Rejection>, Error> {
        self.recheck_edit(&Edit { range: self.sorry(), text: text.to_owned() }).await
    }

    async fn recheck_edit(&self, edit: &Edit) -> Result<Result<Draft, Rejection>, Error> {
        let inserted = edit.range.start..edit.range.start + edit.text.len();
        let verdict = self.worker.recheck(&edit.apply(&self.shadow), inserted.clone()).await?;
        let mut fault = verdict.faults.iter().find(|fault| inserted.contains(&fault.offset));
        if fault.is_none() && !verdict.faults.is_empty() {
            fault = new_fault(self.old_faults().await?, edit, &verdict.faults);
        }
        if let Some(fault) = fault {
            return Ok(Err(Rejection(fault.summary().to_owned())));
        }
        if !verdict.ran || verdict.stop != edit.shift(self.command.end) {
            return Ok(Err(Rejection("it does not fit the text around it".to_owned())));
        }
        let start = edit.range.start.min(self.range.start);
        let text = [&self.shadow[start..edit.range.start], &edit.text].concat();
        let edits = vec![self.source.saved_edit(&Edit { range: start..self.range.end, text })];
        Ok(Ok(Draft {
            edits,
            text: edit.text.trim_start().to_owned(),
            origin: None,
            debts: verdict.debts,
        }))
    }

    /// Lays the tactics out, and has Lean elaborate that exact text in place.
    pub async fn recheck(&self, write: Writer<'_>) -> Result<Result<Draft, Rejection>, Error> {
        let mut first_rejection = None;
        for edit in layouts(&self.shadow, self.sorry(), self.is_term, write) {
            match self.recheck_edit(&edit).await? {
                Ok(draft) => return Ok(Ok(draft)),
                Err(rejection) => first_rejection.get_or_insert(rejection),
            };
        }
        Ok(Err(first_rejection.expect("there is always a layout")))
    }
}

/// One tactic block for all the states of a place, from a block for each.
pub fn for_each_state(blocks: &[impl Fn(usize) -> String], column: usize) -> String {
    let mut distinct: Vec<String> = Vec::new();
    for block in blocks.iter().map(|write| write(column + 4)) {
        if !distinct.contains(&block) {
            distinct.push(block);
        }
    }
    if distinct.len() == 1 {
        return blocks[0](column);
    }
    let margin = " ".repeat(column);
    distinct.iter().fold("first".to_owned(), |text, block| format!("{text}\n{margin}| · {block}"))
}
