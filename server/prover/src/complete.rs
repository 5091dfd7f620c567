//! Tactic completions at a cursor: each run by Lean, those that close the goal first.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use futures::{Stream, StreamExt, stream};
use tiller_lean::{Edit, Limits, Source, State, Trial, lexer};
use tokio::sync::watch;
use tokio::time::Instant;
use tokio_util::task::AbortOnDropHandle;

use crate::candidates::{self, Candidate, Scope};
use crate::layout::{indent, is_margin, line_around};
use crate::place::Place;
use crate::{Error, Prover, inequality};

const QUICK: Limits = Limits { heartbeats: 2_000, time: Duration::from_millis(150) };
const THOROUGH: Limits = Limits { heartbeats: 40_000, time: Duration::from_secs(2) };
/// How long the first answer waits for a tactic that closes the goal, once it has any other.
const PATIENCE: Duration = Duration::from_millis(60);
/// Of tiller's own candidates, each round tries this many, and this many closing ones are enough.
const ROUND: usize = 40;
const CLOSERS: usize = 3;

#[derive(Debug, Clone)]
pub struct Completion {
    /// Replaces what is typed of the tactic, and starts with that.
    pub edit: Edit,
    pub tactic: String,
    /// The model's thought, as the comment that `edit` holds.
    pub comment: Option<String>,
    /// The goals that would remain.
    pub goals: Vec<String>,
    /// Why this is no proof, although no goal remains.
    pub caveat: Option<String>,
    cost: f32,
}

impl Completion {
    pub fn closes(&self) -> bool {
        self.goals.is_empty() && self.caveat.is_none()
    }
}

#[derive(Default)]
struct Found {
    /// The best first.
    completions: Vec<Completion>,
    /// The fast candidates have had their turn.
    is_ready: bool,
    error: Option<String>,
}

/// The work at one cursor. It goes on in the background, and stops when this is dropped.
pub struct Completions {
    found: watch::Receiver<Found>,
    _work: AbortOnDropHandle<()>,
}

impl Completions {
    /// What there is once the fast candidates have had their turn, or by now if that is later.
    pub async fn first(&self) -> Vec<Completion> {
        let is_ready = |found: &Found| found.is_ready && !found.completions.is_empty();
        self.found.clone().wait_for(is_ready).await.ok();
        self.found.borrow().completions.clone()
    }

    /// What there is in the end, with premises, certificates and the model.
    pub async fn all(&self) -> Vec<Completion> {
        self.found.clone().wait_for(|_| false).await.ok();
        self.found.borrow().completions.clone()
    }

    /// What went wrong with Lean or the model so far, if the user can do something about it.
    pub fn error(&self) -> Option<String> {
        self.found.borrow().error.clone()
    }
}

/// What a completion at `cursor` replaces: the tactic that is being typed, with the brackets that
/// the editor closed. There is none in a comment or a string, or during a `\` abbreviation.
fn typed_range(text: &str, cursor: usize) -> Option<Range<usize>> {
    let line = line_around(text, cursor);
    let (before, after) = (&text[line.start..cursor], text[cursor..line.end].trim_end());
    let tokens: Vec<_> = lexer::tokens(&text[..cursor]).collect();
    let is_text = |token: &lexer::Token| token.is_comment() || token.text.starts_with('"');
    let in_text = tokens.last().is_some_and(|last| is_text(last) && last.range().end == cursor);
    let abbreviates = before.rsplit(' ').next().is_some_and(|word| word.contains('\\'));
    if in_text || abbreviates || !after.chars().all(|c| ")]⟩".contains(c)) {
        return None;
    }
    let on_line = tokens.iter().filter(|token| token.start >= line.start);
    let is_alternative =
        before.trim_start().starts_with(['|', 'c', 'n']) && !before.contains("fun");
    let opener =
        on_line.rev().find(|token| token.text == "by" || is_alternative && token.text == "=>");
    let from = opener.map_or(line.start, |token| token.range().end);
    let start = cursor - text[from..cursor].trim_start_matches(is_margin).len();
    let typed = &text[start..cursor];
    let open = typed
        .matches(['(', '[', '⟨'])
        .count()
        .saturating_sub(typed.matches([')', ']', '⟩']).count());
    let closed: usize = after.chars().take(open).map(char::len_utf8).sum();
    (start > from).then_some(start..cursor + closed)
}

struct Work<'a> {
    place: Place,
    typed: &'a str,
    found: &'a watch::Sender<Found>,
}

impl Work<'_> {
    fn state(&self) -> &State {
        &self.place.states[0]
    }

    fn closers(&self) -> usize {
        self.found.borrow().completions.iter().filter(|c| c.closes()).count()
    }

    /// The candidate as it will stand. A thought goes above it, unless that would move typed text.
    fn text(&self, candidate: &Candidate) -> String {
        let source = self.place.source.text();
        let before =
            &source[line_around(source, self.place.range.start).start..self.place.range.start];
        let is_last =
            source[self.place.range.end..].lines().next().is_none_or(|rest| rest.trim().is_empty());
        let tactic = &candidate.step.tactic;
        let block = match candidate.step.comment() {
            Some(comment) if self.typed.is_empty() && before.chars().all(is_margin) => {
                format!("{comment}\n{tactic}")
            }
            Some(comment) if is_last => format!("{tactic} {comment}"),
            _ => tactic.clone(),
        };
        indent(&block, before.chars().count())
    }

    /// Runs a candidate and offers it if it helps. Gives it back if it needs more time.
    async fn offer(
        &self,
        mut candidate: Candidate,
        limits: Limits,
    ) -> Result<Option<Candidate>, Error> {
        let is_known = |candidate: &Candidate| {
            let adds_thought =
                |c: &Completion| c.comment.is_none() && candidate.step.thought.is_some();
            self.found
                .borrow()
                .completions
                .iter()
                .any(|c| c.tactic == candidate.step.tactic && !adds_thought(c))
        };
        if is_known(&candidate) || !candidate.is_from_model && self.closers() >= CLOSERS {
            return Ok(None);
        }
        let goals: Vec<_> = match candidate.attempt(self.state(), limits, &[]).await? {
            Trial::Advanced { states } => {
                states.iter().map(|state| state.text().to_owned()).collect()
            }
            Trial::Exhausted => return Ok(Some(candidate)),
            Trial::Failed { .. } | Trial::Suggested { .. } => return Ok(None),
        };
        let tactic = candidate.step.tactic.clone();
        let is_idle = goals.iter().any(|goal| goal == self.state().text());
        if is_idle || tactic == self.typed || !tactic.starts_with(self.typed) {
            return Ok(None);
        }
        let text = self.text(&candidate);
        let mut caveat = None;
        if goals.is_empty() {
            let Ok(draft) = self.place.recheck_text(&text).await? else { return Ok(None) };
            caveat = draft.caveat();
        }
        let edit = self.place.source.saved_edit(&Edit { range: self.place.range.clone(), text });
        let comment = candidate.step.comment();
        // What the model thought about is what the user asked a model for.
        let cost = candidate.cost - if comment.is_some() { 100.0 } else { 0.0 };
        let completion = Completion { edit, tactic, comment, goals, caveat, cost };
        self.found.send_modify(|found| {
            found.is_ready |= completion.closes();
            let all = &mut found.completions;
            all.retain(|other| other.tactic != completion.tactic);
            all.push(completion);
            let class = |c: &Completion| (c.caveat.is_some(), !c.closes());
            all.sort_by(|a, b| class(a).cmp(&class(b)).then(a.cost.total_cmp(&b.cost)));
            // Of tactics that leave the same goals, the first will do.
            let mut seen = std::collections::HashSet::new();
            all.retain(|c| {
                c.goals.is_empty() || seen.insert(c.goals.clone()) || c.comment.is_some()
            });
        });
        Ok(None)
    }

    /// Gives back the candidates that need more time.
    async fn offer_all(
        &self,
        candidates: impl Stream<Item = Candidate>,
        limits: Limits,
    ) -> Result<Vec<Candidate>, Error> {
        let offers = candidates.map(|candidate| self.offer(candidate, limits));
        let results: Vec<_> = offers.buffer_unordered(crate::cores()).collect().await;
        results.into_iter().filter_map(Result::transpose).collect()
    }

    async fn round(
        &self,
        mut candidates: Vec<Candidate>,
        limits: Limits,
    ) -> Result<Vec<Candidate>, Error> {
        candidates.retain(|candidate| candidate.step.tactic.starts_with(self.typed));
        candidates.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        candidates.truncate(ROUND);
        self.offer_all(stream::iter(candidates), limits).await
    }

    async fn certificate(&self, scope: &Scope) -> Vec<Candidate> {
        let Ok(problem) = inequality::problem(self.state()).await else { return Vec::new() };
        match inequality::solve(&problem, Instant::now() + THOROUGH.time / 2, 1).await {
            tiller_sos::Outcome::Proved(found) => {
                candidates::from_certificate(&problem, &found, scope)
            }
            _ => Vec::new(),
        }
    }

    async fn run(&self, prover: &Prover) -> Result<(), Error> {
        let (settings, model) = (prover.settings().search, prover.model());
        let (scope, shape) = tokio::try_join!(Scope::at(self.state()), self.state().shape())?;
        let ready = || self.found.send_modify(|found| found.is_ready = true);
        let quick = self.round(candidates::from_shape(&shape, &scope), QUICK);
        tokio::pin!(quick);
        let patient = tokio::time::timeout(PATIENCE, &mut quick).await;
        ready();
        let mut slow = if let Ok(slow) = patient { slow? } else { quick.await? };
        let mut premises = Vec::new();
        if self.closers() == 0 {
            premises = self.state().premises(candidates::PREMISES).await?;
            slow.extend(self.certificate(&scope).await);
            slow.extend(candidates::from_premises(&premises, &shape, &scope));
        }
        let by_model = async {
            if !model.is_set() {
                return Ok(Vec::new());
            }
            let mut request = candidates::request(&self.place, self.state(), &premises, &settings);
            request.typed = self.typed.to_owned();
            let proposals = model.propose(request).flat_map(|proposed| {
                let note = |cause| self.found.send_modify(|found| found.error = Some(cause));
                stream::iter(proposed.map_err(note).unwrap_or_default())
            });
            self.offer_all(proposals, THOROUGH).await
        };
        tokio::try_join!(self.round(slow, THOROUGH), by_model).map(drop)
    }
}

impl Prover {
    /// Starts to look for tactics at `cursor`. Away from a tactic line there will be none.
    pub fn complete(self: &Arc<Self>, source: Source, cursor: usize) -> Completions {
        let (found, receiver) = watch::channel(Found::default());
        let prover = Arc::clone(self);
        let work = tokio::spawn(async move {
            let cursor = source.offset(cursor);
            let Some(range) = typed_range(source.text(), cursor) else { return };
            let typed = &source.text()[range.start..cursor];
            let result = match Place::open(&prover, &source, range, "", true).await.1 {
                Ok(place) if place.is_term => Ok(()),
                Ok(place) => Work { place, typed, found: &found }.run(&prover).await,
                Err(error) => Err(error),
            };
            if let Err(error @ (Error::Lean(_) | Error::TooLarge)) = result {
                found.send_modify(|found| found.error = Some(error.to_string()));
            }
        });
        Completions { found: receiver, _work: AbortOnDropHandle::new(work) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_typed_tactic_is_found() {
        for (text, expected) in [
            ("by\n  $0", Some("")),
            ("by\n  · si$0", Some("si")),
            ("example : p := by simp [$0]", Some("simp []")),
            ("⟨by ex$0⟩", Some("ex")),
            ("  | succ n ih => om$0", Some("om")),
            ("  exact fun x => $0", Some("exact fun x => ")),
            ("theo$0", None),
            ("example : p := by$0", None),
            ("  -- si$0", None),
            ("  /- a\n  si$0", None),
            ("  exact \\al$0", None),
            ("  si$0mp", None),
        ] {
            let (cursor, text) = (text.find("$0").unwrap(), text.replace("$0", ""));
            assert_eq!(typed_range(&text, cursor).map(|range| &text[range]), expected, "{text}");
        }
    }
}
