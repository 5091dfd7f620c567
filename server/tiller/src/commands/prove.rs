//! `tiller prove`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Context;
use serde::Serialize;
use tiller_prover::{Filling, Method, Outcome, Progress, Prover, Report, Task};

use crate::config::Config;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Only {
    /// Sum-of-squares certificates
    Sos,
    /// Proof search
    Search,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// Use one method alone
    #[arg(long)]
    only: Option<Only>,
    /// Put the proofs into the file, in place of printing a diff
    #[arg(long)]
    write: bool,
    /// Print one line of JSON for each `sorry`
    #[arg(long)]
    json: bool,
    /// Seconds for each goal [default: 30, or as configured]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    #[arg(value_name = "FILE.lean")]
    file: PathBuf,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
    /// A text with or on `sorry`, which is never written.
    #[serde(skip_serializing_if = "Option::is_none")]
    partial: Option<&'a str>,
}

impl<'a> Line<'a> {
    fn new(line: usize, report: &'a Report) -> Self {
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
        let seconds = report.time.as_micros() as f64 / 1e6;
        Self { name: &report.name, line, status, proof, seconds, message, partial }
    }
}

pub async fn run(arguments: Arguments, config: &Config) -> anyhow::Result<ExitCode> {
    let Arguments { only, write, json, timeout, file } = arguments;
    let shown = file.display().to_string();
    let text = std::fs::read_to_string(&file)
        .with_context(|| format!("cannot read {shown}: give the path of a Lean file in UTF-8"))?;
    let method = match only {
        None => Method::Any,
        Some(Only::Sos) => Method::Certificate,
        Some(Only::Search) => Method::Search,
    };
    let (prover, task) = (Prover::new(config.clone()), Task { method, timeout, informal: None });
    let progress = |progress| {
        if let Progress::ModelFailed(_) = progress {
            eprintln!("tiller: {progress}");
        }
    };
    let mut filling = Filling::new(&file, &text);
    let (mut tried, mut left) = (0, 0);
    while let Some((line, report)) = filling.next(&prover, &task, &progress).await {
        match &report.outcome {
            Err(error) if error.concerns_file() && tried == 0 => anyhow::bail!("{shown}: {error}"),
            Err(error) if !error.is_refusal() => {}
            _ => tried += 1,
        }
        let answer = Line::new(line, &report);
        left += usize::from(answer.proof.is_none());
        if json {
            println!("{}", serde_json::to_string(&answer)?);
        } else {
            let message = answer.message.unwrap_or(format!("proved in {:.2} s", answer.seconds));
            eprintln!("{shown}:{line}: {}: {message}", answer.name);
        }
    }
    if write && filling.text() != text {
        crate::save::replace(&file, &text, filling.text())
            .with_context(|| format!("cannot write {shown}"))?;
    } else if !json {
        print!(
            "{}",
            similar::TextDiff::from_lines(text.as_str(), filling.text())
                .unified_diff()
                .header(&shown, &shown)
        );
    }
    Ok(ExitCode::from(if left == 0 {
        0
    } else if tried > 0 {
        1
    } else {
        2
    }))
}
