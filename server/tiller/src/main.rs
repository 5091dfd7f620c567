//! The command line and the language server: two thin fronts on `tiller-prover`.

mod commands;
mod config;
mod lakefile;
mod lsp;
mod plot;
mod save;
mod terminal;
mod vendor;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// The proving companion for Lean 4: nothing is offered as a proof until Lean has accepted it.
#[derive(Parser)]
#[command(
    name = "tiller",
    version,
    after_help = "\
To start, in a Lake project:
  tiller init
  tiller prove --write FILE.lean"
)]
struct Arguments {
    /// The configuration file [default: tiller/config.toml in the user's configuration folder]
    #[arg(long, global = true, env = "TILLER_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,
    /// What to log to standard error, as in `debug` or `tiller_prover=trace`
    #[arg(long, global = true, env = "TILLER_LOG", default_value = "tiller_lean=info,warn")]
    log: Targets,
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> anyhow::Result<ExitCode> {
    let Arguments { config, log, command } = Arguments::parse();
    let format = tracing_subscriber::fmt::layer().without_time().with_target(false);
    tracing_subscriber::registry().with(format.with_writer(std::io::stderr)).with(log).init();
    let runtime = tokio::runtime::Runtime::new()?;
    let ended = runtime.block_on(async {
        command.run(config::ConfigFile::new(config)?, Arguments::command).await
    });
    // A model that is still loading must not hold up the exit.
    runtime.shutdown_background();
    Ok(ended.unwrap_or_else(|error| {
        eprintln!("tiller: {error:#}");
        ExitCode::from(2)
    }))
}
