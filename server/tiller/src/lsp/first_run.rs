//! Offers the Lean library once for each project, and a model once for each user.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tiller_lean::{Project, VENDOR_FOLDER};
use tower_lsp_server::gen_lsp_types::MessageType;

use super::session::Session;
use super::{job, model_setup};
use crate::vendor;

/// Whether `subject` was never offered before. From now on it has been.
fn is_new(subject: &str) -> bool {
    let remember = || {
        let folder = dirs::data_local_dir()?.join("tiller");
        let path = folder.join("offered");
        if fs::read_to_string(&path)
            .is_ok_and(|offered| offered.lines().any(|line| line == subject))
        {
            return None;
        }
        fs::create_dir_all(folder).ok()?;
        writeln!(fs::File::options().create(true).append(true).open(path).ok()?, "{subject}").ok()
    };
    remember().is_some()
}

pub fn offer(session: &Arc<Session>, file: &Path) {
    let lacks_library = |project: &Project| {
        !project.requires_tiller()
            && vendor::can_take_library(project)
            && is_new(&project.root.to_string_lossy())
    };
    let project = Project::find(file).filter(lacks_library);
    let lacks_model = !session.prover.settings().model.is_set() && is_new("model");
    // In such an editor a question would take the keyboard.
    let experimental = session.capabilities.get().and_then(|client| client.experimental.as_ref());
    if let Some(command) = experimental.and_then(|all| all.get("tillerCommand")?.as_str()) {
        let offers = [
            project.map(|_| format!("`{command} init` adds its library to this project.")),
            lacks_model.then(|| format!("`{command} model` sets up an optional model.")),
        ];
        let offers = offers.into_iter().flatten().collect::<Vec<_>>().join(" ");
        return if !offers.is_empty() {
            session.tell(MessageType::Info, offers)
        };
    }
    let (session, file) = (Arc::clone(session), file.to_owned());
    tokio::spawn(async move {
        if let Some(Project { root }) = project {
            let question = format!(
                "tiller writes shorter proofs with its Lean library. Copy it to {} and add it to the lakefile?",
                root.join(VENDOR_FOLDER).display()
            );
            if session.ask(question, &["Run tiller init".into()]).await.is_some() {
                add_library(Arc::clone(&session), root).await;
            }
        }
        if lacks_model {
            model_setup::offer(session, file).await;
        }
    });
}

pub async fn add_library(session: Arc<Session>, path: PathBuf) {
    let work =
        async |status: job::Status| vendor::add_to_project(&path, &|step| status.set(step)).await;
    if let Some(done) = job::run(&session, "tiller init", work).await {
        session.tell(MessageType::Info, done);
    }
}
