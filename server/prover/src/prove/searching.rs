//! "Search for a proof": attempts at each state of a place, until Lean's recheck accepts one.

use crate::certificate::refutation;
use crate::check::{Draft, Job, Outcome, Rejection};
use crate::polish::polish;
use crate::search::{Context, End, Search};
use crate::task::{Error, Progress};
use crate::text::{Script, for_each_state};

/// Lean's recheck of a script for each state. Nothing, if there is no time for it.
async fn recheck(
    job: Job<'_>,
    scripts: &[Script],
) -> Result<Option<Result<Draft, Rejection>>, Error> {
    let blocks: Vec<_> = scripts.iter().map(|script| |column| script.write(column)).collect();
    let write = |column| for_each_state(&blocks, column);
    let checked = job.clock.in_overtime(job.place.recheck(&write)).await.transpose()?;
    if let Some(Err(rejection)) = &checked {
        tracing::debug!("refused ({rejection}):\n{}", write(0));
    }
    Ok(checked)
}

async fn polish_and_recheck(
    context: &Context<'_>,
    scripts: &[Script],
) -> Result<Option<Result<Draft, Rejection>>, Error> {
    let (job, mut polished) = (context.job, Vec::new());
    (job.report)(Progress::Rechecking);
    for (script, state) in scripts.iter().zip(&job.place.hole.states) {
        polished.push(polish(script, state, &context.banned, job.clock.left()).await?);
    }
    match recheck(job, &polished).await? {
        Some(Err(_)) if polished != scripts => recheck(job, scripts).await,
        checked => Ok(checked),
    }
}

/// The position of the first step that Lean refuses, in a script that it refuses as a whole.
async fn culprit(job: Job<'_>, others: &[Script], script: &Script) -> Result<usize, Error> {
    let (mut accepted, mut refused) = (0, script.steps());
    while accepted + 1 < refused {
        let middle = accepted.midpoint(refused);
        match recheck(job, &[others, &[script.cut(middle)]].concat()).await? {
            Some(Ok(_)) => accepted = middle,
            _ => refused = middle,
        }
    }
    Ok(accepted)
}

async fn attempt(context: &Context<'_>) -> Result<Outcome, Error> {
    let (job, mut scripts, mut refusal) = (context.job, Vec::new(), None);
    let states = &job.place.hole.states;
    let mut search = Search::new(context, &states[0]);
    let reason = loop {
        let script = match search.run(job.clock).await.transpose()? {
            Some(End::Proof(script)) => script,
            Some(End::False(point)) => return Ok(refutation(job.place, &point)),
            Some(End::Exhausted) => break "no proof, and no tactic left to try",
            None => break "no proof in the time given",
        };
        if let Some(next) = states.get(scripts.len() + 1) {
            scripts.push(script);
            search = Search::new(context, next);
            continue;
        }
        match polish_and_recheck(context, &[&scripts[..], std::slice::from_ref(&script)].concat())
            .await?
        {
            Some(Ok(draft)) => return Ok(Outcome::of_draft(draft, None)),
            Some(Err(rejection)) => refusal = Some(rejection),
            None => return Ok(Outcome::unknown("found a proof, but ran out of time to check it")),
        }
        search.refuse(culprit(job, &scripts, &script).await?);
    };
    let reason = match (refusal, search.refused_certificate()) {
        (Some(cause), _) => format!("found a proof, but Lean refused it ({cause})"),
        (_, Some(cause)) => format!("found a certificate, but Lean refused it ({cause})"),
        _ => reason.to_owned(),
    };
    let draft = match search.partial_proof().filter(|_| states.len() == 1) {
        Some(script) => recheck(job, &[script]).await?.and_then(Result::ok),
        None => None,
    };
    Ok(Outcome::Unknown { reason, draft })
}

pub async fn search(mut context: Context<'_>) -> Result<Outcome, Error> {
    let mut attempts = if context.model.is_set() { context.settings.attempts.max(1) } else { 1 };
    // A proof that cites something unproved is the last resort: first, search again without that.
    let mut indebted = None;
    loop {
        let outcome = attempt(&context).await?;
        let Outcome::Unknown { draft, .. } = &outcome else { return Ok(outcome) };
        let creditors = draft.iter().filter(|draft| !draft.is_partial()).flat_map(Draft::creditors);
        let creditors: Vec<_> =
            creditors.map(str::to_owned).filter(|name| !context.banned.contains(name)).collect();
        if creditors.is_empty() {
            attempts -= 1;
        } else {
            context.banned.extend(creditors);
            indebted.get_or_insert(outcome.clone());
        }
        if attempts == 0 || context.job.clock.left().is_zero() {
            return Ok(indebted.unwrap_or(outcome));
        }
    }
}
