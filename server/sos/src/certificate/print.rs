//! Certificates as Lean text.

use std::fmt::{self, Display, Formatter};

use super::abbreviate::abbreviated;
use super::expr::Expr;
use super::{Claim, Relation, Step};

const WIDTH: usize = 100;

/// How tightly an expression binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Sum,
    Product,
    Power,
    Atom,
}

impl Expr {
    /// The length of the text.
    pub(crate) fn length(&self) -> usize {
        self.to_string().len()
    }

    fn has_minus(&self) -> bool {
        match &self.factors()[0] {
            Self::Number(n) => *n < 0,
            Self::Quotient(parts) => parts[0].has_minus() && self.factors().len() == 1,
            _ => false,
        }
    }

    fn without_minus(&self) -> Self {
        match self {
            Self::Quotient(parts) => parts[0].without_minus().over(&parts[1]),
            _ => self.negated(),
        }
    }

    fn level(&self) -> Level {
        match self {
            _ if self.has_minus() => Level::Sum,
            Self::Sum(_) => Level::Sum,
            Self::Number(n) if !n.is_integer() => Level::Product,
            Self::Product(_) | Self::Quotient(_) => Level::Product,
            Self::Power(..) => Level::Power,
            _ => Level::Atom,
        }
    }

    fn write(&self, f: &mut Formatter, least: Level) -> fmt::Result {
        if self.level() < least { write!(f, "({self})") } else { self.fmt(f) }
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            _ if self.has_minus() => {
                f.write_str("-")?;
                self.without_minus().write(f, Level::Product)
            }
            Self::Number(n) => write!(f, "{n}"),
            Self::Atom(_, text) | Self::Fact(text) => f.write_str(text),
            Self::Hole(_) => f.write_str("_"),
            Self::Sum(terms) => {
                terms[0].fmt(f)?;
                terms[1..].iter().try_for_each(|term| {
                    let minus = term.has_minus();
                    f.write_str(if minus { " - " } else { " + " })?;
                    let term = if minus { term.without_minus() } else { term.clone() };
                    term.write(f, Level::Product)
                })
            }
            Self::Product(factors) => {
                factors[0].write(f, Level::Product)?;
                factors[1..].iter().try_for_each(|factor| {
                    f.write_str("*")?;
                    factor.write(f, Level::Power)
                })
            }
            Self::Quotient(parts) => {
                parts[0].write(f, Level::Product)?;
                f.write_str("/")?;
                parts[1].write(f, Level::Power)
            }
            Self::Power(base, exponent) => {
                base.write(f, Level::Atom)?;
                write!(f, "^{exponent}")
            }
        }
    }
}

impl Display for Claim {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let symbol = match self.relation {
            Relation::Less => "<",
            Relation::AtMost => "≤",
            Relation::Equal => "=",
            Relation::Unequal => "≠",
        };
        write!(f, "{} {symbol} {}", self.lhs, self.rhs)
    }
}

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
        Step::Absurd(sum) if sum.level() == Level::Atom => vec![(0, format!("absurd {sum}"))],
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
