//! One worker: Lean with a file's imports loaded, ready for any text that has the same header.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use serde::Deserialize;
use serde_json::json;

use crate::channel::Channel;
use crate::error::gist;
use crate::state::{Arena, StateView};
use crate::{Error, Header, Project, State, Toolchain, library};

/// An error that Lean reports.
#[derive(Debug, Clone, Deserialize)]
pub struct Fault {
    pub offset: usize,
    pub message: String,
}

impl Fault {
    /// The message without the goals and terms that follow its first line.
    pub fn summary(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }
}

/// A cited declaration that rests on more than Lean's three standard axioms.
#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Debt {
    pub name: String,
    pub axioms: Vec<String>,
}

/// Lean's word on a command with a proof inserted.
#[derive(Debug, Deserialize)]
pub struct Verdict {
    /// Where the command ends.
    pub stop: usize,
    /// Whether Lean ran the inserted tactics.
    pub ran: bool,
    /// All errors of the command, old ones too.
    pub faults: Vec<Fault>,
    pub debts: Vec<Debt>,
}

pub struct Goals {
    /// One for each time that Lean comes by the `sorry`: several after `<;>`.
    pub states: Vec<State>,
    /// The `sorry` stands for a term, not a tactic.
    pub is_term: bool,
}

/// What Lean makes of a `sorry`.
pub struct Hole {
    /// The declaration's name as it is written, or `example`.
    pub name: String,
    /// Where the command stands.
    pub command: Range<usize>,
    /// No state if Lean does not get there; none at all in a syntax quotation.
    pub goals: Option<Goals>,
    pub faults: Vec<Fault>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Found {
    states: Vec<StateView>,
    is_term: bool,
    is_quoted: bool,
    name: String,
    start: usize,
    stop: usize,
    faults: Vec<Fault>,
}

pub struct Worker {
    channel: Arc<Channel>,
    project: Option<Project>,
    /// Lake rewrites a module's trace whenever it rebuilds the module.
    traces: Vec<(PathBuf, Option<SystemTime>)>,
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|file| file.modified()).ok()
}

impl Worker {
    pub(crate) async fn start(path: &Path, text: &str, memory: u64) -> Result<Self, Error> {
        let project = Project::find(path);
        project.as_ref().map_or(Ok(()), Project::require_manifest)?;
        let lone = || path.ancestors().find(|folder| folder.is_dir()).unwrap_or(Path::new("."));
        let folder = project.as_ref().map_or_else(lone, |project| &project.root);
        let toolchain = Toolchain::find(folder).await?;
        let launch = async || {
            let mut command = toolchain.command(&library::worker_program(&toolchain).await?);
            command.current_dir(folder);
            let channel = Channel::open(command, memory)?;
            let request = json!({
                "method": "import",
                "path": path.to_string_lossy(),
                "text": text,
                "inProject": project.is_some(),
            });
            match channel.call::<Vec<PathBuf>>(request).await {
                Err(Error::Refused(cause)) => Err(Error::Imports(gist(&cause))),
                compiled => Ok((channel, compiled?)),
            }
        };
        let imports_library = Header::parse(text).imports.iter().any(|name| name == "Tiller");
        let (channel, compiled) = match (launch().await, &project) {
            (Err(Error::Imports(_)), Some(project))
                if imports_library && project.requires_tiller() =>
            {
                project.build_library(&toolchain).await?;
                launch().await?
            }
            (Err(Error::Stopped(_)), _) if library::discard_if_broken(&toolchain).await => {
                launch().await?
            }
            (launched, _) => launched?,
        };
        let traces = compiled.iter().map(|olean| olean.with_extension("trace"));
        let traces = traces.map(|trace| (trace.clone(), modified(&trace))).collect();
        Ok(Self { channel: Arc::new(channel), project, traces })
    }

    /// Whether it still runs, with the imports as they now are.
    pub(crate) fn is_current(&self) -> bool {
        self.channel.is_open() && self.traces.iter().all(|(trace, time)| modified(trace) == *time)
    }

    pub fn project(&self) -> Option<&Project> {
        self.project.as_ref()
    }

    /// The `sorry` that starts at `offset`. With `first_only`, Lean stops when it first gets there.
    pub async fn hole(&self, text: &str, offset: usize, first_only: bool) -> Result<Hole, Error> {
        let arena = Arena::allot(&self.channel);
        let request = json!({
            "method": "goals",
            "arena": arena.id,
            "text": text,
            "offset": offset,
            "firstOnly": first_only,
        });
        let found: Found = self.channel.call(request).await?;
        let goals = Goals { states: arena.states(found.states), is_term: found.is_term };
        Ok(Hole {
            name: found.name,
            command: found.start..found.stop,
            goals: (!found.is_quoted).then_some(goals),
            faults: found.faults,
        })
    }

    /// Elaborates the command around `proof` exactly as `text` has it, through to the kernel.
    pub async fn recheck(&self, text: &str, proof: Range<usize>) -> Result<Verdict, Error> {
        let request =
            json!({ "method": "recheck", "text": text, "start": proof.start, "stop": proof.end });
        self.channel.call(request).await
    }

    /// Every error of `text`. This takes as long as Lean does on the whole file.
    pub async fn faults(&self, text: &str) -> Result<Vec<Fault>, Error> {
        self.channel.call(json!({ "method": "faults", "text": text })).await
    }
}
