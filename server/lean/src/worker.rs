//! One worker: Lean with a list of imports loaded, ready for every file that has that list.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use futures::future::{BoxFuture, FutureExt, Shared};
use serde_json::json;
use tokio_util::task::AbortOnDropHandle;

use crate::channel::Channel;
use crate::error::Error;
use crate::index::Index;
use crate::launch::{Launcher, Loading, Module};
use crate::project::Project;

pub struct Worker {
    pub(crate) channel: Arc<Channel>,
    launcher: Launcher,
    modules: Vec<Module>,
    /// The files that change when Lake's answer for the imports does, each with its time.
    watched: Vec<(PathBuf, Option<SystemTime>)>,
    index: OnceLock<Shared<BoxFuture<'static, Arc<Index>>>>,
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|file| file.modified()).ok()
}

/// Lake rewrites a module's trace whenever it rebuilds the module. The trace is in the package's
/// build folder, even where the compiled file is in the artifact cache.
fn traces(launcher: &Launcher, project: &Project, modules: &[Module]) -> Vec<PathBuf> {
    let folders = launcher.folders("LEAN_PATH");
    let is_own = |folder: &&PathBuf| folder.starts_with(project.root.join(".lake/build"));
    let trace = |module: &Module| {
        let folders = folders.iter().filter(|folder| module.is_direct || is_own(folder));
        let mut traces =
            folders.map(|folder| folder.join(&module.stem).with_added_extension("trace"));
        traces.find(|trace| trace.is_file())
    };
    modules.iter().filter_map(trace).collect()
}

impl Worker {
    pub(crate) async fn start(
        launcher: Launcher,
        loading: Loading,
        imports_library: bool,
    ) -> Result<Self, Error> {
        let (channel, modules) = match (launcher.launch(loading).await, &launcher.project) {
            (Err(Error::Imports(_)), Some(project))
                if imports_library && project.requires_tiller() =>
            {
                project.build_library().await?;
                launcher.launch(loading).await?
            }
            (launched, _) => launched?,
        };
        let files = launcher
            .project
            .iter()
            .flat_map(|p| p.configuration().chain(traces(&launcher, p, &modules)));
        let watched = files.map(|file| (file.clone(), modified(&file))).collect();
        Ok(Self { channel: Arc::new(channel), launcher, modules, watched, index: OnceLock::new() })
    }

    /// Whether it still runs, with the imports as they now are.
    pub(crate) fn is_current(&self) -> bool {
        self.channel.is_open() && self.watched.iter().all(|(file, time)| modified(file) == *time)
    }

    pub fn project(&self) -> Option<&Project> {
        self.launcher.project.as_ref()
    }

    /// The modules that are imported, directly or not.
    pub fn modules(&self) -> impl Iterator<Item = &str> {
        self.modules.iter().map(|module| module.name.as_str())
    }

    /// The first call starts to load or build the index, which goes on for as long as the worker lives.
    pub fn index(&self) -> impl Future<Output = Arc<Index>> + use<> {
        let start = || {
            let task = tokio::spawn(Index::of(self.launcher.clone(), self.modules.clone()));
            AbortOnDropHandle::new(task).map(Result::unwrap_or_default).boxed().shared()
        };
        self.index.get_or_init(start).clone()
    }

    /// Has it ask Lake about a file that will be needed.
    pub(crate) async fn prepare(&self, path: &Path) -> Result<(), Error> {
        self.channel.call(json!({ "method": "open", "path": path.to_string_lossy() })).await
    }

    pub(crate) fn close(&self, path: &Path) {
        self.channel.notify(&json!({ "close": path.to_string_lossy() }));
    }
}
