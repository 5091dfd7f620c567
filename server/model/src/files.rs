//! Reads and writes files, with errors that name them.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use candle_core::quantized::QTensor;
use candle_core::quantized::gguf_file::{self, Value};

use crate::error::{InFile, Result};

pub fn read_text(path: &Path) -> Result<String> {
    let text = fs::read_to_string(path).in_file(path)?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

pub fn read_json(path: &Path) -> Result<serde_json::Value> {
    serde_json::from_str(&read_text(path)?).in_file(path)
}

/// Replaces the file at once, so that no reader sees half of it.
pub fn write_gguf(
    path: &Path,
    metadata: &[(String, Value)],
    tensors: &[(String, QTensor)],
) -> Result<()> {
    fn borrowed<T>(pairs: &[(String, T)]) -> Vec<(&str, &T)> {
        pairs.iter().map(|(name, value)| (name.as_str(), value)).collect()
    }
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder).in_file(folder)?;
    }
    let draft = path.with_added_extension(format!("{}.part", std::process::id()));
    let mut file = BufWriter::new(File::create(&draft).in_file(path)?);
    gguf_file::write(&mut file, &borrowed(metadata), &borrowed(tensors)).in_file(path)?;
    file.flush().in_file(path)?;
    fs::rename(&draft, path).in_file(path)
}
