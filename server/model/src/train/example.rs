//! What a model is trained on, and how examples are packed into forward passes.

use crate::batch::{Batch, Row};
use crate::error::{Error, Result};
use crate::local::Local;
use crate::prompt::Style;
use crate::steering::Pair;

#[derive(Clone, Debug)]
pub struct Example {
    pub prompt: Vec<u32>,
    pub answer: Vec<u32>,
    pub weight: f32,
}

impl Example {
    /// Teaches `model` to go on from `prompt` with `answer`.
    pub fn of_text(model: &Local, prompt: &str, answer: &str) -> Result<Self> {
        let whole = model.tokens(&[prompt, answer].concat())?;
        let prompt = model.tokens(prompt)?;
        // The prompt keeps the tokens that it will have in use, even if the answer would merge with it.
        let answer = match whole.strip_prefix(&prompt[..]) {
            Some(tokens) => tokens.to_vec(),
            None => model.vocabulary.spell(answer),
        };
        Ok(Self { prompt, answer, weight: 1.0 })
    }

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
        Self::of_text(model, &model.prompt(&pair.request(), None)?, &answer)
    }
}

/// Some examples as one batch, with an entry in each list for each token of their answers.
pub struct Pass {
    pub batch: Batch,
    /// The row that predicts the token.
    pub rows: Vec<u32>,
    pub targets: Vec<u32>,
    pub weights: Vec<f32>,
}

impl Pass {
    /// Takes the first of `examples`, and then more while they add fewer than `room` rows. What
    /// an example shares with the one before it, such as a prompt, is run once.
    pub fn take(examples: &mut &[Example], room: usize) -> Self {
        let (mut rows, mut targets, mut weights) = (Vec::new(), Vec::new(), Vec::new());
        let (mut batch, mut path) = (Batch::prompt(0, &[]), Vec::new());
        let mut limit = None;
        while limit.is_none_or(|limit| batch.end() < limit)
            && let Some(Example { prompt, answer, weight }) = examples.split_off_first()
        {
            let tokens = [prompt, &answer[..answer.len() - 1]].concat();
            let same = |&(&slot, &token): &(&u32, &u32)| batch.rows[slot as usize].token == token;
            path.truncate(path.iter().zip(&tokens).take_while(same).count());
            for &token in &tokens[path.len()..] {
                extend(&mut batch, &mut path, token);
            }
            rows.extend_from_slice(&path[prompt.len() - 1..]);
            targets.extend_from_slice(answer);
            weights.resize(targets.len(), *weight);
            limit.get_or_insert(batch.end() + room);
        }
        Self { batch, rows, targets, weights }
    }
}

/// Adds a row that follows the slots of `path`, and joins them.
pub fn extend(batch: &mut Batch, path: &mut Vec<u32>, token: u32) {
    path.push(batch.end() as u32);
    batch.rows.push(Row { token, prefix: 0, branch: path.clone() });
}
