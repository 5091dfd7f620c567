//! The tactic that is being typed at a cursor.

use std::ops::Range;

use tiller_lean::lexer;

use super::lines::{is_margin, line_around};

/// What a completion at `cursor` replaces: the tactic that is being typed, with the brackets that
/// the editor closed. There is none in a comment or a string, or during a `\` abbreviation.
pub fn typed_range(text: &str, cursor: usize) -> Option<Range<usize>> {
    let line = line_around(text, cursor);
    let (before, after) = (&text[line.start..cursor], text[cursor..line.end].trim_end());
    let tokens: Vec<_> = lexer::tokens(&text[..cursor]).collect();
    let is_text = |token: &lexer::Token| token.is_comment() || token.is_string();
    let in_text = tokens.last().is_some_and(|last| is_text(last) && last.range().end == cursor);
    let abbreviates = before.rsplit(' ').next().is_some_and(|word| word.contains('\\'));
    if in_text || abbreviates || !after.chars().all(|c| ")]⟩".contains(c)) {
        return None;
    }
    let on_line = tokens.iter().filter(|token| token.start >= line.start);
    let is_alternative =
        before.trim_start().starts_with(['|', 'c', 'n']) && !before.contains("fun");
    let opener =
        on_line.rev().find(|token| token.text == "by" || is_alternative && token.text == "=>");
    let from = opener.map_or(line.start, |token| token.range().end);
    let start = cursor - text[from..cursor].trim_start_matches(is_margin).len();
    let typed = &text[start..cursor];
    let open = typed
        .matches(['(', '[', '⟨'])
        .count()
        .saturating_sub(typed.matches([')', ']', '⟩']).count());
    let closed: usize = after.chars().take(open).map(char::len_utf8).sum();
    (start > from).then_some(start..cursor + closed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_typed_tactic_is_found() {
        for (text, expected) in [
            ("by\n  $0", Some("")),
            ("by\n  · si$0", Some("si")),
            ("example : p := by simp [$0]", Some("simp []")),
            ("⟨by ex$0⟩", Some("ex")),
            ("  | succ n ih => om$0", Some("om")),
            ("  exact fun x => $0", Some("exact fun x => ")),
            ("theo$0", None),
            ("example : p := by$0", None),
            ("  -- si$0", None),
            ("  /- a\n  si$0", None),
            ("  exact \\al$0", None),
            ("  si$0mp", None),
        ] {
            let (cursor, text) = (text.find("$0").unwrap(), text.replace("$0", ""));
            assert_eq!(typed_range(&text, cursor).map(|range| &text[range]), expected, "{text}");
        }
    }
}
