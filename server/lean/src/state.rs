//! Tactic states that a worker keeps, and what can be asked of them.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::channel::Channel;
use crate::error::Error;
use crate::goal::{Premise, Query, Shape};

/// The goals at one `sorry` and all states that follow from them, freed together.
pub(crate) struct Arena {
    channel: Arc<Channel>,
    pub id: u64,
}

impl Arena {
    pub fn allot(channel: &Arc<Channel>) -> Arc<Self> {
        let id = channel.fresh_id();
        channel.notify(&json!({ "allot": id }));
        Arc::new(Self { channel: Arc::clone(channel), id })
    }

    pub fn states(self: &Arc<Self>, summaries: Vec<Summary>) -> Vec<State> {
        summaries.into_iter().map(|summary| State { arena: Arc::clone(self), summary }).collect()
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        self.channel.notify(&json!({ "release": self.id }));
    }
}

/// What Lean says of a state unasked.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    /// Two states that follow from one `sorry` have the same key just if they have the same goals.
    pub key: usize,
    pub goals: usize,
    /// About the number of symbols that the goals would be printed with.
    pub size: usize,
    pub has_metavariables: bool,
}

/// One goal, or several that share metavariables.
#[derive(Clone)]
pub struct State {
    arena: Arc<Arena>,
    pub summary: Summary,
}

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// In thousands, as for `maxHeartbeats`; never more than the file itself allows.
    pub heartbeats: u32,
    pub time: Duration,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Trial<S = State> {
    /// `offset` is the byte of the candidate that Lean points at.
    Failed { message: String, offset: Option<usize> },
    /// It reached one of its [`Limits`].
    Exhausted,
    /// It is a search, like `exact?`, which found this tactic.
    Suggested { tactic: String },
    /// What is left: no state if the goals are closed, several if they are independent.
    Advanced { states: Vec<S> },
}

impl Trial {
    pub fn closes(&self) -> bool {
        matches!(self, Self::Advanced { states } if states.is_empty())
    }
}

impl State {
    /// The goals, as Lean prints them.
    pub async fn print(&self) -> Result<String, Error> {
        self.ask(json!({ "method": "print" })).await
    }

    async fn ask<T: DeserializeOwned>(&self, mut request: Value) -> Result<T, Error> {
        request["arena"] = self.arena.id.into();
        request["key"] = self.summary.key.into();
        self.arena.channel.call(request).await
    }

    /// Vets `tactic`, and runs it. It fails if its proof cites one of `banned`. Trials that are
    /// awaited together run in parallel.
    pub async fn attempt(
        &self,
        tactic: &str,
        limits: Limits,
        banned: &[String],
    ) -> Result<Trial, Error> {
        let heartbeats = limits.heartbeats;
        let request = json!({ "method": "try", "tactic": tactic, "heartbeats": heartbeats, "banned": banned });
        Ok(match tokio::time::timeout(limits.time, self.ask(request)).await {
            Err(_) | Ok(Ok(Trial::Exhausted)) => Trial::Exhausted,
            Ok(Ok(Trial::Advanced { states })) => {
                Trial::Advanced { states: self.arena.states(states) }
            }
            Ok(Ok(Trial::Suggested { tactic })) => Trial::Suggested { tactic },
            Ok(Ok(Trial::Failed { message, offset })) => Trial::Failed { message, offset },
            Ok(Err(Error::Refused(message))) => Trial::Failed { message, offset: None },
            Ok(Err(error)) => return Err(error),
        })
    }

    /// Describes the first goal.
    pub async fn shape(&self) -> Result<Shape, Error> {
        self.ask(json!({ "method": "shape" })).await
    }

    /// Those of `tactics` that the file's imports define.
    pub async fn in_scope(&self, tactics: &[&str]) -> Result<Vec<String>, Error> {
        self.ask(json!({ "method": "inScope", "tactics": tactics })).await
    }

    pub async fn query(&self) -> Result<Query, Error> {
        self.ask(json!({ "method": "query" })).await
    }

    /// How each of these theorems fits the first goal, if it can be cited there.
    pub async fn premises(&self, names: &[&str]) -> Result<Vec<Option<Premise>>, Error> {
        self.ask(json!({ "method": "premises", "names": names })).await
    }

    /// Instances of the hypotheses, and then of these theorems, at the terms of the first goal.
    pub async fn instances(&self, names: &[&str], count: usize) -> Result<Vec<String>, Error> {
        self.ask(json!({ "method": "instances", "names": names, "count": count })).await
    }

    /// The goal as `llm_ineq` reads it. [`Error::Refused`] says why it is no inequality.
    pub async fn problem<T: DeserializeOwned>(&self) -> Result<T, Error> {
        self.ask(json!({ "method": "problem" })).await
    }
}
