//! Lines, columns and indentation.

use std::ops::Range;

/// The line that holds `offset`, without its line feed.
pub fn line_around(text: &str, offset: usize) -> Range<usize> {
    let start = text[..offset].rfind('\n').map_or(0, |at| at + 1);
    start..text[offset..].find('\n').map_or(text.len(), |at| offset + at)
}

pub fn line_number(text: &str, offset: usize) -> usize {
    text.as_bytes().iter().take(offset).filter(|&&byte| byte == b'\n').count() + 1
}

/// Where the 1-based `line` starts.
pub fn line_start(text: &str, line: usize) -> usize {
    text.split_inclusive('\n').take(line - 1).map(str::len).sum()
}

pub fn is_margin(c: char) -> bool {
    matches!(c, ' ' | '·' | '\u{feff}')
}

/// The column at which the line's first tactic starts, after any bullets.
pub fn indentation(text: &str, offset: usize) -> usize {
    text[line_around(text, offset)].chars().take_while(|&c| is_margin(c)).count()
}

/// Moves all lines but the first to the right.
pub fn indent(block: &str, columns: usize) -> String {
    block.replace('\n', &format!("\n{}", " ".repeat(columns)))
}

pub fn column(text: &str, offset: usize) -> usize {
    text[line_around(text, offset).start..offset].chars().count()
}
