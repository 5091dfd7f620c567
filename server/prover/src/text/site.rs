//! The places in a text where a proof can go, found without Lean.

use std::ops::Range;

use tiller_lean::Edit;
use tiller_lean::lexer::{self, Token};

use super::lines::{column, indentation, line_around};

/// Tactics that users try on an inequality, and that a certificate can replace.
const ARITHMETIC: [&str; 5] = ["nlinarith", "linarith", "positivity", "polyrith", "llm_ineq"];

#[derive(Debug, Clone, PartialEq)]
pub enum Site {
    Sorry(Range<usize>),
    /// The offset just after a `by`, a `·` or a `=>` that no tactic follows.
    EmptyBy(usize),
    /// A call of `nlinarith`, `llm_ineq` or their like, with its arguments.
    Tactic(Range<usize>),
}

/// A call ends at a separator, or before a line that is not indented past the call's own line.
fn call_end(text: &str, tokens: &[Token]) -> usize {
    let depth_of_call = indentation(text, tokens[0].start);
    let (mut end, mut depth) = (tokens[0].range().end, 0);
    // A certificate's lemmas are separated by `;`.
    let mut lemmas = 0;
    for token in &tokens[1..] {
        let starts_line = text[end..token.start].contains('\n');
        let margin = if depth == 0 { depth_of_call } else { 0 };
        let closes = matches!(token.text, ")" | "]" | "⟩" | "}");
        if starts_line && !closes && column(text, token.start) <= margin {
            break;
        }
        match token.text {
            "(" | "[" | "⟨" | "{" => depth += 1,
            _ if closes && depth == 0 => break,
            _ if closes => depth -= 1,
            "have" => lemmas += 1,
            ";" if lemmas > 0 => lemmas -= 1,
            "," | ";" | "<;>" if depth == 0 => break,
            _ => {}
        }
        end = token.range().end;
    }
    end
}

impl Site {
    /// Every `sorry` of the text.
    pub fn sorries(text: &str) -> impl Iterator<Item = Self> {
        lexer::sorries(text).map(Self::Sorry)
    }

    /// Every `by` that no tactic follows, with the blank text that belongs to it.
    fn empty_blocks(text: &str, tokens: &[Token]) -> impl Iterator<Item = (Range<usize>, Self)> {
        tokens.iter().enumerate().filter(|(_, token)| token.text == "by").filter_map(|(i, by)| {
            let (end, next) = (by.range().end, tokens.get(i + 1));
            let is_outside = |next: &Token| {
                matches!(next.text, ")" | "⟩" | "," | "]" | "}")
                    || text[end..next.start].contains('\n')
                        && column(text, next.start) <= Self::margin(text, &tokens[..=i])
            };
            let reach =
                next.map_or(text.len(), |next| line_around(text, next.start).start.max(1) - 1);
            next.is_none_or(is_outside).then_some((by.start..reach.max(end), Self::EmptyBy(end)))
        })
    }

    /// Where the last thing starts that may be a hole. Only Lean knows all of a file's syntax, so
    /// only a comment that starts after a blank is taken for one.
    pub fn last_suspect(text: &str) -> Option<usize> {
        let tokens: Vec<_> = lexer::tokens(text).collect();
        let is_sure =
            |token: &Token| text[..token.start].chars().last().is_none_or(char::is_whitespace);
        let (comments, code): (Vec<_>, Vec<_>) = tokens.into_iter().partition(Token::is_comment);
        let (sure, unsure): (Vec<_>, Vec<_>) = comments.into_iter().partition(is_sure);
        let words =
            lexer::SORRIES.iter().flat_map(|word| text.rmatch_indices(word)).map(|(at, _)| at);
        let words = words.filter(|at| !sure.iter().any(|comment| comment.range().contains(at)));
        let hidden =
            unsure.iter().filter_map(|comment| Some(comment.start + comment.text.rfind("by")?));
        words.chain(hidden).chain(Self::empty_blocks(text, &code).map(|(span, _)| span.start)).max()
    }

    /// The site that the cursor is on, or else the nearest on the cursor's line.
    pub fn at(text: &str, cursor: usize) -> Option<Self> {
        let line = line_around(text, cursor);
        let tokens: Vec<_> = lexer::code(text).collect();
        let calls = (0..tokens.len()).filter(|&i| ARITHMETIC.contains(&tokens[i].text)).map(|i| {
            let range = tokens[i].start..call_end(text, &tokens[i..]);
            (range.clone(), Self::Tactic(range))
        });
        let others = calls.chain(Self::empty_blocks(text, &tokens));
        let sorries = lexer::sorries(text).map(|range| (range.clone(), Self::Sorry(range)));
        let distance = |span: &Range<usize>| {
            span.start.saturating_sub(cursor).max(cursor.saturating_sub(span.end))
        };
        let near =
            sorries.chain(others).filter(|(s, _)| s.start <= line.end && line.start <= s.end);
        near.min_by_key(|(span, _)| distance(span)).map(|(_, site)| site)
    }

    /// The column at which the statement starts whose `by` is the last of `tokens`.
    pub(super) fn margin(text: &str, tokens: &[Token]) -> usize {
        let opens = ["have", "obtain", "suffices", "show", "let", "replace", "|", "·", "_", "by"];
        let declares = ["theorem", "lemma", "example", "def", "instance"];
        let Some((by, before)) = tokens.split_last() else { return 0 };
        let is_first = |token: &Token| column(text, token.start) == indentation(text, token.start);
        let opener = before.iter().rfind(|token| {
            declares.contains(&token.text) || opens.contains(&token.text) && is_first(token)
        });
        indentation(text, opener.unwrap_or(by).start).min(indentation(text, by.start))
    }

    /// What stands between the site's start and its proof.
    pub(crate) fn lead(&self) -> &'static str {
        if matches!(self, Self::EmptyBy(_)) { " " } else { "" }
    }

    /// The site after an edit that leaves it whole.
    pub fn shifted(&self, edit: &Edit) -> Self {
        let moved =
            |range: &Range<usize>| edit.shift(range.start)..edit.shift(range.start) + range.len();
        match self {
            Self::Sorry(range) => Self::Sorry(moved(range)),
            Self::Tactic(range) => Self::Tactic(moved(range)),
            // It goes with the token before it.
            Self::EmptyBy(end) => Self::EmptyBy(edit.shift(end - 1) + 1),
        }
    }

    pub fn range(&self) -> Range<usize> {
        match self {
            Self::Sorry(range) | Self::Tactic(range) => range.clone(),
            Self::EmptyBy(end) => *end..*end,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `$0` is the cursor; the result has the site in «».
    fn marked(text: &str) -> Option<String> {
        let (cursor, text) = (text.find("$0").unwrap(), text.replace("$0", ""));
        let range = Site::at(&text, cursor)?.range();
        Some(format!("{}«{}»{}", &text[..range.start], &text[range.clone()], &text[range.end..]))
    }

    #[test]
    fn sites_are_found_around_the_cursor() {
        for (text, expected) in [
            ("⟨sorry, so$0rry⟩", Some("⟨sorry, «sorry»⟩")),
            ("$0  sorry", Some("  «sorry»")),
            ("-- so$0rry", None),
            ("example : p := by$0\n  simp", None),
            ("example :\n    p := by$0\n  simp", None),
            ("example : p := by\n  $0\ndef x", Some("example : p := by«»\n  \ndef x")),
            ("  have : p := by$0\n  simp", Some("  have : p := by«»\n  simp")),
            (
                "  nlinarith [a,\n    $0b] -- c\n  simp",
                Some("  «nlinarith [a,\n    b]» -- c\n  simp"),
            ),
            ("⟨by positi$0vity, h⟩", Some("⟨by «positivity», h⟩")),
            ("  llm_ineq$0 have h : p := a; h\n", Some("  «llm_ineq have h : p := a; h»\n")),
        ] {
            assert_eq!(marked(text).as_deref(), expected, "{text}");
        }
    }
}
