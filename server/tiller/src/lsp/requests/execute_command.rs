//! `workspace/executeCommand`. The one argument is the cursor, as `{textDocument, position}`.

use std::sync::Arc;

use tiller_prover::Method;
use tower_lsp_server::gen_lsp_types::*;
use tower_lsp_server::jsonrpc::{Error, Result};

use crate::lsp::session::Session;
use crate::lsp::{first_run, model_setup, proving};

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

/// Answers when the work has ended.
pub async fn handle(session: &Arc<Session>, params: ExecuteCommandParams) -> Result<()> {
    let unknown = || Error::invalid_params(format!("tiller has no command `{}`", params.command));
    let (_, action) =
        COMMANDS.iter().find(|(name, _)| *name == params.command).ok_or_else(unknown)?;
    let cursor = || {
        let argument = params.arguments.iter().flatten().next().cloned();
        let place: Option<TextDocumentPositionParams> =
            serde_json::from_value(argument.into()).ok().flatten();
        let found =
            place.and_then(|at| Some((session.document(&at.text_document.uri)?, at.position)));
        found.ok_or_else(|| Error::invalid_params("put the cursor in an open Lean file first"))
    };
    match *action {
        Action::Prove(method) => {
            let (document, position) = cursor()?;
            proving::prove(session, document, position, method).await;
        }
        Action::Fill => proving::fill(session, &cursor()?.0).await,
        Action::Cancel => session.jobs.cancel_all(),
        Action::Init => first_run::add_library(session, &cursor()?.0.path).await,
        Action::Model => model_setup::offer(session).await.unwrap_or_default(),
    }
    Ok(())
}
