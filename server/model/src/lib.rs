//! Language models that propose tactics: one decoder on candle, its sampling, steering and
//! training, and a client for servers. It knows nothing of Lean but how goals are printed.

mod batch;
mod checkpoint;
mod control_vector;
mod decoder;
mod error;
mod files;
mod http;
pub mod hub;
mod kernels;
mod linear;
mod local;
pub mod lora;
pub mod measure;
mod placement;
mod prompt;
mod remote;
mod request;
mod sampler;
mod settings;
mod shifts;
mod status;
pub mod steering;
#[cfg(test)]
mod tests;
pub mod train;
mod vocabulary;

use std::sync::atomic::AtomicBool;

pub use self::checkpoint::{Checkpoint, Storage};
pub use self::error::Error;
pub use self::local::{Local, open};
pub use self::prompt::{PRESETS, Preset, RECOMMENDED, Recommendation};
use self::remote::Remote;
pub use self::request::{MAX_SAMPLES, Proposal, Request};
pub use self::settings::{DeviceKind, Precision, Settings};
pub use self::status::Status;

/// The model that the user's settings name. Every call blocks; a local model takes one at a time.
pub struct Engine(Backend);

enum Backend {
    Local(Box<Local>),
    Remote(Remote),
}

impl Engine {
    /// Never downloads, and never contacts the server.
    pub fn load(settings: &Settings) -> Result<Self, Error> {
        Ok(Self(match &settings.server {
            Some(server) => Backend::Remote(Remote::new(server, settings)?),
            None => Backend::Local(Box::new(Local::load(settings)?)),
        }))
    }

    /// Hands each distinct tactic to `emit` as soon as it ends. Cancelling is no error.
    pub fn propose(
        &self,
        request: &Request,
        cancel: &AtomicBool,
        emit: &mut dyn FnMut(Proposal),
    ) -> Result<(), Error> {
        match &self.0 {
            Backend::Local(model) => model.propose(request, cancel, emit),
            Backend::Remote(model) => model.propose(request, cancel, emit),
        }
    }
}

/// One line: what runs where, and with which prompt.
impl std::fmt::Display for Engine {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.0 {
            Backend::Local(model) => write!(
                f,
                "{} on the {}, preset {}",
                model.name,
                model.device_name(),
                model.format.preset
            ),
            Backend::Remote(model) => write!(f, "{}, preset {}", model.url(), model.format.preset),
        }
    }
}
