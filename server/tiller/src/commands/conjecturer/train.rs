//! `tiller conjecturer train`.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use tiller_lab::training::{History, Plan, Stage, Start, Training};
use tiller_model::train::ADAPTER_FILE;
use tiller_model::{DeviceKind, Settings};
use tiller_sos::synth::{Data, Pair};

use super::synth::Shape;
use crate::commands::values::named;
use crate::{plot, terminal};

#[derive(clap::Args)]
pub struct Arguments {
    /// Where the model, its plots and the state of its training go
    folder: PathBuf,
    /// A model to start from, by hub name or folder [default: a new one]
    #[arg(long, value_name = "MODEL", conflicts_with_all = ["layers", "width"])]
    from: Option<String>,
    /// Train an adapter in place of all the weights
    #[arg(long, requires = "from")]
    lora: bool,
    /// Blocks of a new model
    #[arg(long, default_value_t = 3)]
    layers: usize,
    /// Width of a new model
    #[arg(long, default_value_t = 96)]
    width: usize,

    /// Steps of supervised fine-tuning
    #[arg(long, default_value_t = 4000)]
    sft_steps: usize,
    /// Pairs in each of those steps
    #[arg(long, default_value_t = 24, value_parser = count)]
    sft_batch: usize,
    /// Its learning rate [default: 0.003 for a new model, 0.0002 for an adapter, else 0.00002]
    #[arg(long, value_parser = rate)]
    sft_rate: Option<f64>,
    /// Steps of GRPO
    #[arg(long, default_value_t = 150)]
    grpo_steps: usize,
    /// Unsolved problems in each of those steps
    #[arg(long, default_value_t = 8, value_parser = count)]
    grpo_batch: usize,
    /// Its learning rate [default: a twentieth of fine-tuning's]
    #[arg(long, value_parser = rate)]
    grpo_rate: Option<f64>,
    /// Answers that are compared for each problem
    #[arg(long, default_value_t = 8, value_parser = clap::value_parser!(u16).range(2..=256))]
    group: u16,
    /// The most variables in each part of GRPO
    #[arg(long, default_value = "5,8,10", value_delimiter = ',')]
    curriculum: Vec<usize>,
    /// Reward accuracy and format alone
    #[arg(long)]
    no_structure_penalty: bool,

    /// The same seed and options give the same model
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// auto, cpu, cuda or metal
    #[arg(long, default_value = "auto", value_parser = named::<DeviceKind>)]
    device: DeviceKind,
    /// [default: one for each physical core]
    #[arg(long)]
    threads: Option<usize>,
    /// Steps from one checkpoint to the next
    #[arg(long, value_name = "STEPS", default_value = "250")]
    save_every: NonZeroUsize,

    /// Pairs as `tiller conjecturer synth` writes them [default: fresh ones for each step]
    #[arg(long, value_name = "FILE", conflicts_with = "Shape")]
    data: Option<PathBuf>,
    #[command(flatten, next_help_heading = "Fresh pairs")]
    shape: Shape,
}

fn count(text: &str) -> Result<usize, &'static str> {
    text.parse()
        .ok()
        .filter(|count| (1..=4096).contains(count))
        .ok_or("give a number from 1 to 4096")
}

fn rate(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|rate| *rate > 0.0 && *rate <= 1.0)
        .ok_or("give a number above 0, up to 1")
}

fn read_pairs(path: &Path) -> anyhow::Result<Data> {
    let mut pairs = Vec::new();
    for (number, line) in (1..).zip(BufReader::new(File::open(path)?).lines()) {
        let line = line?;
        let line = line.trim_start_matches('\u{feff}').trim();
        if !line.is_empty() {
            let pair: Pair =
                serde_json::from_str(line).with_context(|| format!("line {number}"))?;
            ensure!(
                pair.target().is_some() && !pair.completion.is_empty(),
                "line {number} is not a pair as `tiller conjecturer synth` writes them"
            );
            pairs.push(pair);
        }
    }
    ensure!(!pairs.is_empty(), "it holds no pair");
    Ok(Data::Listed(pairs))
}

fn mean(values: &[f32]) -> f64 {
    values.iter().copied().map(f64::from).sum::<f64>() / values.len() as f64
}

fn summary(History { losses, rewards, solved, .. }: &History) -> String {
    let lately = |values: &[f32]| mean(&values[values.len().saturating_sub(20)..]);
    if rewards.is_empty() {
        format!("fine-tuning, loss {:.3}", lately(losses))
    } else {
        format!("GRPO, reward {:.3}, {:.0}% solved", lately(rewards), 100.0 * lately(solved))
    }
}

fn draw(History { losses, rewards, solved, .. }: &History, folder: &Path) -> anyhow::Result<()> {
    let series = |name: &str, values: &[f32]| {
        let run = values.len().div_ceil(100);
        let points = values
            .chunks(run)
            .enumerate()
            .map(|(i, part)| ((i * run + part.len()) as f64, mean(part)));
        (name.to_owned(), points.collect())
    };
    if !losses.is_empty() {
        let lines = [series("loss", losses)];
        plot::lines(
            &folder.join("loss.svg"),
            "Fine-tuning",
            "step",
            "nats for each token",
            &lines,
        )?;
    }
    if !rewards.is_empty() {
        let lines = [series("reward", rewards), series("share solved", solved)];
        plot::lines(&folder.join("reward.svg"), "GRPO", "step", "mean", &lines)?;
    }
    Ok(())
}

pub fn run(arguments: Arguments) -> anyhow::Result<()> {
    let Arguments { folder, layers, width, seed, device, threads, .. } = arguments;
    let data = match arguments.data {
        Some(path) => {
            read_pairs(&path).with_context(|| format!("cannot use {}", path.display()))?
        }
        None => Data::Synthetic(arguments.shape.recipe(seed)?),
    };
    let quoted = |path: &Path| {
        std::path::absolute(path).map(|path| toml::Value::from(&*path.to_string_lossy()))
    };
    let usage = match arguments.from.as_deref().filter(|_| arguments.lora) {
        Some(base) => format!(
            "name = {}\nadapter = {}",
            toml::Value::from(base),
            quoted(&folder.join(ADAPTER_FILE))?
        ),
        None => format!("name = {}", quoted(&folder)?),
    };
    let (start, usual_rate) = match arguments.from {
        None => (Start::Scratch { layers, width }, 3e-3),
        Some(name) if arguments.lora => (Start::Lora(name), 2e-4),
        Some(name) => (Start::Full(name), 2e-5),
    };
    let learning_rate = arguments.sft_rate.unwrap_or(usual_rate);
    let sft = Stage { steps: arguments.sft_steps, batch: arguments.sft_batch, learning_rate };
    let learning_rate = arguments.grpo_rate.unwrap_or(learning_rate / 20.0);
    let grpo = Stage { steps: arguments.grpo_steps, batch: arguments.grpo_batch, learning_rate };
    let (steps, curriculum) = (sft.steps.saturating_add(grpo.steps), arguments.curriculum);
    ensure!(curriculum.is_sorted(), "the curriculum must go from few variables to many");
    let (group, structure_penalty) = (arguments.group.into(), !arguments.no_structure_penalty);
    let plan = Plan { start, data, sft, grpo, group, curriculum, structure_penalty, seed };

    let train = || {
        let mut training =
            Training::open(plan, &folder, Settings { device, threads, ..<_>::default() })?;
        let bar = terminal::bar(steps);
        while training.done() < steps {
            training.step()?;
            let (done, summary) = (training.done(), summary(&training.history));
            if done % arguments.save_every == 0 || done == steps {
                training.save()?;
                draw(&training.history, &folder)?;
                bar.suspend(|| eprintln!("saved step {done} of {steps}: {summary}"));
            }
            bar.set_position(done as u64);
            bar.set_message(summary);
        }
        anyhow::Ok(())
    };
    train().with_context(|| format!("cannot train in {}", folder.display()))?;
    println!("[conjecturer.model]\n{usage}");
    Ok(())
}
