//! The Lean installation that applies in a folder.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use tokio::process::Command;

use crate::error::{Error, OLDEST, gist};

#[derive(Debug, Clone, Hash)]
pub struct Toolchain {
    pub prefix: PathBuf,
    /// As in `4.33.0`.
    pub version: String,
    /// All that `lean --version` says, with the commit.
    build: String,
}

/// Runs its arguments, and kills its process group when its input ends: when the caller has lost
/// interest, or when tiller has ended in any way.
const LEASH: &str =
    r#"exec 3<&0; (read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-"#;
const SHELL: &str = "/bin/sh";
/// The shell's status for a program that it cannot find.
const NOT_FOUND: i32 = 127;

/// Has `shell` run `words` in `folder`, and gives what they printed.
async fn output(mut shell: Command, words: &[OsString], folder: &Path) -> Result<String, Error> {
    let program = Path::new(&words[0]).file_name().unwrap_or_default().to_owned();
    let line = [&[program], &words[1..]].concat().join(" ".as_ref()).to_string_lossy().into_owned();
    let failed = |output| Error::Command { command: line, folder: folder.to_owned(), output };
    shell.args(["-c", LEASH, "sh"]).args(words).current_dir(folder).process_group(0);
    shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let run = async {
        let mut child = shell.spawn()?;
        let _leash = child.stdin.take();
        child.wait_with_output().await
    };
    match run.await {
        Ok(ran) if ran.status.success() => Ok(String::from_utf8_lossy(&ran.stdout).trim().into()),
        Ok(ran) if ran.status.code() == Some(NOT_FOUND) => Err(Error::NoLean),
        Ok(ran) => Err(failed(gist(&String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat())))),
        Err(error) => Err(failed(error.to_string())),
    }
}

/// Runs a program of the PATH, which under elan is a proxy that follows the folder's `lean-toolchain`.
pub(crate) async fn run_on_path(words: &[&str], folder: &Path) -> Result<String, Error> {
    let mut shell = Command::new(SHELL);
    shell.env_remove("LAKE").env_remove("LEAN_SYSROOT");
    output(shell, &words.iter().map(OsString::from).collect::<Vec<_>>(), folder).await
}

/// The version in `Lean (version 4.33.0-rc1, …)`, unless it is too old.
fn supported_version(build: &str) -> Result<String, Error> {
    let is_version = |word: &&str| word.starts_with(|c: char| c.is_ascii_digit());
    let version = build.split([' ', ',']).find(is_version).unwrap_or(build).to_owned();
    let numbers: Vec<u32> = version.split('.').map_while(|number| number.parse().ok()).collect();
    if numbers >= vec![4, OLDEST] { Ok(version) } else { Err(Error::TooOld(version)) }
}

impl Toolchain {
    /// The `lean` on the PATH, unless it is too old.
    pub async fn find(folder: &Path) -> Result<Self, Error> {
        let (prefix, build) = tokio::try_join!(
            run_on_path(&["lean", "--print-prefix"], folder),
            run_on_path(&["lean", "--version"], folder)
        )?;
        Ok(Self { prefix: prefix.into(), version: supported_version(&build)?, build })
    }

    /// A command that sees this toolchain, and no other that tiller was started under.
    pub(crate) fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let folders =
            [self.prefix.join("bin")].into_iter().chain(std::env::split_paths(&inherited));
        let mut command = Command::new(program);
        command.env("LEAN_SYSROOT", &self.prefix).env_remove("LAKE");
        command.envs(std::env::join_paths(folders).map(|path| ("PATH", path)));
        command
    }

    /// Runs one of the toolchain's programs in `folder`, and gives what it printed.
    pub(crate) async fn run(
        &self,
        program: &str,
        arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
        folder: &Path,
    ) -> Result<String, Error> {
        let mut shell = self.command(SHELL);
        shell.env("LEAN_PATH", folder);
        let mut words = vec![self.prefix.join("bin").join(program).into_os_string()];
        words.extend(arguments.into_iter().map(|argument| argument.as_ref().to_owned()));
        output(shell, &words, folder).await
    }
}
