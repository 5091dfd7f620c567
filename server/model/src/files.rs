//! Reads and writes files, with errors that name them.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{BufWriter, Read, Seek, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use candle_core::quantized::QTensor;
use candle_core::quantized::gguf_file::{self, Content, Value};

use crate::error::{InFile, Result};

pub fn read_text(path: &Path) -> Result<String> {
    let text = fs::read_to_string(path).in_file(path)?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

pub fn read_json(path: &Path) -> Result<serde_json::Value> {
    serde_json::from_str(&read_text(path)?).in_file(path)
}

/// The header of a GGUF file.
pub fn read_gguf(file: &mut (impl Read + Seek)) -> candle_core::Result<Content> {
    // candle divides by the file's alignment, which damage can make 0.
    catch_unwind(AssertUnwindSafe(|| Content::read(file)))
        .unwrap_or_else(|_| candle_core::bail!("its header is damaged"))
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
