//! Proves the goal at one site: by a certificate, by search, or by both in turn.

use std::fmt::Display;
use std::time::Duration;

use futures::FutureExt;
use tiller_lean::Source;
use tiller_sos::{Limit, Reason};
use tokio::time::{Instant, timeout_at};

use crate::candidates::Scope;
use crate::conjecturer::Origin;
use crate::inequality::{self, Certificates};
use crate::place::{Draft, Named, Place, Proof, Rejection};
use crate::{Error, Prover, Site, search};

/// The final recheck may run past the timeout by this share of it.
const OVERTIME: f32 = 0.15;
const RESTARTS: usize = 3;
/// How long search runs alone on a goal that is no plain inequality.
const HEAD_START: Duration = Duration::from_millis(800);
/// The search that a goal past the solver's limits still gets.
const GLANCE: Duration = Duration::from_millis(500);

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Method {
    /// A certificate if the goal is an inequality, then search.
    #[default]
    Any,
    /// A certificate: as an `llm_ineq` call where the file can have one, else in stock tactics.
    Certificate,
    /// A certificate, in stock tactics.
    StockCertificate,
    /// A certificate, from this source alone.
    CertificateFrom(Origin),
    Search,
}

#[derive(Debug, Clone, Default)]
pub struct Task {
    pub method: Method,
    /// From the moment that the goal is known. The default is that of the settings.
    pub timeout: Option<Duration>,
    /// The statement in words, for the model.
    pub informal: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Progress {
    Elaborating,
    Solving,
    Searching {
        tried: usize,
        states: usize,
    },
    Rechecking,
    /// The work goes on without the model.
    ModelFailed(String),
}

impl Display for Progress {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Elaborating => write!(f, "waiting for Lean"),
            Self::Solving => write!(f, "looking for a certificate"),
            Self::Searching { tried, states } => {
                write!(f, "{tried} tactics tried on {states} goals")
            }
            Self::Rechecking => write!(f, "Lean is checking a proof"),
            Self::ModelFailed(cause) => write!(f, "going on without the model: {cause}"),
        }
    }
}

pub(crate) type Reporter<'a> = &'a (dyn Fn(Progress) + Sync);

#[derive(Debug, Clone)]
pub enum Outcome {
    Proved(Proof),
    /// "false at a = 1/2, b = 0".
    Counterexample(String),
    /// What was tried, and the nearest thing to a proof that was found; see [`Draft::caveat`].
    Unknown {
        reason: String,
        draft: Option<Draft>,
    },
}

impl Outcome {
    pub(crate) fn unknown(reason: impl Display) -> Self {
        Self::Unknown { reason: reason.to_string(), draft: None }
    }

    pub(crate) fn of_draft(draft: Draft) -> Self {
        draft.into_proof().map(Self::Proved).unwrap_or_else(|draft| Self::Unknown {
            reason: format!(
                "no full proof; the best is not one, since {}",
                draft.caveat().unwrap_or_default()
            ),
            draft: Some(draft),
        })
    }
}

#[derive(Debug, Clone)]
pub struct Report {
    /// The declaration's name.
    pub name: String,
    pub outcome: Result<Outcome, Error>,
    /// From the moment that the goal was known to the end of Lean's recheck.
    pub time: Duration,
}

/// When proposing stops, and when rechecking does.
#[derive(Clone, Copy)]
pub(crate) struct Deadline {
    pub propose: Instant,
    pub recheck: Instant,
}

impl Deadline {
    fn after(timeout: Duration) -> Self {
        let now = Instant::now();
        Self { propose: now + timeout, recheck: now + timeout.mul_f32(1.0 + OVERTIME) }
    }
}

impl Prover {
    async fn open(&self, source: &Source, site: &Site, first_only: bool) -> Named<Place> {
        let range = source.offset(site.range().start)..source.offset(site.range().end);
        let lead = if matches!(site, Site::EmptyBy(_)) { " " } else { "" };
        Place::open(self, source, range, lead, first_only).await
    }

    /// Whether "Prove nonnegativity" can take the goal at `site`.
    pub async fn is_inequality(&self, source: &Source, site: &Site) -> Result<bool, Error> {
        match inequality::problem(&self.open(source, site, true).await.1?.states[0]).await {
            Err(Error::NotAnInequality(_)) => Ok(false),
            problem => problem.map(|_| true),
        }
    }

    pub async fn prove(
        &self,
        source: &Source,
        site: &Site,
        task: &Task,
        report: &(dyn Fn(Progress) + Sync),
    ) -> Report {
        report(Progress::Elaborating);
        let (mut name, mut place) = self.open(source, site, false).await;
        // What stopped the worker may have been an earlier goal's work.
        if place.as_ref().is_err_and(Error::is_stop) {
            (name, place) = self.open(source, site, false).await;
        }
        let restarts = if place.is_ok() { RESTARTS } else { 0 };
        let start = Instant::now();
        let timeout =
            task.timeout.unwrap_or(Duration::from_secs(self.settings().search.timeout.into()));
        let deadline = Deadline::after(timeout);
        let running = search::Running::default();
        let settle = async |place: Result<Place, Error>| {
            self.settle(&place?, task, deadline, report, &running).await
        };
        let mut outcome = settle(place).await;
        // Some tactics end Lean itself, as by asking for 2 ^ 2 ^ 100. A new worker goes on without them.
        for _ in 0..restarts {
            if outcome.as_ref().is_err_and(Error::is_stop)
                && let Ok((_, place)) =
                    timeout_at(deadline.propose, self.open(source, site, false)).await
            {
                outcome = settle(place).await;
            }
        }
        Report { name, outcome, time: start.elapsed() }
    }

    async fn settle(
        &self,
        place: &Place,
        task: &Task,
        deadline: Deadline,
        report: Reporter<'_>,
        running: &search::Running,
    ) -> Result<Outcome, Error> {
        let scope = Scope::at(&place.states[0]).await?;
        if !matches!(task.method, Method::Any | Method::Search) {
            return self.certify(place, &scope, task.method, deadline, report).await;
        }
        let shape = place.states[0].shape().await?;
        if !shape.is_prop {
            return Err(Error::NotAProposition);
        }
        let search = |deadline| search::run(self, place, &scope, task, deadline, report, running);
        if task.method == Method::Search || !self.settings().search.builtin {
            return search(deadline).await;
        }
        let left = deadline.propose.saturating_duration_since(Instant::now());
        let certify = |time, report| {
            let share = Deadline { propose: Instant::now() + time, ..deadline };
            self.certify(place, &scope, task.method, share, report)
        };
        let is_order = ["LE.le", "LT.lt", "GE.ge", "GT.gt"].contains(&shape.head.as_str());
        if is_order && !["Nat", "Int"].contains(&shape.carrier.as_str()) {
            return match certify(left / 2, report).await {
                // Many atoms are no burden to other tactics, as huge powers are.
                Ok(Outcome::Unknown { .. })
                | Err(Error::NotAnInequality(_))
                | Err(Error::PastLimit(Reason::TooLarge(Limit::Variables))) => {
                    search(deadline).await
                }
                Err(refusal @ Error::PastLimit(_)) => {
                    let glance = search(Deadline::after(GLANCE.min(left))).await;
                    glance.ok().filter(|found| matches!(found, Outcome::Proved(_))).ok_or(refusal)
                }
                settled => settled,
            };
        }
        // Of equations, and on ℕ and ℤ, `grind` and `omega` settle most, and in fewer words.
        let late_certificate = async {
            tokio::time::sleep(HEAD_START.min(left / 4)).await;
            certify(left / 10, &|_| {}).await
        };
        tokio::select! {
            searched = search(deadline) => searched,
            Ok(proved @ Outcome::Proved(_)) = late_certificate => Ok(proved),
        }
    }

    async fn certify(
        &self,
        place: &Place,
        scope: &Scope,
        method: Method,
        deadline: Deadline,
        report: Reporter<'_>,
    ) -> Result<Outcome, Error> {
        report(Progress::Solving);
        let only = if let Method::CertificateFrom(origin) = method { Some(origin) } else { None };
        let found = Certificates::find(self, place, only, deadline.propose, report);
        // One step of the solver on a large program can outlast its deadline.
        let Ok(found) = timeout_at(deadline.recheck, found).await else {
            return Ok(Outcome::unknown("out of time, with no certificate"));
        };
        let certificates = match found? {
            Ok(certificates) => certificates,
            Err(outcome) => return Ok(outcome),
        };
        report(Progress::Rechecking);
        let wants_call = method != Method::StockCertificate;
        let (checked, remedy) = if wants_call && scope.has_library() {
            (timeout_at(deadline.recheck, certificates.as_call(place)).await, "")
        } else {
            // Both at once, since the import's check of the whole file may take all the time.
            let stock = certificates.in_stock_tactics(place, scope).shared();
            let importing = timeout_at(deadline.recheck, certificates.with_import(self, place));
            let imported = tokio::select! {
                biased;
                imported = importing, if wants_call => imported.unwrap_or(Ok(None))?,
                () = stock.clone().then(|_| std::future::pending()), if wants_call => None,
                else => None,
            };
            if let Some(draft) = imported {
                return Ok(certificates.outcome(draft));
            }
            let remedy =
                " in stock tactics; `llm_ineq` can check it, in a project after `tiller init`";
            (timeout_at(deadline.recheck, stock).await, remedy)
        };
        Ok(match checked {
            Ok(checked) => checked?.map_or_else(
                |Rejection(cause)| {
                    Outcome::unknown(format!(
                        "found a certificate, but Lean refused it ({cause}){remedy}"
                    ))
                },
                |draft| certificates.outcome(draft),
            ),
            Err(_) => Outcome::unknown(format!(
                "found a certificate, but ran out of time to check it{remedy}"
            )),
        })
    }
}
