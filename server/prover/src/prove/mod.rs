//! Proves the goal at one site: by a certificate, by search, or by both in turn.

mod searching;

use std::time::Duration;

use tiller_lean::Source;
use tiller_sos::{Limit, Reason};

use crate::certificate::{Certification, Reading, certify};
use crate::check::{Job, Outcome, Place, Spot, Toolbox};
use crate::resources::Prover;
use crate::search::{Context, Suspects};
use crate::task::{Clock, Error, Method, Progress, Reporter, Task};
use crate::text::Site;

const RESTARTS: usize = 3;
/// The search that a goal past the solver's limits still gets.
const GLANCE: Duration = Duration::from_millis(500);

#[derive(Debug, Clone)]
pub struct Report {
    /// The declaration's name.
    pub name: String,
    pub outcome: Result<Outcome, Error>,
    /// From the moment that the goal was known to the end of Lean's recheck, less any wait for imports.
    pub time: Duration,
}

/// A certificate first, with half of the time, and then search.
async fn prove_inequality(job: Job<'_>, suspects: &Suspects) -> Result<Outcome, Error> {
    let search = |job| searching::search(Context::new(job, suspects, false));
    match certify(job, job.clock.left() / 2).await {
        Ok(Certification { outcome: refused @ Outcome::Unknown { .. }, was_found: true }) => {
            search(job)
                .await
                .map(|found| if matches!(found, Outcome::Proved(..)) { found } else { refused })
        }
        // Many atoms are no burden to other tactics, as huge powers are.
        Ok(Certification { outcome: Outcome::Unknown { .. }, .. })
        | Err(Error::NotAnInequality(_) | Error::PastLimit(Reason::TooLarge(Limit::Variables))) => {
            search(job).await
        }
        Err(refusal @ Error::PastLimit(_)) => {
            let glance =
                search(Job { clock: &Clock::start(GLANCE.min(job.clock.left())), ..job }).await;
            glance.ok().filter(|found| matches!(found, Outcome::Proved(..))).ok_or(refusal)
        }
        settled => settled.map(|certification| certification.outcome),
    }
}

async fn prove_goal(job: Job<'_>, suspects: &Suspects) -> Result<Outcome, Error> {
    let (method, state) = (job.task.method, job.place.state());
    if !matches!(method, Method::Any | Method::Search) {
        return Ok(certify(job, job.clock.left()).await?.outcome);
    }
    if !state.shape().await?.is_prop {
        return Err(Error::NotAProposition);
    }
    let may_certify = method == Method::Any && job.prover.settings().search.builtin;
    if may_certify && Reading::of(state).await.is_ok_and(|reading| reading.is_plain()) {
        return prove_inequality(job, suspects).await;
    }
    searching::search(Context::new(job, suspects, true)).await
}

impl Prover {
    async fn open(
        &self,
        source: &Source,
        site: &Site,
        task: &Task,
        first_only: bool,
    ) -> (String, Result<Place, Error>) {
        Place::open(Spot::at(self, task, source, site, false).await, first_only).await
    }

    /// Whether "Prove nonnegativity" can take the goal at `site`.
    pub async fn is_inequality(&self, source: &Source, site: &Site) -> Result<bool, Error> {
        match Reading::of(self.open(source, site, &Task::default(), true).await.1?.state()).await {
            Err(Error::NotAnInequality(_)) => Ok(false),
            reading => reading.map(|_| true),
        }
    }

    pub async fn prove(
        &self,
        source: &Source,
        site: &Site,
        task: &Task,
        report: Reporter<'_>,
    ) -> Report {
        report(Progress::Elaborating);
        let (clock, suspects) = (Clock::start(self.timeout(task)), Suspects::default());
        let (mut name, mut outcome) = (String::new(), Err(Error::Unused));
        for restart in 0..=RESTARTS {
            let (named, place) = clock.aside(self.open(source, site, task, false)).await;
            // What stopped the worker before the goal was reached may have been an earlier goal's work.
            let may_restart = place.is_ok() || restart == 0;
            let work = async {
                let place = &place?;
                if matches!(site, Site::Tactic(_))
                    && clock.aside(place.spot.holds_already()).await?
                {
                    return Err(Error::AlreadyProved);
                }
                let toolbox = &Toolbox::at(place.state()).await?;
                prove_goal(
                    Job { prover: self, task, place, toolbox, clock: &clock, report },
                    &suspects,
                )
                .await
            };
            (name, outcome) = (named, work.await);
            if !(may_restart && outcome.as_ref().is_err_and(Error::is_stop))
                || clock.left().is_zero()
            {
                break;
            }
        }
        Report { name, outcome, time: clock.elapsed() }
    }
}
