//! The subcommands.

mod eval;
mod prove;

use std::process::ExitCode;

use crate::config::Config;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Prove each `sorry` of a file
    Prove(prove::Arguments),
    /// Measure pass rates on a set of theorems
    #[command(subcommand)]
    Eval(eval::Command),
}

impl Command {
    pub async fn run(self, config: &Config) -> anyhow::Result<ExitCode> {
        match self {
            Self::Prove(arguments) => prove::run(arguments, config).await,
            Self::Eval(command) => eval::run(command, config).await.map(|()| ExitCode::SUCCESS),
        }
    }
}
