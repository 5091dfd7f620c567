//! `tiller prove`.

mod line;
mod run;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{bail, ensure};
use run::Run;
use tiller_prover::{Method, Origin, Prover, Task};

use super::values::{named, seconds};
use crate::config::Config;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Only {
    /// Sum-of-squares certificates
    Sos,
    /// Proof search
    Search,
}

#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 all proved, 1 some goals left, 2 no goal could be tried.")]
pub struct Arguments {
    /// Use one method alone
    #[arg(long)]
    only: Option<Only>,
    /// Use certificates from one source alone: numerical or model
    #[arg(long, value_parser = named::<Origin>)]
    source: Option<Origin>,
    /// Put the proofs into the file, in place of printing a diff
    #[arg(long)]
    write: bool,
    /// Print one line of JSON for each `sorry`
    #[arg(long)]
    json: bool,
    /// Seconds for each goal [default: 30, or as configured]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Lean files, or folders to look through for them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

fn lean_files(path: &Path) -> anyhow::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let files: Vec<_> = tiller_lean::lean_files(path).collect::<Result<_, _>>()?;
    ensure!(!files.is_empty(), "{} holds no Lean file", path.display());
    Ok(files)
}

pub async fn run(arguments: Arguments, config: &Config) -> anyhow::Result<ExitCode> {
    let files =
        arguments.paths.iter().map(|path| lean_files(path)).collect::<Result<Vec<_>, _>>()?;
    let method = match (arguments.only, arguments.source) {
        (None, None) => Method::Any,
        (Some(Only::Sos), None) => Method::Certificate,
        (Some(Only::Search), None) => Method::Search,
        (Some(Only::Search), Some(_)) => {
            bail!("`--source` is for certificates: drop `--only search`")
        }
        (_, Some(origin)) => Method::CertificateFrom(origin),
    };
    let task = Task { method, timeout: arguments.timeout, informal: None };
    let Arguments { write, json, .. } = arguments;
    let mut run = Run::new(Prover::new(config.clone()), task, write, json);
    run.prove_all(files.concat()).await;
    Ok(ExitCode::from(match (run.left, run.tried) {
        (0, _) => 0,
        (_, 0) => 2,
        _ => 1,
    }))
}
