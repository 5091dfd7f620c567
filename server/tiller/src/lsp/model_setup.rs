//! Offers a model with its size, downloads it, and builds its steering vector.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indicatif::DecimalBytes;
use tiller_model::hub::Hub;
use tiller_model::{Error, RECOMMENDED, Recommendation, Status};
use tiller_prover::Stop;
use tokio::task::spawn_blocking;
use tower_lsp_server::gen_lsp_types::MessageType;

use super::job;
use super::session::Session;

async fn download(name: String, status: job::Status) -> anyhow::Result<()> {
    let stop = Stop::default();
    let stopped = stop.flag();
    let fetch = move || {
        let hub = Hub::from_env();
        let plan = hub.plan(&name)?;
        let size = DecimalBytes(plan.size());
        plan.run(&stopped, &mut |done| {
            status.set(format!("{} of {size}", DecimalBytes(done)));
            status.advance(done as f64 / size.0 as f64);
        })
    };
    spawn_blocking(fetch).await??;
    Ok(())
}

/// A model's name, and its label in the offer.
type Choice = (String, String);

fn recommended(model: &Recommendation) -> Choice {
    let size = DecimalBytes(model.download_bytes);
    (model.name.to_owned(), format!("{} ({size}, for {})", model.name, model.suits))
}

async fn sized(name: String) -> anyhow::Result<Choice> {
    spawn_blocking(move || {
        let label = format!("{name} ({})", DecimalBytes(Hub::from_env().plan(&name)?.size()));
        Ok((name, label))
    })
    .await?
}

/// Offers the model that the settings name, or else those that we recommend.
async fn obtain(session: &Arc<Session>, named: Option<String>) -> Option<()> {
    const TITLE: &str = "Download a model";
    let is_named = named.is_some();
    let (names, labels): (Vec<_>, Vec<_>) = match named {
        Some(name) => [job::run(session, TITLE, |_| sized(name)).await?].into_iter().unzip(),
        None => RECOMMENDED.iter().map(recommended).unzip(),
    };
    let question =
        "tiller works without a model. Download one, for more tactics and their thoughts?";
    let name = &names[session.ask(question, &labels).await?];
    let work = async |status| {
        download(name.clone(), status).await?;
        if !is_named {
            session.config_file.set_model(name)?;
        }
        Ok(())
    };
    job::run(session, TITLE, work).await?;
    session.configure();
    session.prover.reload_model();
    Some(())
}

async fn prepare(session: &Arc<Session>, file: &Path) -> Option<()> {
    let settings = session.prover.settings().model;
    if !settings.is_set() || matches!(Status::of(&settings), Err(Error::NotPulled(_))) {
        obtain(session, settings.name).await?;
    }
    let folder = file.ancestors().find(|folder| folder.is_dir())?;
    let steer = async |status: job::Status| {
        if let Status::Local { vector: None, .. } = Status::of(&session.prover.settings().model)? {
            tiller_lab::steering::build_vector(&session.prover, folder, &|step| status.set(step))
                .await?;
            session.prover.reload_model();
        }
        Ok(())
    };
    job::run(session, "Build the steering vector", steer).await
}

/// The vector is tried on the Lean that `file` has.
pub async fn offer(session: Arc<Session>, file: PathBuf) {
    if prepare(&session, &file).await.is_some() {
        session.tell(MessageType::Info, "The model is ready.");
    }
}
