//! The user's configuration file. A project has none, so that no checkout can choose for the user.

use std::path::{Path, PathBuf};

use anyhow::Context;
pub use tiller_prover::Settings as Config;

pub fn default_path() -> Option<PathBuf> {
    Some(dirs::config_dir()?.join("tiller/config.toml"))
}

pub fn load(named: Option<&Path>) -> anyhow::Result<Config> {
    let Some(path) = named.map(Path::to_owned).or(default_path().filter(|path| path.exists()))
    else {
        return Ok(Config::default());
    };
    let text = std::fs::read_to_string(&path)
        .with_context(|| format!("cannot read {}", path.display()))?;
    toml::from_str(&text).with_context(|| format!("cannot use {}", path.display()))
}
