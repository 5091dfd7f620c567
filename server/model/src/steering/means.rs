//! The difference of means: how a thought in the prompt moves each block's output.

use std::sync::atomic::AtomicBool;

use super::records::Pair;
use crate::control_vector::{Choice, VERSION, Vector};
use crate::error::{Error, Result};
use crate::local::Local;
use crate::shifts::{dot, norm};

/// What a model makes of two prompts that differ only in a thought after the goal.
pub struct Contrast {
    /// Its likeliest tactic without the thought, and with it.
    pub tactics: [Option<String>; 2],
    /// Likewise each block's output at the prompt's last token.
    residuals: [Vec<Vec<f32>>; 2],
}

impl Local {
    pub fn contrast(&self, pair: &Pair, cancel: &AtomicBool) -> Result<Contrast> {
        let request = pair.request();
        let answer = |thought| -> Result<_> {
            let prompt = self.prompt(&request, thought)?;
            let residuals = self.residuals(&prompt)?;
            Ok((self.greedy(&prompt, &request, cancel)?.map(|found| found.tactic), residuals))
        };
        let (without, with) = (answer(None)?, answer(Some(&pair.thought))?);
        Ok(Contrast { tactics: [without.0, with.0], residuals: [without.1, with.1] })
    }
}

/// Running sums over contrasts, for each block.
#[derive(Default)]
pub struct Means {
    differences: Vec<Vec<f32>>,
    cosines: Vec<f32>,
    pairs: usize,
}

impl Means {
    pub fn add(&mut self, Contrast { residuals: [without, with], .. }: &Contrast) {
        self.differences.resize(with.len(), vec![0.0; with[0].len()]);
        self.cosines.resize(with.len(), 0.0);
        for (layer, (without, with)) in without.iter().zip(with).enumerate() {
            self.cosines[layer] += dot(without, with) / (norm(without) * norm(with));
            for (sum, (without, with)) in
                self.differences[layer].iter_mut().zip(without.iter().zip(with))
            {
                *sum += with - without;
            }
        }
        self.pairs += 1;
    }

    pub fn pairs(&self) -> usize {
        self.pairs
    }

    /// The vector, switched off until held-out goals speak for it. `passed` is for the record.
    pub fn vector(self, model: &Local, passed: usize) -> Result<Vector> {
        if self.pairs == 0 {
            return Err(Error::Input("there is no pair to build a vector from".into()));
        }
        let mean = |sums: Vec<f32>| {
            sums.into_iter().map(|sum| sum / self.pairs as f32).collect::<Vec<_>>()
        };
        let [.., (_, late)] = Choice::bands(self.cosines.len());
        Ok(Vector {
            version: VERSION,
            model: model.name.clone(),
            fingerprint: model.checkpoint.fingerprint()?,
            directions: self.differences.into_iter().map(mean).collect(),
            checksum: String::new(),
            similarity: mean(self.cosines),
            pairs: self.pairs,
            passed,
            choice: Choice { layers: late, strength: 0.0 },
            best_strength: 0.25,
        })
    }
}
