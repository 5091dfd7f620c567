//! Replaces a user's file, all at once or not at all.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::ensure;

/// Writes `new` through any symlink and with the same permissions, if the file still holds `old`.
pub fn replace(path: &Path, old: &str, new: &str) -> anyhow::Result<()> {
    let path = path.canonicalize()?;
    let permissions = path.metadata()?.permissions();
    ensure!(!permissions.readonly(), "it is read-only");
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    file.write_all(new.as_bytes())?;
    file.as_file().set_permissions(permissions)?;
    file.as_file().sync_all()?;
    ensure!(
        fs::read(&path)? == old.as_bytes(),
        "it has changed since it was read: run tiller again"
    );
    file.persist(&path)?;
    Ok(())
}
