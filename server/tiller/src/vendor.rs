//! Copies the Lean library into a user's project, so that it builds with no tiller and no network.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use tiller_lean::{Project, Toolchain, VENDOR_FOLDER as FOLDER, library};
use walkdir::WalkDir;

use crate::{lakefile, save};

fn files() -> BTreeMap<PathBuf, &'static [u8]> {
    let mut files = BTreeMap::from([
        (".gitignore".into(), b"/.lake\n/lake-manifest.json\n".as_slice()),
        ("LICENSE".into(), include_bytes!("../../../LICENSE")),
    ]);
    let mut folders = vec![&library::SOURCES];
    while let Some(folder) = folders.pop() {
        folders.extend(folder.dirs().filter(|inner| inner.path() != Path::new("Worker")));
        files.extend(folder.files().map(|file| (file.path().to_owned(), file.contents())));
    }
    files
}

fn holds(path: &Path, contents: &[u8]) -> bool {
    fs::read(path).is_ok_and(|old| old == contents)
}

fn has_copy(project: &Project) -> bool {
    let lakefile = fs::read_to_string(project.root.join(FOLDER).join("lakefile.toml"));
    lakefile.is_ok_and(|text| text.lines().any(|line| line == "name = \"tiller\""))
}

/// Whether the project has a copy that is not this binary's.
pub fn is_outdated(project: &Project) -> bool {
    let folder = project.root.join(FOLDER);
    has_copy(project) && !files().iter().all(|(path, contents)| holds(&folder.join(path), contents))
}

fn copy(folder: &Path) -> anyhow::Result<()> {
    let files = files();
    // The lakefile comes first, since it marks the folder as ours even if the disk fills up.
    let (first, rest): (Vec<_>, _) =
        files.iter().partition(|(path, _)| path.ends_with("lakefile.toml"));
    for (path, contents) in first.into_iter().chain(rest) {
        let path = folder.join(path);
        if !holds(&path, contents) {
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            fs::write(&path, contents)?;
        }
    }
    for entry in WalkDir::new(folder.join("Tiller")) {
        let path = entry?.into_path();
        if path.extension() == Some("lean".as_ref())
            && !files.contains_key(path.strip_prefix(folder)?)
        {
            fs::remove_file(path)?;
        }
    }
    // To editors, a lakefile with no `lean-toolchain` is an error. A pin of its own would fall out
    // of step with the project's, and `lake update` would pass it on.
    let (link, pin) = (folder.join("lean-toolchain"), Path::new("../../lean-toolchain"));
    if folder.join(pin).exists() && !link.exists() {
        std::os::unix::fs::symlink(pin, link)?;
    }
    Ok(())
}

/// A file, with its old and new text.
struct Rewrite(PathBuf, String, String);

fn plan(
    path: PathBuf,
    change: impl FnOnce(&str) -> anyhow::Result<Option<String>>,
) -> anyhow::Result<Option<Rewrite>> {
    let unreadable = || format!("cannot read {}", path.display());
    let old = fs::read_to_string(&path).with_context(unreadable)?;
    let new = change(&old).with_context(unreadable)?;
    Ok(new.filter(|new| *new != old).map(|new| Rewrite(path, old, new)))
}

/// Does nothing to a project that gets the library in another way.
fn require(project: &Project) -> anyhow::Result<()> {
    let (root, folder) = (&project.root, project.root.join(FOLDER));
    let is_lean = root.join("lakefile.lean").exists();
    let path = root.join(if is_lean { "lakefile.lean" } else { "lakefile.toml" });
    let names_copy = fs::read_to_string(&path).is_ok_and(|text| text.contains(FOLDER));
    let requiring = |text: &str| {
        if is_lean { Ok(lakefile::lean_requiring(text)) } else { lakefile::toml_requiring(text) }
    };
    let mut rewrites = Vec::from_iter(plan(path, requiring)?);
    if !has_copy(project) {
        if !names_copy && (rewrites.is_empty() || project.requires_tiller()) {
            return Ok(());
        }
        let is_free = fs::read_dir(&folder).map_or(true, |mut entries| entries.next().is_none());
        ensure!(is_free, "{} is not tiller's library: move it away", folder.display());
    }
    let manifest = root.join("lake-manifest.json");
    if manifest.exists() {
        rewrites.extend(plan(manifest, |text| lakefile::manifest_listing(text).map(Some))?);
    }
    copy(&folder).with_context(|| format!("cannot write to {}", folder.display()))?;
    rewrites.iter().try_for_each(|Rewrite(path, old, new)| {
        save::replace(path, old, new).with_context(|| format!("cannot write {}", path.display()))
    })
}

/// Mathlib's lakefile and manifest are in the hash of its cache, so that must stay as it is.
pub fn can_take_library(project: &Project) -> bool {
    project.name() != "mathlib"
}

/// Adds or upgrades the library in the project around `path`, and readies all for a first proof.
pub async fn add_to_project(path: &Path, step: &(dyn Fn(&str) + Sync)) -> anyhow::Result<String> {
    let project = Project::find(path).with_context(|| {
        format!(
            "{} is in no Lake project: go to one, or make one with `lake new NAME`",
            path.display()
        )
    })?;
    ensure!(
        can_take_library(&project),
        "this is Mathlib itself, whose cache would stop working: tiller uses stock tactics here"
    );
    let toolchain = Toolchain::find(&project.root).await?;
    require(&project)?;
    step(&format!("building the library and the worker for Lean {}", toolchain.version));
    library::forget_failure(&toolchain);
    // Where neither compiles, the worker's error is the one that names the versions that work.
    let (worker, built) =
        tokio::join!(library::worker_program(&toolchain, || ()), project.build_library());
    worker.and(built)?;
    Ok(if has_copy(&project) {
        format!("The library is built. Commit {FOLDER} with your lakefile and its manifest.")
    } else {
        "The library is built, from the copy that the project already required.".into()
    })
}
