//! A file's text as Lean reads it, and the way back to the text as it was saved.

use std::ops::Range;
use std::path::{Path, PathBuf};

/// Replaces a range of bytes.
#[derive(Debug, Clone, PartialEq)]
pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

impl Edit {
    pub fn apply(&self, text: &str) -> String {
        [&text[..self.range.start], &self.text, &text[self.range.end..]].concat()
    }

    /// Applies edits of the same text, given in order and not overlapping.
    pub fn apply_all(edits: &[Edit], text: &str) -> String {
        edits.iter().rev().fold(text.to_owned(), |text, edit| edit.apply(&text))
    }

    /// Where the byte at `offset` stands after the edit. One in the range goes to its start.
    pub fn shift(&self, offset: usize) -> usize {
        if offset < self.range.end {
            offset.min(self.range.start)
        } else {
            offset - self.range.len() + self.text.len()
        }
    }
}

/// A text with no byte order mark, and LF for each CRLF.
#[derive(Debug, Clone)]
pub struct Source {
    path: PathBuf,
    text: String,
    mark: usize,
    /// The offsets in `text` of the line feeds that had a carriage return.
    returns: Vec<usize>,
}

impl Source {
    /// `path` decides the project and the toolchain; the file itself is never read.
    pub fn new(path: &Path, saved: &str) -> Self {
        let body = saved.strip_prefix('\u{feff}').unwrap_or(saved);
        Self {
            path: std::path::absolute(path).unwrap_or_else(|_| path.to_owned()),
            text: body.replace("\r\n", "\n"),
            mark: saved.len() - body.len(),
            returns: body.match_indices("\r\n").enumerate().map(|(n, (at, _))| at - n).collect(),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The offset in [`Self::text`] of an offset in the saved text.
    pub fn offset(&self, saved: usize) -> usize {
        let saved = saved.saturating_sub(self.mark);
        saved - self.returns.iter().enumerate().take_while(|&(n, at)| at + n < saved).count()
    }

    /// The same edit, of the saved text and with its line ends.
    pub fn saved_edit(&self, edit: &Edit) -> Edit {
        let saved = |offset| offset + self.mark + self.returns.partition_point(|&at| at < offset);
        let start = edit.range.start;
        let line_end = self.text[start..].find('\n').map(|at| start + at);
        let nearest = line_end.or_else(|| self.text.rfind('\n'));
        let is_crlf = nearest.is_some_and(|at| self.returns.binary_search(&at).is_ok());
        Edit {
            range: saved(start)..saved(edit.range.end),
            text: if is_crlf { edit.text.replace('\n', "\r\n") } else { edit.text.clone() },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_keeps_the_mark_and_the_line_ends() {
        let saved = "\u{feff}a\r\nb\n𝕜 sorry\r\nc";
        let source = Source::new(Path::new("A.lean"), saved);
        let start = source.offset(saved.find("sorry").unwrap());
        assert_eq!(&source.text()[start..], "sorry\nc");
        let edit = source.saved_edit(&Edit { range: start..start + 5, text: "x\ny".into() });
        assert_eq!(edit.apply(saved), "\u{feff}a\r\nb\n𝕜 x\r\ny\r\nc");
    }
}
