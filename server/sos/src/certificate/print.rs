//! Expressions and claims as Lean text.
//!
//! Lean reads the longest token that any import has declared, such as `|*`, `I^` or `_*`. So an
//! operator touches only numerals, brackets and names in lower case, and is spaced otherwise.

use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use super::claim::{Claim, Relation};
use super::expr::Expr;

/// How tightly an expression binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Sum,
    Product,
    Power,
    Atom,
}

/// Whether no token takes in both this character and a symbol before it.
fn starts_apart(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '(' | '‹')
}

/// Whether no token takes in both this character and a bracket after it.
fn ends_apart(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, ')' | '\'')
}

/// Whether an operator may touch this text of an atom or a fact, on either side.
fn is_plain(text: &str) -> bool {
    let is_name = text.starts_with(|c: char| c.is_ascii_lowercase())
        && text.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '\'' | '.'));
    is_name || text.starts_with(['(', '‹']) && text.ends_with([')', '›'])
}

impl Expr {
    /// The operator, without its spaces unless an operand needs them. A product is spaced throughout
    /// or not at all, so that it reads as it binds.
    fn operator(&self, spaced: &'static str) -> &'static str {
        if self.is_tight() { spaced.trim() } else { spaced }
    }

    fn is_tight(&self) -> bool {
        match self {
            Self::Atom(_, text) | Self::Fact(text) => is_plain(text),
            Self::Hole(_) => false,
            Self::Sum(_) => true,
            _ => self.children().iter().all(Self::is_tight),
        }
    }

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

    /// Whether it needs no brackets as an argument.
    pub(super) fn is_atomic(&self) -> bool {
        self.level() == Level::Atom
    }

    fn write(&self, f: &mut Formatter, least: Level) -> fmt::Result {
        if self.level() < least { write!(f, "({self})") } else { self.fmt(f) }
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            _ if self.has_minus() => {
                let size = self.without_minus();
                let text = fmt::from_fn(|f| size.write(f, Level::Product)).to_string();
                write!(f, "-{}{text}", if text.starts_with(starts_apart) { "" } else { " " })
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
                let times = self.operator(" * ");
                factors[0].write(f, Level::Product)?;
                factors[1..].iter().try_for_each(|factor| {
                    f.write_str(times)?;
                    factor.write(f, Level::Power)
                })
            }
            Self::Quotient(parts) => {
                parts[0].write(f, Level::Product)?;
                f.write_str(self.operator(" / "))?;
                parts[1].write(f, Level::Power)
            }
            Self::Power(base, exponent) => {
                base.write(f, Level::Atom)?;
                write!(f, "{}{exponent}", self.operator(" ^ "))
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

impl Claim {
    /// The name by which a certificate cites this claim as a fact: its statement, in `‹…›`.
    pub(crate) fn citation(&self) -> Arc<str> {
        let text = self.to_string();
        let is_apart =
            text.starts_with(|c| starts_apart(c) || c == '-') && text.ends_with(ends_apart);
        if is_apart { format!("‹{text}›") } else { format!("‹ {text} ›") }.into()
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    fn atom(text: &str) -> Expr {
        Expr::Atom(0, text.into())
    }

    #[test]
    fn operators_are_spaced_only_where_tokens_could_fuse() {
        let [x, bars, root, capital, applied] = ["x₁", "|x|", "√x", "I", "(f x)"].map(atom);
        let (h, two) = (Expr::Fact("h.1".into()), Expr::number(2));
        let cited = Expr::Fact(Claim::about(bars.clone(), Relation::AtMost).citation());
        for (expr, text) in [
            (two.times(&x.pow(2)).times(&h).over(&applied), "2*x₁^2*h.1/(f x)"),
            (bars.times(&h), "|x| * h.1"),
            (two.times(&x.pow(2)).times(&bars.pow(3)), "2 * x₁^2 * |x| ^ 3"),
            (bars.over(&root).negated(), "- |x| / √x"),
            (x.over(&bars.negated()), "x₁ / (- |x|)"),
            (capital.pow(2).negated(), "-I ^ 2"),
            (two.times(&bars.minus(&root).pow(2)), "2*(|x| - √x)^2"),
            (Expr::Hole(x.clone().into()).times(&h), "_ * h.1"),
            (two.times(&cited.pow(2)), "2*‹ 0 ≤ |x| ›^2"),
        ] {
            assert_eq!(expr.to_string(), text);
        }
    }

    fn random(rng: &mut Rng, depth: usize) -> Expr {
        let mut part = || random(rng, depth - 1);
        let (a, b) = if depth == 0 {
            let texts = ["x", "|x|", "√x", "√|x|", "√a[0]", "(f x)"];
            (atom(texts[rng.usize(..texts.len())]), Expr::number((rng.i8(-2..3), rng.u8(1..3))))
        } else {
            (part(), part())
        };
        match rng.u8(..8) {
            0 => a,
            1 => a.negated(),
            2 => a.pow(2),
            3 => a.minus(&b),
            4 => a.over(&b),
            5 => b.over(&a),
            6 => a.times(&b),
            _ => Expr::Fact(Claim { lhs: a, relation: Relation::Less, rhs: b }.citation()),
        }
    }

    #[test]
    fn no_operator_touches_another_symbol() {
        let mut rng = Rng::with_seed(0);
        for round in 0..2000 {
            let text = random(&mut rng, round % 4).to_string();
            for (a, b) in text.chars().zip(text.chars().skip(1)) {
                let is_operator = |c| "*/^-".contains(c);
                let is_symbol = |c| is_operator(c) || "|√]".contains(c);
                let fuses = (is_operator(a) || a == '‹' && b != '-') && is_symbol(b)
                    || is_symbol(a) && (is_operator(b) || b == '›');
                assert!(!fuses, "{text}");
            }
        }
    }
}
