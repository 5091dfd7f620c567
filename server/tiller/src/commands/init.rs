//! `tiller init`.

use std::path::PathBuf;

use crate::{terminal, vendor};

#[derive(clap::Args)]
pub struct Arguments {
    /// A folder of the project
    #[arg(default_value = ".", value_parser = super::values::existing)]
    folder: PathBuf,
}

pub async fn run(Arguments { folder }: Arguments) -> anyhow::Result<()> {
    let spinner = terminal::spinner();
    let done =
        vendor::add_to_project(&folder, &|step| spinner.set_message(step.to_owned())).await?;
    spinner.finish_and_clear();
    println!("{done}");
    Ok(())
}
