//! Reads and writes files, with errors that name them.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use candle_core::Tensor;
use candle_core::quantized::QTensor;
use candle_core::quantized::gguf_file::{self, Value};
use memmap2::Mmap;

use crate::error::{InFile, Result};

pub fn read_text(path: &Path) -> Result<String> {
    let text = fs::read_to_string(path).in_file(path)?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

pub fn read_json(path: &Path) -> Result<serde_json::Value> {
    serde_json::from_str(&read_text(path)?).in_file(path)
}

pub fn map(path: &Path) -> Result<Arc<Mmap>> {
    let file = File::open(path).in_file(path)?;
    // SAFETY: the map is only read, as plain bytes. As with every engine that maps weights, the
    // file must not be rewritten in place meanwhile; our own writers replace files by renaming.
    unsafe { Mmap::map(&file) }.map(Arc::new).in_file(path)
}

/// candle's parsers panic on some damage, such as a GGUF whose alignment is 0.
pub fn unpanicked<T>(parse: impl FnOnce() -> candle_core::Result<T>) -> candle_core::Result<T> {
    catch_unwind(AssertUnwindSafe(parse)).unwrap_or_else(|_| candle_core::bail!("it is damaged"))
}

/// A path from the settings, where no shell has expanded `~`.
pub fn expand(path: &Path) -> PathBuf {
    let below_home = path.strip_prefix("~").ok().zip(dirs::home_dir());
    below_home.map_or_else(|| path.to_owned(), |(rest, home)| home.join(rest))
}

/// Has `write` fill a draft, which then replaces the file at once, so that no reader sees half.
pub fn replace<E: Display>(path: &Path, write: impl FnOnce(&Path) -> Result<(), E>) -> Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder).in_file(folder)?;
    }
    let draft = path.with_added_extension(format!("{}.part", std::process::id()));
    let written = write(&draft).in_file(path).and_then(|()| fs::rename(&draft, path).in_file(path));
    written.inspect_err(|_| drop(fs::remove_file(&draft)))
}

pub fn write_gguf(
    path: &Path,
    metadata: &[(String, Value)],
    tensors: &[(String, QTensor)],
) -> Result<()> {
    fn borrowed<T>(pairs: &[(String, T)]) -> Vec<(&str, &T)> {
        pairs.iter().map(|(name, value)| (name.as_str(), value)).collect()
    }
    replace(path, |draft| -> candle_core::Result<()> {
        let mut file = BufWriter::new(File::create(draft)?);
        gguf_file::write(&mut file, &borrowed(metadata), &borrowed(tensors))?;
        Ok(file.flush()?)
    })
}

/// A safetensors file with one entry of metadata.
pub fn write_tensors(
    path: &Path,
    tensors: Vec<(String, Tensor)>,
    (key, value): (&str, &str),
) -> Result<()> {
    let metadata = [(key.to_owned(), value.to_owned())].into();
    replace(path, |draft| safetensors::serialize_to_file(tensors, Some(metadata), draft))
}
