//! What Lean has accepted, and how the work on a goal ends.

use std::fmt::Display;

use tiller_lean::{Debt, Edit};

use crate::task::Origin;

/// Text that Lean has elaborated at its place with no new error. It may hold or cite a `sorry`.
#[derive(Debug, Clone)]
pub struct Draft {
    pub(super) edits: Vec<Edit>,
    /// What stands for the `sorry`, and how many spaces before that it replaces too.
    pub(super) text: String,
    pub(super) spaces: usize,
    pub(super) debts: Vec<Debt>,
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
    /// Of the saved text, in order: an import if one is needed, then the tactics.
    pub fn edits(&self) -> &[Edit] {
        &self.edits
    }

    /// The tactics alone.
    pub fn text(&self) -> &str {
        self.text.trim_start()
    }

    pub fn adds_import(&self) -> bool {
        self.edits.len() > 1
    }

    pub fn is_partial(&self) -> bool {
        self.creditors().any(|name| name == "sorryAx")
    }

    /// The declarations that it cites, and that rest on `sorry` or an axiom.
    pub fn creditors(&self) -> impl Iterator<Item = &str> {
        self.debts.iter().map(|debt| debt.name.as_str())
    }

    /// Why it is no proof, if it is none.
    pub fn caveat(&self) -> Option<String> {
        let Debt { name, axioms } = self.debts.first()?;
        Some(if self.is_partial() {
            "partial: some goals are left as `sorry`".to_owned()
        } else if axioms.iter().any(|axiom| axiom == "sorryAx") {
            format!("it cites `{name}`, which rests on `sorry`")
        } else {
            format!("it cites `{name}`, which rests on the axiom `{}`", axioms.join("`, `"))
        })
    }
}

#[derive(Debug, Clone)]
pub enum Outcome {
    /// With the source of its certificate, if it is one.
    Proved(Proof, Option<Origin>),
    /// "false at a = 1/2, b = 0".
    Counterexample(String),
    /// What was tried, and the nearest thing to a proof that was found; see [`Draft::caveat`].
    Unknown { reason: String, draft: Option<Draft> },
}

impl Outcome {
    pub(crate) fn unknown(reason: impl Display) -> Self {
        Self::Unknown { reason: reason.to_string(), draft: None }
    }

    pub(crate) fn of_draft(draft: Draft, origin: Option<Origin>) -> Self {
        match draft.caveat() {
            None => Self::Proved(Proof(draft), origin),
            Some(caveat) => Self::Unknown {
                reason: format!("no full proof; the best is not one, since {caveat}"),
                draft: Some(draft),
            },
        }
    }
}
