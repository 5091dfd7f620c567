//! "Prove nonnegativity": from a goal to a certificate, and on to text that Lean accepts.

use std::sync::Arc;

use tiller_lean::{Edit, Header, Source, State};
use tiller_sos::{Budget, Certificate, Problem, Reason};
use tokio::time::Instant;

use crate::candidates::Scope;
use crate::conjecturer::Origin;
use crate::model::Stop;
use crate::place::{Draft, Place, Rejection, for_each_state, new_fault};
use crate::prove::Reporter;
use crate::{Error, Outcome, Prover, stock};

const LIBRARY: &str = "Tiller";

pub async fn problem(state: &State) -> Result<Arc<Problem>, Error> {
    match state.problem().await {
        Err(tiller_lean::Error::Refused(cause)) => Err(Error::NotAnInequality(
            cause.lines().next().unwrap_or_default().trim_end_matches(['.', ':']).to_owned(),
        )),
        problem => Ok(Arc::new(problem?)),
    }
}

pub async fn solve(
    problem: &Arc<Problem>,
    deadline: Instant,
    threads: usize,
) -> tiller_sos::Outcome {
    let (problem, stop) = (Arc::clone(problem), Stop::default());
    let budget = Budget { deadline: deadline.into_std(), cancel: Arc::clone(&stop.0), threads };
    let solving = tokio::task::spawn_blocking(move || tiller_sos::solve(&problem, &budget));
    solving.await.expect("the solver does not panic")
}

/// The tactics that may prove a goal from its certificate, the best first.
pub fn tactics(
    problem: &Problem,
    certificate: &Certificate,
    scope: &Scope,
    column: usize,
) -> Vec<String> {
    if scope.has_library() {
        vec![certificate.tactic(column)]
    } else {
        stock::proofs(problem, certificate, column, scope.has("nlinarith"))
    }
}

/// A certificate for each state of a place, and their source: the model, if it found any of them.
pub struct Certificates(Vec<(Arc<Problem>, Certificate)>, Origin);

type Checked = Result<Result<Draft, Rejection>, Error>;

impl Certificates {
    pub async fn find(
        prover: &Prover,
        place: &Place,
        only: Option<Origin>,
        deadline: Instant,
        report: Reporter<'_>,
    ) -> Result<Result<Self, Outcome>, Error> {
        let (mut found, mut origin) = (Vec::new(), Origin::Numerical);
        for state in &place.states {
            let problem = problem(state).await?;
            let (outcome, winner) = match prover.race(&problem, only, deadline, report).await {
                Ok(answer) => answer,
                Err(miss) => return Ok(Err(Outcome::unknown(miss))),
            };
            origin = origin.max(winner);
            match outcome {
                tiller_sos::Outcome::Proved(certificate) => found.push((problem, certificate)),
                tiller_sos::Outcome::Counterexample(point) => {
                    return Ok(Err(Outcome::Counterexample(point.to_string())));
                }
                tiller_sos::Outcome::Unknown(reason @ Reason::TooLarge(_)) => {
                    return Err(Error::PastLimit(reason));
                }
                tiller_sos::Outcome::Unknown(reason) => return Ok(Err(Outcome::unknown(reason))),
            }
        }
        Ok(Ok(Self(found, origin)))
    }

    /// The outcome of a draft that was written from these certificates.
    pub fn outcome(&self, mut draft: Draft) -> Outcome {
        draft.origin = Some(self.1);
        Outcome::of_draft(draft)
    }

    pub async fn as_call(&self, place: &Place) -> Checked {
        let calls: Vec<_> = self.0.iter().map(|(_, found)| |column| found.tactic(column)).collect();
        place.recheck(&|column| for_each_state(&calls, column)).await
    }

    pub async fn in_stock_tactics(&self, place: &Place, scope: &Scope) -> Checked {
        let proofs = |(problem, certificate): &(Arc<Problem>, Certificate), column| {
            stock::proofs(problem, certificate, column, scope.has("nlinarith"))
        };
        let mut checked = Err(Rejection("it has no form in stock tactics".to_owned()));
        for choice in 0..self.0.iter().map(|found| proofs(found, 0).len()).min().unwrap_or(0) {
            let block = |found| {
                move |column| proofs(found, column).into_iter().nth(choice).unwrap_or_default()
            };
            let blocks: Vec<_> = self.0.iter().map(block).collect();
            checked = place.recheck(&|column| for_each_state(&blocks, column)).await?;
            if checked.is_ok() {
                break;
            }
        }
        Ok(checked)
    }

    /// The call with `import Tiller`, if the file can have that and nothing in it then breaks.
    pub async fn with_import(
        &self,
        prover: &Prover,
        place: &Place,
    ) -> Result<Option<Draft>, Error> {
        let text = place.source.text();
        let header = Header::parse(text);
        if header.is_prelude || !place.worker.project().is_some_and(|p| p.requires_tiller()) {
            return Ok(None);
        }
        let import = header.import(text, LIBRARY);
        let importing = Source::new(place.source.path(), &import.apply(text));
        let added = import.text.len();
        let range = place.range.start + added..place.range.end + added;
        let Ok(moved) = Place::open(prover, &importing, range, &place.lead, false).await.1 else {
            return Ok(None);
        };
        let Ok(mut draft) = self.as_call(&moved).await? else { return Ok(None) };
        let faults = moved.worker.faults(importing.text()).await?;
        // An old `llm_ineq` at the place itself fails in a new way, but is about to be replaced.
        let faults: Vec<_> =
            faults.into_iter().filter(|f| !moved.range.contains(&f.offset)).collect();
        if !faults.is_empty()
            && new_fault(&place.worker.faults(text).await?, &import, &faults).is_some()
        {
            return Ok(None);
        }
        let Edit { range, text } = draft.edits.remove(0);
        let proof = Edit { range: range.start - added..range.end - added, text };
        draft.edits = [import, proof].iter().map(|edit| place.source.saved_edit(edit)).collect();
        Ok(Some(draft))
    }
}
