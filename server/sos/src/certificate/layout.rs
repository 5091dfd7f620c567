//! A certificate's steps as the lines of an `llm_ineq` call.

use super::abbreviate::abbreviated;
use super::step::Step;

const WIDTH: usize = 100;

/// Lines of text, each with its depth of indentation.
type Lines = Vec<(usize, String)>;

/// `inner` after `opening`: on its line if it is a single line, and otherwise below it.
fn nest(opening: String, mut inner: Lines) -> Lines {
    if let [(_, only)] = &inner[..] {
        return vec![(0, format!("{opening} {only}"))];
    }
    inner.iter_mut().for_each(|(depth, _)| *depth += 1);
    inner.insert(0, (0, opening));
    inner
}

fn close(mut lines: Lines, closing: &str) -> Lines {
    lines.last_mut().expect("a step has a line").1.push_str(closing);
    lines
}

fn enclose(mut lines: Lines, opening: char, closing: &str) -> Lines {
    lines[0].1.insert(0, opening);
    lines[1..].iter_mut().for_each(|(depth, _)| *depth += 1);
    close(lines, closing)
}

fn lines(step: &Step) -> Lines {
    match step {
        Step::Sum(sum) => vec![(0, sum.to_string())],
        Step::Absurd(sum) if sum.is_atomic() => vec![(0, format!("absurd {sum}"))],
        Step::Absurd(sum) => vec![(0, format!("absurd ({sum})"))],
        Step::Each(steps) => {
            let ending = |i| if i + 1 < steps.len() { "," } else { "" };
            let parts =
                steps.iter().enumerate().flat_map(|(i, step)| close(lines(step), ending(i)));
            enclose(parts.collect(), '⟨', "⟩")
        }
        Step::Have { name, claim, proof, rest } => {
            let proof = match **proof {
                Step::Have { .. } | Step::If { .. } => enclose(lines(proof), '(', ");"),
                _ => close(lines(proof), ";"),
            };
            [nest(format!("have {name} : {claim} :="), proof), lines(rest)].concat()
        }
        Step::If { name, claim, then, otherwise } => {
            let then = nest(format!("if {name} : {claim} then"), lines(then));
            [then, nest("else".into(), lines(otherwise))].concat()
        }
    }
}

/// Fills lines, breaking after a `+`, a `-` or a comma where the brackets are shallowest.
pub fn wrap(mut text: &str, first: usize, later: usize) -> Vec<&str> {
    let mut pieces = Vec::new();
    let mut room = WIDTH.saturating_sub(first).max(WIDTH / 3);
    while text.chars().nth(room).is_some() {
        let (mut depth, mut best) = (0, None);
        for (count, (at, c)) in text.char_indices().enumerate() {
            if count > room && best.is_some() {
                break;
            }
            depth += i32::from(matches!(c, '(' | '‹')) - i32::from(matches!(c, ')' | '›'));
            if c == ' ' && [" +", " -", ","].iter().any(|end| text[..at].ends_with(end)) {
                let rank = if count < room / 2 { i32::MAX } else { depth };
                best = best.filter(|&(least, _)| least < rank).or(Some((rank, at)));
            }
        }
        let Some((_, at)) = best else { break };
        pieces.push(&text[..at]);
        text = &text[at + 1..];
        room = WIDTH.saturating_sub(later).max(WIDTH / 3);
    }
    pieces.push(text);
    pieces
}

pub fn tactic(root: &Step, column: usize) -> String {
    let mut text = String::new();
    let (named, root) = abbreviated(root);
    let named = named.iter().map(|(name, meaning)| (0, format!("let {name} := {meaning};")));
    for (depth, line) in nest("llm_ineq".into(), named.chain(lines(&root)).collect()) {
        let first = column + 2 * depth;
        let later = first + if depth == 0 { 2 } else { 4 };
        for (i, piece) in wrap(&line, first, later).into_iter().enumerate() {
            if !text.is_empty() {
                text.push('\n');
                text.push_str(&" ".repeat(if i == 0 { first } else { later }));
            }
            text.push_str(piece);
        }
    }
    text
}
