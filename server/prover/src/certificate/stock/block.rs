//! Nested tactics, and their text.

use tiller_sos::wrap;

const WIDTH: usize = 100;
const BULLET: &str = "·";
/// Lean takes seconds to elaborate a term with many more bare exponents than this.
const BARE_EXPONENTS: usize = 12;

/// A line, and the block that it opens, if any.
#[derive(Clone)]
pub struct Tactic(pub String, pub Vec<Tactic>);

impl Tactic {
    pub fn line(text: impl Into<String>) -> Self {
        Self(text.into(), Vec::new())
    }

    pub fn bullet(block: Vec<Self>) -> Self {
        Self(BULLET.to_owned(), block)
    }

    fn text(&self, column: usize) -> String {
        let Self(line, block) = self;
        if line == BULLET {
            return format!("{BULLET} {}", text(block, column + 2));
        }
        let mut opening = filled(&typed_exponents(line), column).join(&new_line(column + 4));
        if !block.is_empty() {
            let inner = text(block, column + 2);
            let length = column + width(&opening) + 1 + width(&inner);
            let fits = length <= WIDTH && !opening.contains('\n') && !inner.contains('\n');
            opening += &if fits { " ".to_owned() } else { new_line(column + 2) };
            opening += &inner;
        }
        opening
    }
}

/// The lines of a tactic, in which each hint is broken only if it is too long for a line of its own.
fn filled(tactic: &str, column: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    let margin = |line| if line == 0 { column } else { column + 4 };
    for hint in tactic.split_inclusive(", ").map(str::trim_end) {
        let count = lines.len();
        match lines.last_mut() {
            Some(last) if margin(count - 1) + width(last) + 1 + width(hint) <= WIDTH => {
                *last += &format!(" {hint}");
            }
            _ => lines.extend(wrap(hint, margin(count), margin(1)).into_iter().map(str::to_owned)),
        }
    }
    let fitted = lines.iter().enumerate().flat_map(|(i, line)| between_arguments(line, margin(i)));
    fitted.map(str::to_owned).collect()
}

/// Breaks what is still too long, such as a product of many facts, at its spaces.
fn between_arguments(line: &str, margin: usize) -> Vec<&str> {
    let spaces = line.match_indices(' ').map(|(at, _)| at);
    let last = spaces.take_while(|&at| margin + width(&line[..at]) <= WIDTH).last();
    match last.filter(|_| margin + width(line) > WIDTH) {
        Some(at) => [vec![&line[..at]], between_arguments(&line[at + 1..], margin + 4)].concat(),
        None => vec![line],
    }
}

fn width(text: &str) -> usize {
    text.chars().count()
}

fn new_line(column: usize) -> String {
    format!("\n{}", " ".repeat(column))
}

/// Writes `x^2` as `x^(2 : Nat)` in a line with many exponents, and `|x| ^ 2` likewise.
fn typed_exponents(line: &str) -> String {
    let mut pieces = line.split('^');
    if pieces.clone().count() <= BARE_EXPONENTS + 1 {
        return line.to_owned();
    }
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| {
        let (space, exponent) = piece.split_at(usize::from(piece.starts_with(' ')));
        let (digits, rest) =
            exponent.split_at(exponent.bytes().take_while(u8::is_ascii_digit).count());
        // An atom may have any exponent, such as `n` or `0.5`.
        if digits.is_empty() || rest.starts_with(['.', 'e']) {
            text + "^" + piece
        } else {
            text + &format!("^{space}({digits} : Nat){rest}")
        }
    })
}

/// The text of a block that starts at `column`. Later lines carry their whole indentation.
pub fn text(block: &[Tactic], column: usize) -> String {
    block.iter().map(|tactic| tactic.text(column)).collect::<Vec<_>>().join(&new_line(column))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_exponents_get_their_type_whether_spaced_or_not() {
        let typed = typed_exponents(&["x^2 * |x| ^ 3 + (y ^ n) + (y ^ 0.5)"; 4].join(" + "));
        assert_eq!(typed, ["x^(2 : Nat) * |x| ^ (3 : Nat) + (y ^ n) + (y ^ 0.5)"; 4].join(" + "));
    }
}
