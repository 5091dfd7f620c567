//! A model's files. Whatever their format, weights come out under GGUF's names and in the
//! layout of transformers' llama.

mod config;
mod export;
mod folder;
mod gguf;
mod raw;
mod trainable;

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use candle_core::quantized::GgmlDType;
use memmap2::Mmap;
use sha2::{Digest, Sha256};

pub use self::config::{Config, Family};
pub use self::export::Storage;
pub use self::raw::Raw;
use crate::error::{Error, InFile, Result};
use crate::vocabulary::Vocabulary;

pub const EMBEDDING: &str = "token_embd.weight";
pub const OUTPUT: &str = "output.weight";

#[derive(Clone)]
pub struct Checkpoint {
    pub(crate) path: PathBuf,
    pub(crate) config: Config,
    weights: BTreeMap<String, Raw>,
}

impl Checkpoint {
    /// Opens a folder or a GGUF file. Weights are mapped, not yet read.
    pub fn open(path: &Path) -> Result<Self> {
        if path.is_dir() { folder::open(path) } else { gguf::open(path) }
    }

    pub(crate) fn vocabulary(&self) -> Result<Vocabulary> {
        if self.path.is_dir() {
            Vocabulary::from_folder(&self.path)
        } else {
            Vocabulary::from_gguf(gguf::header(&self.path)?).in_file(&self.path)
        }
    }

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

fn map(path: &Path) -> Result<Arc<Mmap>> {
    let file = File::open(path).in_file(path)?;
    // SAFETY: the map is only read, as plain bytes. As with every engine that maps weights, the
    // file must not be rewritten in place meanwhile; our own writers replace files by renaming.
    unsafe { Mmap::map(&file) }.map(Arc::new).in_file(path)
}
