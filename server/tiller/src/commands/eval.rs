//! `tiller eval`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::ValueEnum;
use indicatif::ProgressBar;
use serde_json::json;
use tiller_lab::eval::{self, Journal, Run, Summary, read_set};
use tiller_prover::{Method, Prover, Strategy, Task};

use crate::config::Config;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Try every theorem of a set, or go on where an earlier run stopped
    Run(Arguments),
    /// Print pass rates, proof lengths and use of `have`, and compare runs with the first
    Report {
        #[arg(required = true, value_name = "FOLDER")]
        runs: Vec<PathBuf>,
        /// Plot the pass rate against time, as SVG
        #[arg(long, value_name = "FILE")]
        plot: Option<PathBuf>,
    },
}

#[derive(Clone, Copy, ValueEnum)]
enum Decoding {
    BestFirst,
    Sampling,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// A Lean file, a folder of them, or JSON Lines
    set: PathBuf,
    /// The folder for the results, which all shards share
    #[arg(long, value_name = "FOLDER")]
    out: PathBuf,
    /// The Lake project whose Lean and libraries are used
    #[arg(long, value_name = "FOLDER", default_value = ".")]
    project: PathBuf,
    /// Imports and options, for records that have no `header`
    #[arg(long, value_name = "TEXT", default_value = "")]
    header: String,
    /// Take every n-th problem, starting at the i-th, counted from 0
    #[arg(long, value_name = "i/n", default_value = "0/1", value_parser = shard)]
    shard: (usize, usize),
    /// Seconds for each problem
    #[arg(long, value_name = "SECONDS", value_parser = super::values::seconds)]
    timeout: Option<Duration>,
    #[arg(long)]
    strategy: Option<Decoding>,
    /// How often one attempt may ask the model
    #[arg(short = 'N', long)]
    expansions: Option<usize>,
    /// Attempts for each problem
    #[arg(short = 'K', long)]
    attempts: Option<usize>,
    /// Tactics that the model draws at a time
    #[arg(short = 'S', long)]
    samples: Option<usize>,
    /// The steering vector's strength; 0 is unsteered
    #[arg(long, allow_negative_numbers = true)]
    strength: Option<f32>,
    /// Use the model's tactics alone
    #[arg(long)]
    model_only: bool,
}

fn shard(text: &str) -> Result<(usize, usize), &'static str> {
    let parts = text.split_once('/').and_then(|(i, n)| Some((i.parse().ok()?, n.parse().ok()?)));
    parts.filter(|(i, n)| i < n).ok_or("give i/n, with i from 0 to n - 1")
}

impl Arguments {
    fn configured(&self, mut config: Config) -> Config {
        let search = &mut config.search;
        search.strategy = self.strategy.map_or(search.strategy, |decoding| match decoding {
            Decoding::BestFirst => Strategy::BestFirst,
            Decoding::Sampling => Strategy::Sampling,
        });
        search.expansions = self.expansions.unwrap_or(search.expansions);
        search.attempts = self.attempts.unwrap_or(search.attempts);
        search.samples = self.samples.unwrap_or(search.samples);
        search.builtin &= !self.model_only;
        config.model.strength = self.strength.or(config.model.strength);
        config
    }
}

async fn evaluate(arguments: Arguments, config: &Config) -> anyhow::Result<()> {
    let config = arguments.configured(config.clone());
    let needs_model = !config.search.builtin || config.search.strategy == Strategy::Sampling;
    anyhow::ensure!(
        config.model.is_set() || !needs_model,
        "sampling and --model-only need a model: name one under [model] in the configuration"
    );
    let (index, count) = arguments.shard;
    let problems = read_set(&arguments.set, &arguments.project, &arguments.header)?;
    // A server's address may change between jobs, and may hold a secret.
    let model = tiller_model::Settings { server: None, ..config.model.clone() };
    let timeout = arguments.timeout.map(|timeout| timeout.as_secs_f64());
    let settings = json!({ "search": config.search, "model": model, "timeout": timeout });
    let (mut journal, done) =
        Journal::open(&arguments.out, &format!("shard-{index}-of-{count}"), &settings)?;
    let own = problems.iter().skip(index).step_by(count);
    let open: Vec<_> = own.filter(|problem| !done.records.contains_key(&problem.id)).collect();
    let task = Task { method: Method::Any, timeout: arguments.timeout, informal: None };
    let (prover, bar) = (Prover::new(config), ProgressBar::new(open.len() as u64));
    for problem in bar.wrap_iter(open.into_iter()) {
        journal.append(&eval::evaluate(&prover, problem, &task).await?)?;
    }
    bar.finish_and_clear();
    report(&[arguments.out], None)
}

/// The bands of proof length, by their last length.
const BANDS: [(usize, &str); 5] =
    [(5, "1-5"), (10, "6-10"), (15, "11-15"), (30, "16-30"), (usize::MAX, "over 30")];

fn describe(name: &str, summary: &Summary) {
    let Summary { problems, lengths, proofs_with_have, times } = summary;
    let proved = lengths.len();
    println!(
        "{name}: {proved}/{problems} proved ({:.1}%)",
        100.0 * proved as f64 / *problems as f64
    );
    if proved == 0 {
        return;
    }
    let band = |length: &usize| BANDS.iter().position(|(last, _)| length <= last);
    let counts = BANDS.iter().enumerate().map(|(i, (_, label))| {
        format!("{label}: {}", lengths.iter().filter(|length| band(length) == Some(i)).count())
    });
    let mean = lengths.iter().sum::<usize>() as f64 / proved as f64;
    println!("  steps: mean {mean:.1}; {}", counts.collect::<Vec<_>>().join(", "));
    println!("  proofs with `have`: {proofs_with_have}");
    println!("  median time: {:.2} s", times[proved / 2]);
}

fn report(folders: &[PathBuf], plot: Option<&Path>) -> anyhow::Result<()> {
    let runs = folders.iter().map(|folder| Run::read(folder)).collect::<Result<Vec<_>, _>>()?;
    let mut curves = Vec::new();
    for (i, (folder, run)) in folders.iter().zip(&runs).enumerate() {
        let (name, summary) = (folder.display().to_string(), run.summary());
        describe(&name, &summary);
        if i > 0 {
            for (word, ids) in
                [("gained", run.gains_over(&runs[0])), ("lost", runs[0].gains_over(run))]
            {
                println!(
                    "  {word} against {}: {} {}",
                    folders[0].display(),
                    ids.len(),
                    ids.join(" ")
                );
            }
        }
        let rate = |proved: usize| 100.0 * proved as f64 / summary.problems as f64;
        let stairs = summary
            .times
            .iter()
            .enumerate()
            .flat_map(|(i, &time)| [(time, rate(i)), (time, rate(i + 1))]);
        curves.push((name, stairs.collect()));
    }
    plot.map_or(Ok(()), |path| {
        crate::plot::lines(path, "Pass rate", "seconds for each problem", "% proved", &curves)
    })
}

pub async fn run(command: Command, config: &Config) -> anyhow::Result<()> {
    match command {
        Command::Run(arguments) => evaluate(arguments, config).await,
        Command::Report { runs, plot } => report(&runs, plot.as_deref()),
    }
}
