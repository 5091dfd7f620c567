//! `tiller model`.

use std::io::read_to_string;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::AtomicBool;

use anyhow::ensure;
use indicatif::{DecimalBytes, ProgressBar, ProgressStyle};
use serde_json::json;
use tiller_model::hub::{Hub, locate};
use tiller_model::steering::read_pairs;
use tiller_model::{
    Engine, Local, MAX_SAMPLES, PRESETS, RECOMMENDED, Request, Settings, Status, Storage,
};

use crate::config::ConfigFile;
use crate::terminal;

#[derive(clap::Args)]
pub struct Arguments {
    /// A hub name, a folder or a GGUF file, in place of the one in the settings
    #[arg(long, global = true, value_name = "NAME")]
    model: Option<String>,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the models that have a preset
    List,
    /// Download a model, or the rest of it, and use it if no model is set
    Pull {
        /// `owner/model` or `owner/model/file.gguf` [default: the one set, or the recommended one]
        name: Option<String>,
        /// Use it even if another model is set
        #[arg(long = "use")]
        replaces: bool,
    },
    /// Print the model's tactics for a goal, without running them
    Ask {
        /// The goal as Lean prints it [default: standard input]
        goal: Option<String>,
        #[command(flatten)]
        sampling: Sampling,
        /// Print one line of JSON for each tactic
        #[arg(long)]
        json: bool,
    },
    /// Check the model on its device against the CPU, and time it
    Check {
        /// Print one line of JSON
        #[arg(long)]
        json: bool,
    },
    /// Time a request for each record's goal, and print its prompt and raw answers as JSON Lines
    Time {
        /// Records, as `tiller steer pairs` prints them [default: only time prefill and decoding]
        records: Option<PathBuf>,
        #[command(flatten)]
        sampling: Sampling,
    },
    /// Write the model as a GGUF file, in Q8_0
    Convert {
        out: PathBuf,
        /// Keep the weights in their own precision
        #[arg(long)]
        exact: bool,
        /// Use about 4 bits a weight
        #[arg(long, conflicts_with = "exact")]
        q4: bool,
    },
}

#[derive(clap::Args)]
struct Sampling {
    /// How many answers to draw
    #[arg(long, default_value_t = 8, value_parser = 1..=MAX_SAMPLES as i64)]
    samples: i64,
    /// Ask for a thought before each tactic
    #[arg(long)]
    thoughts: bool,
    /// What each tactic must start with
    #[arg(long, value_name = "TEXT", default_value = "")]
    typed: String,
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

impl Sampling {
    fn request(&self, goal: String) -> Request {
        let Self { samples, thoughts, ref typed, seed } = *self;
        let (samples, typed) = (samples as usize, typed.clone());
        Request { goal, samples, thoughts, typed, seed, ..Request::default() }
    }
}

fn list() {
    for preset in &PRESETS {
        for name in preset.models {
            let advice = RECOMMENDED.iter().find(|model| model.name == *name).map(|model| {
                format!("{}, recommended for {}", DecimalBytes(model.download_bytes), model.suits)
            });
            let note = if locate(name).is_ok() { Some("on this machine".into()) } else { advice };
            let line = format!("{name:38} {:15} {}", preset.name, note.unwrap_or_default());
            println!("{}", line.trim_end());
        }
    }
}

fn pull(name: &str) -> anyhow::Result<()> {
    let hub = Hub::from_env();
    let download = hub.plan(name)?;
    println!("{name}: {}", DecimalBytes(download.size()));
    let template = "{bar:30} {decimal_bytes} of {decimal_total_bytes}, {eta} left";
    let bar = ProgressBar::new(download.size()).with_style(ProgressStyle::with_template(template)?);
    let folder = download.run(&AtomicBool::new(false), &mut |held| bar.set_position(held));
    bar.finish_and_clear();
    println!("It is in {}.", folder?.display());
    Ok(())
}

fn ask(settings: &Settings, request: &Request, json: bool) -> anyhow::Result<()> {
    ensure!(!request.goal.trim().is_empty(), "the goal is empty: give one such as '⊢ 1 + 1 = 2'");
    Engine::load(settings)?.propose(request, &AtomicBool::new(false), &mut |proposal| {
        match &proposal.thought {
            _ if json => println!("{}", json!(proposal)),
            Some(thought) => println!("-- {thought}\n{}\n", proposal.tactic),
            None => println!("{}\n", proposal.tactic),
        }
    })?;
    Ok(())
}

fn check(settings: &Settings, json: bool) -> anyhow::Result<ExitCode> {
    let spinner = terminal::spinner().with_message("loading the model");
    let model = Local::load(settings)?;
    spinner.set_message("timing it");
    let speed = model.speed()?;
    spinner.set_message("comparing it with the CPU");
    let agreement = model.agreement()?;
    spinner.finish_and_clear();
    let device = model.device_name();
    if json {
        println!("{}", json!({ "device": device, "agreement": agreement, "speed": speed }));
    } else {
        let verdict = if agreement.holds() { "agrees with" } else { "DIFFERS from" };
        println!(
            "On the {device}, the model {verdict} the CPU's reference: KL divergence at most {:.1e}.",
            agreement.divergence
        );
        println!("{:8.0} tokens/s filling a prompt", speed.prefill);
        println!("{:8.0} tokens/s decoding one sample", speed.decode);
        println!("{:8.0} tokens/s decoding 32 samples", speed.batch_decode);
    }
    Ok(ExitCode::from(u8::from(!agreement.holds())))
}

pub fn run(Arguments { model, command }: Arguments, file: &ConfigFile) -> anyhow::Result<ExitCode> {
    let mut settings = file.load()?.model;
    let is_set = settings.is_set();
    settings.name = model.or(settings.name);
    match command {
        Command::List => list(),
        Command::Pull { name, replaces } => {
            let recommended = RECOMMENDED[usize::from(!Status::GPU_BUILD)].name;
            let name = name.or(settings.name).unwrap_or_else(|| recommended.into());
            pull(&name)?;
            if replaces || !is_set {
                file.set_model(&name)?;
                println!("It is now the model in {}.", file.path.display());
                println!("To give it a steering vector, run `tiller steer build`.");
            }
        }
        Command::Ask { goal, sampling, json } => {
            let goal = goal.map_or_else(|| read_to_string(std::io::stdin()), Ok)?;
            ask(&settings, &sampling.request(goal), json)?;
        }
        Command::Check { json } => return check(&settings, json),
        Command::Time { records: None, .. } => {
            println!("{}", json!(Local::load(&settings)?.speed()?))
        }
        Command::Time { records: Some(records), sampling } => {
            let (pairs, model) = (read_pairs(&records)?, Local::load(&settings)?);
            for pair in pairs {
                println!("{}", json!(model.candidates(&sampling.request(pair.goal))?));
            }
        }
        Command::Convert { out, exact, q4 } => {
            let rounded = if q4 { Storage::Q4 } else { Storage::Q8 };
            let storage = if exact { Storage::Exact } else { rounded };
            tiller_model::open(&settings)?.write_gguf(&out, storage)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
