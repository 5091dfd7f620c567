//! Tactic completions at a cursor: each run by Lean, those that close the goal first.

mod offering;
mod ranking;

use std::sync::Arc;
use std::time::Duration;

use futures::{StreamExt, stream};
use offering::Offering;
pub use ranking::Completion;
use ranking::Ranking;
use tiller_lean::{Limits, Source, State};
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;

use crate::candidates::{self, Candidate, Library};
use crate::certificate::{self, Certified, Reading};
use crate::check::{Place, Spot, Toolbox};
use crate::resources::Prover;
use crate::task::{Error, Task};
use crate::text::{line_around, typed_range};

const QUICK: Limits = Limits { heartbeats: 2_000, time: Duration::from_millis(150) };
const THOROUGH: Limits = Limits { heartbeats: 40_000, time: Duration::from_secs(2) };
/// How long the first answer waits for a tactic that closes the goal, once it has any other.
const PATIENCE: Duration = Duration::from_millis(60);

/// The work at one cursor. It goes on in the background, and stops when this is dropped.
pub struct Completions {
    ranking: watch::Receiver<Ranking>,
    _work: AbortOnDropHandle<()>,
}

impl Completions {
    /// What there is now, the best first.
    pub fn now(&self) -> Vec<Completion> {
        self.ranking.borrow().completions.clone()
    }

    async fn until(&self, holds: impl FnMut(&Ranking) -> bool) -> bool {
        self.ranking.clone().wait_for(holds).await.is_ok()
    }

    /// Ends when the fast candidates have had their turn and one has helped, or the work has ended.
    pub async fn ready(&self) {
        self.until(|ranking| ranking.is_ready && !ranking.completions.is_empty()).await;
    }

    /// Whether another than `shown` comes first before the work ends.
    pub async fn overtaken(&self, shown: Option<&Completion>) -> bool {
        self.until(|ranking| ranking.completions.first().map(|c| &c.edit) != shown.map(|c| &c.edit))
            .await
    }

    /// Ends when premises, certificates and the model have had their turn too.
    pub async fn ended(&self) {
        self.until(|_| false).await;
    }

    /// What went wrong with Lean or the model so far, if the user can do something about it.
    pub fn error(&self) -> Option<String> {
        self.ranking.borrow().error.clone()
    }
}

async fn from_solver(state: &State, toolbox: &Toolbox) -> Option<Vec<Candidate>> {
    let reading = Reading::of(state).await.ok()?;
    let solved = certificate::solve(&reading.problem, THOROUGH.time / 2, 1).await;
    let Ok(tiller_sos::Outcome::Proved(certificate)) = solved else { return None };
    candidates::from_certificate(Certified { reading, certificate }, state, toolbox).await.ok()
}

async fn from_model(
    prover: &Prover,
    offering: &Offering<'_>,
    premises: &[String],
) -> Result<(), Error> {
    let (model, Offering { place, typed, ranking }) = (prover.model(), offering);
    if !model.is_set() {
        return Ok(());
    }
    let mut request =
        candidates::model::request(place, place.state(), &[], premises, &prover.settings().search)
            .await?;
    request.typed = (*typed).to_owned();
    let proposals = model.propose(request).flat_map(|proposed| {
        let note = |cause| ranking.send_modify(|ranking| ranking.error = Some(cause));
        stream::iter(
            proposed.map(candidates::model::from_proposal).map_err(note).unwrap_or_default(),
        )
    });
    offering.offer_all(proposals, THOROUGH).await.map(drop)
}

async fn offer(prover: &Prover, offering: Offering<'_>) -> Result<(), Error> {
    let (place, state) = (offering.place, offering.place.state());
    let (toolbox, shape) = tokio::try_join!(Toolbox::at(state), state.shape())?;
    let index = place.spot.document.worker.index();
    let mut quick = std::pin::pin!(offering.round(candidates::from_shape(&shape, &toolbox), QUICK));
    let patient = tokio::time::timeout(PATIENCE, &mut quick).await;
    offering.ranking.send_modify(|ranking| ranking.is_ready = true);
    let mut slow = if let Ok(slow) = patient { slow? } else { quick.await? };
    let mut premises = Vec::new();
    if offering.closers() == 0 {
        offering.round(from_solver(state, &toolbox).await.unwrap_or_default(), THOROUGH).await?;
        let library = Library::at(place, index.await).await?;
        premises = library.premises(state).await?;
        slow.extend(library.borrow(place, state).await?.steps);
        if candidates::wants_facts(&shape) {
            slow.extend(candidates::from_instances(&library.instances(state).await?, &toolbox));
        }
        slow.extend(candidates::from_premises(&premises, &shape, &toolbox));
    }
    let premises: Vec<_> = premises.into_iter().map(|premise| premise.name).collect();
    tokio::try_join!(offering.round(slow, THOROUGH), from_model(prover, &offering, &premises))
        .map(drop)
}

async fn complete(
    prover: &Prover,
    source: &Source,
    cursor: usize,
    ranking: &watch::Sender<Ranking>,
) -> Result<(), Error> {
    let (text, cursor) = (source.text(), source.offset(cursor));
    let Some(range) = typed_range(text, cursor) else { return Ok(()) };
    let (typed, whole) = (&text[range.start..cursor], &text[range.clone()]);
    let spot = Spot::new(prover, &Task::default(), source, (range, ""), false).await;
    let place = &Place::open(spot, true).await.1?;
    // There, Tab must indent.
    let is_shallow = place.hole.awaits_indent && text[line_around(text, cursor)].trim().is_empty();
    if place.hole.is_term
        || is_shallow
        || !whole.is_empty() && place.state().attempt(whole, THOROUGH, &[]).await?.closes()
    {
        return Ok(());
    }
    offer(prover, Offering { place, typed, ranking }).await
}

impl Prover {
    /// Starts to look for tactics at `cursor`. There will be none away from a tactic line, nor where
    /// what is typed already closes the goal.
    pub fn complete(self: &Arc<Self>, source: Source, cursor: usize) -> Completions {
        let (prover, (ranking, receiver)) = (Arc::clone(self), watch::channel(Ranking::default()));
        let work = tokio::spawn(async move {
            if let Err(error @ (Error::Lean(_) | Error::TooLarge)) =
                complete(&prover, &source, cursor, &ranking).await
            {
                ranking.send_modify(|ranking| ranking.error = Some(error.to_string()));
            }
        });
        Completions { ranking: receiver, _work: AbortOnDropHandle::new(work) }
    }
}
