//! The Lean sources that the binary carries, and the worker program that is compiled from them.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use futures::future::{BoxFuture, FutureExt, Shared, try_join_all};
use include_dir::{Dir, include_dir};
use tokio::sync::Semaphore;

use crate::error::Error;
use crate::header::Header;
use crate::toolchain::Toolchain;

/// `lakefile.toml`, `Tiller.lean`, `Tiller/` and `Worker/`.
pub static SOURCES: Dir = include_dir!("$OUT_DIR/lean-lib");

struct Module {
    /// Its path, less `.lean`.
    stem: String,
    text: &'static str,
    /// Positions of earlier modules.
    imports: Vec<usize>,
}

/// Adds `name` after those of its imports that we carry, and gives its position.
fn add(name: &str, modules: &mut Vec<Module>) -> Option<usize> {
    let stem = name.replace('.', "/");
    if let Some(known) = modules.iter().position(|module| module.stem == stem) {
        return Some(known);
    }
    let text = SOURCES.get_file(format!("{stem}.lean"))?.contents_utf8()?;
    let imports = Header::parse(text).imports.iter().filter_map(|i| add(i, modules)).collect();
    modules.push(Module { stem, text, imports });
    Some(modules.len() - 1)
}

async fn compile(toolchain: &Toolchain, modules: &[Module], folder: &Path) -> Result<(), Error> {
    let cores = &Semaphore::new(std::thread::available_parallelism().map_or(1, usize::from).min(4));
    let run = async |program: &'static str, arguments: Vec<String>| {
        let _core = cores.acquire().await;
        toolchain.run(program, arguments, folder).await.map(drop)
    };
    let mut translated: Vec<Shared<BoxFuture<Result<(), Error>>>> = Vec::new();
    for Module { stem, imports, .. } in modules {
        let imports: Vec<_> = imports.iter().map(|&i| translated[i].clone()).collect();
        let arguments =
            vec![format!("-o{stem}.olean"), format!("-c{stem}.c"), format!("{stem}.lean")];
        let translate = run("lean", arguments);
        translated
            .push(async { try_join_all(imports).await.and(translate.await) }.boxed().shared());
    }
    let objects = try_join_all(modules.iter().zip(translated).map(|(module, translated)| {
        let (source, object) = (format!("{}.c", module.stem), format!("{}.o", module.stem));
        let flags = ["-O1", "-DNDEBUG", "-c", &source, "-o", &object].map(str::to_owned);
        let assemble = run("leanc", flags.into());
        async { translated.await.and(assemble.await).map(|()| object) }
    }))
    .await?;
    let libraries = format!("-Wl,-rpath,{}", toolchain.prefix.join("lib/lean").display());
    let flags = [
        "-leanshared",
        "-lleanshared",
        "-lleanshared_1",
        "-lleanshared_2",
        "-lInit_shared",
        "-o",
        "worker",
        &libraries,
    ]
    .map(str::to_owned);
    run("leanc", objects.into_iter().chain(flags).collect()).await
}

/// The worker's modules, and where the program is that `toolchain` makes of them.
fn cached(toolchain: &Toolchain) -> (Vec<Module>, PathBuf) {
    let mut modules = Vec::new();
    add("Worker.Main", &mut modules);
    let mut hasher = DefaultHasher::new();
    (toolchain, modules.iter().map(|module| module.text).collect::<Vec<_>>()).hash(&mut hasher);
    let name = format!("workers/worker-{}-{:016x}", toolchain.version, hasher.finish());
    (modules, cache_folder().join(name))
}

pub(crate) fn cache_folder() -> PathBuf {
    dirs::cache_dir().unwrap_or_else(std::env::temp_dir).join("tiller")
}

/// A hash of the sources that decide what the index holds.
pub(crate) fn index_format() -> u64 {
    let mut hasher = DefaultHasher::new();
    let sources = ["Worker/Features.lean", "Worker/Index.lean"].map(|path| SOURCES.get_file(path));
    sources.map(|file| file.expect("it is embedded").contents()).hash(&mut hasher);
    hasher.finish()
}

/// Removes the cached program if it cannot even run with no input, and says whether it did.
pub(crate) async fn discard_if_broken(toolchain: &Toolchain) -> bool {
    let program = cached(toolchain).1;
    let ran = toolchain.command(&program).stdin(Stdio::null()).kill_on_drop(true).output().await;
    !ran.is_ok_and(|ran| ran.status.success()) && fs::remove_file(program).is_ok()
}

/// Where the compiler's complaint is kept, so that not every request spends a minute to get it.
fn failure_of(program: &Path) -> PathBuf {
    program.with_added_extension("failed")
}

/// Has the next use compile the worker again, if that has failed.
pub fn forget_failure(toolchain: &Toolchain) {
    fs::remove_file(failure_of(&cached(toolchain).1)).ok();
}

/// The outcome of an earlier compilation, if there was one.
fn compiled_before(toolchain: &Toolchain, program: &Path) -> Option<Result<PathBuf, Error>> {
    if program.is_file() {
        return Some(Ok(program.to_owned()));
    }
    let output = fs::read_to_string(failure_of(program)).ok()?;
    Some(Err(Error::Unsupported { version: toolchain.version.clone(), output }))
}

/// The worker program for `toolchain`, compiled into the user's cache the first time. What
/// `announce` gives is kept for as long as that takes.
pub async fn worker_program<T>(
    toolchain: &Toolchain,
    announce: impl FnOnce() -> T,
) -> Result<PathBuf, Error> {
    let (modules, program) = cached(toolchain);
    tracing::debug!("the worker is {}", program.display());
    if let Some(outcome) = compiled_before(toolchain, &program) {
        return outcome;
    }
    let _announced = announce();
    let cache = program.parent().expect("it is in a folder");
    let disk = Error::disk(cache);
    fs::create_dir_all(cache).map_err(&disk)?;
    // Another tiller may be at the same job: wait for it, and then use its result.
    let lock = File::create(cache.join("lock")).map_err(&disk)?;
    let locking = tokio::task::spawn_blocking(move || lock.lock().map(|()| lock));
    let _lock = locking.await.expect("locking does not panic").map_err(&disk)?;
    if let Some(outcome) = compiled_before(toolchain, &program) {
        return outcome;
    }
    tracing::info!("compiling the worker for Lean {}, once", toolchain.version);
    // Always the same folder, so that what an interrupted build left is cleared by the next.
    let folder = cache.join("build");
    fs::remove_dir_all(&folder).ok();
    fs::create_dir(&folder).and_then(|()| SOURCES.extract(&folder)).map_err(&disk)?;
    let compiled = match compile(toolchain, &modules, &folder).await {
        Ok(()) => fs::rename(folder.join("worker"), &program).map_err(&disk),
        Err(Error::Command { output, .. }) if output.to_lowercase().contains("no space left") => {
            Err(disk(std::io::Error::other(output)))
        }
        Err(Error::Command { output, .. }) => {
            // Only Lean's own refusal is sure to come again: a compiler may also have been killed.
            if output.contains(".lean:") {
                fs::write(failure_of(&program), &output).ok();
            }
            Err(Error::Unsupported { version: toolchain.version.clone(), output })
        }
        failed => failed,
    };
    fs::remove_dir_all(&folder).ok();
    compiled.map(|()| program.clone())
}

/// The same program under another name, so that a list of processes says what it is doing.
pub(crate) fn as_indexer(program: &Path) -> Result<PathBuf, Error> {
    let name = program.file_name().expect("it is a file");
    let link = program.with_file_name(name.to_string_lossy().replace("worker", "indexer"));
    match std::os::unix::fs::symlink(name, &link) {
        Err(error) if !link.exists() => Err(Error::disk(&link)(error)),
        _ => Ok(link),
    }
}
