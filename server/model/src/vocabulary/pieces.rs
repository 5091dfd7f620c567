//! A tokenizer, with the bytes of each of its tokens.

use std::collections::{HashMap, HashSet};

use tokenizers::{DecoderWrapper, Tokenizer};

use crate::error::{Error, Result};

pub struct Vocabulary {
    tokenizer: Tokenizer,
    /// Each token's bytes. Control tokens have none.
    pieces: Vec<Vec<u8>>,
    tokens: HashMap<Vec<u8>, u32>,
}

impl Vocabulary {
    pub(super) fn new(
        mut tokenizer: Tokenizer,
        controls: &HashSet<u32>,
    ) -> tokenizers::Result<Self> {
        tokenizer.with_padding(None).with_truncation(None)?;
        let alphabet = is_byte_level(&tokenizer).then(byte_alphabet);
        let names = tokenizer.get_vocab(true);
        let count = names.values().max().map_or(0, |&last| last as usize + 1);
        if count > 2 * names.len() {
            return Err("the tokenizer is damaged: fetch the model again".into());
        }
        let mut pieces = vec![Vec::new(); count];
        for (name, token) in names.into_iter().filter(|(_, token)| !controls.contains(token)) {
            let bytes = match &alphabet {
                Some(alphabet) => {
                    name.chars().map(|letter| alphabet.get(&letter).copied()).collect()
                }
                None => fallback_byte(&name).map(|byte| vec![byte]),
            };
            pieces[token as usize] = bytes.unwrap_or_else(|| name.replace('▁', " ").into_bytes());
        }
        // Of two tokens with the same bytes, the later is the word and the earlier the fallback.
        let tokens = pieces.iter().cloned().zip(0..).collect();
        Ok(Self { tokenizer, pieces, tokens })
    }

    /// A whole prompt, with whatever the model expects before it.
    pub fn encode(&self, text: &str) -> Result<Vec<u32>> {
        let encoding = self.tokenizer.encode_fast(text, true);
        let encoding =
            encoding.map_err(|error| Error::Input(format!("the tokenizer failed: {error}")))?;
        Ok(encoding.get_ids().to_vec())
    }

    /// `None` for a token that ends an answer.
    pub fn piece(&self, token: u32) -> Option<&[u8]> {
        self.pieces.get(token as usize).map(Vec::as_slice).filter(|piece| !piece.is_empty())
    }

    /// The longest token that `text` starts with.
    pub fn longest(&self, text: &[u8]) -> Option<u32> {
        (1..=text.len().min(64)).rev().find_map(|length| self.tokens.get(&text[..length]).copied())
    }

    /// Tokens for text that continues a prompt, leaving the prompt's own tokens as they are.
    pub fn spell(&self, text: &str) -> Vec<u32> {
        let mut rest = text.as_bytes();
        let tokens = std::iter::from_fn(|| {
            let token = self.longest(rest)?;
            rest = &rest[self.piece(token)?.len()..];
            Some(token)
        });
        tokens.collect()
    }
}

pub fn controls(tokenizer: &Tokenizer) -> HashSet<u32> {
    let added = tokenizer.get_added_tokens_decoder().into_iter();
    added.filter(|(_, added)| added.special).map(|(token, _)| token).collect()
}

/// The byte that a fallback piece such as `<0x0A>` stands for.
fn fallback_byte(piece: &str) -> Option<u8> {
    u8::from_str_radix(piece.strip_prefix("<0x")?.strip_suffix('>')?, 16).ok()
}

fn is_byte_level(tokenizer: &Tokenizer) -> bool {
    matches!(tokenizer.get_decoder(), Some(DecoderWrapper::ByteLevel(_)))
}

/// GPT-2's letters for bytes: printable ones stand for themselves, the rest count up from 256.
fn byte_alphabet() -> HashMap<char, u8> {
    let (printable, rest): (Vec<u8>, Vec<u8>) =
        (0..=255).partition(|byte| matches!(byte, 33..=126 | 161..=172 | 174..));
    printable
        .into_iter()
        .map(|byte| (char::from(byte), byte))
        .chain(('\u{100}'..).zip(rest))
        .collect()
}
