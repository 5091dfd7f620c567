//! Reads sets of theorems: miniF2F's and PutnamBench's Lean files, and JSON Lines.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;
use tiller_lean::lexer;

use tiller_prover::Site;

use super::error::{Error, file_error};

pub struct Problem {
    pub id: String,
    pub informal: Option<String>,
    /// Decides the Lake project; no such file need exist.
    pub(super) path: PathBuf,
    pub(super) text: Arc<str>,
    pub(super) site: Site,
}

/// PutnamBench states an answer as `abbrev …_solution : T := sorry`, and gives it in a comment below.
fn with_answers(text: &str) -> String {
    let mut filled = text.to_owned();
    for hole in lexer::sorries(text).collect::<Vec<_>>().into_iter().rev() {
        let declaration = text[..hole.start].rsplit("\n\n").next().unwrap_or_default();
        let is_answer = lexer::code(declaration).any(|token| token.text.ends_with("_solution"))
            && !lexer::code(declaration).any(|token| token.text == "theorem");
        let comment =
            lexer::tokens(&text[hole.end..]).next().and_then(|next| next.text.strip_prefix("--"));
        if let Some(answer) = comment.filter(|_| is_answer) {
            filled.replace_range(hole, &format!("({})", answer.trim()));
        }
    }
    filled
}

fn prose(comment: &str) -> String {
    comment.trim().trim_start_matches("/--").trim_end_matches("-/").trim().to_owned()
}

/// Each `sorry` in a theorem or an example, with the theorem's name and documentation.
fn theorems(path: &Path, text: &str, unnamed: &str) -> Vec<Problem> {
    let text: Arc<str> = with_answers(text).into();
    let tokens: Vec<_> = lexer::tokens(&text).collect();
    let starts = ["theorem", "lemma", "example", "def", "abbrev", "instance"];
    let problem = |site: Site| {
        let before = tokens.partition_point(|token| token.start < site.range().start);
        let at = tokens[..before].iter().rposition(|token| starts.contains(&token.text))?;
        let id = match tokens[at].text {
            "theorem" | "lemma" => tokens[at + 1].text,
            "example" => unnamed,
            _ => return None,
        };
        let documentation = tokens[..at].last().filter(|token| token.text.starts_with("/--"));
        let informal = documentation.map(|token| prose(token.text));
        Some(Problem {
            id: id.to_owned(),
            informal,
            path: path.to_owned(),
            text: Arc::clone(&text),
            site,
        })
    };
    Site::sorries(&text).filter_map(problem).collect()
}

fn record(line: &str, path: &Path, header: &str) -> Result<Problem, String> {
    let record: Value = serde_json::from_str(line).map_err(|error| error.to_string())?;
    let field = |names: &[&str]| names.iter().find_map(|&name| record[name].as_str());
    let statement = field(&["formal_statement", "lean4_statement", "statement"])
        .ok_or("it has no `formal_statement` or `statement`")?
        .trim();
    let id = field(&["name", "id", "problem_id"]).ok_or("it has no `name` or `id`")?;
    let is_declaration =
        lexer::code(statement).any(|t| ["theorem", "lemma", "example"].contains(&t.text));
    let keyword = if is_declaration { "" } else { "example " };
    let ending = match lexer::code(statement).last().map(|token| token.text) {
        Some("sorry") => "",
        Some("by") => "\n  sorry",
        Some(":=") => " by\n  sorry",
        _ => " := by\n  sorry",
    };
    let text =
        format!("{}\n\n{keyword}{statement}{ending}\n", field(&["header"]).unwrap_or(header));
    let problem = theorems(path, &text, id).pop().ok_or("its statement is no theorem")?;
    let informal = field(&["informal_statement", "informal_stmt", "informal_prefix"]).map(prose);
    Ok(Problem { id: id.to_owned(), informal: informal.or(problem.informal), ..problem })
}

fn collect(
    set: &Path,
    stand_in: &Path,
    header: &str,
    problems: &mut Vec<Problem>,
) -> Result<(), Error> {
    if set.is_dir() {
        let entries =
            fs::read_dir(set).and_then(|all| all.map(|entry| Ok(entry?.path())).collect());
        let mut entries: Vec<PathBuf> = entries.map_err(file_error(set))?;
        entries.retain(|path| {
            let is_hidden =
                path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
            !is_hidden
                && (path.is_dir() && !path.is_symlink()
                    || path.extension().is_some_and(|e| e == "lean"))
        });
        entries.sort();
        return entries.iter().try_for_each(|entry| collect(entry, stand_in, header, problems));
    }
    let text = fs::read_to_string(set).map_err(file_error(set))?;
    if set.extension().is_some_and(|extension| extension == "lean") {
        problems.extend(theorems(
            stand_in,
            &text,
            &set.file_stem().unwrap_or_default().to_string_lossy(),
        ));
        return Ok(());
    }
    let lines = text.trim_start_matches('\u{feff}').lines().enumerate();
    for (i, line) in lines.filter(|(_, line)| !line.trim().is_empty()) {
        let at_line = |cause| Error::Line { path: set.to_owned(), line: i + 1, cause };
        problems.push(record(line, stand_in, header).map_err(at_line)?);
    }
    Ok(())
}

/// The problems of a folder or a file, in a fixed order and with distinct ids, to be tried with the
/// Lean of `project`. `header` stands before the records that have none of their own.
pub fn read_set(set: &Path, project: &Path, header: &str) -> Result<Vec<Problem>, Error> {
    let mut problems = Vec::new();
    // One path for all, so that problems with the same imports share a worker.
    collect(set, &project.join("TillerEval.lean"), header, &mut problems)?;
    let mut seen = HashMap::new();
    for problem in &mut problems {
        let count = seen.entry(problem.id.clone()).and_modify(|count| *count += 1).or_insert(1);
        if *count > 1 {
            problem.id = format!("{}#{count}", problem.id);
        }
    }
    if problems.is_empty() { Err(Error::NoProblems(set.to_owned())) } else { Ok(problems) }
}
