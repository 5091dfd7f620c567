//! Fills every `sorry` of a file. Each goal that is left gets a diagnostic with the reason.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tiller_prover::{Method, Outcome, Progress, Site, Task};
use tokio::task::JoinSet;
use tower_lsp_server::gen_lsp_types::{DiagnosticSeverity, MessageType};

use super::document::Mark;
use super::insertion::insert;
use super::job::{self, Status};
use super::open_file::OpenFile;
use super::proving::attempt;
use super::session::Session;

pub const TITLE: &str = "Fill every sorry in this file";
/// The next proof may cite this one, so it waits this long for a pause in the user's typing.
const INSERTION: Duration = Duration::from_secs(1);

/// The goals with no result yet. However the job ends, each of them gets its diagnostic.
struct Ledger {
    session: Arc<Session>,
    file: Arc<OpenFile>,
    open: Mutex<Vec<Mark>>,
    ending: Mutex<String>,
}

impl Ledger {
    fn note(&self, marks: &[Mark], reason: &str) {
        let (session, file) = (Arc::clone(&self.session), Arc::clone(&self.file));
        file.findings.add_all(
            &file.document,
            marks,
            DiagnosticSeverity::Information,
            &format!("Left open: {reason}"),
        );
        tokio::spawn(async move { file.findings.publish(&session.client, &file.document).await });
    }

    fn close(&self, mark: &Mark, reason: Option<&str>) {
        self.open.lock().unwrap().retain(|other| other != mark);
        reason.into_iter().for_each(|reason| self.note(std::slice::from_ref(mark), reason));
    }
}

impl Drop for Ledger {
    fn drop(&mut self) {
        self.note(&self.open.lock().unwrap(), &self.ending.lock().unwrap());
    }
}

/// Gives how many goals were proved, and how many there were.
async fn fill_all(ledger: &Arc<Ledger>, status: &Status) -> anyhow::Result<(usize, usize)> {
    let Ledger { session, file, .. } = &**ledger;
    status.set(Progress::Elaborating);
    let (snapshot, trail) = file.document.follow();
    let sites = session.prover.sites(&file.document.source(&snapshot), &Task::default()).await?;
    let (sites, obstacles): (_, Vec<_>) = sites.into_iter().unzip();
    let marks = file.document.mark_since(&snapshot, &trail, sites);
    ledger.open.lock().unwrap().clone_from(&marks);
    let mut insertions = JoinSet::new();
    for (i, mark) in marks.iter().enumerate() {
        if let Some(obstacle) = &obstacles[i] {
            ledger.close(mark, Some(&obstacle.to_string()));
            continue;
        }
        let Some(claim) = file.claims.claim(mark, Method::Any).await else { continue };
        status.advance(i as f64 / marks.len() as f64);
        let show = |progress| status.set(format!("{} of {}: {progress}", i + 1, marks.len()));
        match attempt(session, file, mark, Method::Any, &show).await {
            Ok((Outcome::Proved(proof, _), (snapshot, _))) => {
                let (ledger, own) = (Arc::clone(ledger), mark.clone());
                insertions.spawn(async move {
                    let inserted =
                        insert(&ledger.session, &ledger.file, &own, snapshot, (*proof).clone())
                            .await;
                    ledger.close(&own, inserted.as_ref().err().map(ToString::to_string).as_deref());
                    drop(claim);
                    inserted.is_ok()
                });
                tokio::time::timeout(INSERTION, file.document.lost(mark)).await.ok();
            }
            Ok((Outcome::Counterexample(_), _)) => ledger.close(mark, None),
            Ok((Outcome::Unknown { reason, .. }, _)) => ledger.close(mark, Some(&reason)),
            Err(error) if error.downcast_ref().is_some_and(tiller_prover::Error::concerns_file) => {
                return Err(error);
            }
            Err(error) => ledger.close(mark, Some(&error.to_string())),
        }
    }
    let proved = insertions.join_all().await.into_iter().filter(|&is_in| is_in).count();
    Ok((proved, marks.len()))
}

pub async fn fill(session: Arc<Session>, file: Arc<OpenFile>) {
    let Ok(_filling) = file.filling.try_lock() else { return drop(file.filling.lock().await) };
    // These stand in for Lean's list until that comes.
    let open = file.document.mark(|now| Site::sorries(&now.text).collect());
    let ending = "filling was cancelled".to_owned().into();
    let ledger = Arc::new(Ledger {
        session: Arc::clone(&session),
        file: Arc::clone(&file),
        open: open.into(),
        ending,
    });
    let work = async |status: Status| {
        let filled = fill_all(&ledger, &status).await;
        let (proved, count) =
            filled.inspect_err(|error| *ledger.ending.lock().unwrap() = error.to_string())?;
        status.conclude(format!("proved {proved} of {count} goals"));
        let rest = if proved < count {
            " Each goal that is left has a diagnostic with the reason."
        } else {
            ""
        };
        session.tell(MessageType::Info, format!("Proved {proved} of {count} goals.{rest}"));
        Ok(())
    };
    job::run(&session, TITLE, work).await;
}
