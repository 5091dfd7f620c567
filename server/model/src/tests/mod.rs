//! Tests of the whole engine. `TILLER_TEST_DEVICE=cuda` runs them on a GPU.

mod damage;
mod parity;
mod sampling;
mod steering;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;

use proptest::test_runner::{Config, RngSeed};

use crate::hub::{Hub, locate};
use crate::settings::{Precision, Settings};
use crate::{Local, Proposal, Request};

const SMOL: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";

/// SmolLM2's folder, pulled if need be.
fn smol() -> &'static Path {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        let pull = |_| Hub::from_env().plan(SMOL)?.run(&AtomicBool::new(false), &mut |_| {});
        locate(SMOL).or_else(pull).unwrap()
    });
    &FOLDER
}

/// The same cases on every run.
pub fn cases(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() }
}

fn proposals(model: &Local, request: &Request) -> crate::error::Result<Vec<Proposal>> {
    let mut proposals = Vec::new();
    model.propose(request, &AtomicBool::new(false), &mut |proposal| proposals.push(proposal))?;
    Ok(proposals)
}

fn request(goal: &str) -> Request {
    Request { goal: goal.into(), ..Request::default() }
}

/// A tiny random model with a tokenizer.
fn tiny(path: &Path) -> Settings {
    Settings {
        template: Some("{goal}".into()),
        max_tokens: Some(4),
        threads: Some(1),
        ..settings(path, Precision::Auto)
    }
}

/// Tests run in the crate's folder.
pub fn reference(name: &str) -> PathBuf {
    Path::new("tests/references").join(name)
}

pub fn settings(model: &Path, precision: Precision) -> Settings {
    let device = std::env::var("TILLER_TEST_DEVICE").unwrap_or("cpu".into());
    Settings {
        name: Some(model.to_str().unwrap().into()),
        device: serde_json::from_value(device.into()).unwrap(),
        precision,
        ..Settings::default()
    }
}
