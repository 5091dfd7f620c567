//! `initialize`.

use tower_lsp_server::gen_lsp_types::*;

use super::execute_command::COMMANDS;
use crate::lsp::session::Session;

pub fn handle(session: &Session, params: InitializeParams) -> InitializeResult {
    session.capabilities.set(params.capabilities).ok();
    *session.editor_settings.lock().unwrap() = params.initialization_options.unwrap_or_default();
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::Incremental),
        ..Default::default()
    };
    let actions = CodeActionOptions {
        code_action_kinds: Some(vec![CodeActionKind::QuickFix]),
        ..Default::default()
    };
    let commands = COMMANDS.iter().map(|(name, _)| (*name).into()).collect();
    InitializeResult {
        capabilities: ServerCapabilities {
            text_document_sync: Some(sync.into()),
            completion_provider: Some(CompletionOptions::default()),
            inline_completion_provider: Some(true.into()),
            code_action_provider: Some(actions.into()),
            execute_command_provider: Some(ExecuteCommandOptions {
                commands,
                ..Default::default()
            }),
            ..Default::default()
        },
        server_info: Some(ServerInfo {
            name: "tiller".into(),
            version: Some(env!("CARGO_PKG_VERSION").into()),
        }),
    }
}
