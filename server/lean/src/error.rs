//! What can go wrong with Lean, each as one sentence with its remedy.

use std::path::{Path, PathBuf};

/// The minor version of the oldest Lean 4 that the worker and the library build on.
pub(crate) const OLDEST: u32 = 31;
const TESTED: &str = "4.33";

#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    #[error(
        "Lean was not found: install it (https://lean-lang.org/install) and put `lean` on the PATH"
    )]
    NoLean,
    #[error("`{command}` failed ({output}): run it in {} to see why", folder.display())]
    Command { command: String, folder: PathBuf, output: String },
    #[error(
        "tiller's worker does not compile on Lean {version} ({output}): it is known to work on Lean {TESTED}; `tiller doctor` tries again"
    )]
    Unsupported { version: String, output: String },
    #[error("tiller needs Lean 4.{OLDEST} or later, and this is Lean {0}: raise `lean-toolchain`")]
    TooOld(String),
    #[error(
        "the dependency `{0}` is not checked out as the manifest has it: run `lake build`, which fetches it"
    )]
    Unfetched(String),
    #[error(
        "Lean did not finish the command on line {line} in {patience} s: mend it, or give more time"
    )]
    Stalled { path: PathBuf, line: usize, patience: u64 },
    #[error("the project in {} has never been built: run `lake build` there", .0.display())]
    NeverBuilt(PathBuf),
    #[error("Lean cannot load the file's imports ({0}): check their names, and run `lake build`")]
    Imports(String),
    #[error("the Lean worker stopped ({0}): try again, and a new one starts")]
    Stopped(String),
    /// Lean's own answer to a request that it cannot serve.
    #[error("{0}")]
    Refused(String),
    #[error("cannot use {} ({cause}): check its permissions and the free space", path.display())]
    Disk { path: PathBuf, cause: String },
}

impl Error {
    pub(crate) fn disk(path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |cause| Self::Disk { path: path.to_owned(), cause: cause.to_string() }
    }
}

/// The line of a tool's output that best says what went wrong.
pub(crate) fn gist(output: &str) -> String {
    let mut lines = output.lines().map(str::trim).filter(|line| !line.is_empty());
    let error = lines.clone().find(|line| line.contains("error"));
    error.or(lines.next()).unwrap_or("no output").chars().take(300).collect()
}
