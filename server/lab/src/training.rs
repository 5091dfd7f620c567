//! NSPI's two stages of training: supervised fine-tuning on exact pairs, then GRPO on the problems
//! that the model still fails, from few variables to many.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};
use tiller_model::train::{Example, Scratch, Trainer, reinforced};
use tiller_model::{Local, Settings};
use tiller_sos::synth::{Conjecture, Data, Target};

const STATE_FILE: &str = "training.safetensors";
/// GRPO takes pairs from here on, which fine-tuning never reaches in an endless list.
const GRPO_FIRST: u64 = 1 << 40;
/// How many batches of problems one step of GRPO may try, to fill a batch with unsolved ones.
const ROUNDS: usize = 4;

#[derive(Debug, thiserror::Error)]
pub enum TrainingError {
    #[error(transparent)]
    Model(#[from] tiller_model::Error),
    #[error("cannot use the folder: {0}")]
    Folder(#[from] io::Error),
    #[error("the folder holds other files: name a new one")]
    Occupied,
    #[error("the folder holds a run with other options or data: repeat those, or name a new one")]
    OtherRun,
}

type Result<T, E = TrainingError> = std::result::Result<T, E>;

/// The model to start from, and what of it is trained.
#[derive(Debug, Serialize)]
pub enum Start {
    Scratch { layers: usize, width: usize },
    Full(String),
    Lora(String),
}

#[derive(Debug, Serialize)]
pub struct Stage {
    pub steps: usize,
    /// Polynomials in each step.
    pub batch: usize,
    pub learning_rate: f64,
}

impl Stage {
    /// It rises over the first twentieth of the steps, and falls over the last two fifths.
    fn rate(&self, step: usize) -> f64 {
        let done = (step as f64 + 0.5) / self.steps as f64;
        self.learning_rate * (20.0 * done).min(2.5 * (1.0 - done)).min(1.0)
    }
}

/// All that the trained model depends on.
#[derive(Debug, Serialize)]
pub struct Plan {
    pub start: Start,
    pub data: Data,
    pub sft: Stage,
    pub grpo: Stage,
    /// Answers that GRPO compares for each polynomial.
    pub group: usize,
    /// The most variables in each part of GRPO, in order. Larger problems make one more part.
    pub curriculum: Vec<usize>,
    pub structure_penalty: bool,
    pub seed: u64,
}

/// An entry for each step that has been taken.
#[derive(Default, Deserialize, Serialize)]
pub struct History {
    pub losses: Vec<f32>,
    /// The mean over all answers, to solved problems too.
    pub rewards: Vec<f32>,
    /// The share of the problems tried that were solved, and so left out.
    pub solved: Vec<f32>,
    /// How many pairs GRPO has looked at.
    drawn: u64,
}

pub struct Training {
    plan: Plan,
    folder: PathBuf,
    model: Local,
    trainer: Trainer,
    /// The parts of the curriculum for which the data has problems.
    parts: Vec<usize>,
    pub history: History,
}

impl Plan {
    fn part(&self, target: &Target) -> usize {
        self.curriculum.partition_point(|&most| most < target.variables())
    }

    fn signature(&self) -> String {
        serde_json::to_string(self).expect("a plan is plain data")
    }
}

impl Training {
    /// Starts the plan in an empty folder, or goes on from the state that it saved there.
    /// `placement` gives the device and the threads.
    pub fn open(plan: Plan, folder: &Path, placement: Settings) -> Result<Self> {
        let folder = std::path::absolute(folder)?;
        fs::create_dir_all(&folder)?;
        let state = folder.join(STATE_FILE);
        let resumes = state.exists();
        if !resumes && fs::read_dir(&folder)?.next().is_some() {
            return Err(TrainingError::Occupied);
        }
        let name = match plan.start {
            Start::Scratch { layers, width } => {
                if !resumes {
                    Scratch { layers, width, pieces: plan.data.pieces(), seed: plan.seed }
                        .write(&folder)?;
                }
                folder.to_string_lossy().into_owned()
            }
            Start::Full(ref name) | Start::Lora(ref name) => name.clone(),
        };
        let model = Local::load_plain(&tiller_prover::for_conjectures(Settings {
            name: Some(name),
            ..placement
        }))?;
        let mut trainer = match plan.start {
            Start::Lora(_) => Trainer::new(&model, 0.0, plan.seed),
            _ => Trainer::full(&model, 0.0),
        }?;
        let (signature, history) =
            if resumes { trainer.restore(&state)? } else { (plan.signature(), History::default()) };
        if signature != plan.signature() {
            return Err(TrainingError::OtherRun);
        }
        let targets = plan.data.sample().filter_map(|pair| pair.target());
        let parts =
            Vec::from_iter(targets.map(|target| plan.part(&target)).collect::<BTreeSet<_>>());
        let training = Self { plan, folder, model, trainer, parts, history };
        training.save()?;
        Ok(training)
    }

    /// Writes the state, and the model as it stands.
    pub fn save(&self) -> Result<()> {
        self.trainer
            .save(&self.folder.join(STATE_FILE), &(self.plan.signature(), &self.history))?;
        Ok(self.trainer.export(&self.folder)?)
    }

    /// The steps of both stages that have been taken.
    pub fn done(&self) -> usize {
        self.history.losses.len() + self.history.rewards.len()
    }

    pub fn step(&mut self) -> Result<()> {
        if self.history.losses.len() < self.plan.sft.steps {
            self.fine_tune()
        } else {
            self.reinforce()
        }
    }

    fn fine_tune(&mut self) -> Result<()> {
        let (step, batch) = (self.history.losses.len(), self.plan.sft.batch);
        let pairs = (step * batch..).take(batch).map(|index| self.plan.data.pair(index as u64));
        let examples =
            pairs.map(|pair| Example::of_text(&self.model, &pair.prompt, &pair.completion));
        let examples: Vec<_> = examples.collect::<Result<_, _>>()?;
        self.trainer.learning_rate = self.plan.sft.rate(step);
        self.history.losses.push(self.trainer.step(&examples)?);
        Ok(())
    }

    /// The next prompts in this part of the curriculum, with their polynomials.
    fn problems(&mut self, part: usize) -> (Vec<String>, Vec<Target>) {
        let all = std::iter::repeat_with(|| {
            self.history.drawn += 1;
            self.plan.data.pair(GRPO_FIRST + self.history.drawn)
        });
        let problems = all.filter_map(|pair| pair.target().map(|target| (pair.prompt, target)));
        problems
            .filter(|(_, target)| self.plan.part(target) == part)
            .take(self.plan.grpo.batch)
            .unzip()
    }

    fn reinforce(&mut self) -> Result<()> {
        let (step, Stage { steps, batch, .. }) = (self.history.rewards.len(), &self.plan.grpo);
        let (part, batch) = (self.parts[step * self.parts.len() / steps], *batch);
        if step == 0 {
            self.trainer.reset_optimizer()?;
        }
        let (mut examples, mut tried, mut unsolved, mut total) = (Vec::new(), 0, 0, 0.0);
        while unsolved < batch && tried < ROUNDS * batch {
            let (prompts, targets) = self.problems(part);
            let seed = self.plan.seed.rotate_left(40) ^ self.history.drawn;
            let groups = self.trainer.rollouts(&self.model, &prompts, self.plan.group, seed)?;
            for (target, group) in targets.iter().zip(groups) {
                let read: Vec<_> =
                    group.iter().map(|answer| Conjecture::read(&answer.text)).collect();
                let reward =
                    |read: &Option<_>| target.reward(read.as_ref(), self.plan.structure_penalty);
                let rewards: Vec<_> = read.iter().map(reward).collect();
                (tried, total) = (tried + 1, total + rewards.iter().sum::<f64>());
                if !target.is_solved_by(&Vec::from_iter(read.into_iter().flatten())) {
                    examples.extend(reinforced(group, &rewards));
                    unsolved += 1;
                }
            }
        }
        if unsolved > 0 {
            self.trainer.learning_rate = self.plan.grpo.rate(step);
            self.trainer.step(&examples)?;
        }
        self.history.rewards.push(total as f32 / (tried * self.plan.group) as f32);
        self.history.solved.push(1.0 - unsolved as f32 / tried as f32);
        Ok(())
    }
}
