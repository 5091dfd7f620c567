//! `tiller conjecturer`.

mod synth;
mod train;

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
