//! Trains an adapter on weighted answers. With weight 1 that is supervised fine-tuning; with each
//! answer's advantage as its weight, it is a policy gradient.

use candle_core::{D, DType, Tensor, Var};
use candle_nn::ops::log_softmax;
use candle_nn::{AdamW, Optimizer, ParamsAdamW};

use super::Adapter;
use crate::batch::Batch;
use crate::decoder::Decoder;
use crate::error::{Error, Result};
use crate::local::Local;
use crate::prompt::Style;
use crate::steering::{Pair, Steering};

#[derive(Clone, Debug)]
pub struct Example {
    pub prompt: Vec<u32>,
    pub answer: Vec<u32>,
    pub weight: f32,
}

impl Example {
    /// Teaches `model` to answer the pair's goal with its thought and then its tactic.
    pub fn of_pair(model: &Local, pair: &Pair) -> Result<Self> {
        let thought = pair.thought.split_whitespace().collect::<Vec<_>>().join(" ");
        let step = format!("-- {thought}\n{}", pair.tactic);
        let answer =
            match model.format.style {
                Style::Bare => step + model.format.stop.first().map_or("", String::as_str),
                Style::Fenced => format!("```lean\n{step}\n```"),
                Style::WholeProof => return Err(Error::Input(
                    "pairs are single steps, and this model writes whole proofs: use a step prover"
                        .into(),
                )),
            };
        let prompt = model.tokens(&model.prompt(&pair.request(), None)?)?;
        // After a line break the answer is tokenized as it would be within a text.
        let line = model.tokens("\n")?;
        let answer = match model.tokens(&format!("\n{answer}"))?.strip_prefix(&line[..]) {
            Some(tokens) => tokens.to_vec(),
            None => model.vocabulary.spell(&answer),
        };
        Ok(Self { prompt, answer, weight: 1.0 })
    }
}

pub struct Trainer {
    decoder: Decoder,
    adapter: Adapter,
    optimizer: AdamW,
}

impl Trainer {
    /// Loads a second copy of the model, in floats, since gradients need them.
    pub fn new(model: &Local, learning_rate: f64, seed: u64) -> Result<Self> {
        let decoder =
            Decoder::load(&model.checkpoint, model.decoder.placement.clone().differentiable())?;
        let mut adapter = Adapter::initial(&model.checkpoint, &decoder.placement.device, seed)?;
        let variables =
            adapter.matrices.iter().map(Var::from_tensor).collect::<Result<Vec<_>, _>>()?;
        adapter.matrices = variables.iter().map(|variable| variable.as_tensor().clone()).collect();
        let optimizer = AdamW::new(
            variables,
            ParamsAdamW { lr: learning_rate, weight_decay: 0.0, ..Default::default() },
        )?;
        Ok(Self { decoder, adapter, optimizer })
    }

    /// One update. Returns the loss before it: the weighted mean of -log p over the answers' tokens.
    pub fn step(&mut self, examples: &[Example]) -> Result<f32> {
        let loss = self.loss(examples)?;
        let optimizer = &mut self.optimizer;
        self.decoder.placement.threads.install(|| optimizer.backward_step(&loss))?;
        Ok(loss.to_scalar()?)
    }

    fn loss(&self, examples: &[Example]) -> Result<Tensor> {
        let sound = |example: &Example| !example.prompt.is_empty() && !example.answer.is_empty();
        let Some(first) = examples.first().filter(|_| examples.iter().all(sound)) else {
            return Err(Error::Input(
                "a training step needs examples, each with a prompt and an answer".into(),
            ));
        };
        // What all prompts start with is run once, and each example is a branch off it.
        let shared = examples.iter().map(|example| {
            let earlier = &example.prompt[..example.prompt.len() - 1];
            earlier.iter().zip(&first.prompt).take_while(|(a, b)| a == b).count()
        });
        let shared = shared.min().unwrap_or(0);
        let mut batch = Batch::prompt(0, &first.prompt[..shared]);
        let (mut rows, mut targets, mut weights) = (Vec::new(), Vec::new(), Vec::new());
        for Example { prompt, answer, weight } in examples {
            batch.push_branch(shared, &[&prompt[shared..], &answer[..answer.len() - 1]].concat());
            rows.extend((batch.end() - answer.len()..batch.end()).map(|row| row as u32));
            targets.extend_from_slice(answer);
            weights.resize(targets.len(), *weight);
        }

        let device = &self.decoder.placement.device;
        let intervention =
            self.decoder.intervention(&Steering::default(), Some(self.adapter.clone()))?;
        let stream =
            self.decoder.forward(&batch, &mut *self.decoder.cache(), &intervention, &mut |_| {})?;
        let logits = self.decoder.logits(&stream.index_select(&Tensor::new(rows, device)?, 0)?)?;
        let logprobs = log_softmax(&logits.to_dtype(DType::F32)?, D::Minus1)?;
        let chosen =
            logprobs.gather(&Tensor::new(targets, device)?.unsqueeze(1)?, 1)?.squeeze(1)?;
        Ok((chosen * Tensor::new(weights, device)?)?.mean_all()?.neg()?)
    }

    /// A copy of the adapter as it stands.
    pub fn adapter(&self) -> Result<Adapter> {
        let matrices = self.adapter.matrices.iter().map(|matrix| Ok(matrix.detach().copy()?));
        Ok(Adapter { matrices: matrices.collect::<Result<_>>()?, ..self.adapter.clone() })
    }
}
