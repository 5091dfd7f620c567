//! Reads the values of options that several subcommands have.

use std::time::Duration;

use serde::de::DeserializeOwned;

pub fn existing(path: &str) -> std::io::Result<std::path::PathBuf> {
    std::fs::canonicalize(path)
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..=1e6).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("give a number of seconds from 0.001 to 1000000")
}

/// A variant of an enumeration, by the name that it has in files.
pub fn named<T: DeserializeOwned>(name: &str) -> serde_json::Result<T> {
    serde_json::from_value(name.into())
}
