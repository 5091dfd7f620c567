//! Copies the sources of `lean-lib`, without its tests and build products, for embedding.

use std::path::Path;
use std::{env, fs, io};

const PARTS: [&str; 4] = ["lakefile.toml", "Tiller.lean", "Tiller", "Worker"];

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if !from.is_dir() {
        return fs::copy(from, to).map(drop);
    }
    fs::create_dir_all(to)?;
    fs::read_dir(from)?.try_for_each(|entry| {
        let name = entry?.file_name();
        copy(&from.join(&name), &to.join(&name))
    })
}

fn main() -> io::Result<()> {
    let staged = Path::new(&env::var_os("OUT_DIR").expect("cargo sets OUT_DIR")).join("lean-lib");
    if staged.exists() {
        fs::remove_dir_all(&staged)?;
    }
    fs::create_dir(&staged)?;
    for part in PARTS {
        let source = Path::new("../../lean-lib").join(part);
        println!("cargo::rerun-if-changed={}", source.display());
        copy(&source, &staged.join(part))?;
    }
    Ok(())
}
