//! A new llama with random weights, on a vocabulary that its caller chooses.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use candle_core::{Device, Tensor};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use serde_json::json;

use crate::checkpoint::{Checkpoint, EMBEDDING, OUTPUT};
use crate::error::{Error, InFile, Result};

const HEAD_SIZE: usize = 16;
const CONTEXT: usize = 2048;

pub struct Scratch {
    pub layers: usize,
    /// Of the residual stream.
    pub width: usize,
    /// The tokens besides the characters of ASCII. A text is cut into as few as possible.
    pub pieces: BTreeSet<String>,
    pub seed: u64,
}

impl Scratch {
    /// Makes `out` a folder in Hugging Face's layout.
    pub fn write(mut self, out: &Path) -> Result<()> {
        let Self { layers, width, .. } = self;
        if !(1..=64).contains(&layers) || !(1..=2048).contains(&width) || width % HEAD_SIZE != 0 {
            return Err(Error::Input(format!(
                "a new model has 1 to 64 layers, and a width up to 2048 that {HEAD_SIZE} divides"
            )));
        }
        self.pieces.extend((' '..='~').chain(['\n']).map(String::from));
        let tokens = std::iter::once("<unk>").chain(self.pieces.iter().map(String::as_str));
        let scored: Vec<_> = tokens.map(|token| (token, -1.0)).collect();
        let tokenizer = json!({
            "version": "1.0",
            "decoder": {"type": "Fuse"},
            "model": {"type": "Unigram", "unk_id": 0, "vocab": scored},
        });
        let config = json!({
            "architectures": ["LlamaForCausalLM"],
            "model_type": "llama",
            "vocab_size": scored.len(),
            "num_hidden_layers": layers,
            "hidden_size": width,
            "intermediate_size": 2 * width,
            "num_attention_heads": width / HEAD_SIZE,
            "max_position_embeddings": CONTEXT,
            "rms_norm_eps": 1e-5,
            "rope_theta": 10_000.0,
        });
        for (name, json) in [("tokenizer.json", tokenizer), ("config.json", config)] {
            let path = out.join(name);
            fs::write(&path, format!("{json}\n")).in_file(&path)?;
        }

        // Each weight's rows, columns and standard deviation. What writes to the residual stream
        // starts small, so that early on the blocks do not drown the tokens.
        let (reading, writing) = ((width as f32).sqrt().recip(), 0.02);
        let block = [
            ("attn_norm", (width, 1, 0.0)),
            ("attn_q", (width, width, reading)),
            ("attn_k", (width, width, reading)),
            ("attn_v", (width, width, reading)),
            ("attn_output", (width, width, writing)),
            ("ffn_norm", (width, 1, 0.0)),
            ("ffn_gate", (2 * width, width, reading)),
            ("ffn_up", (2 * width, width, reading)),
            ("ffn_down", (width, 2 * width, writing)),
        ];
        let blocks = (0..layers).flat_map(|layer| {
            block.map(|(name, kind)| (format!("blk.{layer}.{name}.weight"), kind))
        });
        let ends = [
            (EMBEDDING.into(), (scored.len(), width, 0.2)),
            ("output_norm.weight".into(), (width, 1, 0.0)),
            (OUTPUT.into(), (scored.len(), width, writing)),
        ];
        let mut rng = StdRng::seed_from_u64(self.seed);
        let weights = blocks.chain(ends).map(|(name, (rows, columns, deviation))| {
            let mean = f32::from(columns == 1);
            let mut draw = || mean + deviation * rng.sample::<f32, _>(StandardNormal);
            let values = (0..rows * columns).map(|_| draw()).collect();
            Ok((name, Tensor::from_vec(values, (rows, columns), &Device::Cpu)?))
        });
        Checkpoint::write_weights(weights.collect::<Result<Vec<_>>>()?.into_iter(), out)
    }
}
