//! A model's files. Whatever their format, weights come out under GGUF's names and in the
//! layout of transformers' llama.

mod config;
mod export;
mod folder;
mod gguf;
mod raw;
mod trainable;
mod weights;

use std::path::Path;

pub use self::config::Config;
pub use self::export::Storage;
pub use self::raw::Raw;
pub use self::weights::{Checkpoint, EMBEDDING, OUTPUT};
use crate::error::{InFile, Result};
use crate::vocabulary::Vocabulary;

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
}
