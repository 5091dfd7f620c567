//! `tiller steer`.

mod report;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::ensure;
use tiller_lab::steering::{Condition, STRENGTHS, Split, Study, Training, Watch, with_goals};
use tiller_model::steering::{Choice, Pair, Vector, read_pairs};
use tiller_model::{Settings, Storage};
use tiller_prover::Prover;

use crate::config::Config;
use crate::terminal;

#[derive(clap::Args)]
pub struct Arguments {
    /// A hub name, a folder or a GGUF file, in place of the one in the settings
    #[arg(long, global = true, value_name = "NAME")]
    model: Option<String>,
    /// The vector's file, in place of the one that is kept for the model
    #[arg(long, global = true, value_name = "FILE")]
    vector: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Build the model's vector, and choose its default on held-out goals
    Build {
        /// Records with thoughts, plain or Lean-STaR's [default: the bundled pairs]
        #[arg(long, value_name = "FILE")]
        pairs: Option<PathBuf>,
        /// Leave the vector off, without trying it on held-out goals
        #[arg(long)]
        no_sweep: bool,
        #[command(flatten)]
        held_out: HeldOut,
    },
    /// Print the vector's default, and each block's cosine similarity and norm
    Inspect {
        /// Plot the cosine similarity by block, as SVG
        #[arg(long, value_name = "FILE")]
        plot: Option<PathBuf>,
    },
    /// Score early, middle and late blocks at several strengths
    Sweep {
        #[arg(long, value_delimiter = ',', allow_hyphen_values = true, default_values_t = STRENGTHS)]
        strengths: Vec<f32>,
        /// Choose the vector's default again, from this sweep
        #[arg(long)]
        save: bool,
        #[command(flatten)]
        held_out: HeldOut,
    },
    /// Train the LoRA baseline on the pairs
    Lora {
        /// The adapter's file
        out: PathBuf,
        /// Records with thoughts, plain or Lean-STaR's [default: the bundled pairs]
        #[arg(long, value_name = "FILE")]
        pairs: Option<PathBuf>,
        /// Use at most this many pairs
        #[arg(long, value_name = "N")]
        limit: Option<NonZeroUsize>,
        #[arg(long, default_value = "3")]
        epochs: NonZeroUsize,
        #[arg(long, default_value_t = 2e-5, value_name = "RATE")]
        learning_rate: f64,
    },
    /// Compare no steering, a random vector, the vector and an adapter, on other held-out goals
    Compare {
        /// What `tiller steer lora` wrote
        #[arg(long, value_name = "FILE")]
        adapter: Option<PathBuf>,
        /// Ask for a thought before each tactic
        #[arg(long)]
        thoughts: bool,
        /// Print one line of JSON for each
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        setting: Setting,
        #[command(flatten)]
        held_out: HeldOut,
    },
    /// Write a control vector for llama.cpp, or a checkpoint with the steering in its biases
    Export {
        out: PathBuf,
        /// Write the whole model: a Q8_0 file if OUT ends in .gguf, and else a folder
        #[arg(long)]
        checkpoint: bool,
        #[command(flatten)]
        setting: Setting,
    },
    /// Print the bundled pairs, with Lean's goals, as JSON Lines
    Pairs,
}

#[derive(clap::Args)]
struct HeldOut {
    /// Held-out records, each with its `source` [default: bundled ones]
    #[arg(long, value_name = "FILE")]
    goals: Option<PathBuf>,
    /// Use at most this many pairs, and this many goals
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
}

#[derive(clap::Args)]
struct Setting {
    /// [default: the one in use, or if that is 0 the best on held-out goals]
    #[arg(long, allow_negative_numbers = true)]
    strength: Option<f32>,
}

impl Setting {
    /// The model's vector, with a choice that steers.
    fn vector(&self, settings: &Settings) -> anyhow::Result<Vector> {
        let mut vector = Vector::find(&tiller_model::open(settings)?, settings)?;
        let Choice { strength, .. } = &mut vector.choice;
        let usual = if *strength == 0.0 { vector.best_strength } else { *strength };
        *strength = self.strength.unwrap_or(usual);
        Ok(vector)
    }
}

/// Reads records, in the current folder's Lean.
struct Reader<'a> {
    prover: &'a Prover,
    folder: &'a Path,
    watch: Watch<'a>,
}

impl Reader<'_> {
    async fn pairs(
        &self,
        file: Option<&Path>,
        split: Split,
        limit: Option<NonZeroUsize>,
    ) -> anyhow::Result<Vec<Pair>> {
        let all = file.map_or_else(|| Ok(split.pairs()), read_pairs)?;
        ensure!(
            split == Split::Training || all.iter().all(|pair| pair.source.is_some()),
            "Lean cannot judge a held-out goal without its file: give each record a `source`"
        );
        // Evenly spaced, since neighbouring records are alike.
        let count = limit.map_or(all.len(), |limit| all.len().min(limit.get()));
        let chosen = (0..count).map(|index| all[index * all.len() / count].clone()).collect();
        Ok(with_goals(self.prover, self.folder, chosen, self.watch).await?)
    }

    async fn goals(&self, held_out: &HeldOut, split: Split) -> anyhow::Result<Vec<Pair>> {
        self.pairs(held_out.goals.as_deref(), split, held_out.limit).await
    }
}

fn export(settings: &Settings, vector: &Vector, out: &Path, whole: bool) -> anyhow::Result<String> {
    let checkpoint = tiller_model::open(settings)?;
    if !whole {
        vector.applied()?.save(out)?;
    } else if out.extension().is_some_and(|extension| extension == "gguf") {
        checkpoint.folded(&vector.steering(vector.choice)?)?.write_gguf(out, Storage::Q8)?;
    } else {
        checkpoint.folded(&vector.steering(vector.choice)?)?.write_folder(out)?;
    }
    Ok(format!("{} steers {}.\n", out.display(), vector.choice))
}

/// Does the work, and returns what to print once the progress line is gone.
async fn execute(command: Command, reader: Reader<'_>) -> anyhow::Result<String> {
    let settings = &reader.prover.settings().model;
    let study = || Study::open(reader.prover, reader.folder, reader.watch);
    let stored = || Vector::find(&tiller_model::open(settings)?, settings);
    Ok(match command {
        Command::Build { pairs, no_sweep, held_out } => {
            let study = study().await?;
            let pairs = reader.pairs(pairs.as_deref(), Split::Training, held_out.limit).await?;
            let goals = if no_sweep {
                None
            } else {
                Some(reader.goals(&held_out, Split::Validation).await?)
            };
            let (mut vector, mut table) = (study.build(&pairs).await?, String::new());
            if let Some(goals) = goals {
                let sweep = study.choose(&mut vector, &goals, &STRENGTHS).await?;
                table = report::sweep(&sweep, goals.len()) + "\n";
            }
            let path = study.store(&vector)?;
            format!("{table}{}It is in {}.\n", report::summary(&vector), path.display())
        }
        Command::Inspect { plot } => report::inspect(&stored()?, plot.as_deref())?,
        Command::Sweep { strengths, save, held_out } => {
            let (mut vector, study) = (stored()?, study().await?);
            let goals = reader.goals(&held_out, Split::Validation).await?;
            let sweep = study.choose(&mut vector, &goals, &strengths).await?;
            let mut text = report::sweep(&sweep, goals.len());
            if save {
                study.store(&vector)?;
                text += &format!("\n{}", report::summary(&vector));
            }
            text
        }
        Command::Lora { out, pairs, limit, epochs, learning_rate } => {
            ensure!(learning_rate > 0.0 && learning_rate < 1.0, "give a learning rate in (0, 1)");
            let study = study().await?;
            let pairs = reader.pairs(pairs.as_deref(), Split::Training, limit).await?;
            let training = Training { epochs: epochs.get(), learning_rate };
            let losses = study.train(&pairs, training, &out).await?;
            let (count, out) = (pairs.len(), out.display());
            format!(
                "Mean loss by epoch, on {count} pairs: {losses:.3?}\nThe adapter is in {out}.\n"
            )
        }
        Command::Compare { adapter, thoughts, json, setting, held_out } => {
            let (vector, study) = (setting.vector(settings)?, study().await?);
            let steered = |vector: &Vector| -> anyhow::Result<_> {
                Ok(Condition { steering: vector.steering(vector.choice)?, adapter: None })
            };
            let mut conditions =
                vec![Condition::default(), steered(&vector.randomised(0))?, steered(&vector)?];
            if let Some(path) = adapter.as_ref().or(settings.adapter.as_ref()) {
                let adapter = Some(study.adapter(path).await?);
                conditions.push(Condition { adapter, ..Condition::default() });
            }
            let goals = reader.goals(&held_out, Split::Test).await?;
            let scores = study.score(conditions, &goals, thoughts).await?;
            report::comparison(&scores, vector.choice, goals.len(), json)
        }
        Command::Export { out, checkpoint, setting } => {
            export(settings, &setting.vector(settings)?, &out, checkpoint)?
        }
        Command::Pairs => {
            let mut text = String::new();
            for split in [Split::Training, Split::Validation, Split::Test] {
                text += &report::records(&reader.pairs(None, split, None).await?, split);
            }
            text
        }
    })
}

pub async fn run(arguments: Arguments, mut config: Config) -> anyhow::Result<()> {
    config.model.name = arguments.model.or(config.model.name);
    config.model.vector = arguments.vector.or(config.model.vector);
    let (prover, folder) = (Prover::new(config), std::env::current_dir()?);
    let spinner = terminal::spinner();
    let watch = |doing| spinner.set_message(doing);
    let reader = Reader { prover: &prover, folder: &folder, watch: &watch };
    let text = execute(arguments.command, reader).await;
    spinner.finish_and_clear();
    print!("{}", text?);
    Ok(())
}
