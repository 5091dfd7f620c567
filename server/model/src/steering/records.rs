//! Proof steps with their thoughts, from Lean-STaR's records or from plain ones.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::error::{Error, InFile, Result};
use crate::files::read_text;
use crate::request::Request;

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Pair {
    /// It may be left to Lean, if there is a source.
    #[serde(default)]
    pub goal: String,
    pub thought: String,
    pub tactic: String,
    /// A Lean file whose one `sorry` has this goal, so that Lean can judge answers.
    pub source: Option<String>,
}

impl Pair {
    pub fn request(&self) -> Request {
        Request { goal: self.goal.clone(), ..Request::default() }
    }
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "a record needs `input` and `output`, or `goal`, `thought` and `tactic`"
)]
enum Record {
    Plain(Pair),
    LeanStar { input: String, output: String, source: Option<String> },
}

/// The text before the last Lean code fence, and the code in it.
fn last_fence(text: &str) -> Option<(&str, &str)> {
    let (before, rest) = text.rsplit_once("```lean")?;
    let code = rest.strip_prefix('4').unwrap_or(rest);
    Some((before, code.split_once("```")?.0.trim()))
}

impl Record {
    /// `None` for a record without a thought, as many of Lean-STaR's are.
    fn pair(self) -> Option<Pair> {
        let pair = match self {
            Self::Plain(pair) => pair,
            Self::LeanStar { input, output, source } => {
                let goal = last_fence(&input).map_or(input.trim(), |(_, goal)| goal).to_owned();
                let (reasoning, tactic) = last_fence(&output)?;
                // Headings, and the line that announces the tactic, are no part of the thought.
                let lines = reasoning.lines().map(str::trim).filter(|line| !line.starts_with('#'));
                let mut lines: Vec<_> = lines.filter(|line| !line.is_empty()).collect();
                lines.pop_if(|line| line.ends_with(':') && !line.contains('.'));
                Pair { goal, thought: lines.join(" "), tactic: tactic.to_owned(), source }
            }
        };
        let has_goal = pair.source.is_some() || !pair.goal.trim().is_empty();
        (has_goal && !pair.thought.trim().is_empty()).then_some(pair)
    }
}

/// Reads a JSON array of records, or one record on each line.
pub fn read_pairs(path: &Path) -> Result<Vec<Pair>> {
    let text = read_text(path)?;
    let records: Vec<Record> = if text.trim_start().starts_with('[') {
        serde_json::from_str(&text)
    } else {
        serde_json::Deserializer::from_str(&text).into_iter().collect()
    }
    .in_file(path)?;
    let pairs: Vec<_> = records.into_iter().filter_map(Record::pair).collect();
    if pairs.is_empty() {
        return Err(Error::file(path, "no record has a goal, a thought and a tactic"));
    }
    Ok(pairs)
}
