//! The difference of means: how a thought in the prompt moves each block's output.

use super::{Choice, Pair, Vector, dot, norm};
use crate::error::{Error, Result};
use crate::local::Local;

/// Running sums over pairs of prompts, which differ only in a thought after the goal.
pub struct Means<'a> {
    model: &'a Local,
    differences: Vec<Vec<f32>>,
    cosines: Vec<f32>,
    pairs: usize,
}

impl<'a> Means<'a> {
    pub fn new(model: &'a Local) -> Self {
        let config = &model.decoder.config;
        Self {
            model,
            differences: vec![vec![0.0; config.hidden]; config.layers],
            cosines: vec![0.0; config.layers],
            pairs: 0,
        }
    }

    pub fn add(&mut self, pair: &Pair) -> Result<()> {
        let at_last_token =
            |thought| self.model.residuals(&self.model.prompt(&pair.request(), thought)?);
        let (without, with) = (at_last_token(None)?, at_last_token(Some(&pair.thought))?);
        for (layer, (without, with)) in without.iter().zip(&with).enumerate() {
            self.cosines[layer] += dot(without, with) / (norm(without) * norm(with));
            for (sum, (without, with)) in
                self.differences[layer].iter_mut().zip(without.iter().zip(with))
            {
                *sum += with - without;
            }
        }
        self.pairs += 1;
        Ok(())
    }

    /// The vector, switched off until held-out goals speak for it.
    pub fn vector(self) -> Result<Vector> {
        if self.pairs == 0 {
            return Err(Error::Input("there is no pair to build a vector from".into()));
        }
        let mean = |sums: Vec<f32>| {
            sums.into_iter().map(|sum| sum / self.pairs as f32).collect::<Vec<_>>()
        };
        let [.., (_, late)] = Choice::bands(self.cosines.len());
        Ok(Vector {
            model: self.model.name.clone(),
            fingerprint: self.model.checkpoint.fingerprint()?,
            directions: self.differences.into_iter().map(mean).collect(),
            similarity: mean(self.cosines),
            pairs: self.pairs,
            choice: Choice { layers: late, strength: 0.0 },
        })
    }
}
