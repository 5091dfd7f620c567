//! Tactic states that a worker keeps, and what can be asked of them.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::channel::Channel;
use crate::{Error, Premise, Shape};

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

    pub fn states(self: &Arc<Self>, views: Vec<StateView>) -> Vec<State> {
        let state = |view: StateView| State {
            arena: Arc::clone(self),
            index: view.index,
            text: view.text.into(),
        };
        views.into_iter().map(state).collect()
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        self.channel.notify(&json!({ "release": self.id }));
    }
}

#[derive(Deserialize)]
pub(crate) struct StateView {
    index: usize,
    text: String,
}

/// One goal, or several that share metavariables.
#[derive(Clone)]
pub struct State {
    arena: Arc<Arena>,
    index: usize,
    text: Arc<str>,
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

impl State {
    /// The goals, as Lean prints them.
    pub fn text(&self) -> &str {
        &self.text
    }

    async fn ask<T: DeserializeOwned>(&self, mut request: Value) -> Result<T, Error> {
        request["arena"] = self.arena.id.into();
        request["index"] = self.index.into();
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

    /// The `count` theorems in scope that are most like the first goal. A worker's first call
    /// waits until the imported theorems are indexed.
    pub async fn premises(&self, count: usize) -> Result<Vec<Premise>, Error> {
        self.ask(json!({ "method": "premises", "count": count })).await
    }

    /// The goal as `llm_ineq` reads it. [`Error::Refused`] says why it is no inequality.
    pub async fn problem<T: DeserializeOwned>(&self) -> Result<T, Error> {
        self.ask(json!({ "method": "problem" })).await
    }
}
