//! The `[model]` table of the user's configuration.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

#[derive(Deserialize, Serialize, Clone, Debug, PartialEq, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// A hub name, a folder or a GGUF file; with `server`, the server's name for the model.
    pub name: Option<String>,
    /// The prompt and stop rule. By default it follows from `name`.
    pub preset: Option<String>,
    /// Replaces the preset's prompt.
    pub template: Option<String>,
    /// Replaces the texts that end the preset's tactic.
    pub stop: Option<Vec<String>>,
    pub temperature: Option<f32>,
    /// The most tokens in an answer, apart from its thought.
    pub max_tokens: Option<usize>,
    /// The most tokens in a prompt; a longer one is trimmed.
    pub max_prompt_tokens: Option<usize>,

    pub device: DeviceKind,
    pub precision: Precision,
    /// By default, one for each physical core.
    pub threads: Option<usize>,

    /// A control vector, in place of the one that `tiller steer build` stored for this model.
    pub vector: Option<PathBuf>,
    /// The factor on the vector, in place of the one chosen on held-out goals. 0 is unsteered.
    pub strength: Option<f32>,
    /// The first and last block to steer, counted from 0.
    pub layers: Option<[usize; 2]>,
    /// A LoRA adapter from `tiller steer lora`.
    pub adapter: Option<PathBuf>,

    /// The base URL of an OpenAI-compatible server, such as `http://localhost:8000/v1`.
    pub server: Option<String>,
    /// The environment variable that holds the server's key.
    pub key_variable: Option<String>,
    /// Seconds to wait for each of the server's answers.
    pub timeout: Option<f64>,
}

#[derive(Deserialize, Serialize, Clone, Copy, Debug, PartialEq, Default)]
#[serde(rename_all = "lowercase")]
pub enum DeviceKind {
    /// The GPU that this binary was built for if there is one, else the CPU.
    #[default]
    Auto,
    Cpu,
    Cuda,
    Metal,
}

/// How to hold weights that the checkpoint has not already quantized.
#[derive(Deserialize, Serialize, Clone, Copy, Debug, PartialEq, Default)]
#[serde(rename_all = "lowercase")]
pub enum Precision {
    /// Q8_0 on the CPU, bfloat16 on a GPU.
    #[default]
    Auto,
    Q8,
    F32,
}

impl Settings {
    /// Whether these settings ask for a model at all.
    pub fn is_set(&self) -> bool {
        self.name.is_some() || self.server.is_some()
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let rules = [
            (
                self.temperature.is_none_or(|t| (0.0..=10.0).contains(&t)),
                "`temperature` must be from 0 to 10",
            ),
            (
                self.max_tokens.is_none_or(|n| (1..=1 << 17).contains(&n)),
                "`max_tokens` must be from 1 to 131072",
            ),
            (
                self.threads.is_none_or(|n| (1..=1024).contains(&n)),
                "`threads` must be from 1 to 1024",
            ),
            (self.strength.is_none_or(f32::is_finite), "`strength` must be a finite number"),
            (
                self.timeout.is_none_or(|s| s > 0.0 && s <= 86_400.0),
                "`timeout` must be above 0 and at most 86400 seconds",
            ),
            (
                self.stop.iter().flatten().all(|stop| !stop.is_empty()),
                "`stop` must not hold an empty text",
            ),
            (
                self.server.is_none()
                    || (self.vector.is_none()
                        && self.adapter.is_none()
                        && self.strength.is_none_or(|s| s == 0.0)),
                "`vector`, `strength` and `adapter` cannot reach a `server`: remove them, and give the server what `tiller steer export` writes",
            ),
        ];
        match rules.iter().find(|(holds, _)| !holds) {
            Some((_, rule)) => Err(Error::Setting((*rule).into())),
            None => Ok(()),
        }
    }
}
