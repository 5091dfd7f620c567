//! The subcommands.

mod conjecturer;
mod doctor;
mod eval;
mod init;
mod model;
mod prove;
mod steer;
mod values;

use std::process::ExitCode;

use crate::config::ConfigFile;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Prove each `sorry` of some files
    Prove(prove::Arguments),
    /// Add the Lean library to a Lake project, or upgrade it, and build it
    Init(init::Arguments),
    /// Check Lean, the project, the settings and the model
    Doctor(doctor::Arguments),
    /// Run the language server on standard input and output
    Lsp,
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Download, try, check and convert models
    Model(model::Arguments),
    /// Build, inspect, measure and export a model's steering vector
    Steer(steer::Arguments),
    /// Make data for a model that guesses sums of squares, and train it
    #[command(subcommand)]
    Conjecturer(conjecturer::Command),
    /// Measure pass rates on a set of theorems
    #[command(subcommand)]
    Eval(eval::Command),
}

impl Command {
    /// `whole` describes the command line that this is part of.
    pub async fn run(
        self,
        file: ConfigFile,
        whole: fn() -> clap::Command,
    ) -> anyhow::Result<ExitCode> {
        match self {
            Self::Prove(arguments) => return prove::run(arguments, &file.load()?).await,
            Self::Init(arguments) => init::run(arguments).await?,
            Self::Doctor(arguments) => return doctor::run(arguments, &file).await,
            Self::Lsp => crate::lsp::serve(file).await,
            Self::Completions { shell } => {
                clap_complete::generate(shell, &mut whole(), "tiller", &mut std::io::stdout());
            }
            Self::Model(arguments) => return model::run(arguments, &file),
            Self::Steer(arguments) => steer::run(arguments, file.load()?).await?,
            Self::Conjecturer(command) => conjecturer::run(command)?,
            Self::Eval(command) => eval::run(command, &file.load()?).await?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
