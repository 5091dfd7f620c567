//! Just enough of Lean's lexical syntax to tell code from comments and strings, without Lean.

use std::ops::Range;

#[derive(Debug, Clone, PartialEq)]
pub struct Token<'a> {
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    pub fn is_comment(&self) -> bool {
        self.text.starts_with("--") || self.text.starts_with("/-")
    }

    pub fn is_string(&self) -> bool {
        self.text.starts_with('"') || self.text.starts_with('}') && self.text.len() > 1
    }
}

pub fn is_name_part(c: char) -> bool {
    (c.is_alphanumeric() && !matches!(c, 'λ' | 'Π' | 'Σ')) || matches!(c, '_' | '\'' | '!' | '?')
}

fn until(text: &str, from: usize, closing: &str) -> usize {
    text[from..].find(closing).map_or(text.len(), |at| from + at + closing.len())
}

fn block_comment(text: &str) -> usize {
    let (bytes, mut depth, mut at) = (text.as_bytes(), 1, 2);
    while depth > 0 && at < bytes.len() {
        let step = match &bytes[at..] {
            [b'/', b'-', ..] => 1,
            [b'-', b'/', ..] => -1,
            _ => 0,
        };
        depth += step;
        at += if step == 0 { 1 } else { 2 };
    }
    at
}

/// A string, or its part up to the `{` at which code is interpolated. That starts with `"` or `}`.
fn string(text: &str, interpolates: bool) -> usize {
    let mut escaped = true;
    let closing = text.find(|c| {
        let closes = (c == '"' || c == '{' && interpolates) && !escaped;
        escaped = c == '\\' && !escaped;
        closes
    });
    closing.map_or(text.len(), |at| at + 1)
}

/// Whether a string after this text is interpolated, as after `s!`. A file can add such syntax.
fn interpolates(before: &str) -> bool {
    let word = before.trim_end().rsplit(|c| !is_name_part(c)).next().unwrap_or_default();
    ["s!", "m!", "f!", "println!", "throwError", "dbg_trace"].contains(&word)
}

fn raw_string(text: &str) -> Option<usize> {
    let body = text.strip_prefix('r')?.trim_start_matches('#').strip_prefix('"')?;
    let opening = text.len() - body.len();
    Some(until(text, opening, &format!("\"{}", "#".repeat(opening - 2))))
}

fn character(text: &str) -> Option<usize> {
    let body = text.strip_prefix('\'')?;
    let mut rest = body.strip_prefix('\\').unwrap_or(body).chars();
    rest.next()?;
    rest.as_str().starts_with('\'').then(|| text.len() - rest.as_str().len() + 1)
}

/// A dotted name, whose parts may be «quoted».
fn name(text: &str) -> usize {
    let mut at = 0;
    loop {
        let rest = &text[at..];
        at += if rest.starts_with('«') {
            until(rest, 0, "»")
        } else {
            rest.find(|c| !is_name_part(c)).unwrap_or(rest.len())
        };
        match text[at..].strip_prefix('.') {
            Some(next) if next.starts_with(|c| is_name_part(c) || c == '«') => at += 1,
            _ => return at,
        }
    }
}

fn token_length(text: &str, first: char) -> usize {
    match first {
        '-' if text.starts_with("--") => text.find(['\r', '\n']).unwrap_or(text.len()),
        '/' if text.starts_with("/-") => block_comment(text),
        '\'' => character(text).unwrap_or(1),
        '«' => name(text),
        _ if is_name_part(first) && !matches!(first, '!' | '?') => {
            raw_string(text).unwrap_or_else(|| name(text))
        }
        _ => {
            let operator = [":=", "=>", "<;>"].into_iter().find(|word| text.starts_with(word));
            operator.map_or(first.len_utf8(), str::len)
        }
    }
}

/// Names, literals, comments and symbols, in order.
pub fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    // For each open brace, whether a string goes on after it.
    let (mut end, mut braces) = (0, Vec::new());
    std::iter::from_fn(move || {
        let rest = text[end..].trim_start();
        let start = text.len() - rest.len();
        let first = rest.chars().next()?;
        let resumes = first == '}' && braces.pop() == Some(true);
        let is_string = resumes || first == '"';
        end = start
            + match is_string {
                true => string(rest, resumes || interpolates(&text[..start])),
                false => token_length(rest, first),
            };
        if first == '{' || is_string && text[..end].ends_with('{') {
            braces.push(is_string);
        }
        Some(Token { text: &text[start..end], start })
    })
}

/// The tokens that are not comments.
pub fn code(text: &str) -> impl Iterator<Item = Token<'_>> {
    tokens(text).filter(|token| !token.is_comment())
}

/// The words that give up on a goal.
pub const SORRIES: [&str; 2] = ["sorry", "admit"];

/// Every `sorry` or `admit` that is code.
pub fn sorries(text: &str) -> impl Iterator<Item = Range<usize>> {
    code(text)
        .filter(|token| SORRIES.contains(&token.text) && !text[..token.start].ends_with(['`', '#']))
        .map(|token| token.range())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_sorry_in_code_counts() {
        let inert = [
            "-- sorry",
            "/- /- nested -/ sorry -/",
            "\"a \\\" sorry\"",
            "r#\"a \" sorry\"#",
            "«my sorry»",
            "Foo.sorry sorry' sorry_not",
            "/- unclosed sorry é",
        ];
        for text in inert {
            assert_eq!(sorries(text).count(), 0, "{text}");
        }
        for text in [
            "'\"' sorry",
            "h' sorry",
            "⟨sorry⟩",
            "λ_↦sorry",
            "xs[0]'sorry",
            r#"s!"{f "/-" {a := 1}} \{" sorry"#,
            r#""{" sorry"#,
            "\"\\\\\" sorry",
        ] {
            let found: Vec<_> = sorries(text).map(|range| &text[range]).collect();
            assert_eq!(found, ["sorry"], "{text}");
        }
    }
}
