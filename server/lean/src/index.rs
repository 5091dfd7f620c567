//! The premise index: what each imported theorem says and cites, kept on disk for each module.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Instant, SystemTime};

use futures::{StreamExt, TryStreamExt, stream};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::task::spawn_blocking;

use crate::chore::Chore;
use crate::error::Error;
use crate::launch::{Launcher, Loading, Module};
use crate::library;

/// Modules with these roots are programs, whose theorems no proof should cite.
const PROGRAMS: [&str; 5] = ["Lean", "Lake", "Aesop", "Qq", "Tiller"];

pub type Feature = u32;

/// A theorem. `Worker/Index.lean` explains the fields.
#[derive(Debug, Clone, Deserialize, Serialize)]
pub struct Entry {
    pub name: Box<str>,
    pub id: u32,
    pub likeness: Box<[Feature]>,
    pub patterns: Box<[Box<[Feature]>]>,
    pub cites: Box<[u32]>,
    pub lines: Option<(u32, u32)>,
}

#[derive(Default)]
pub struct Index {
    /// In the order of import.
    pub entries: Vec<Entry>,
    /// For each entry, the sum of the weights of its features.
    pub weights: Vec<f32>,
    /// For each entry, how many proofs cite it.
    pub citations: Vec<u32>,
    having: FxHashMap<Feature, Vec<u32>>,
    positions: FxHashMap<u32, u32>,
    /// The position of each module's first entry, and the module's stem.
    modules: Vec<(usize, PathBuf)>,
    sources: Vec<PathBuf>,
}

/// The size and the time of a module's compiled files. Proofs may be in a second one.
type Stamp = [Option<(u64, SystemTime)>; 2];

fn stamp(module: &Module) -> Stamp {
    [module.compiled.clone(), module.compiled.with_added_extension("private")]
        .map(|path| path.metadata().and_then(|file| Ok((file.len(), file.modified()?))).ok())
}

fn cache_file(folder: &Path, module: &Module) -> PathBuf {
    let mut hasher = DefaultHasher::new();
    module.compiled.hash(&mut hasher);
    folder.join(format!("{:016x}", hasher.finish()))
}

fn read(folder: &Path, module: &Module) -> Option<Vec<Entry>> {
    let bytes = fs::read(cache_file(folder, module)).ok()?;
    let (stamped, entries): (Stamp, _) = postcard::from_bytes(&bytes).ok()?;
    (stamped == stamp(module)).then_some(entries)
}

/// All at once, since other tillers read the same folder.
fn write(folder: &Path, module: &Module, stamp: Stamp, entries: &[Entry]) -> std::io::Result<()> {
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(&postcard::to_allocvec(&(stamp, entries)).expect("entries are plain data"))?;
    file.persist(cache_file(folder, module))?;
    Ok(())
}

/// Has a worker of its own, at a low priority, read the modules that have no entries yet.
async fn fill(
    launcher: &Launcher,
    folder: &Path,
    modules: &mut [(Module, Option<Vec<Entry>>)],
) -> Result<(), Error> {
    let _begun = launcher.chores.begin(Chore::Indexing);
    let missing = modules.iter_mut().filter(|(_, entries)| entries.is_none());
    let missing: Vec<_> = missing.map(|pair| (stamp(&pair.0), pair)).collect();
    let (channel, _) = &launcher.launch(Loading::Proofs).await?;
    let jobs = missing.into_iter().map(|(stamp, (module, entries))| async move {
        let found: Vec<_> =
            channel.call(json!({ "method": "moduleEntries", "module": module.name })).await?;
        write(folder, module, stamp, &found)
            .unwrap_or_else(|error| tracing::debug!("index: {error}"));
        *entries = Some(found);
        Ok(())
    });
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    stream::iter(jobs.collect::<Vec<_>>()).buffer_unordered(cores).try_collect().await
}

impl Index {
    /// A module that cannot be read is left out.
    pub(crate) async fn of(launcher: Launcher, mut modules: Vec<Module>) -> Arc<Self> {
        let start = Instant::now();
        modules.retain(|module| !PROGRAMS.iter().any(|root| module.stem.starts_with(root)));
        let folder =
            library::cache_folder().join(format!("index/{:016x}", library::index_format()));
        let cache = folder.clone();
        let cached = move |module| (read(&cache, &module), module);
        let reading =
            spawn_blocking(|| modules.into_iter().map(cached).map(|(e, m)| (m, e)).collect());
        let mut modules: Vec<_> = reading.await.unwrap_or_default();
        let missing = modules.iter().filter(|(_, entries)| entries.is_none()).count();
        if missing > 0
            && let Err(error) = fill(&launcher, &folder, &mut modules).await
        {
            tracing::warn!("some imported theorems are not indexed: {error}");
        }
        let mut sources = launcher.folders("LEAN_SRC_PATH");
        sources.push(launcher.toolchain.prefix.join("src/lean"));
        let index = spawn_blocking(|| Self::gather(modules, sources)).await.unwrap_or_default();
        let (theorems, seconds) = (index.entries.len(), start.elapsed().as_secs_f32());
        tracing::debug!(
            "the index has {theorems} theorems after {seconds} s, with {missing} modules built"
        );
        Arc::new(index)
    }

    fn gather(modules: Vec<(Module, Option<Vec<Entry>>)>, sources: Vec<PathBuf>) -> Self {
        let mut index = Self { sources, ..Self::default() };
        for (module, entries) in modules {
            index.modules.push((index.entries.len(), module.stem));
            index.entries.extend(entries.into_iter().flatten());
        }
        for (entry, position) in index.entries.iter().zip(0..) {
            index.positions.insert(entry.id, position);
            for &feature in &entry.likeness {
                index.having.entry(feature).or_default().push(position);
            }
        }
        let mut weights = vec![0.0; index.entries.len()];
        for having in index.having.values() {
            let weight = index.rarity(having.len());
            having.iter().for_each(|&position| weights[position as usize] += weight);
        }
        let mut citations = vec![0; index.entries.len()];
        let cited = index.entries.iter().flat_map(|entry| &entry.cites);
        cited.filter_map(|&id| index.position(id)).for_each(|position| citations[position] += 1);
        Self { weights, citations, ..index }
    }

    fn rarity(&self, count: usize) -> f32 {
        ((self.entries.len() + 100) as f32 / (count + 2) as f32).ln()
    }

    /// The positions of the theorems that have a feature.
    pub fn having(&self, feature: Feature) -> &[u32] {
        self.having.get(&feature).map_or(&[], Vec::as_slice)
    }

    /// The rarer, the greater.
    pub fn weight(&self, feature: Feature) -> f32 {
        self.rarity(self.having(feature).len())
    }

    pub fn position(&self, id: u32) -> Option<usize> {
        self.positions.get(&id).map(|&position| position as usize)
    }

    /// The file that declares the theorem at `position`, if the sources are there.
    pub fn source(&self, position: usize) -> Option<PathBuf> {
        let stem = &self.modules[..self.modules.partition_point(|(first, _)| *first <= position)]
            .last()?
            .1;
        let files =
            self.sources.iter().map(|folder| folder.join(stem).with_added_extension("lean"));
        files.into_iter().find(|file| file.is_file())
    }
}
