//! `workspace/executeCommand`. The one argument is the cursor, as `{textDocument, position}`.

use std::sync::Arc;

use tiller_prover::{Method, Site};
use tokio::task::JoinHandle;
use tokio_util::task::AbortOnDropHandle;
use tower_lsp_server::gen_lsp_types::*;
use tower_lsp_server::jsonrpc::{Error, Result};

use crate::lsp::open_file::OpenFile;
use crate::lsp::session::Session;
use crate::lsp::{document, filling, first_run, model_setup, proving};

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Prove(Method),
    Fill,
    Cancel,
    Init,
    Model,
}

pub const COMMANDS: [(&str, Action); 7] = [
    ("tiller.certificate", Action::Prove(Method::Certificate)),
    ("tiller.stockCertificate", Action::Prove(Method::StockCertificate)),
    ("tiller.search", Action::Prove(Method::Search)),
    ("tiller.fill", Action::Fill),
    ("tiller.cancel", Action::Cancel),
    ("tiller.init", Action::Init),
    ("tiller.model", Action::Model),
];

pub fn command(action: Action, title: &str, place: &TextDocumentPositionParams) -> Command {
    let (name, _) = COMMANDS.iter().find(|(_, known)| *known == action).expect("all are listed");
    let arguments = Some(vec![serde_json::json!(place)]);
    Command { title: title.into(), command: (*name).into(), arguments, tooltip: None }
}

fn while_open(file: &OpenFile, work: impl Future<Output = ()> + Send + 'static) -> JoinHandle<()> {
    let work = file.document.closed.clone().run_until_cancelled_owned(work);
    tokio::spawn(async { work.await.unwrap_or_default() })
}

/// Answers when the work has ended.
pub async fn handle(session: &Arc<Session>, params: ExecuteCommandParams) -> Result<()> {
    let unknown = || Error::invalid_params(format!("tiller has no command `{}`", params.command));
    let (_, action) =
        COMMANDS.iter().find(|(name, _)| *name == params.command).ok_or_else(unknown)?;
    let argument = params.arguments.into_iter().flatten().next().unwrap_or_default();
    let place = serde_json::from_value::<TextDocumentPositionParams>(argument).ok();
    let unplaced = || Error::invalid_params("put the cursor in an open Lean file first");
    let uri = place.as_ref().map(|place| &place.text_document.uri);
    let file = || uri.and_then(|uri| session.file(uri)).ok_or_else(unplaced);
    let (path, session) = (uri.map(document::path_of), Arc::clone(session));
    // Sites are marked here, before any later change of the text is taken up.
    let work = match *action {
        Action::Prove(method) => {
            let (file, cursor) = (file()?, place.as_ref().ok_or_else(unplaced)?.position);
            let mark =
                file.document.mark(|now| Vec::from_iter(Site::at(&now.text, now.offset(cursor))));
            while_open(
                &file,
                proving::prove(session, Arc::clone(&file), mark.into_iter().next(), method),
            )
        }
        Action::Fill => while_open(&*file()?, filling::fill(session, file()?)),
        Action::Cancel => {
            session.jobs.cancel_all();
            return Ok(());
        }
        Action::Init => tokio::spawn(first_run::add_library(session, path.ok_or_else(unplaced)?)),
        Action::Model => {
            tokio::spawn(model_setup::offer(session, path.unwrap_or_else(std::env::temp_dir)))
        }
    };
    // On a task of its own, it holds up no other request, and a panic ends nothing else.
    AbortOnDropHandle::new(work).await.map_err(|_| Error::internal_error())
}
