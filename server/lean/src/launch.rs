//! Starts the worker program in Lake's environment, and has it load a file's imports.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::channel::Channel;
use crate::chore::{Chore, Chores};
use crate::error::{Error, gist};
use crate::library;
use crate::project::Project;
use crate::toolchain::Toolchain;

/// `Worker/Header.lean` explains them.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Loading {
    Current,
    Stale,
    Proofs,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Module {
    pub name: String,
    /// Its path below a folder of sources or of compiled files, with no extension.
    pub stem: PathBuf,
    pub compiled: PathBuf,
    pub is_direct: bool,
}

#[derive(Clone)]
pub(crate) struct Launcher {
    pub project: Option<Project>,
    pub toolchain: Toolchain,
    pub chores: Chores,
    environment: Vec<(String, String)>,
    /// A file, and a text with the imports.
    path: PathBuf,
    text: String,
    memory: u64,
}

/// The folder that decides a file's toolchain: its project's, or else its own.
pub(crate) fn home(path: &Path) -> PathBuf {
    let lone = || path.ancestors().skip(1).find(|folder| folder.is_dir()).unwrap_or(Path::new("."));
    Project::find(path).map_or_else(|| lone().to_owned(), |project| project.root)
}

impl Launcher {
    pub async fn new(
        path: PathBuf,
        text: String,
        memory: u64,
        chores: Chores,
    ) -> Result<Self, Error> {
        let (project, home) = (Project::find(&path), home(&path));
        let environment = async {
            let Some(project) = &project else { return Ok(Vec::new()) };
            project.environment().await
        };
        let (toolchain, environment) = tokio::join!(Toolchain::find(&home), environment);
        Ok(Self {
            toolchain: toolchain?,
            environment: environment?,
            project,
            chores,
            path,
            text,
            memory,
        })
    }

    /// The folders of one of Lake's search paths.
    pub fn folders(&self, variable: &str) -> Vec<PathBuf> {
        let own = self.environment.iter().find(|(name, _)| name == variable);
        let path = own.map(|(_, value)| value.into()).or_else(|| std::env::var_os(variable));
        std::env::split_paths(&path.unwrap_or_default()).collect()
    }

    async fn attempt(&self, loading: Loading) -> Result<(Channel, Vec<Module>), Error> {
        let program =
            library::worker_program(&self.toolchain, || self.chores.begin(Chore::Compiling))
                .await?;
        let mut command = self.toolchain.command(&program);
        if loading == Loading::Proofs {
            command = self.toolchain.command("nice");
            command.arg(library::as_indexer(&program)?);
        }
        command.current_dir(home(&self.path));
        // Lake prints a variable that it would unset as an empty one.
        command.envs(self.environment.iter().filter(|(_, value)| !value.is_empty()).cloned());
        let channel = Channel::open(command, self.memory)?;
        let request = json!({
            "method": "import",
            "path": self.path.to_string_lossy(),
            "text": self.text,
            "inProject": self.project.is_some(),
            "loading": loading,
        });
        match channel.call(request).await {
            Err(Error::Refused(cause)) => Err(Error::Imports(gist(&cause))),
            modules => Ok((channel, modules?)),
        }
    }

    pub async fn launch(&self, loading: Loading) -> Result<(Channel, Vec<Module>), Error> {
        match self.attempt(loading).await {
            Err(Error::Stopped(_)) if library::discard_if_broken(&self.toolchain).await => {
                self.attempt(loading).await
            }
            launched => launched,
        }
    }
}
