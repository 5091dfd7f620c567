//! A declaration's source text, taken apart without Lean. What comes of it is only ever a candidate.

use tiller_lean::lexer::{self, Token};

use super::lines::column;

const KEYWORDS: [&str; 3] = ["theorem", "lemma", "example"];
/// A longer declaration is too particular to borrow from, and is cut off.
const MOST_TOKENS: usize = 2_000;

pub struct Declaration<'a> {
    /// The tokens of its name, its binders and its type.
    pub statement: Vec<&'a str>,
    /// Each block of tactics, the outermost first, as its steps. A term is an `exact`.
    pub blocks: Vec<Vec<String>>,
}

fn nesting(token: &Token) -> i32 {
    match token.text {
        "(" | "[" | "{" | "⟨" | "⦃" => 1,
        ")" | "]" | "}" | "⟩" | "⦄" => -1,
        _ => 0,
    }
}

fn starts_line(text: &str, previous: &Token, token: &Token) -> bool {
    text[previous.range().end..token.start].contains('\n')
}

/// The tokens as they stand, without comments, and moved left by `margin`.
fn written(text: &str, tokens: &[Token], margin: usize) -> String {
    let mut written = tokens.first().map_or("", |token| token.text).to_owned();
    for (previous, token) in tokens.iter().zip(tokens.iter().skip(1)) {
        if starts_line(text, previous, token) {
            let indent = column(text, token.start).saturating_sub(margin);
            written.extend(["\n", &" ".repeat(indent)]);
        } else if previous.range().end < token.start {
            written.push(' ');
        }
        written += token.text;
    }
    written
}

/// The steps of the block that starts with the first of `tokens`.
fn block(text: &str, tokens: &[Token]) -> Vec<String> {
    let margin = tokens.first().map_or(0, |token| column(text, token.start));
    let (mut steps, mut start, mut end, mut depth) = (Vec::new(), 0, tokens.len(), 0);
    for (at, token) in tokens.iter().enumerate() {
        let opens_line = at > 0 && starts_line(text, &tokens[at - 1], token);
        let column = opens_line.then(|| column(text, token.start)).filter(|_| depth == 0);
        depth += nesting(token);
        // Past a block that starts within a line, a line may go on further to the left.
        if depth < 0 || column.is_some_and(|column| column < margin) {
            end = at;
            break;
        }
        if column == Some(margin) && !["|", "<;>"].contains(&token.text) {
            steps.push(&tokens[start..at]);
            start = at;
        }
    }
    steps.push(&tokens[start..end]);
    steps.retain(|step| !step.is_empty());
    steps.into_iter().map(|step| written(text, step, margin)).collect()
}

impl<'a> Declaration<'a> {
    pub fn read(text: &'a str) -> Option<Self> {
        let tokens = lexer::code(text).skip_while(|token| !KEYWORDS.contains(&token.text));
        let (tokens, mut depth) = (Vec::from_iter(tokens.skip(1).take(MOST_TOKENS)), 0);
        let end = tokens.iter().position(|token| {
            depth += nesting(token);
            depth == 0 && token.text == ":="
        })?;
        let proof = &tokens[end + 1..];
        let term = proof.first().filter(|first| first.text != "by");
        let term = term.map(|_| vec![format!("exact {}", written(text, proof, 0))]);
        let openings = proof.iter().enumerate().filter(|(at, token)| {
            token.text == "by"
                || token.text == "·" && *at > 0 && starts_line(text, &proof[at - 1], token)
        });
        let blocks = openings.map(|(at, _)| block(text, &proof[at + 1..]));
        Some(Self {
            statement: tokens[..end].iter().map(|token| token.text).collect(),
            blocks: term.into_iter().chain(blocks).filter(|block| !block.is_empty()).collect(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_have_steps_and_no_comments() {
        let text = "/-- theorem := -/\r
theorem t (n := 1) : p ∧ q := by\r
  have h : p := f (by omega) -- why\r
    x\r
  constructor\r
  · simp [a,\r
      b]\r
    ring\r
  exact h\r
";
        let declaration = Declaration::read(text).unwrap();
        assert_eq!(declaration.statement.concat(), "t(n:=1):p∧q");
        let outermost = [
            "have h : p := f (by omega)\n  x",
            "constructor",
            "· simp [a,\n    b]\n  ring",
            "exact h",
        ];
        assert_eq!(declaration.blocks, [&outermost[..], &["omega"], &["simp [a,\n  b]", "ring"]]);
        let term = Declaration::read("lemma t : p :=\n  f x\n").unwrap();
        assert_eq!(term.blocks, [["exact f x"]]);
    }
}
