//! The Lean installation that applies in a folder.

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use tokio::process::Command;

use crate::error::{Error, gist};

pub(crate) const TESTED_VERSION: &str = "4.33";

#[derive(Debug, Clone, Hash)]
pub struct Toolchain {
    pub prefix: PathBuf,
    /// As in `4.33.0`.
    pub version: String,
    commit: String,
}

async fn output(command: &mut Command, folder: &Path) -> Result<String, Error> {
    let inner = command.as_std();
    let program = Path::new(inner.get_program()).file_name().unwrap_or_default();
    let words: Vec<_> = [program].into_iter().chain(inner.get_args()).collect();
    let line = words.join(OsStr::new(" ")).to_string_lossy().into_owned();
    let failed = |output| Error::Command { command: line, folder: folder.to_owned(), output };
    match command.current_dir(folder).stdin(Stdio::null()).kill_on_drop(true).output().await {
        Ok(ran) if ran.status.success() => Ok(String::from_utf8_lossy(&ran.stdout).trim().into()),
        Ok(ran) => Err(failed(gist(&String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat())))),
        Err(error) if error.kind() == ErrorKind::NotFound => Err(Error::NoLean),
        Err(error) => Err(failed(error.to_string())),
    }
}

impl Toolchain {
    /// Asks the `lean` on the PATH, which under elan follows the folder's `lean-toolchain`.
    pub async fn find(folder: &Path) -> Result<Self, Error> {
        let ask = async |flag| output(Command::new("lean").arg(flag), folder).await;
        let (prefix, version, commit) =
            tokio::try_join!(ask("--print-prefix"), ask("--short-version"), ask("--githash"))?;
        Ok(Self { prefix: prefix.into(), version, commit })
    }

    /// A command that sees this toolchain, and no other that tiller was started under.
    pub(crate) fn command(&self, program: &Path) -> Command {
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let folders =
            [self.prefix.join("bin")].into_iter().chain(std::env::split_paths(&inherited));
        let mut command = Command::new(program);
        command.env("LEAN_SYSROOT", &self.prefix).env_remove("LAKE");
        command.envs(std::env::join_paths(folders).map(|path| ("PATH", path)));
        command
    }

    /// Runs one of the toolchain's programs in `folder`, and gives what it printed.
    pub async fn run(
        &self,
        program: &str,
        arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
        folder: &Path,
    ) -> Result<String, Error> {
        let mut command = self.command(&self.prefix.join("bin").join(program));
        if program == "lean" {
            command.env("LEAN_PATH", folder);
        }
        output(command.args(arguments), folder).await
    }
}
