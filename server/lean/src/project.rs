//! The Lake project that a file belongs to.

use std::path::{Path, PathBuf};

use futures::future::try_join_all;
use serde::Deserialize;

use crate::error::Error;
use crate::imports::VENDOR_FOLDER;
use crate::toolchain::run_on_path;

const MANIFEST: &str = "lake-manifest.json";
const LAKEFILES: [&str; 2] = ["lakefile.toml", "lakefile.lean"];

#[derive(Debug, Clone)]
pub struct Project {
    pub root: PathBuf,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Package {
    name: String,
    /// Of a dependency that comes from git.
    rev: Option<String>,
    packages_dir: Option<PathBuf>,
    packages: Vec<Package>,
}

impl Project {
    /// The nearest project at or above `path`. A dependency's files belong to the project that
    /// holds its `.lake/packages`, as they do for Lean's own server, and so does our library's copy.
    pub fn find(path: &Path) -> Option<Self> {
        let outside = path.ancestors().find(|folder| folder.ends_with(".lake/packages"));
        let outside = outside
            .or_else(|| path.ancestors().find(|folder| folder.ends_with(VENDOR_FOLDER))?.parent());
        let has_lakefile =
            |folder: &&Path| LAKEFILES.iter().any(|name| folder.join(name).is_file());
        outside
            .unwrap_or(path)
            .ancestors()
            .find(has_lakefile)
            .map(|root| Self { root: root.into() })
    }

    fn read(&self, manifest: &str) -> Package {
        let manifest = std::fs::read(self.root.join(manifest)).unwrap_or_default();
        serde_json::from_slice(&manifest).unwrap_or_default()
    }

    /// The package's name in the manifest.
    pub fn name(&self) -> String {
        self.read(MANIFEST).name
    }

    /// Whatever it is asked, Lake first writes a missing manifest, and fetches each dependency that
    /// is not checked out at the manifest's revision.
    pub async fn require_dependencies(&self) -> Result<(), Error> {
        if !self.root.join(MANIFEST).is_file() {
            return Err(Error::NeverBuilt(self.root.clone()));
        }
        let (manifest, overrides) =
            (self.read(MANIFEST), self.read(".lake/package-overrides.json"));
        let folder = &self.root.join(manifest.packages_dir.unwrap_or(".lake/packages".into()));
        let is_overridden = |name| overrides.packages.iter().any(|other| &other.name == name);
        let packages = manifest.packages.iter().filter(|package| !is_overridden(&package.name));
        let check = async |package: &Package| {
            let Some(revision) = &package.rev else { return Ok(()) };
            let checkout = folder.join(package.name.replace(['«', '»'], ""));
            let head = run_on_path(&["git", "rev-parse", "HEAD"], &checkout).await;
            let is_there = head.is_ok_and(|head| head == *revision);
            is_there.then_some(()).ok_or_else(|| Error::Unfetched(package.name.clone()))
        };
        try_join_all(packages.chain(&overrides.packages).map(check)).await.map(drop)
    }

    /// The variables under which Lake runs Lean here.
    pub(crate) async fn environment(&self) -> Result<Vec<(String, String)>, Error> {
        self.require_dependencies().await?;
        let printed = self.lake(&["env"]).await?;
        let pairs = printed.lines().filter_map(|line| line.split_once('='));
        Ok(pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect())
    }

    /// The files on which Lake's answers depend.
    pub(crate) fn configuration(&self) -> impl Iterator<Item = PathBuf> {
        LAKEFILES.into_iter().chain([MANIFEST, "lean-toolchain"]).map(|name| self.root.join(name))
    }

    /// Whether its files can `import Tiller`.
    pub fn requires_tiller(&self) -> bool {
        let own = self.read(MANIFEST);
        own.name == "tiller" || own.packages.iter().any(|package| package.name == "tiller")
    }

    async fn lake(&self, words: &[&str]) -> Result<String, Error> {
        run_on_path(&[&["lake", "--keep-toolchain"], words].concat(), &self.root).await
    }

    pub async fn build_library(&self) -> Result<(), Error> {
        self.lake(&["build", "Tiller"]).await.map(drop)
    }

    /// Builds what a file imports, as Lean's own server does when the file is opened.
    pub async fn build_imports(&self, file: &Path) -> Result<(), Error> {
        self.lake(&["setup-file", &file.to_string_lossy()]).await.map(drop)
    }
}
