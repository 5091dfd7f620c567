//! What a worker can be asked about a text of one file.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::error::Error;
use crate::index::Entry;
use crate::state::{Arena, State, Summary};
use crate::worker::Worker;

/// An error that Lean reports.
#[derive(Debug, Clone, Deserialize)]
pub struct Fault {
    pub offset: usize,
    pub message: String,
}

impl Fault {
    /// The message without the goals and terms that follow its first line.
    pub fn summary(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }
}

/// A cited declaration that rests on more than Lean's three standard axioms.
#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Debt {
    pub name: String,
    pub axioms: Vec<String>,
}

/// Lean's word on a command with a proof inserted.
#[derive(Debug, Deserialize)]
pub struct Verdict {
    /// Where the command ends.
    pub stop: usize,
    /// Whether Lean ran the inserted tactics.
    pub ran: bool,
    /// All errors of the command, old ones too.
    pub faults: Vec<Fault>,
    /// Of what the command declares. It is empty where no proof can change it.
    pub signature: Vec<String>,
    pub debts: Vec<Debt>,
}

/// What Lean makes of a `sorry`. `Worker/Goals.lean` explains the fields.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Hole {
    #[serde(skip)]
    pub states: Vec<State>,
    #[serde(rename = "states")]
    summaries: Vec<Summary>,
    pub is_term: bool,
    pub name: String,
    pub start: usize,
    pub stop: usize,
    pub faults: Vec<Fault>,
    pub misstated: Option<Fault>,
    pub awaits_indent: bool,
    pub outsiders: Vec<String>,
}

#[derive(Deserialize)]
pub struct Holes {
    /// Each `sorry` and `admit`, and an empty range where a block has no tactic.
    pub holes: Vec<(usize, usize)>,
    /// The commands that Lean could not parse to their end.
    pub damaged: Vec<(usize, usize)>,
}

#[derive(Clone)]
pub struct Document {
    pub worker: Arc<Worker>,
    pub(crate) path: PathBuf,
    /// How long one command may take. Past that, the worker ends.
    pub(crate) patience: Duration,
}

impl Document {
    async fn ask<T: DeserializeOwned>(&self, text: &str, mut request: Value) -> Result<T, Error> {
        request["path"] = self.path.to_string_lossy().into();
        request["text"] = text.into();
        request["patience"] = self.patience.as_secs().into();
        self.worker.channel.call(request).await
    }

    /// The holes of the commands up to the one that holds `offset`.
    pub async fn holes(&self, text: &str, offset: usize) -> Result<Holes, Error> {
        self.ask(text, json!({ "method": "holes", "offset": offset })).await
    }

    /// The `sorry` that starts at `offset`. With `first_only`, Lean stops when it first gets there.
    pub async fn hole(&self, text: &str, offset: usize, first_only: bool) -> Result<Hole, Error> {
        let arena = Arena::allot(&self.worker.channel);
        let request = json!({ "method": "goals", "arena": arena.id, "offset": offset, "firstOnly": first_only });
        let mut hole: Hole = self.ask(text, request).await?;
        hole.states = arena.states(std::mem::take(&mut hole.summaries));
        Ok(hole)
    }

    /// Elaborates the command around `proof` exactly as `text` has it, through to the kernel.
    pub async fn recheck(&self, text: &str, proof: Range<usize>) -> Result<Verdict, Error> {
        self.ask(text, json!({ "method": "recheck", "start": proof.start, "stop": proof.end }))
            .await
    }

    /// Every error of `text`. This takes as long as Lean does on the whole file.
    pub async fn faults(&self, text: &str) -> Result<Vec<Fault>, Error> {
        self.ask(text, json!({ "method": "faults" })).await
    }

    /// The theorems that `text` declares before the command that holds `offset`.
    pub async fn entries(&self, text: &str, offset: usize) -> Result<Vec<Entry>, Error> {
        self.ask(text, json!({ "method": "ownEntries", "offset": offset })).await
    }
}
