//! `tiller prove`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use indicatif::ProgressBar;
use serde::Serialize;
use tiller_prover::conjecturer::Origin;
use tiller_prover::{Filling, Method, Outcome, Progress, Prover, Report, Task};

use walkdir::{DirEntry, WalkDir};

use crate::config::Config;
use crate::{save, terminal};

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
    #[arg(long, value_parser = super::conjecturer::named::<Origin>)]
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

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..=1e6).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("give a number of seconds from 0.001 to 1000000")
}

#[derive(Serialize)]
struct Line<'a> {
    name: &'a str,
    line: usize,
    status: &'static str,
    proof: Option<&'a str>,
    seconds: f64,
    file: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
    /// Of a certificate.
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<Origin>,
    /// A text with or on `sorry`, which is never written.
    #[serde(skip_serializing_if = "Option::is_none")]
    partial: Option<&'a str>,
}

impl<'a> Line<'a> {
    fn new(file: &'a str, line: usize, report: &'a Report) -> Self {
        let (status, proof, message, partial) = match &report.outcome {
            Ok(Outcome::Proved(proof)) => ("proved", Some(proof.text.as_str()), None, None),
            Ok(Outcome::Counterexample(point)) => {
                ("counterexample", None, Some(point.clone()), None)
            }
            Ok(Outcome::Unknown { reason, draft }) => (
                "unknown",
                None,
                Some(reason.clone()),
                draft.as_ref().map(|draft| draft.text.as_str()),
            ),
            Err(error) => ("error", None, Some(error.to_string()), None),
        };
        let source =
            if let Ok(Outcome::Proved(proof)) = &report.outcome { proof.origin } else { None };
        let seconds = report.time.as_micros() as f64 / 1e6;
        Self { name: &report.name, line, status, proof, seconds, file, message, source, partial }
    }
}

/// Hidden folders, such as `.lake`, hold other people's files.
fn lean_files(path: &Path) -> anyhow::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let is_own = |entry: &DirEntry| {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        entry.depth() == 0 || !is_hidden && !entry.path().ends_with(crate::vendor::FOLDER)
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_own) {
        let file = entry?.into_path();
        if file.extension() == Some("lean".as_ref()) && file.is_file() {
            files.push(file);
        }
    }
    ensure!(!files.is_empty(), "{} holds no Lean file", path.display());
    Ok(files)
}

struct Run {
    arguments: Arguments,
    prover: Prover,
    task: Task,
    bar: ProgressBar,
    tried: usize,
    left: usize,
}

impl Run {
    fn print(&self, text: &str) -> std::io::Result<()> {
        self.bar.suspend(|| std::io::stdout().write_all(text.as_bytes()))
    }

    async fn prove_file(&mut self, file: &Path) -> anyhow::Result<()> {
        let shown = file.display().to_string();
        let text = std::fs::read_to_string(file).with_context(|| {
            format!("cannot read {shown}: give the path of a Lean file in UTF-8")
        })?;
        let bar = self.bar.clone();
        let progress = |progress| match progress {
            Progress::ModelFailed(_) => bar.suspend(|| eprintln!("tiller: {progress}")),
            _ => bar.set_message(format!("{shown}: {progress}")),
        };
        let (mut filling, mut saved) = (Filling::new(file, &text), text.clone());
        bar.inc_length(filling.remaining() as u64);
        while let Some((line, report)) = filling.next(&self.prover, &self.task, &progress).await {
            match &report.outcome {
                Err(error) if error.concerns_file() => bail!("{shown}: {error}"),
                Err(error) if !error.is_refusal() => {}
                _ => self.tried += 1,
            }
            // Each proof is saved as it comes, so that an interrupted run keeps what it found.
            if self.arguments.write && filling.text() != saved {
                let written = save::replace(file, &saved, filling.text());
                written
                    .with_context(|| format!("cannot write {shown}"))
                    .inspect_err(|_| self.tried -= 1)?;
                filling.text().clone_into(&mut saved);
            }
            let answer = Line::new(&shown, line, &report);
            self.left += usize::from(answer.proof.is_none());
            bar.inc(1);
            if self.arguments.json {
                self.print(&(serde_json::to_string(&answer)? + "\n"))?;
            } else {
                let by = if answer.source == Some(Origin::Model) { " by the model" } else { "" };
                let message =
                    answer.message.unwrap_or(format!("proved{by} in {:.2} s", answer.seconds));
                bar.suspend(|| eprintln!("{shown}:{line}: {}: {message}", answer.name));
            }
        }
        if !self.arguments.write && !self.arguments.json {
            self.print(&terminal::diff(&shown, &text, filling.text()))?;
        }
        Ok(())
    }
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
    let (prover, bar) = (Prover::new(config.clone()), terminal::bar(0));
    let mut run = Run { arguments, prover, task, bar, tried: 0, left: 0 };
    for file in files.concat() {
        if let Err(error) = run.prove_file(&file).await {
            run.bar.suspend(|| eprintln!("tiller: {error:#}"));
            run.left += 1;
        }
        run.prover.close(&file);
    }
    if run.left + run.tried == 0 {
        run.bar.suspend(|| eprintln!("tiller: there is no `sorry` to prove"));
    }
    Ok(ExitCode::from(match (run.left, run.tried) {
        (0, _) => 0,
        (_, 0) => 2,
        _ => 1,
    }))
}
