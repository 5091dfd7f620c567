//! Makes a found proof one that a user would keep: no needless step, and no needless name.

use std::time::Duration;

use futures::{StreamExt, stream};
use tiller_lean::{Error, Limits, State, Trial};
use tokio::time::{Instant, timeout_at};

use crate::candidates::{list_entries, with_entries};
use crate::script::{OPEN_ALTERNATIVE, Script, Step};

/// A shorter proof that takes longer than this is no gain.
const LIMITS: Limits = Limits { heartbeats: 40_000, time: Duration::from_secs(1) };

/// Shorter forms of the script's first step.
fn shorter_heads(script: &Script) -> Vec<Script> {
    let tactic = &script.step.tactic;
    let mut forms: Vec<_> = script.rest.clone();
    if let [first, others @ ..] = script.rest.as_slice()
        && !others.is_empty()
        && others.iter().all(|other| other == first)
        && !first.write(0).contains('\n')
    {
        let closer = &first.step.tactic;
        let tactic = match tactic.split_once('\n') {
            None => format!("{tactic} <;> {closer}"),
            Some((head, _)) if tactic.ends_with(OPEN_ALTERNATIVE) => {
                format!("{} <;> {closer}", head.trim_end_matches(" with"))
            }
            Some(_) => format!("{tactic}\nall_goals {closer}"),
        };
        forms.push(Script { step: Step { tactic, ..script.step.clone() }, rest: Vec::new() });
    }
    let mut tactics = Vec::new();
    if let [only] = script.rest.as_slice()
        && let Some(list) = tactic.strip_prefix("simp")
        && only.step.tactic == "assumption"
    {
        let tactic = format!("simpa{}", list.trim_start_matches("_all"));
        forms.push(Script { step: Step { tactic, ..script.step.clone() }, rest: Vec::new() });
    }
    let lines: Vec<_> = tactic.lines().collect();
    if lines.len() > 1 && lines.iter().all(|line| !line.starts_with([' ', '|'])) {
        tactics.extend(
            (0..lines.len()).rev().map(|i| [&lines[..i], &lines[i + 1..]].concat().join("\n")),
        );
    }
    if script.rest.is_empty() {
        tactics.extend(tactic.strip_prefix("apply ").map(|term| format!("exact {term}")));
    }
    tactics.extend(tactic.strip_prefix("simp_all").map(|list| format!("simp{list}")));
    // Halves, then quarters and so on, since a long list needs few of its entries.
    let entries = list_entries(tactic).len();
    let mut run = entries;
    while run > 0 {
        let starts = (0..entries).step_by(run).rev();
        tactics.extend(
            starts.map(|start| with_entries(tactic, |i| !(start..start + run).contains(&i))),
        );
        run /= 2;
    }
    let with_tactic =
        |tactic| Script { step: Step { tactic, ..script.step.clone() }, rest: script.rest.clone() };
    forms.extend(tactics.into_iter().map(with_tactic));
    forms
}

async fn goals_after(
    tactic: &str,
    state: &State,
    banned: &[String],
) -> Result<Option<Vec<State>>, Error> {
    Ok(match state.attempt(tactic, LIMITS, banned).await? {
        Trial::Advanced { states } => Some(states),
        _ => None,
    })
}

async fn shorten_head(script: &mut Script, state: &State, banned: &[String]) -> Result<(), Error> {
    'shortened: loop {
        let check = async |form: Script| (goals_after(&form.write(0), state, banned).await, form);
        let mut checks = stream::iter(shorter_heads(script)).map(check).buffered(crate::cores());
        while let Some((goals, form)) = checks.next().await {
            if goals?.is_some_and(|goals| goals.is_empty()) {
                *script = form;
                continue 'shortened;
            }
        }
        return Ok(());
    }
}

/// The script is a proof of `state` at every moment, so this may be stopped at any.
async fn shorten(script: &mut Script, state: &State, banned: &[String]) -> Result<(), Error> {
    if !script.rest.is_empty() {
        let states = goals_after(&script.step.tactic, state, banned).await?.unwrap_or_default();
        for (rest, state) in script.rest.iter_mut().zip(&states) {
            Box::pin(shorten(rest, state, banned)).await?;
        }
    }
    shorten_head(script, state, banned).await
}

pub async fn polish(
    script: &Script,
    state: &State,
    banned: &[String],
    deadline: Instant,
) -> Result<Script, Error> {
    let mut polished = script.clone();
    timeout_at(deadline, shorten(&mut polished, state, banned)).await.unwrap_or(Ok(()))?;
    Ok(polished)
}
