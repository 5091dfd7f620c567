//! Tests of the whole engine. `TILLER_TEST_DEVICE=cuda` runs them on a GPU.

mod parity;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;

use crate::hub::{Hub, locate};
use crate::settings::{Precision, Settings};

const SMOL: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";

/// SmolLM2's folder, pulled if need be.
fn smol() -> &'static Path {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        let pull = |_| Hub::from_env().plan(SMOL)?.run(&AtomicBool::new(false), &mut |_| {});
        locate(SMOL).or_else(pull).unwrap()
    });
    &FOLDER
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
