//! Group relative policy optimisation (GRPO): answers drawn from the model in training, each then
//! weighted by how far its reward stands from its group's.
//!
//! Each draw serves one update, so the probability ratio is 1 and its clipping has nothing to do.
//! Unlike the sampler's, these draws are independent, as the gradient's estimate requires.

use candle_core::Tensor;
use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;

use super::example::{Example, extend};
use super::trainer::Trainer;
use crate::batch::Batch;
use crate::decoder::Decoder;
use crate::error::{Error, Result};
use crate::local::Local;
use crate::shifts::Steering;

/// An answer of one line.
#[derive(Clone, Debug)]
pub struct Rollout {
    /// With its line break, if it came to one.
    pub text: String,
    example: Example,
}

impl Trainer {
    /// For each prompt, `group` answers of the weights as they stand. `model` is the one that the
    /// trainer was made from, and lends its fast kernels.
    pub fn rollouts(
        &self,
        model: &Local,
        prompts: &[String],
        group: usize,
        seed: u64,
    ) -> Result<Vec<Vec<Rollout>>> {
        let snapshot;
        let (decoder, adapter) = if self.lora.is_some() {
            (&model.decoder, Some(self.adapter()?))
        } else {
            let checkpoint = self.checkpoint.snapshot(&self.optimizer.variables)?;
            snapshot = Decoder::load(&checkpoint, model.decoder.placement.clone())?;
            (&snapshot, None)
        };
        let intervention = decoder.intervention(&Steering::default(), adapter)?;
        let (mut cache, mut rng) = (decoder.cache(), StdRng::seed_from_u64(seed));

        let (mut batch, mut rollouts, mut paths) = (Batch::prompt(0, &[]), Vec::new(), Vec::new());
        for prompt in prompts {
            let (prompt, mut path) = (model.tokens(prompt)?, Vec::new());
            prompt.iter().for_each(|&token| extend(&mut batch, &mut path, token));
            let example = Example { prompt, answer: Vec::new(), weight: 0.0 };
            rollouts.extend(vec![Rollout { text: String::new(), example }; group]);
            paths.extend(vec![path; group]);
        }
        let mut open: Vec<_> = (0..rollouts.len()).collect();
        while !open.is_empty() {
            let stream = decoder.forward(&batch, &mut *cache, &intervention, &mut |_| {})?;
            let last = open.iter().map(|&i| paths[i][paths[i].len() - 1] - batch.start as u32);
            let rows = Tensor::from_iter(last, stream.device())?;
            let tops = decoder.predict(&stream.index_select(&rows, 0)?)?;
            batch = Batch::prompt(batch.end(), &[]);
            for (i, top) in std::mem::take(&mut open).into_iter().zip(tops) {
                let drawn = top.0.choose_weighted(&mut rng, |(_, logprob)| logprob.exp());
                let token =
                    drawn.map_err(|_| Error::Input("the model predicts no token".into()))?.0;
                let Rollout { text, example } = &mut rollouts[i];
                let piece = model.vocabulary.piece(token);
                text.push_str(&String::from_utf8_lossy(piece.unwrap_or_default()));
                example.answer.push(token);
                let goes_on = piece.is_some_and(|piece| !piece.contains(&b'\n'));
                if goes_on && example.answer.len() < model.format.max_tokens {
                    extend(&mut batch, &mut paths[i], token);
                    open.push(i);
                }
            }
        }
        Ok(rollouts.chunks(group).map(<[Rollout]>::to_vec).collect())
    }
}

/// A group's answers, weighted by their standardised rewards.
pub fn reinforced(group: Vec<Rollout>, rewards: &[f64]) -> impl Iterator<Item = Example> {
    let count = rewards.len() as f64;
    let mean = rewards.iter().sum::<f64>() / count;
    let variance = rewards.iter().map(|reward| (reward - mean).powi(2)).sum::<f64>() / count;
    group.into_iter().zip(rewards).map(move |(rollout, reward)| Example {
        weight: ((reward - mean) / (variance.sqrt() + 1e-4)) as f32,
        ..rollout.example
    })
}
