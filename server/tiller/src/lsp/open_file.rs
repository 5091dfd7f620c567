//! An open file, with what each feature keeps about it.

use std::sync::{Arc, Mutex};

use tiller_prover::{Completions, Site};
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;

use super::claims::Claims;
use super::document::Document;
use super::findings::Findings;

/// The one completion job of a file.
#[derive(Default)]
pub struct AtCursor {
    /// With the version and the cursor that it is for.
    pub job: Option<((i32, usize), Arc<Completions>)>,
    /// What is due next: the start of the job, or the news that it found more.
    pub follow_up: Option<AbortOnDropHandle<()>>,
    /// An editor that never asks gets no work done ahead.
    pub is_wanted: bool,
}

/// Lean's word, once it comes, on whether the goal at a site of the present text is an inequality.
pub struct Fit {
    pub site: Site,
    pub verdict: watch::Receiver<Option<bool>>,
    pub _work: AbortOnDropHandle<()>,
}

pub struct OpenFile {
    pub document: Document,
    pub completions: Mutex<AtCursor>,
    pub fit: Mutex<Option<Fit>>,
    pub findings: Findings,
    pub claims: Claims,
    /// Held from sending an edit until the editor has reported it. Two edits of one version could
    /// both pass the editor's check.
    pub editing: tokio::sync::Mutex<()>,
    /// Held while every `sorry` is being filled.
    pub filling: tokio::sync::Mutex<()>,
}

impl OpenFile {
    pub fn new(document: Document) -> Self {
        Self {
            document,
            completions: Mutex::default(),
            fit: Mutex::default(),
            findings: Findings::default(),
            claims: Claims::default(),
            editing: <_>::default(),
            filling: <_>::default(),
        }
    }
}
