//! `tiller lsp`: the language server, and the only part of tiller that knows LSP.

mod claims;
mod completions;
mod document;
mod filling;
mod findings;
mod first_run;
mod insertion;
mod job;
mod jobs;
mod model_setup;
mod open_file;
mod position;
mod proving;
mod requests;
mod session;

use std::sync::Arc;

use tower_lsp_server::gen_lsp_types::*;
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::{LanguageServer, LspService, Server};

use crate::config::ConfigFile;
use requests::{
    code_action, completion, execute_command, initialize, inline_completion, synchronize,
};
use session::Session;

/// Commands last for seconds, and must never keep a keystroke or a cancellation waiting.
const CONCURRENCY: usize = 4096;

struct Handlers(Arc<Session>);

impl Handlers {
    fn session(&self) -> &Arc<Session> {
        self.0.configure();
        &self.0
    }

    async fn cancel_progress(&self, params: WorkDoneProgressCancelParams) {
        self.0.jobs.cancel(&params.token);
    }
}

impl LanguageServer for Handlers {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        Ok(initialize::handle(&self.0, params))
    }

    async fn initialized(&self, _: InitializedParams) {
        tokio::spawn(job::announce_compiling(Arc::clone(&self.0)));
    }

    async fn shutdown(&self) -> Result<()> {
        self.0.jobs.cancel_all();
        Ok(())
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        if let Some(settings) = params.settings.get("tiller") {
            *self.0.editor_settings.lock().unwrap() = settings.clone();
        }
        self.0.configure();
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        synchronize::did_open(self.session(), params);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        synchronize::did_change(&self.0, params).await;
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        synchronize::did_close(&self.0, params).await;
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        Ok(completion::handle(self.session(), params).await)
    }

    async fn inline_completion(
        &self,
        params: InlineCompletionParams,
    ) -> Result<Option<InlineCompletionResponse>> {
        // On a null answer Neovim would go on showing the ghost text before it.
        let items = inline_completion::handle(self.session(), params).await.unwrap_or_default();
        Ok(Some(InlineCompletionList { items }.into()))
    }

    async fn code_action(
        &self,
        params: CodeActionParams,
    ) -> Result<Option<Vec<CodeActionResponse>>> {
        Ok(code_action::handle(self.session(), params).await)
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<LspAny>> {
        execute_command::handle(self.session(), params).await.map(|()| None)
    }
}

/// Serves until `exit`, or until the editor closes our input.
pub async fn serve(config_file: ConfigFile) {
    let (service, socket) =
        LspService::build(|client| Handlers(Arc::new(Session::new(client, config_file))))
            .custom_method("window/workDoneProgress/cancel", Handlers::cancel_progress)
            .finish();
    // The library would wait for running commands, and those for an editor that is gone.
    let (input, mut relay) = tokio::io::duplex(1 << 16);
    let mut stdin = tokio::io::stdin();
    let server = Server::new(input, tokio::io::stdout(), socket).concurrency_level(CONCURRENCY);
    tokio::select! {
        () = server.serve(service) => {}
        _ = tokio::io::copy(&mut stdin, &mut relay) => {}
    }
}
