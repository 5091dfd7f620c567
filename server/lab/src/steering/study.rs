//! Experiments on one copy of the model: the vector, sweeps, the adapter and comparisons.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use tiller_model::lora::Adapter;
use tiller_model::steering::{Choice, Means, Pair, Steering, Vector};
use tiller_model::train::{Example, Trainer};
use tiller_model::{Checkpoint, Local, Proposal, Request};
use tiller_prover::{Prover, Stop};

use super::error::Error;
use super::judge::{self, Watch};
use super::score::Score;

/// The strengths of a sweep, unless the user gives others. They are low because each block's
/// direction already holds those of the blocks before it.
pub const STRENGTHS: [f32; 3] = [0.125, 0.25, 0.5];
/// Answers to each held-out goal.
const SAMPLES: usize = 8;
/// The mean of fewer pairs than this is mostly noise.
const FEWEST_PAIRS: usize = 16;
const BATCH: usize = 8;

/// One way to run the model. The default leaves it as it is.
#[derive(Clone, Default)]
pub struct Condition {
    pub steering: Steering,
    pub adapter: Option<Adapter>,
}

pub struct Training {
    pub epochs: usize,
    pub learning_rate: f64,
}

pub struct Sweep {
    pub unsteered: Score,
    /// Each with the name of its band of blocks.
    pub steered: Vec<(&'static str, Choice, Score)>,
}

impl Sweep {
    /// Records the best choice in `vector`, and makes it the default only if it is clearly better
    /// than no steering.
    fn record_best(&self, vector: &mut Vector) {
        let accepted = |score: &Score| score.accepted().mean;
        let best = self.steered.iter().max_by(|a, b| accepted(&a.2).total_cmp(&accepted(&b.2)));
        if let Some(&(_, best, ref score)) = best {
            let strength = if score.beats(&self.unsteered) { best.strength } else { 0.0 };
            (vector.choice, vector.best_strength) = (Choice { strength, ..best }, best.strength);
        }
    }
}

pub struct Study<'a> {
    prover: &'a Prover,
    folder: &'a Path,
    watch: Watch<'a>,
    model: Arc<Mutex<Local>>,
    checkpoint: Checkpoint,
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, tiller_model::Error> + Send + 'static,
) -> Result<T, Error> {
    Ok(tokio::task::spawn_blocking(work).await.expect("the model panicked")?)
}

impl<'a> Study<'a> {
    /// Loads the prover's model with no vector or adapter. Lean is the one of `folder`.
    pub async fn open(
        prover: &'a Prover,
        folder: &'a Path,
        watch: Watch<'a>,
    ) -> Result<Self, Error> {
        watch("loading the model".into());
        let settings = prover.settings().model;
        let model = blocking(move || Local::load_plain(&settings)).await?;
        let checkpoint = model.checkpoint().clone();
        Ok(Self { prover, folder, watch, model: Arc::new(Mutex::new(model)), checkpoint })
    }

    /// Writes the vector where the settings look for it, and says where that is.
    pub fn store(&self, vector: &Vector) -> Result<PathBuf, Error> {
        let path = Vector::path(&self.checkpoint, &self.prover.settings().model)?;
        vector.save(&path)?;
        Ok(path)
    }

    /// Runs `work` on a thread of its own. Its flag is set if this future is dropped.
    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Local, &AtomicBool) -> Result<T, tiller_model::Error> + Send + 'static,
    ) -> Result<T, Error> {
        let (model, stop) = (Arc::clone(&self.model), Stop::default());
        let stopped = stop.flag();
        blocking(move || work(&mut model.lock().unwrap(), &stopped)).await
    }

    async fn set(&self, Condition { steering, adapter }: Condition) -> Result<(), Error> {
        self.run(move |model, _| model.intervene(&steering, adapter)).await
    }

    pub async fn adapter(&self, path: &Path) -> Result<Adapter, Error> {
        let path = path.to_owned();
        self.run(move |model, _| model.adapter(&path)).await
    }

    /// The difference of means over the pairs that pass the paper's filter: the likeliest tactics
    /// with and without the thought are both valid, and differ. If few pass, it is over all.
    pub async fn build(&self, pairs: &[Pair]) -> Result<Vector, Error> {
        self.set(Condition::default()).await?;
        let (mut all, mut passed) = (Means::default(), Means::default());
        for (index, pair) in pairs.iter().enumerate() {
            (self.watch)(format!("contrasting pair {} of {}", index + 1, pairs.len()));
            let own = pair.clone();
            let contrast = self.run(move |model, stop| model.contrast(&own, stop)).await?;
            all.add(&contrast);
            if let [Some(without), Some(with)] = contrast.tactics.clone()
                && without != with
                && judge::accepted(self.prover, self.folder, pair, vec![without, with]).await?.len()
                    == 2
            {
                passed.add(&contrast);
            }
        }
        let count = passed.pairs();
        let means = if count < FEWEST_PAIRS { all } else { passed };
        self.run(move |model, _| means.vector(model, count)).await
    }

    /// Scores each band of blocks at each strength, with thoughts as the settings have them, and
    /// sets the vector's default by that.
    pub async fn choose(
        &self,
        vector: &mut Vector,
        goals: &[Pair],
        strengths: &[f32],
    ) -> Result<Sweep, Error> {
        let (mut choices, mut conditions) = (Vec::new(), vec![Condition::default()]);
        for (band, layers) in Choice::bands(vector.similarity.len()) {
            for &strength in strengths {
                let choice = Choice { layers, strength };
                conditions.push(Condition { steering: vector.steering(choice)?, adapter: None });
                choices.push((band, choice));
            }
        }
        let thoughts = self.prover.settings().search.thoughts;
        let mut scores = self.score(conditions, goals, thoughts).await?;
        let unsteered = scores.remove(0);
        let steered = choices.into_iter().zip(scores);
        let steered = steered.map(|((band, choice), score)| (band, choice, score)).collect();
        let sweep = Sweep { unsteered, steered };
        sweep.record_best(vector);
        Ok(sweep)
    }

    /// A score for each condition, on the same goals and seeds. `thoughts` asks for them.
    pub async fn score(
        &self,
        conditions: Vec<Condition>,
        goals: &[Pair],
        thoughts: bool,
    ) -> Result<Vec<Score>, Error> {
        let mut scores = vec![Score::default(); conditions.len()];
        // By goal, then by condition. The model takes them the other way round, to keep its cache.
        let mut answers: Vec<Vec<Vec<Proposal>>> = vec![Vec::new(); goals.len()];
        for (turn, condition) in conditions.into_iter().enumerate() {
            self.set(condition).await?;
            for (index, goal) in goals.iter().enumerate() {
                let (done, all) = (turn * goals.len() + index, scores.len() * goals.len());
                (self.watch)(format!("sampling on held-out goals, {} of {all}", done + 1));
                let request =
                    Request { samples: SAMPLES, thoughts, seed: index as u64, ..goal.request() };
                let propose = move |model: &mut Local, stop: &AtomicBool| {
                    let mut proposals = Vec::new();
                    model.propose(&request, stop, &mut |proposal| proposals.push(proposal))?;
                    Ok(proposals)
                };
                answers[index].push(self.run(propose).await?);
            }
        }
        for (index, (goal, answers)) in goals.iter().zip(answers).enumerate() {
            (self.watch)(format!("running tactics on goal {} of {}", index + 1, goals.len()));
            let tactics: BTreeSet<_> = answers.iter().flatten().map(|p| p.tactic.clone()).collect();
            let accepted =
                judge::accepted(self.prover, self.folder, goal, Vec::from_iter(tactics)).await?;
            for (score, proposals) in scores.iter_mut().zip(answers) {
                let share = |holds: &dyn Fn(&&Proposal) -> bool| {
                    proposals.iter().filter(holds).count() as f64 / SAMPLES as f64
                };
                score.thoughts.push(share(&|proposal| proposal.thought.is_some()));
                score.accepted.push(share(&|proposal| accepted.contains(&proposal.tactic)));
            }
        }
        Ok(scores)
    }

    /// The paper's baseline: an adapter that is taught each pair's thought and tactic.
    /// It is written to `out`. Returns the mean loss of each epoch.
    pub async fn train(
        &self,
        pairs: &[Pair],
        Training { epochs, learning_rate }: Training,
        out: &Path,
    ) -> Result<Vec<f32>, Error> {
        let own = pairs.to_vec();
        let prepare = move |model: &mut Local, _: &AtomicBool| {
            let examples = own.iter().map(|pair| Example::of_pair(model, pair));
            Ok((examples.collect::<Result<Vec<_>, _>>()?, Trainer::new(model, learning_rate, 0)?))
        };
        let (examples, mut trainer) = self.run(prepare).await?;
        let steps = examples.len().div_ceil(BATCH);
        let mut losses = vec![0.0; epochs];
        for (epoch, mean) in losses.iter_mut().enumerate() {
            for step in 0..steps {
                (self.watch)(format!(
                    "epoch {} of {epochs}, step {} of {steps}",
                    epoch + 1,
                    step + 1
                ));
                // Neighbouring pairs come from one proof, so a batch takes distant ones.
                let batch: Vec<_> = examples.iter().skip(step).step_by(steps).cloned().collect();
                let loss;
                (loss, trainer) = blocking(move || Ok((trainer.step(&batch)?, trainer))).await?;
                *mean += loss / steps as f32;
            }
        }
        trainer.adapter()?.save(out, &self.checkpoint)?;
        Ok(losses)
    }
}
