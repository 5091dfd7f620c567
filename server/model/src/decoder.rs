//! The one decoder for all families. It holds weights only: the cache lives outside.

use candle_core::{DType, Tensor};

use crate::batch::Batch;
use crate::checkpoint::{Checkpoint, Config, OUTPUT, Raw};
use crate::error::{Error, Result};
use crate::kernels::{Cache, Heads, Top};
use crate::linear::Linear;
use crate::lora::Adapter;
use crate::placement::Placement;
use crate::shifts::Steering;

pub struct Decoder {
    pub(crate) config: Config,
    pub(crate) placement: Placement,
    frequencies: Vec<f32>,
    /// Stays in the file: a step reads only a few rows.
    embedding: Raw,
    blocks: Vec<Block>,
    norm: Tensor,
    output: Linear,
}

struct Block {
    attention_norm: Tensor,
    qkv: Linear,
    heads: Heads,
    attention_output: Linear,
    attention_bias: Option<Tensor>,
    feed_norm: Tensor,
    gate_up: Linear,
    gate_up_bias: Option<Tensor>,
    down: Linear,
    down_bias: Option<Tensor>,
}

/// Changes to the model that leave its weights alone.
#[derive(Clone, Default)]
pub struct Intervention {
    /// Blocks, each with what is added to its output at every position.
    shifts: Vec<(usize, Tensor)>,
    adapter: Option<Adapter>,
}

impl Block {
    fn load(checkpoint: &Checkpoint, layer: usize, placement: &Placement) -> Result<Self> {
        let config = &checkpoint.config;
        let (hidden, inner, queries) = (config.hidden, config.intermediate, config.query_size());
        let device = &placement.device;
        let name = |module: &str, part: &str| format!("blk.{layer}.{module}.{part}");
        let norm = |module: &str, size: usize| -> Result<Tensor> {
            Ok(checkpoint.required(&name(module, "weight"), size, 1)?.vector(device)?)
        };
        let linear =
            |modules: &[(&str, usize)], inputs: usize| -> Result<(Linear, Option<Tensor>)> {
                let (mut weights, mut biases, mut biased) = (Vec::new(), Vec::new(), false);
                for &(module, outputs) in modules {
                    weights.push(checkpoint.required(&name(module, "weight"), outputs, inputs)?);
                    let bias = checkpoint.optional(&name(module, "bias"), outputs, 1)?;
                    biased |= bias.is_some();
                    biases.push(match bias {
                        Some(bias) => bias.vector(device)?,
                        None => Tensor::zeros(outputs, DType::F32, device)?,
                    });
                }
                let bias = biased.then(|| Tensor::cat(&biases, 0)).transpose()?;
                Ok((Linear::new(&weights, placement)?, bias))
            };

        let keys = config.key_size();
        let (qkv, bias) =
            linear(&[("attn_q", queries), ("attn_k", keys), ("attn_v", keys)], hidden)?;
        let (attention_output, attention_bias) = linear(&[("attn_output", hidden)], queries)?;
        let (gate_up, gate_up_bias) = linear(&[("ffn_gate", inner), ("ffn_up", inner)], hidden)?;
        let (down, down_bias) = linear(&[("ffn_down", hidden)], inner)?;
        let size = config.head_size;
        let norms = match checkpoint.optional(&name("attn_q_norm", "weight"), size, 1)? {
            Some(query) => Some([query.vector(device)?, norm("attn_k_norm", size)?]),
            None => None,
        };
        Ok(Self {
            attention_norm: norm("attn_norm", hidden)?,
            qkv,
            heads: Heads { bias, norms },
            attention_output,
            attention_bias,
            feed_norm: norm("ffn_norm", hidden)?,
            gate_up,
            gate_up_bias: gate_up_bias.map(|bias| bias.to_dtype(placement.dtype)).transpose()?,
            down,
            down_bias,
        })
    }
}

impl Decoder {
    pub fn load(checkpoint: &Checkpoint, placement: Placement) -> Result<Self> {
        placement.admit(checkpoint)?;
        let config = checkpoint.config.clone();
        let embedding = checkpoint.embedding()?;
        let output = checkpoint.optional(OUTPUT, embedding.rows, config.hidden)?;
        let norm = checkpoint.required("output_norm.weight", config.hidden, 1)?;
        placement.threads.clone().install(|| {
            let blocks = (0..config.layers).map(|layer| Block::load(checkpoint, layer, &placement));
            Ok(Self {
                blocks: blocks.collect::<Result<_>>()?,
                norm: norm.vector(&placement.device)?,
                output: Linear::new(&[output.unwrap_or_else(|| embedding.clone())], &placement)?,
                frequencies: config.frequencies(),
                embedding,
                config,
                placement,
            })
        })
    }

    pub fn cache(&self) -> Box<dyn Cache> {
        self.placement.kernels.cache(&self.config)
    }

    pub fn intervention(
        &self,
        steering: &Steering,
        adapter: Option<Adapter>,
    ) -> Result<Intervention> {
        let device = &self.placement.device;
        let shifts =
            steering.shifts().map(|(layer, shift)| Ok((layer, Tensor::new(shift, device)?)));
        Ok(Intervention { shifts: shifts.collect::<Result<_>>()?, adapter })
    }

    /// Runs the blocks, and returns the residual stream after the last, one row for each token.
    /// `observe` sees it after each block, steering included.
    pub fn forward(
        &self,
        batch: &Batch,
        cache: &mut dyn Cache,
        intervention: &Intervention,
        observe: &mut (dyn FnMut(&Tensor) + Send),
    ) -> Result<Tensor> {
        let known = batch.rows.iter().all(|row| (row.token as usize) < self.embedding.rows);
        if !known {
            return Err(Error::Input(
                "the tokenizer has tokens that the weights lack: fetch the model again".into(),
            ));
        }
        assert!(!batch.rows.is_empty() && batch.is_causal(), "malformed batch");
        let Placement { device, kernels, threads, .. } = &self.placement;
        let epsilon = self.config.epsilon;
        let add = |stream: Tensor, shift: Option<&Tensor>| match shift {
            Some(shift) => kernels.add(&stream, shift),
            None => Ok(stream),
        };
        threads.install(|| {
            cache.begin(batch, self.rotations(batch))?;
            let tokens = batch.rows.iter().map(|row| row.token);
            let mut stream = self.embedding.look_up(tokens, device)?;
            for (layer, block) in self.blocks.iter().enumerate() {
                let input = kernels.norm(&stream, &block.attention_norm, epsilon)?;
                let mut qkv = block.qkv.forward(&input)?;
                if let Some(adapter) = &intervention.adapter {
                    qkv = (qkv + adapter.forward(layer, &input)?)?;
                }
                let attended = cache.attend(layer, &qkv, &block.heads)?;
                stream = kernels.add(&stream, &block.attention_output.forward(&attended)?)?;
                stream = add(stream, block.attention_bias.as_ref())?;

                let input = kernels.norm(&stream, &block.feed_norm, epsilon)?;
                let mut gate_up = block.gate_up.forward(&input)?;
                if let Some(bias) = &block.gate_up_bias {
                    gate_up = gate_up.broadcast_add(bias)?;
                }
                stream = kernels.add(&stream, &block.down.forward(&kernels.swiglu(&gate_up)?)?)?;
                stream = add(stream, block.down_bias.as_ref())?;

                let shift = intervention.shifts.iter().find(|(steered, _)| *steered == layer);
                stream = add(stream, shift.map(|(_, shift)| shift))?;
                observe(&stream);
            }
            Ok(stream)
        })
    }

    pub fn logits(&self, stream: &Tensor) -> Result<Tensor> {
        let Placement { kernels, threads, .. } = &self.placement;
        Ok(threads.install(|| {
            self.output.forward(&kernels.norm(stream, &self.norm, self.config.epsilon)?)
        })?)
    }

    /// The likeliest next tokens after each row of `stream`.
    pub fn predict(&self, stream: &Tensor) -> Result<Vec<Top>> {
        let Placement { kernels, threads, .. } = &self.placement;
        threads.install(|| Ok(kernels.top(&self.logits(stream)?)?))
    }

    /// For each row, the cosines of its rotary angles, then the sines.
    fn rotations(&self, batch: &Batch) -> Vec<f32> {
        let rows = batch.rows.iter().flat_map(|row| {
            let position = row.position() as f32;
            let angles = self.frequencies.iter().map(move |frequency| position * frequency);
            angles.clone().map(f32::cos).chain(angles.map(f32::sin))
        });
        rows.collect()
    }
}
