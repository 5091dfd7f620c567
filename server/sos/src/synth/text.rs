//! How polynomials and sums of squares are written for a model. Trained models depend on each byte.

use std::fmt::Write;

use rug::Rational;

use crate::algebra::poly::Poly;

/// One example is enough for a model that was not trained on the task to answer in kind.
pub const OPENING: &str = "Write each polynomial as a sum of squares.\n\
    <Polynomial> x1^2 - 2*x1*x2 + 3*x2^2\n\
    <SOS Expression> (x1 - x2)^2 + 2*(x2)^2\n\
    <Polynomial> ";
pub const CLOSING: &str = "\n<SOS Expression>";

/// The answer is the rest of the prompt's last line.
pub fn prompt(polynomial: &str) -> String {
    [OPENING, polynomial, CLOSING].concat()
}

/// In `x1`, `x2` and so on, from the greatest term down.
pub fn polynomial(poly: &Poly) -> String {
    let mut text = String::new();
    for (monomial, coefficient) in poly.terms().rev() {
        text += match (text.is_empty(), coefficient.is_negative()) {
            (true, false) => "",
            (true, true) => "-",
            (false, false) => " + ",
            (false, true) => " - ",
        };
        let mut joint = "";
        if *coefficient.as_abs() != 1 || monomial.degree() == 0 {
            write!(text, "{}", *coefficient.as_abs()).unwrap();
            joint = "*";
        }
        for (v, exponent) in monomial.powers() {
            write!(text, "{}x{}", std::mem::replace(&mut joint, "*"), v + 1).unwrap();
            if exponent > 1 {
                write!(text, "^{exponent}").unwrap();
            }
        }
    }
    text
}

/// What follows the prompt.
pub fn completion(squares: &[(Rational, Poly)]) -> String {
    let each = squares.iter().map(|(weight, root)| match polynomial(root) {
        root if *weight == 1 => format!("({root})^2"),
        root => format!("{weight}*({root})^2"),
    });
    format!(" {}\n", each.collect::<Vec<_>>().join(" + "))
}

/// Cuts a prompt or a completion into the tokens of a model that knows only this task: the fixed
/// parts of the prompt, whole monomials, and what stands between two monomials.
pub fn pieces(text: &str) -> Vec<&str> {
    let inner = text.strip_prefix(OPENING).and_then(|rest| rest.strip_suffix(CLOSING));
    let mut pieces = if inner.is_some() { vec![OPENING, CLOSING] } else { Vec::new() };
    let mut rest = inner.unwrap_or(text);
    while !rest.is_empty() {
        let end = if rest.starts_with('x') { rest.find([' ', ')', '\n']) } else { rest.find('x') };
        let (piece, tail) = rest.split_at(end.unwrap_or(rest.len()));
        pieces.push(piece);
        rest = tail;
    }
    pieces
}
