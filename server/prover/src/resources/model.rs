//! The configured model: loaded at its first use, and asked on a thread of its own.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use futures::Stream;
use tiller_model::{Engine, Proposal, Request, Settings};

/// Tells blocking work to stop when it is dropped.
#[derive(Default)]
pub struct Stop(Arc<AtomicBool>);

impl Stop {
    pub fn flag(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.0)
    }
}

impl Drop for Stop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// The engine that was last asked for, with its settings.
#[derive(Clone, Default)]
pub struct Loaded(Arc<Mutex<Option<Configured>>>);

type Configured = (Settings, Arc<Engine>);

impl Loaded {
    /// A failure is not kept: the user may mend its cause before the next request.
    pub fn engine(&self, settings: &Settings) -> Result<Arc<Engine>, tiller_model::Error> {
        let mut last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let engine = match last.take().filter(|(old, _)| old == settings) {
            Some((_, engine)) => engine,
            None => Arc::new(Engine::load(settings)?),
        };
        *last = Some((settings.clone(), Arc::clone(&engine)));
        Ok(engine)
    }
}

pub struct Model {
    settings: Settings,
    loaded: Loaded,
}

impl Model {
    pub fn new(settings: Settings) -> Self {
        Self { settings, loaded: Loaded::default() }
    }

    pub fn is_set(&self) -> bool {
        self.settings.is_set()
    }

    /// Each sample as the model ends it, then an error if there was one.
    pub fn propose(
        self: &Arc<Self>,
        request: Request,
    ) -> impl Stream<Item = Result<Proposal, String>> + Unpin + use<> {
        let (sender, mut receiver) = tokio::sync::mpsc::unbounded_channel();
        let (model, stop) = (Arc::clone(self), Stop::default());
        let stopped = stop.flag();
        tokio::task::spawn_blocking(move || {
            let mut emit = |proposal| drop(sender.send(Ok(proposal)));
            let result = model
                .loaded
                .engine(&model.settings)
                .and_then(|e| e.propose(&request, &stopped, &mut emit));
            if let Err(error) = result {
                sender.send(Err(error.to_string())).ok();
            }
        });
        futures::stream::poll_fn(move |context| {
            let _held = &stop;
            receiver.poll_recv(context)
        })
    }
}
