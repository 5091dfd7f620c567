//! Has Lean run candidates at a cursor, and offers those that help.

use futures::future::try_join_all;
use futures::{Stream, StreamExt, stream};
use tiller_lean::{Edit, Limits, State, Trial};
use tokio::sync::watch;

use super::ranking::{Completion, Ranking};
use crate::candidates::Candidate;
use crate::check::Place;
use crate::task::{Error, cores};
use crate::text::{indent, is_margin, line_around};

/// Of tiller's own candidates, each round tries this many, and this many closing ones are enough.
const ROUND: usize = 40;
const CLOSERS: usize = 3;

pub struct Offering<'a> {
    pub place: &'a Place,
    pub typed: &'a str,
    pub ranking: &'a watch::Sender<Ranking>,
}

impl Offering<'_> {
    pub fn closers(&self) -> usize {
        self.ranking.borrow().completions.iter().filter(|c| c.closes()).count()
    }

    /// The candidate as it will stand. A thought goes above it, unless that would move typed text.
    fn text(&self, candidate: &Candidate) -> String {
        let (source, range) = (self.place.spot.source.text(), &self.place.spot.range);
        let before = &source[line_around(source, range.start).start..range.start];
        let is_last = source[range.end..].lines().next().is_none_or(|rest| rest.trim().is_empty());
        let tactic = &candidate.step.tactic;
        let block = match candidate.step.comment() {
            Some(comment) if self.typed.is_empty() && before.chars().all(is_margin) => {
                format!("{comment}\n{tactic}")
            }
            Some(comment) if is_last => format!("{tactic} {comment}"),
            _ => tactic.to_string(),
        };
        indent(&block, before.chars().count())
    }

    fn is_needless(&self, candidate: &Candidate) -> bool {
        let tactic = candidate.step.tactic.to_string();
        let adds_thought = |c: &Completion| c.comment.is_none() && candidate.step.thought.is_some();
        let is_known = self
            .ranking
            .borrow()
            .completions
            .iter()
            .any(|c| c.tactic == tactic && !adds_thought(c));
        is_known || !candidate.is_from_model() && self.closers() >= CLOSERS
    }

    /// Gives the candidate back if it needs more time.
    async fn offer(
        &self,
        mut candidate: Candidate,
        limits: Limits,
    ) -> Result<Option<Candidate>, Error> {
        let (state, spot) = (self.place.state(), &self.place.spot);
        if self.is_needless(&candidate) {
            return Ok(None);
        }
        let states = match candidate.attempt(state, limits, &[]).await? {
            Trial::Advanced { states } => states,
            Trial::Exhausted => return Ok(Some(candidate)),
            Trial::Failed { .. } | Trial::Suggested { .. } => return Ok(None),
        };
        let (tactic, text) = (candidate.step.tactic.to_string(), self.text(&candidate));
        let keys: Vec<_> = states.iter().map(|state| state.summary.key).collect();
        if keys.contains(&state.summary.key)
            || tactic == self.typed
            || !tactic.starts_with(self.typed)
        {
            return Ok(None);
        }
        let mut caveat = None;
        if states.is_empty() {
            let Ok(draft) = spot.recheck(0, &text).await? else { return Ok(None) };
            caveat = draft.caveat();
        }
        let goals = try_join_all(states.iter().map(State::print)).await?;
        let edit = spot.source.saved_edit(&Edit { range: spot.range.clone(), text });
        let (comment, cost) = (candidate.step.comment(), candidate.cost());
        self.ranking.send_modify(|all| {
            all.add(Completion { edit, tactic, comment, goals, caveat, keys, cost })
        });
        Ok(None)
    }

    /// Gives back the candidates that need more time.
    pub async fn offer_all(
        &self,
        candidates: impl Stream<Item = Candidate>,
        limits: Limits,
    ) -> Result<Vec<Candidate>, Error> {
        let offers = candidates.map(|candidate| self.offer(candidate, limits));
        let results: Vec<_> = offers.buffer_unordered(cores()).collect().await;
        results.into_iter().filter_map(Result::transpose).collect()
    }

    /// Offers the cheapest of those that start with what is typed.
    pub async fn round(
        &self,
        mut candidates: Vec<Candidate>,
        limits: Limits,
    ) -> Result<Vec<Candidate>, Error> {
        candidates.retain(|candidate| candidate.step.tactic.to_string().starts_with(self.typed));
        candidates.sort_by(|a, b| a.cost().total_cmp(&b.cost()));
        candidates.truncate(ROUND);
        self.offer_all(stream::iter(candidates), limits).await
    }
}
