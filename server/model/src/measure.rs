//! Checks a device against the CPU, and times it.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use candle_core::{D, DType, Device, Tensor};
use candle_nn::ops::log_softmax;
use serde::Serialize;

use crate::batch::Batch;
use crate::decoder::{Decoder, Intervention};
use crate::error::{Error, Result};
use crate::local::Local;
use crate::placement::Placement;
use crate::request::Request;
use crate::settings::{DeviceKind, Settings};

/// Tokens or candidates a second.
#[derive(Debug, Serialize)]
pub struct Speed {
    /// On a new prompt of 512 tokens.
    pub prefill: f64,
    /// For one sample after 128 tokens of prompt.
    pub decode: f64,
    /// For 32 samples that have all parted, after the same.
    pub batch_decode: f64,
}

#[derive(Debug, Serialize)]
pub struct Candidates {
    pub prompt: String,
    /// As the model wrote them, those that ran out of tokens too.
    pub answers: BTreeSet<String>,
    pub seconds: f64,
}

#[derive(Debug, Serialize)]
pub struct Agreement {
    /// The largest KL divergence of this device's next-token distribution from the CPU's, in nats.
    pub divergence: f32,
    /// The largest error in the log-probability of a token that the sampler was offered, against
    /// this device's own logits.
    pub selection_error: f32,
}

impl Agreement {
    /// Rounding to 8 bits costs hundredths of a nat; a wrong kernel costs whole ones.
    pub fn holds(&self) -> bool {
        self.divergence < 0.1 && self.selection_error < 1e-3
    }
}

impl Local {
    pub fn device_name(&self) -> &'static str {
        self.decoder.placement.device_name()
    }

    /// Real text, repeated to `count` tokens.
    fn text(&self, count: usize) -> Result<Vec<u32>> {
        Ok(self
            .tokens(include_str!("prompt/few_shot.txt"))?
            .into_iter()
            .cycle()
            .take(count)
            .collect())
    }

    /// Runs a prompt and branches off it, here and with candle's plain operations on the CPU in F32.
    /// If that does not fit in memory, the CPU uses 8 bits.
    pub fn agreement(&self) -> Result<Agreement> {
        let tokens = self.text(80)?;
        let mut tree = Batch::prompt(48, &[]);
        tokens[48..].chunks(8).for_each(|branch| tree.push_branch(48, branch));
        let last_stream = |decoder: &Decoder| {
            let (mut cache, plain) = (decoder.cache(), Intervention::default());
            decoder.forward(&Batch::prompt(0, &tokens[..48]), &mut *cache, &plain, &mut |_| {})?;
            decoder.forward(&tree, &mut *cache, &plain, &mut |_| {})
        };
        let logprobs = |decoder: &Decoder, stream: &Tensor| -> Result<Tensor> {
            let logits = decoder.logits(stream)?.to_dtype(DType::F32)?.to_device(&Device::Cpu)?;
            Ok(log_softmax(&logits, D::Minus1)?)
        };
        let cpu = Placement::new(&Settings { device: DeviceKind::Cpu, ..Settings::default() })?;
        let reference = match Decoder::load(&self.checkpoint, cpu.clone().differentiable()) {
            Err(Error::TooBig { .. }) => Decoder::load(&self.checkpoint, cpu),
            loaded => loaded,
        }?;
        let theirs = logprobs(&reference, &last_stream(&reference)?)?;
        let stream = last_stream(&self.decoder)?;
        let ours = logprobs(&self.decoder, &stream)?;
        let divergences = (theirs.exp()? * (&theirs - &ours)?)?.sum(1)?.to_vec1::<f32>()?;

        let mut errors = Vec::new();
        for (top, mut row) in self.decoder.predict(&stream)?.into_iter().zip(ours.to_vec2::<f32>()?)
        {
            errors.extend(
                top.0.iter().map(|&(token, logprob)| (logprob - row[token as usize]).abs()),
            );
            row.sort_unstable_by(|a, b| b.total_cmp(a));
            errors.extend(top.0.iter().zip(row).map(|(offered, best)| (offered.1 - best).abs()));
        }
        // Under this order a NaN is the worst of all.
        let worst = |values: Vec<f32>| {
            values.into_iter().map(f32::abs).max_by(f32::total_cmp).unwrap_or(f32::NAN)
        };
        Ok(Agreement { divergence: worst(divergences), selection_error: worst(errors) })
    }

    /// Each figure includes choosing the next tokens, and is the best of three runs.
    pub fn speed(&self) -> Result<Speed> {
        const STEPS: usize = 16;
        let (decoder, tokens) = (&self.decoder, self.text(512)?);
        let mut cache = decoder.cache();
        let mut rate = |batches: Vec<Batch>, outputs: usize| -> Result<f64> {
            let mut seconds = f64::MAX;
            for _ in 0..3 {
                let start = Instant::now();
                for batch in &batches {
                    let stream =
                        decoder.forward(batch, &mut *cache, &self.intervention, &mut |_| {})?;
                    decoder.predict(&stream.narrow(0, 0, outputs)?)?;
                }
                seconds = seconds.min(start.elapsed().as_secs_f64());
            }
            Ok(batches.iter().map(|batch| batch.rows.len()).sum::<usize>() as f64 / seconds)
        };
        let size = decoder.placement.prompt_rows();
        let prompt = tokens
            .chunks(size)
            .enumerate()
            .map(|(index, chunk)| Batch::prompt(index * size, chunk));
        let steps = |width: usize| {
            let step = |step: usize| {
                let mut batch = Batch::prompt(128 + step * width, &tokens[step..][..width]);
                for (lane, row) in batch.rows.iter_mut().enumerate() {
                    row.prefix = 128;
                    row.branch =
                        (0..=step).map(|step| (128 + step * width + lane) as u32).collect();
                }
                batch
            };
            (0..STEPS).map(step).collect()
        };
        Ok(Speed {
            prefill: rate(prompt.collect(), 1)?,
            decode: rate(steps(1), 1)?,
            batch_decode: rate(steps(32), 32)?,
        })
    }

    /// Times one whole request: prompt, sampling and all.
    pub fn candidates(&self, request: &Request) -> Result<Candidates> {
        let start = Instant::now();
        let prompt = self.prompt(request, None)?;
        let mut answers = BTreeSet::new();
        self.sample(
            &prompt,
            request,
            self.format.temperature,
            &AtomicBool::new(false),
            &mut |answer| {
                let text = String::from_utf8_lossy(answer.text.trim_ascii());
                (!text.is_empty() && answers.insert(text.into())) || answer.cut_short
            },
        )?;
        Ok(Candidates { prompt, answers, seconds: start.elapsed().as_secs_f64() })
    }
}
