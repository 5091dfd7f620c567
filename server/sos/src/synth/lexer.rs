//! The tokens of a formula, whether a model wrote it for Lean, Python, LaTeX or the eye.

use rug::{Integer, Rational};

use crate::algebra::monomial::VARIABLES;

/// Stands for any variable that no problem has.
const FOREIGN: usize = VARIABLES - 1;

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Number(Rational),
    Variable(usize),
    /// One of `+ - * / ^ ( )`.
    Symbol(char),
    Fraction,
    Root,
}

/// The same formula in ASCII.
fn plain(text: &str) -> String {
    let digit = |digits: &str, letter| digits.chars().zip('0'..).find(|pair| pair.0 == letter);
    let (mut plain, mut raised) = (String::new(), false);
    for letter in text.replace("**", "^").chars() {
        let exponent = digit("⁰¹²³⁴⁵⁶⁷⁸⁹", letter);
        plain.extend((exponent.is_some() && !raised).then_some('^'));
        raised = exponent.is_some();
        plain.push(match exponent.or(digit("₀₁₂₃₄₅₆₇₈₉", letter)).map_or(letter, |pair| pair.1)
        {
            '−' | '–' => '-',
            '×' | '·' | '⋅' => '*',
            '[' | '{' => '(',
            ']' | '}' => ')',
            letter if letter.is_ascii() => letter,
            _ => ' ',
        });
    }
    plain
}

fn take<'a>(rest: &mut &'a str, wanted: fn(&u8) -> bool) -> &'a str {
    let (taken, tail) = rest.split_at(rest.bytes().take_while(wanted).count());
    *rest = tail;
    taken
}

fn skip(rest: &mut &str, prefix: &str) -> bool {
    rest.strip_prefix(prefix).map(|tail| *rest = tail).is_some()
}

/// A decimal, with an exponent of up to two digits.
fn number(rest: &mut &str) -> Option<Rational> {
    let whole = take(rest, u8::is_ascii_digit);
    let part = if skip(rest, ".") { take(rest, u8::is_ascii_digit) } else { "" };
    let mut exponent = -(part.len() as i32);
    if let Some(mut tail) = rest.strip_prefix(['e', 'E']) {
        let sign = if !skip(&mut tail, "+") && skip(&mut tail, "-") { -1 } else { 1 };
        if let Ok(size @ ..100) = take(&mut tail, u8::is_ascii_digit).parse::<i32>() {
            (exponent, *rest) = (exponent + sign * size, tail);
        }
    }
    let digits: Integer = [whole, part].concat().parse().ok()?;
    Some(rug::ops::Pow::pow(Rational::from(10), exponent) * digits)
}

/// The index after an `x`, as in `x1`, `x_1` or `x_{1}`.
fn variable(rest: &mut &str) -> usize {
    let bracketed = skip(rest, "_") && skip(rest, "(");
    let index = take(rest, u8::is_ascii_digit).parse::<usize>();
    if bracketed {
        skip(rest, ")");
    }
    index.map_or(FOREIGN, |index| index.wrapping_sub(1).min(FOREIGN))
}

/// Words before the formula are passed over, and the first one after it ends it.
pub fn tokens(text: &str) -> Vec<Token> {
    let (text, mut tokens) = (plain(text), Vec::new());
    let mut rest = text.as_str();
    while let Some(first) = rest.chars().next() {
        let is_command = skip(&mut rest, "\\");
        if first.is_ascii_digit() || first == '.' {
            tokens.extend(number(&mut rest).map(Token::Number));
        } else if is_command || first.is_ascii_alphabetic() {
            match take(&mut rest, u8::is_ascii_alphabetic) {
                "x" => tokens.push(Token::Variable(variable(&mut rest))),
                "sqrt" => tokens.push(Token::Root),
                "frac" | "tfrac" | "dfrac" => tokens.push(Token::Fraction),
                // Such as `\left` and `\cdot`: factors need no sign between them.
                _ if is_command => {}
                word if word.len() == 1 => tokens.push(Token::Variable(FOREIGN)),
                _ if tokens.iter().all(|token| *token == Token::Variable(FOREIGN)) => {
                    tokens.clear()
                }
                _ => break,
            }
        } else {
            tokens.extend("+-*/^()".contains(first).then_some(Token::Symbol(first)));
            rest = &rest[1..];
        }
    }
    tokens
}
