//! Text to tokens and back, from any of the three forms in which models ship a tokenizer.

mod gguf;
mod pieces;
mod sentencepiece;

use std::path::Path;

use tokenizers::Tokenizer;

pub use self::gguf::gguf_metadata;
pub use self::pieces::Vocabulary;
use self::pieces::controls;
use self::sentencepiece::SentencePiece;
use crate::error::{InFile, Result};

/// The files of a model folder that describe its tokenizer.
pub const FILES: [&str; 4] =
    ["tokenizer.json", "tokenizer.model", "tokenizer_config.json", "special_tokens_map.json"];

impl Vocabulary {
    pub fn from_folder(folder: &Path) -> Result<Self> {
        let path = folder.join("tokenizer.json");
        if !path.exists() {
            return SentencePiece::from_folder(folder)?.vocabulary().in_file(folder);
        }
        let tokenizer = Tokenizer::from_file(&path).in_file(&path)?;
        let controls = controls(&tokenizer);
        Self::new(tokenizer, &controls).in_file(&path)
    }
}
