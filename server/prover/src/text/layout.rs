//! The ways to write a block of tactics in place of a `sorry`.

use std::ops::Range;

use tiller_lean::{Edit, lexer};

use super::lines::{indentation, is_margin, line_around};
use super::site::Site;

/// Writes tactics that start at the given column. Later lines carry their whole indentation.
pub type Printer<'a> = &'a (dyn Fn(usize) -> String + Sync);

/// Edits of `text` that put tactics for the `sorry` at `site`, the most natural first.
pub fn layouts(text: &str, site: Range<usize>, is_term: bool, write: Printer) -> Vec<Edit> {
    let line = line_around(text, site.start);
    let (before, after) = (&text[line.start..site.start], text[site.end..line.end].trim_start());
    let column = before.chars().count();
    let is_last = after.is_empty() || after.starts_with("--");
    let tokens: Vec<_> = lexer::code(&text[..site.end]).collect();
    let previous = tokens.iter().rev().nth(1).map_or("", |token| token.text);
    let opening = if is_term { "by " } else { "" };
    let in_place = |text| Edit { range: site.clone(), text };

    let block = write(column + opening.len());
    let is_short = !block.contains('\n');
    let is_alone = is_last && before.chars().all(is_margin);
    let opens_block = matches!(previous, "by" | "=>") || is_term && previous == ":=";
    let is_delimited = is_last && opens_block || after.starts_with([',', ')', '⟩']);
    let natural = if is_short && (!is_term || is_delimited) || is_alone && previous != "<;>" {
        Some(in_place(format!("{opening}{block}")))
    } else if is_last && opens_block {
        let margin = 2 + Site::margin(text, &tokens).max(match previous {
            "=>" => indentation(text, site.start),
            _ => 0,
        });
        let start = line.start + before.trim_end().len();
        let by = if is_term { " by" } else { "" };
        let text = format!("{by}\n{}{}", " ".repeat(margin), write(margin));
        Some(Edit { range: start..site.end, text })
    } else if is_last && previous == "<;>" && !is_alone {
        let margin = 2 + indentation(text, site.start);
        let text = format!("\n{}({})", " ".repeat(margin), write(margin + 1));
        Some(Edit { range: line.start + before.trim_end().len()..site.end, text })
    } else {
        None
    };
    let enclosed = in_place(format!("({opening}{})", write(column + 1 + opening.len())));
    natural.into_iter().chain([enclosed]).collect()
}

/// One tactic block for all the states of a place, from a block for each.
pub fn for_each_state(blocks: &[impl Fn(usize) -> String], column: usize) -> String {
    let mut distinct: Vec<String> = Vec::new();
    for block in blocks.iter().map(|write| write(column + 4)) {
        if !distinct.contains(&block) {
            distinct.push(block);
        }
    }
    if distinct.len() == 1 {
        return blocks[0](column);
    }
    let margin = " ".repeat(column);
    distinct.iter().fold("first".to_owned(), |text, block| format!("{text}\n{margin}| · {block}"))
}
