//! LSP's lines and UTF-16 columns, to and from bytes.

use std::ops::Range;

use tiller_prover::Edit;
use tower_lsp_server::gen_lsp_types::{self as lsp, Position};

/// In LSP a line ends with LF, CRLF or CR.
fn line_starts(text: &str) -> impl Iterator<Item = usize> {
    let bytes = text.as_bytes();
    let ends = memchr::memchr2_iter(b'\n', b'\r', bytes);
    let ends = ends.filter(|&at| !bytes[at..].starts_with(b"\r\n"));
    [0].into_iter().chain(ends.map(|at| at + 1))
}

/// A position past the end of its line, or of the text, stands for that end.
pub fn offset(text: &str, position: Position) -> usize {
    let Some(start) = line_starts(text).nth(position.line as usize) else { return text.len() };
    let mut units = 0;
    let stop = text[start..].find(|c: char| {
        units += c.len_utf16();
        c == '\n' || c == '\r' || units > position.character as usize
    });
    stop.map_or(text.len(), |at| start + at)
}

pub fn position(text: &str, offset: usize) -> Position {
    let starts = line_starts(text).take_while(|&start| start <= offset);
    let (line, start) = starts.enumerate().last().unwrap_or_default();
    Position { line: line as u32, character: text[start..offset].encode_utf16().count() as u32 }
}

pub fn range(text: &str, bytes: &Range<usize>) -> lsp::Range {
    lsp::Range { start: position(text, bytes.start), end: position(text, bytes.end) }
}

pub fn text_edit(text: &str, edit: &Edit) -> lsp::TextEdit {
    lsp::TextEdit { range: range(text, &edit.range), new_text: edit.text.clone() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_count_utf16_units_and_all_line_ends() {
        let text = "a\r\n𝕜é b\rc\n";
        for (line, character, rest) in [(0, 1, "\r\n𝕜é b\rc\n"), (1, 4, "b\rc\n"), (2, 1, "\n")]
        {
            let at = Position { line, character };
            assert_eq!(&text[offset(text, at)..], rest);
            assert_eq!(position(text, offset(text, at)), at);
        }
        for (line, character, expected) in [(0, 9, 1), (1, 1, 3), (7, 0, text.len())] {
            assert_eq!(offset(text, Position { line, character }), expected);
        }
    }
}
