//! The jobs that are running, by the tokens of their progress.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use tokio_util::sync::CancellationToken;
use tower_lsp_server::gen_lsp_types::ProgressToken;

#[derive(Default)]
pub struct Jobs {
    running: Mutex<HashMap<ProgressToken, CancellationToken>>,
    started: AtomicU64,
}

/// A job runs until this is dropped.
pub struct Running<'a> {
    jobs: &'a Jobs,
    pub token: ProgressToken,
    pub ended: CancellationToken,
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.ended.cancel();
        self.jobs.running.lock().unwrap().remove(&self.token);
    }
}

impl Jobs {
    pub fn start(&self) -> Running<'_> {
        let token = ProgressToken::String(format!(
            "tiller/{}",
            self.started.fetch_add(1, Ordering::Relaxed)
        ));
        let ended = CancellationToken::new();
        self.running.lock().unwrap().insert(token.clone(), ended.clone());
        Running { jobs: self, token, ended }
    }

    pub fn is_idle(&self) -> bool {
        self.running.lock().unwrap().is_empty()
    }

    pub fn cancel(&self, token: &ProgressToken) {
        if let Some(job) = self.running.lock().unwrap().get(token) {
            job.cancel();
        }
    }

    pub fn cancel_all(&self) {
        self.running.lock().unwrap().values().for_each(CancellationToken::cancel);
    }
}
