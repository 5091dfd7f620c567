//! A run's results: a folder with one JSON Lines file for each shard, its settings on the first line.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tiller_lean::lexer;

use super::error::{Error, file_error};

/// The lines of a proof that start a tactic.
fn steps(proof: &str) -> usize {
    let is_step = |line: &&str| {
        let words: Vec<_> = lexer::code(line).map(|token| token.text).collect();
        !matches!(words.as_slice(), [] | ["by"] | ["|", .., "=>"])
    };
    proof.lines().filter(is_step).count()
}

#[derive(Debug, Clone, Deserialize, Serialize)]
pub struct Record {
    pub id: String,
    pub proof: Option<String>,
    pub message: Option<String>,
    pub seconds: f64,
}

/// The text up to its last line feed: a run that was killed may have left half a line.
fn whole_lines(path: &Path) -> Result<String, Error> {
    let mut bytes = fs::read(path).map_err(file_error(path))?;
    bytes.truncate(bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1));
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

#[derive(Default)]
pub struct Run {
    pub records: BTreeMap<String, Record>,
    settings: Option<Value>,
}

pub struct Summary {
    pub problems: usize,
    /// For each proof, its number of steps.
    pub lengths: Vec<usize>,
    pub proofs_with_have: usize,
    /// For each proof, the seconds that it took, ascending.
    pub times: Vec<f64>,
}

impl Run {
    fn gather(folder: &Path) -> Result<Self, Error> {
        let mut run = Self::default();
        for entry in fs::read_dir(folder).map_err(file_error(folder))? {
            let path = entry.map_err(file_error(folder))?.path();
            if path.extension().is_none_or(|extension| extension != "jsonl") {
                continue;
            }
            for (i, line) in whole_lines(&path)?.lines().enumerate() {
                let bad = |error: serde_json::Error| Error::Line {
                    path: path.clone(),
                    line: i + 1,
                    cause: error.to_string(),
                };
                if i == 0 {
                    run.agree(serde_json::from_str(line).map_err(bad)?, &path)?;
                } else {
                    let record: Record = serde_json::from_str(line).map_err(bad)?;
                    run.records.insert(record.id.clone(), record);
                }
            }
        }
        Ok(run)
    }

    fn agree(&mut self, settings: Value, path: &Path) -> Result<(), Error> {
        let agrees = *self.settings.get_or_insert_with(|| settings.clone()) == settings;
        agrees.then_some(()).ok_or_else(|| Error::OtherSettings(path.to_owned()))
    }

    /// All shards together.
    pub fn read(folder: &Path) -> Result<Self, Error> {
        let run = Self::gather(folder)?;
        if run.records.is_empty() { Err(Error::NoResults(folder.to_owned())) } else { Ok(run) }
    }

    pub fn summary(&self) -> Summary {
        let proved: Vec<_> =
            self.records.values().filter_map(|r| Some((r.proof.as_ref()?, r.seconds))).collect();
        let mut times: Vec<_> = proved.iter().map(|&(_, seconds)| seconds).collect();
        times.sort_by(f64::total_cmp);
        let has_have = |proof: &str| lexer::code(proof).any(|token| token.text == "have");
        Summary {
            problems: self.records.len(),
            lengths: proved.iter().map(|(proof, _)| steps(proof)).collect(),
            proofs_with_have: proved.iter().filter(|(proof, _)| has_have(proof)).count(),
            times,
        }
    }

    /// The problems that this run proves, and `other` tried in vain.
    pub fn gains_over(&self, other: &Self) -> Vec<&str> {
        let failed =
            |id: &String| other.records.get(id).is_some_and(|record| record.proof.is_none());
        let gains = self.records.iter().filter(|(id, record)| record.proof.is_some() && failed(id));
        gains.map(|(id, _)| id.as_str()).collect()
    }
}

/// One shard's file, open for more records.
pub struct Journal {
    path: PathBuf,
    file: File,
}

impl Journal {
    /// Also gives what all shards have recorded so far, which must be under the same `settings`.
    pub fn open(
        folder: &Path,
        shard: &str,
        settings: &impl Serialize,
    ) -> Result<(Self, Run), Error> {
        fs::create_dir_all(folder).map_err(file_error(folder))?;
        let mut run = Run::gather(folder)?;
        // Through text, as the stored ones came, so that numbers compare alike.
        let settings = serde_json::to_string(settings).expect("settings are plain data");
        run.agree(serde_json::from_str(&settings).expect("it was just written"), folder)?;
        let path = folder.join(format!("{shard}.jsonl"));
        let file =
            File::options().create(true).append(true).open(&path).map_err(file_error(&path))?;
        file.try_lock().map_err(|_| Error::InUse(path.clone()))?;
        let kept = whole_lines(&path)?.len();
        file.set_len(kept as u64).map_err(file_error(&path))?;
        let mut journal = Self { path, file };
        if kept == 0 {
            journal.write_line(&settings)?;
        }
        Ok((journal, run))
    }

    fn write_line(&mut self, line: &str) -> Result<(), Error> {
        self.file.write_all(format!("{line}\n").as_bytes()).map_err(file_error(&self.path))
    }

    pub fn append(&mut self, record: &Record) -> Result<(), Error> {
        self.write_line(&serde_json::to_string(record).expect("a record is plain data"))
    }
}
