//! The Lean sources that the binary carries, and the worker program that is compiled from them.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use futures::future::{BoxFuture, FutureExt, Shared, try_join_all};
use include_dir::{Dir, include_dir};
use tokio::sync::Semaphore;

use crate::{Error, Header, Toolchain};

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
    let name = format!("tiller/workers/worker-{}-{:016x}", toolchain.version, hasher.finish());
    (modules, dirs::cache_dir().unwrap_or_else(std::env::temp_dir).join(name))
}

/// Removes the cached program if it cannot even run with no input, and says whether it did.
pub(crate) async fn discard_if_broken(toolchain: &Toolchain) -> bool {
    let program = cached(toolchain).1;
    let ran = toolchain.command(&program).stdin(Stdio::null()).kill_on_drop(true).output().await;
    !ran.is_ok_and(|ran| ran.status.success()) && fs::remove_file(program).is_ok()
}

/// The worker program for `toolchain`, compiled into the user's cache the first time.
pub async fn worker_program(toolchain: &Toolchain) -> Result<PathBuf, Error> {
    let (modules, program) = cached(toolchain);
    tracing::debug!("the worker is {}", program.display());
    if program.is_file() {
        return Ok(program);
    }
    let cache = program.parent().expect("it is in a folder");
    let disk = Error::disk(cache);
    fs::create_dir_all(cache).map_err(&disk)?;
    // Another tiller may be at the same job: wait for it, and then use its result.
    let lock = File::create(cache.join("lock")).map_err(&disk)?;
    let locking = tokio::task::spawn_blocking(move || lock.lock().map(|()| lock));
    let _lock = locking.await.expect("locking does not panic").map_err(&disk)?;
    if program.is_file() {
        return Ok(program.clone());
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
            Err(Error::Unsupported { version: toolchain.version.clone(), output })
        }
        failed => failed,
    };
    fs::remove_dir_all(&folder).ok();
    compiled.map(|()| program.clone())
}
