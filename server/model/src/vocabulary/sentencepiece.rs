//! SentencePiece's BPE, as Llemma and InternLM2 ship it, restated for the `tokenizers` crate.

use std::collections::HashMap;
use std::path::Path;

use prost::Message;
use serde_json::json;

use super::pieces::Vocabulary;
use crate::error::{Error, InFile, Result};
use crate::files::read_json;

/// The kinds of piece, numbered alike in SentencePiece and in GGUF.
pub mod kind {
    pub const NORMAL: i32 = 1;
    pub const UNKNOWN: i32 = 2;
    pub const CONTROL: i32 = 3;
    pub const USER_DEFINED: i32 = 4;
    pub const UNUSED: i32 = 5;

    pub fn ends_answer(kind: i32) -> bool {
        matches!(kind, UNKNOWN | CONTROL | UNUSED)
    }
}

/// The fields that we read of `sentencepiece_model.proto`.
#[derive(Message)]
struct Model {
    #[prost(message, repeated, tag = "1")]
    pieces: Vec<Piece>,
    #[prost(message, optional, tag = "3")]
    normalizer: Option<Normalizer>,
}

#[derive(Message)]
struct Normalizer {
    #[prost(bool, optional, tag = "3")]
    add_dummy_prefix: Option<bool>,
}

#[derive(Message)]
pub struct Piece {
    #[prost(string, tag = "1")]
    pub text: String,
    #[prost(float, tag = "2")]
    pub score: f32,
    #[prost(int32, required, tag = "3", default = "1")]
    pub kind: i32,
}

pub struct SentencePiece {
    pub pieces: Vec<Piece>,
    pub space_prefix: bool,
    /// The token that opens every prompt.
    pub start: Option<u32>,
}

impl SentencePiece {
    pub fn from_folder(folder: &Path) -> Result<Self> {
        let path = folder.join("tokenizer.model");
        let bytes = std::fs::read(&path).map_err(|_| {
            Error::file(
                folder,
                "there is no tokenizer.json or tokenizer.model: fetch the model again",
            )
        })?;
        let Model { mut pieces, normalizer } = Model::decode(&bytes[..]).in_file(&path)?;
        let config = read_json(&folder.join("tokenizer_config.json"))?;
        // InternLM2 gives its chat markers to pieces that the model file calls unused.
        for (token, added) in config["added_tokens_decoder"].as_object().into_iter().flatten() {
            let piece = token.parse().ok().and_then(|token: usize| pieces.get_mut(token));
            if let (Some(piece), Some(text)) = (piece, added["content"].as_str()) {
                piece.text = text.into();
                piece.kind =
                    if added["special"] == true { kind::CONTROL } else { kind::USER_DEFINED };
            }
        }
        let start = pieces.iter().position(|piece| piece.text == "<s>").map(|token| token as u32);
        Ok(Self {
            pieces,
            space_prefix: normalizer.and_then(|rules| rules.add_dummy_prefix).unwrap_or(true),
            start: start.filter(|_| config["add_bos_token"] != false),
        })
    }

    pub fn vocabulary(&self) -> tokenizers::Result<Vocabulary> {
        let numbered = || self.pieces.iter().zip(0u32..);
        let tokens: HashMap<_, _> =
            numbered().map(|(piece, token)| (piece.text.as_str(), token)).collect();
        // SentencePiece joins the two neighbours whose union has the best score.
        let mut words: Vec<_> =
            self.pieces.iter().filter(|piece| piece.kind == kind::NORMAL).collect();
        words.sort_by(|a, b| b.score.total_cmp(&a.score));
        let splits = words.iter().flat_map(|word| {
            word.text.char_indices().skip(1).map(|(at, _)| word.text.split_at(at))
        });
        let merges: Vec<_> =
            splits.filter(|(a, b)| tokens.contains_key(a) && tokens.contains_key(b)).collect();

        let whole = numbered()
            .filter(|(piece, _)| matches!(piece.kind, kind::CONTROL | kind::USER_DEFINED));
        let added = whole.map(|(piece, token)| {
            let control = piece.kind == kind::CONTROL;
            json!({"id": token, "content": piece.text, "special": control, "normalized": !control && !self.space_prefix,
                   "single_word": false, "lstrip": false, "rstrip": false})
        });
        let mut normalizers =
            vec![json!({"type": "Replace", "pattern": {"String": " "}, "content": "▁"})];
        normalizers.extend(self.space_prefix.then(|| json!({"type": "Prepend", "prepend": "▁"})));
        let text = json!({"Sequence": {"id": "A", "type_id": 0}});
        let opening = self.start.map(|start| {
            json!({"type": "TemplateProcessing", "single": [{"SpecialToken": {"id": "<s>", "type_id": 0}}, text],
                   "pair": [text], "special_tokens": {"<s>": {"id": "<s>", "ids": [start], "tokens": ["<s>"]}}})
        });
        let tokenizer = json!({
            "added_tokens": added.collect::<Vec<_>>(),
            "normalizer": {"type": "Sequence", "normalizers": normalizers},
            "post_processor": opening,
            "model": {"type": "BPE", "vocab": tokens, "merges": merges, "byte_fallback": true},
        });
        let controls = numbered().filter(|(piece, _)| kind::ends_answer(piece.kind));
        Vocabulary::new(tokenizer.to_string().parse()?, &controls.map(|(_, token)| token).collect())
    }
}
