//! A goal has one job at a time.

use std::sync::Mutex;

use tiller_prover::Method;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::document::Mark;

/// Each with the token that is cancelled when its job ends.
#[derive(Default)]
pub struct Claims(Mutex<Vec<(Mark, Method, CancellationToken)>>);

impl Claims {
    /// Waits for the jobs on the mark's goal. The goal is then the caller's until the guard is
    /// dropped, unless one of those jobs used the same method.
    pub async fn claim(&self, mark: &Mark, method: Method) -> Option<DropGuard> {
        loop {
            let (other_method, ended) = {
                let mut claims = self.0.lock().unwrap();
                claims.retain(|(.., ended)| !ended.is_cancelled());
                let site = mark.site();
                match claims.iter().find(|(other, ..)| site.is_some() && other.site() == site) {
                    Some((_, method, ended)) => (*method, ended.clone()),
                    None => {
                        let ended = CancellationToken::new();
                        claims.push((mark.clone(), method, ended.clone()));
                        return Some(ended.drop_guard());
                    }
                }
            };
            ended.cancelled().await;
            if other_method == method || mark.site().is_none() {
                return None;
            }
        }
    }
}
