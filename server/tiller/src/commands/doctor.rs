//! `tiller doctor`.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use console::style;
use serde::Serialize;
use tiller_lean::{Project, Toolchain, library};
use tiller_model::{RECOMMENDED, Settings, Status};

use crate::config::ConfigFile;
use crate::{terminal, vendor};

#[derive(clap::Args)]
pub struct Arguments {
    /// Print one line of JSON for each check
    #[arg(long)]
    json: bool,
    /// A folder of the project
    #[arg(default_value = ".", value_parser = super::values::existing)]
    folder: PathBuf,
}

#[derive(Serialize, PartialEq)]
#[serde(tag = "status", content = "message", rename_all = "lowercase")]
enum Finding {
    Ok(String),
    /// tiller works without it.
    Note(String),
    Error(String),
}

#[derive(Serialize)]
struct Check {
    subject: &'static str,
    #[serde(flatten)]
    finding: Finding,
}

fn failure(error: impl Display) -> Finding {
    Finding::Error(format!("{error:#}"))
}

fn library_of(project: &Project) -> Finding {
    if !project.requires_tiller() {
        Finding::Note("not in this project, so proofs use stock tactics: run `tiller init`".into())
    } else if vendor::is_outdated(project) {
        Finding::Error(format!(
            "{} is from another version: run `tiller init`",
            tiller_lean::VENDOR_FOLDER
        ))
    } else {
        Finding::Ok("the project requires it".into())
    }
}

async fn lean_checks(folder: &Path) -> Vec<(&'static str, Finding)> {
    let project = Project::find(folder);
    let mut checks = match Toolchain::find(project.as_ref().map_or(folder, |p| &p.root)).await {
        Err(error) => vec![("Lean", failure(error))],
        Ok(toolchain) => {
            library::forget_failure(&toolchain);
            let worker = library::worker_program(&toolchain, || ()).await;
            vec![
                (
                    "Lean",
                    Finding::Ok(format!("{} in {}", toolchain.version, toolchain.prefix.display())),
                ),
                (
                    "worker",
                    worker.map_or_else(failure, |path| Finding::Ok(path.display().to_string())),
                ),
            ]
        }
    };
    match project {
        None => checks.push((
            "project",
            Finding::Note(
                "none, so files can import only Lean's own library: `lake new` makes one".into(),
            ),
        )),
        Some(project) => {
            let root = Finding::Ok(project.root.display().to_string());
            checks.push((
                "project",
                project.require_dependencies().await.map_or_else(failure, |()| root),
            ));
            checks.push(("library", library_of(&project)));
        }
    }
    checks
}

fn model_checks(settings: &Settings) -> Vec<(&'static str, Finding)> {
    let gpu = |device: Option<&str>| match device {
        _ if !Status::GPU_BUILD => Finding::Note(
            "not used: build tiller with `--features cuda` or `--features metal`".into(),
        ),
        Some("CPU") => Finding::Note("not used: check its driver, and `model.device`".into()),
        Some(device) => Finding::Ok(device.into()),
        None => Finding::Ok("this build can use one, for a local model".into()),
    };
    if !settings.is_set() {
        let remedy =
            format!("none is needed; to add one, `tiller model pull {}`", RECOMMENDED[0].name);
        return vec![("model", Finding::Note(remedy)), ("GPU", gpu(None))];
    }
    match Status::of(settings) {
        Err(error) => vec![("model", failure(error)), ("GPU", gpu(None))],
        Ok(Status::Remote { url, preset }) => {
            vec![(
                "model",
                Finding::Ok(format!("served at {url} (not contacted), preset {preset}")),
            )]
        }
        Ok(Status::Local { path, preset, device, vector }) => {
            let vector = match vector {
                Some(_) => Finding::Ok("one fits this model".into()),
                None => Finding::Note(
                    "none, so the model is not steered: run `tiller steer build`".into(),
                ),
            };
            let model = Finding::Ok(format!("{}, preset {preset}", path.display()));
            vec![("model", model), ("vector", vector), ("GPU", gpu(Some(device)))]
        }
    }
}

pub async fn run(arguments: Arguments, file: &ConfigFile) -> anyhow::Result<ExitCode> {
    let Arguments { json, folder } = arguments;
    let spinner = terminal::spinner().with_message("checking");
    let mut checks = lean_checks(&folder).await;
    match file.load() {
        Err(error) => checks.push(("settings", failure(error))),
        Ok(config) => {
            let absence = if file.path.exists() { "" } else { "the defaults, as there is no " };
            checks.push(("settings", Finding::Ok(format!("{absence}{}", file.path.display()))));
            checks.extend(model_checks(&config.model));
        }
    }
    spinner.finish_and_clear();
    let has_error = checks.iter().any(|(_, finding)| matches!(finding, Finding::Error(_)));
    for (subject, finding) in checks {
        let (sign, message) = match &finding {
            Finding::Ok(message) => (style("ok").green(), message),
            Finding::Note(message) => (style("note").yellow(), message),
            Finding::Error(message) => (style("error").red(), message),
        };
        let line = format!("{sign:5} {subject:8} {message}");
        println!(
            "{}",
            if json { serde_json::to_string(&Check { subject, finding })? } else { line }
        );
    }
    Ok(ExitCode::from(u8::from(has_error)))
}
