//! Replaces a user's file, all at once or not at all.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::{FileExt, MetadataExt, fchown};
use std::path::Path;

use anyhow::ensure;

/// The file first grows by the end of `new`, so that a full disk shows before a byte is lost.
fn overwrite(file: &File, old: &str, new: &str) -> std::io::Result<()> {
    let growth = new.as_bytes().get(old.len()..).unwrap_or_default();
    if let Err(error) = file.write_all_at(growth, old.len() as u64).and_then(|()| file.sync_all()) {
        file.set_len(old.len() as u64)?;
        return Err(error);
    }
    file.write_all_at(new.as_bytes(), 0)?;
    file.set_len(new.len() as u64)?;
    file.sync_all()
}

/// Writes `new` if the file still holds `old`. It keeps its permissions, its owner and its links: so
/// it is written in place if it has other names, or if we cannot give a new file to its owner.
pub fn replace(path: &Path, old: &str, new: &str) -> anyhow::Result<()> {
    let path = path.canonicalize()?;
    let metadata = path.metadata()?;
    // A rename would also replace a file that the user may not write.
    let original = File::options().write(true).open(&path)?;
    let mut copy = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    copy.write_all(new.as_bytes())?;
    let can_replace =
        metadata.nlink() == 1 && fchown(&copy, Some(metadata.uid()), Some(metadata.gid())).is_ok();
    copy.as_file().set_permissions(metadata.permissions())?;
    copy.as_file().sync_all()?;
    ensure!(
        fs::read(&path)? == old.as_bytes(),
        "it has changed since it was read: run tiller again"
    );
    if can_replace {
        copy.persist(&path)?;
    } else {
        overwrite(&original, old, new)?;
    }
    Ok(())
}
