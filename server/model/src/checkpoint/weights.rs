//! A model's weights, by name.

use std::collections::BTreeMap;
use std::path::PathBuf;

use candle_core::quantized::GgmlDType;
use sha2::{Digest, Sha256};

use super::config::Config;
use super::raw::Raw;
use crate::error::{Error, Result};

pub const EMBEDDING: &str = "token_embd.weight";
pub const OUTPUT: &str = "output.weight";

#[derive(Clone)]
pub struct Checkpoint {
    pub(crate) path: PathBuf,
    pub(crate) config: Config,
    pub(super) weights: BTreeMap<String, Raw>,
}

impl Checkpoint {
    pub(crate) fn weights(&self) -> impl Iterator<Item = (&str, &Raw)> {
        self.weights.iter().map(|(name, weight)| (name.as_str(), weight))
    }

    pub(crate) fn optional(&self, name: &str, rows: usize, columns: usize) -> Result<Option<Raw>> {
        match self.weights.get(name) {
            Some(found) if (found.rows, found.columns) != (rows, columns) => Err(Error::file(
                &self.path,
                format!(
                    "{name} is {} by {}, but the model's configuration makes it {rows} by {columns}",
                    found.rows, found.columns
                ),
            )),
            found => Ok(found.cloned()),
        }
    }

    pub(crate) fn required(&self, name: &str, rows: usize, columns: usize) -> Result<Raw> {
        self.optional(name, rows, columns)?.ok_or_else(|| {
            Error::file(&self.path, format!("the weight {name} is missing: fetch the model again"))
        })
    }

    pub(crate) fn embedding(&self) -> Result<Raw> {
        let rows = self.weights.get(EMBEDDING).map_or(0, |weight| weight.rows);
        self.required(EMBEDDING, rows, self.config.hidden)
    }

    /// Tells models apart, yet is the same for every format and quantization of one model,
    /// since none of them touches the weights of the norms.
    pub fn fingerprint(&self) -> Result<String> {
        let mut hash = Sha256::new();
        for (_, weight) in self.weights().filter(|(name, _)| name.ends_with("norm.weight")) {
            hash.update(weight.convert(GgmlDType::BF16)?.bytes());
        }
        Ok(hash.finalize()[..8].iter().map(|byte| format!("{byte:02x}")).collect())
    }
}
