//! A tokenizer as GGUF metadata, in both directions.

use std::collections::HashSet;
use std::path::Path;

use candle_core::quantized::gguf_file::{Content, Value};
use candle_core::quantized::tokenizer::TokenizerFromGguf;
use tokenizers::Tokenizer;
use tokenizers::pre_tokenizers::byte_level::ByteLevel;
use tokenizers::pre_tokenizers::digits::Digits;
use tokenizers::pre_tokenizers::sequence::Sequence;

use super::pieces::{Vocabulary, controls};
use super::sentencepiece::{Piece, SentencePiece, kind};
use crate::error::{Error, InFile, Result};
use crate::files::read_json;

fn key(name: &str) -> String {
    format!("tokenizer.ggml.{name}")
}

impl Vocabulary {
    pub fn from_gguf(header: Content) -> tokenizers::Result<Self> {
        let get = |name: &str| header.metadata.get(&key(name));
        let text = |name: &str| {
            get(name).and_then(|value| value.to_string().ok()).map_or("", String::as_str)
        };
        let list =
            |name: &str| get(name).and_then(|value| value.to_vec().ok()).into_iter().flatten();
        let flag =
            |name: &str| get(name).is_none_or(|value| value.to_bool().is_ok_and(|flag| flag));
        let kinds = list("token_type").map(Value::to_i32).collect::<Result<Vec<_>, _>>()?;

        let pre = match (text("model"), text("pre")) {
            ("llama", _) => {
                let pieces =
                    list("tokens").zip(list("scores")).zip(kinds).map(|((text, score), kind)| {
                        Ok(Piece { text: text.to_string()?.clone(), score: score.to_f32()?, kind })
                    });
                let start = get("bos_token_id").map(Value::to_u32).transpose()?;
                let model = SentencePiece {
                    pieces: pieces.collect::<candle_core::Result<_>>()?,
                    space_prefix: flag("add_space_prefix"),
                    start: start.filter(|_| flag("add_bos_token")),
                };
                return model.vocabulary();
            }
            ("gpt2", pre @ ("qwen2" | "smollm")) => pre,
            (model, pre) => {
                return Err(format!(
                    "tiller does not read the tokenizer `{model}/{pre}` from a GGUF: use the model's safetensors"
                )
                .into());
            }
        };
        let mut tokenizer = Tokenizer::from_gguf(&header)?;
        if pre == "smollm" {
            // candle does not know this one.
            let steps = vec![Digits::new(true).into(), ByteLevel::new(false, true, true).into()];
            tokenizer.with_pre_tokenizer(Some(Sequence::new(steps)));
        }
        let controls = (0..).zip(kinds).filter(|&(_, kind)| kind::ends_answer(kind));
        Self::new(tokenizer, &controls.map(|(token, _)| token).collect())
    }
}

/// The tokenizer of a model folder, padded to `size` tokens.
pub fn gguf_metadata(folder: &Path, size: usize) -> Result<Vec<(String, Value)>> {
    let (mut pieces, mut metadata) = if folder.join("tokenizer.model").exists() {
        let model = SentencePiece::from_folder(folder)?;
        let metadata = vec![
            ("model", Value::String("llama".into())),
            ("add_space_prefix", Value::Bool(model.space_prefix)),
            ("add_bos_token", Value::Bool(model.start.is_some())),
        ];
        (model.pieces, metadata)
    } else {
        byte_level(&folder.join("tokenizer.json"))?
    };
    let padding = (pieces.len()..size).map(|token| Piece {
        text: format!("[PAD{token}]"),
        score: 0.0,
        kind: kind::UNUSED,
    });
    pieces.extend(padding);
    metadata.extend([
        ("scores", Value::Array(pieces.iter().map(|piece| Value::F32(piece.score)).collect())),
        ("token_type", Value::Array(pieces.iter().map(|piece| Value::I32(piece.kind)).collect())),
        (
            "tokens",
            Value::Array(pieces.into_iter().map(|piece| Value::String(piece.text)).collect()),
        ),
    ]);
    let config = read_json(&folder.join("config.json"))?;
    for name in ["bos_token_id", "eos_token_id"] {
        let token = config[name].as_u64().or(config[name][0].as_u64());
        metadata.extend(token.map(|token| (name, Value::U32(token as u32))));
    }
    Ok(metadata.into_iter().map(|(name, value)| (key(name), value)).collect())
}

type Entries = Vec<(&'static str, Value)>;

fn byte_level(path: &Path) -> Result<(Vec<Piece>, Entries)> {
    let tokenizer = Tokenizer::from_file(path).in_file(path)?;
    let json = serde_json::to_value(&tokenizer).in_file(path)?;
    let first_step = &json["pre_tokenizer"]["pretokenizers"][0];
    let pre = match first_step["pattern"]["Regex"].as_str() {
        Some(pattern) if pattern.contains(r"\p{L}+|\p{N}|") => "qwen2",
        None if first_step["type"] == "Digits" => "smollm",
        _ => {
            return Err(Error::file(
                path,
                "tiller cannot write this tokenizer to a GGUF: export a folder instead",
            ));
        }
    };
    let controls = controls(&tokenizer);
    let added: HashSet<_> = tokenizer.get_added_tokens_decoder().into_keys().collect();
    let pieces = (0..).map_while(|token| {
        let kind = match (controls.contains(&token), added.contains(&token)) {
            (true, _) => kind::CONTROL,
            (false, true) => kind::USER_DEFINED,
            (false, false) => kind::NORMAL,
        };
        Some(Piece { text: tokenizer.id_to_token(token)?, score: 0.0, kind })
    });
    let merges: Vec<[String; 2]> =
        serde_json::from_value(json["model"]["merges"].clone()).in_file(path)?;
    let metadata = vec![
        ("model", Value::String("gpt2".into())),
        ("pre", Value::String(pre.into())),
        ("add_bos_token", Value::Bool(false)),
        ("merges", Value::Array(merges.iter().map(|pair| Value::String(pair.join(" "))).collect())),
    ];
    Ok((pieces.collect(), metadata))
}
