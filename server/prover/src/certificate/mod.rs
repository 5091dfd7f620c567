//! "Prove nonnegativity": from a goal to a certificate, and on to text that Lean accepts.

mod conjecturer;
mod numerical;
mod race;
mod stock;
mod written;

use std::time::Duration;

pub use conjecturer::for_conjectures;
pub use numerical::{Reading, solve};
use tiller_sos::Reason;
pub use written::{Certified, Form};

use crate::check::{Checked, Job, Outcome, Place, Rejection, Toolbox};
use crate::task::{Error, Method, Origin, Progress};
use crate::text::for_each_state;

fn stock_form(toolbox: &Toolbox) -> Form {
    Form::Stock { mathlib: toolbox.has("nlinarith") }
}

/// The best form that needs no new import.
pub fn form_at_hand(toolbox: &Toolbox) -> Form {
    if toolbox.has("llm_ineq") { Form::Call } else { stock_form(toolbox) }
}

/// What a point says of the goal. Where section variables are kept out, it may be true with them.
pub fn refutation(place: &Place, point: &tiller_sos::Point) -> Outcome {
    match place.hole.outsiders.join("`, `") {
        outsiders if outsiders.is_empty() => Outcome::Counterexample(point.to_string()),
        outsiders => Outcome::unknown(format!(
            "a proof needs `{outsiders}`, which would become part of the declaration's signature"
        )),
    }
}

/// A certificate for each state, and their source: the model, if it found any of them.
async fn find(
    job: Job<'_>,
    time: Duration,
) -> Result<Result<(Vec<Certified>, Origin), Outcome>, Error> {
    let only =
        if let Method::CertificateFrom(origin) = job.task.method { Some(origin) } else { None };
    let (mut found, mut origin, end) = (Vec::new(), Origin::Numerical, job.clock.elapsed() + time);
    for state in &job.place.hole.states {
        let reading = Reading::of(state).await?;
        let time = end.saturating_sub(job.clock.elapsed());
        match race::answer(job.prover, &reading.problem, only, time, job.report).await {
            Ok((tiller_sos::Outcome::Proved(certificate), winner)) => {
                found.push(Certified { reading, certificate });
                origin = origin.max(winner);
            }
            Ok((tiller_sos::Outcome::Counterexample(point), _)) => {
                return Ok(Err(refutation(job.place, &point)));
            }
            Ok((tiller_sos::Outcome::Unknown(reason @ Reason::TooLarge(_)), _)) => {
                return Err(Error::PastLimit(reason));
            }
            Ok((tiller_sos::Outcome::Unknown(reason), _)) => {
                return Ok(Err(Outcome::unknown(reason)));
            }
            Err(cause) => return Ok(Err(Outcome::unknown(cause))),
        }
    }
    Ok(Ok((found, origin)))
}

async fn recheck(place: &Place, mut found: Vec<Certified>, form: Form) -> Checked {
    for (certified, state) in found.iter_mut().zip(&place.hole.states) {
        certified.trim(state, form).await?;
    }
    let mut checked = Err(Rejection::Fault("it has no form in stock tactics".to_owned()));
    for choice in 0..found.iter().map(|one| one.tactics(form, 0).len()).min().unwrap_or(0) {
        let block = |one: &Certified, column| {
            one.tactics(form, column).into_iter().nth(choice).unwrap_or_default()
        };
        let blocks: Vec<_> = found.iter().map(|one| move |column| block(one, column)).collect();
        checked = place.recheck(&|column| for_each_state(&blocks, column)).await?;
        if checked.is_ok() {
            break;
        }
    }
    Ok(checked)
}

/// How [`certify`] ends.
pub struct Certification {
    pub outcome: Outcome,
    /// Whether there was a certificate, whatever Lean said of it.
    pub was_found: bool,
}

/// Looks for certificates for `time`, and has Lean check them in the best form that the file can have.
pub async fn certify(job: Job<'_>, time: Duration) -> Result<Certification, Error> {
    let Job { prover, task, place, toolbox, clock, report } = job;
    report(Progress::Solving);
    // One step of the solver on a large program can outlast its deadline.
    let out_of_time = || Ok(Err(Outcome::unknown("out of time, with no certificate")));
    let (found, origin) =
        match clock.in_overtime(find(job, time)).await.unwrap_or_else(out_of_time)? {
            Ok(found) => found,
            Err(outcome) => return Ok(Certification { outcome, was_found: false }),
        };
    let mut form = if task.method == Method::StockCertificate {
        stock_form(toolbox)
    } else {
        form_at_hand(toolbox)
    };
    let mut importing = None;
    if form != Form::Call && task.method != Method::StockCertificate && place.may_import() {
        // Off the clock, so that the form never depends on how long this takes.
        report(Progress::Importing);
        importing = clock.aside(place.importing(prover, task)).await;
        form = if importing.is_some() { Form::Call } else { form };
    }
    report(Progress::Rechecking);
    let remedy = match form {
        Form::Call => "",
        Form::Stock { .. } => {
            " in stock tactics; `llm_ineq` can check it, in a project after `tiller init`"
        }
    };
    let outcome = match clock
        .in_overtime(recheck(importing.as_ref().unwrap_or(place), found, form))
        .await
        .transpose()?
    {
        Some(Ok(draft)) => Outcome::of_draft(draft, Some(origin)),
        Some(Err(cause)) => {
            Outcome::unknown(format!("found a certificate, but Lean refused it ({cause}){remedy}"))
        }
        None => Outcome::unknown(format!(
            "found a certificate, but ran out of time to check it{remedy}"
        )),
    };
    Ok(Certification { outcome, was_found: true })
}
