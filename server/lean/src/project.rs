//! The Lake project that a file belongs to.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::{Error, Toolchain};

const MANIFEST: &str = "lake-manifest.json";

#[derive(Debug, Clone)]
pub struct Project {
    pub root: PathBuf,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    #[serde(default)]
    packages: Vec<Package>,
}

impl Project {
    /// The nearest project at or above `path`. A dependency's files belong to the project that
    /// holds its `.lake/packages`, as they do for Lean's own server.
    pub fn find(path: &Path) -> Option<Self> {
        let outside = path.ancestors().find(|folder| folder.ends_with(".lake/packages"));
        let has_lakefile = |folder: &&Path| {
            ["lakefile.toml", "lakefile.lean"].iter().any(|name| folder.join(name).is_file())
        };
        outside
            .unwrap_or(path)
            .ancestors()
            .find(has_lakefile)
            .map(|root| Self { root: root.into() })
    }

    /// Lake would write the manifest, and fetch dependencies, if it were asked about a new project.
    pub fn require_manifest(&self) -> Result<(), Error> {
        let exists = self.root.join(MANIFEST).is_file();
        exists.then_some(()).ok_or_else(|| Error::NeverBuilt(self.root.clone()))
    }

    /// Whether its files can `import Tiller`.
    pub fn requires_tiller(&self) -> bool {
        let manifest = std::fs::read(self.root.join(MANIFEST)).unwrap_or_default();
        serde_json::from_slice::<Package>(&manifest).is_ok_and(|own| {
            own.name == "tiller" || own.packages.iter().any(|package| package.name == "tiller")
        })
    }

    /// Builds `Tiller`: the one thing that is ever built in a user's project.
    pub async fn build_library(&self, toolchain: &Toolchain) -> Result<(), Error> {
        toolchain.run("lake", ["build", "Tiller"], &self.root).await.map(drop)
    }
}
