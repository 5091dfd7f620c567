//! Makes a found proof one that a user would keep: no needless step, and no needless name.

use std::time::Duration;

use futures::{StreamExt, stream};
use tiller_lean::{Error, Limits, State, Trial};

use crate::task::cores;
use crate::text::{Script, Tactic};

/// A shorter proof that takes longer than this is no gain.
const LIMITS: Limits = Limits { heartbeats: 40_000, time: Duration::from_secs(1) };
const TIME: Duration = Duration::from_millis(1500);

/// The step and its branches as one tactic, where one fits them all.
fn joined(script: &Script) -> Option<Tactic> {
    let (first, others) = script.rest.split_first()?;
    let (tactic, closer) = (script.step.tactic.clone(), first.step.tactic.clone());
    match tactic {
        Tactic::Call { name, lemmas, tail }
            if name.starts_with("simp") && others.is_empty() && closer == "assumption".into() =>
        {
            Some(Tactic::Call { name: "simpa".into(), lemmas, tail })
        }
        _ if others.is_empty()
            || others.iter().any(|other| other != first)
            || first.write(0).contains('\n') =>
        {
            None
        }
        Tactic::Cases { head, .. } => Some(Tactic::from(head).each(closer)),
        Tactic::Sequence(all) => {
            Some(Tactic::lines(all.into_iter().chain([format!("all_goals {closer}").into()])))
        }
        _ => Some(tactic.each(closer)),
    }
}

/// The tactic with less in it.
fn thinned(tactic: &Tactic, closes: bool) -> Vec<Tactic> {
    let mut forms = match tactic {
        Tactic::Sequence(all) => (0..all.len())
            .rev()
            .map(|i| Tactic::lines([&all[..i], &all[i + 1..]].concat()))
            .collect(),
        Tactic::Apply(term) if closes => vec![format!("exact {term}").into()],
        Tactic::Call { name, lemmas, .. } if name == "simp_all" => {
            vec![Tactic::call("simp", lemmas)]
        }
        _ => Vec::new(),
    };
    // Halves, then quarters and so on, since a long list needs few of its entries.
    let count = tactic.lemmas().len();
    for run in std::iter::successors(Some(count), |run| Some(run / 2)).take_while(|&run| run > 0) {
        let starts = (0..count).step_by(run).rev();
        forms.extend(
            starts.map(|start| tactic.with_lemmas(&|i| !(start..start + run).contains(&i))),
        );
    }
    forms
}

/// Shorter forms of the script's first step.
fn shorter_heads(script: &Script) -> Vec<Script> {
    let joined = joined(script).map(|tactic| script.with_tactic(tactic, Vec::new()));
    let thinned = thinned(&script.step.tactic, script.rest.is_empty());
    let thinned = thinned.into_iter().map(|tactic| script.with_tactic(tactic, script.rest.clone()));
    script.rest.iter().cloned().chain(joined).chain(thinned).collect()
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
        let mut checks = stream::iter(shorter_heads(script)).map(check).buffered(cores());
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
        let states =
            goals_after(&script.step.tactic.to_string(), state, banned).await?.unwrap_or_default();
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
    time: Duration,
) -> Result<Script, Error> {
    let mut polished = script.clone();
    tokio::time::timeout(time.min(TIME), shorten(&mut polished, state, banned))
        .await
        .unwrap_or(Ok(()))?;
    Ok(polished)
}
