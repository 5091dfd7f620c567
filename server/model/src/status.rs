//! What the settings come to, found without loading the weights.

use std::path::PathBuf;

use crate::control_vector::Vector;
use crate::error::Result;
use crate::local::open;
use crate::placement::{device, device_name};
use crate::prompt::Format;
use crate::remote::Remote;
use crate::settings::Settings;

#[derive(Debug)]
pub enum Status {
    Local { path: PathBuf, preset: &'static str, device: &'static str, vector: Option<Vector> },
    Remote { url: String, preset: &'static str },
}

impl Status {
    /// Whether this binary can use a GPU.
    pub const GPU_BUILD: bool = cfg!(any(feature = "cuda", feature = "metal"));

    /// Fails as loading would for a missing model, a bad setting or a foreign vector.
    pub fn of(settings: &Settings) -> Result<Self> {
        settings.validate()?;
        let preset = Format::new(settings)?.preset;
        if let Some(server) = &settings.server {
            return Ok(Self::Remote { url: Remote::new(server, settings)?.url().into(), preset });
        }
        let checkpoint = open(settings)?;
        let vector = Vector::in_use(&checkpoint, settings)?;
        let device = device_name(&device(settings.device)?);
        Ok(Self::Local { path: checkpoint.path, preset, device, vector })
    }
}
