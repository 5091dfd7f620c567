//! `tiller conjecturer`.

mod synth;
mod train;

use serde::de::DeserializeOwned;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write polynomials with their exact sums of squares, as JSON Lines
    Synth(synth::Arguments),
    /// Train a model by supervised fine-tuning and then GRPO; run it again to resume
    Train(Box<train::Arguments>),
}

pub fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Synth(arguments) => synth::run(arguments),
        Command::Train(arguments) => train::run(*arguments),
    }
}

/// A variant of an enumeration, by the name that it has in files.
pub fn named<T: DeserializeOwned>(name: &str) -> serde_json::Result<T> {
    serde_json::from_value(name.into())
}
