//! Reads a formula for its value, and for the squares that are evident in it.

use std::iter::Peekable;
use std::vec::IntoIter;

use rug::Rational;

use super::lexer::{self, Token};
use crate::algebra::poly::Poly;
use crate::limits::{DEGREE, NESTING};
use crate::program::Squares;

/// The longest text that is read.
pub const BYTES: usize = 1 << 16;
/// Terms that one text may make the reader compute.
const WORK: usize = 100_000;
const BITS: u32 = 512;

#[derive(Clone, Default)]
pub struct Formula {
    pub value: Poly,
    /// They add up to the value, unless some summand is no square.
    pub squares: Squares,
}

impl Formula {
    fn number(value: Rational) -> Self {
        let squares = (value > 0).then(|| (value.clone(), Poly::constant(1)));
        Self { value: Poly::constant(value), squares: squares.into_iter().collect() }
    }
}

/// What is missing counts as zero, and brackets close at the end, so that an answer that was cut
/// short keeps its whole squares. Each method gives `None` only past a limit.
pub struct Reader {
    tokens: Peekable<IntoIter<Token>>,
    work: usize,
}

impl Reader {
    /// The limit on work is for all the texts that it reads.
    pub fn new() -> Self {
        Self { tokens: Vec::new().into_iter().peekable(), work: WORK }
    }

    pub fn read(&mut self, text: &str) -> Option<Formula> {
        (text.len() <= BYTES).then_some(())?;
        self.tokens = lexer::tokens(text).into_iter().peekable();
        self.sum(0)
    }

    /// Whether expanding the squares is within the limits too.
    pub fn affords(&mut self, squares: &Squares) -> bool {
        let fits = |root: &Poly| 2 * root.degree() as usize <= DEGREE;
        squares.iter().all(|(_, root)| fits(root) && self.spend(root.size().pow(2)).is_some())
    }

    fn eat(&mut self, symbol: char) -> bool {
        self.tokens.next_if_eq(&Token::Symbol(symbol)).is_some()
    }

    fn spend(&mut self, work: usize) -> Option<()> {
        self.work.checked_sub(work + 1).map(|left| self.work = left)
    }

    fn multiply(&mut self, a: &Poly, b: &Poly) -> Option<Poly> {
        self.spend(a.size() * b.size())?;
        let fits = (a.degree() + b.degree()) as usize <= DEGREE && a.bits() + b.bits() <= BITS;
        fits.then(|| a * b)
    }

    fn times(&mut self, a: &Formula, b: &Formula) -> Option<Formula> {
        let mut squares = Vec::new();
        for (weight, root) in &a.squares {
            for (other_weight, other_root) in &b.squares {
                let weights = [weight, other_weight].map(Poly::constant);
                let weight = self.multiply(&weights[0], &weights[1])?.as_constant()?;
                squares.push((weight, self.multiply(root, other_root)?));
            }
        }
        Some(Formula { value: self.multiply(&a.value, &b.value)?, squares })
    }

    fn sum(&mut self, depth: usize) -> Option<Formula> {
        let mut sum = Formula::default();
        while self.tokens.peek().is_some() && !self.eat(')') {
            let Formula { value, squares } = self.product(depth)?;
            self.spend(value.size() + squares.len())?;
            for (monomial, coefficient) in value.terms() {
                sum.value.add_term(*monomial, coefficient.clone());
                // Fractions with no common denominator grow as they are added.
                (sum.value.coefficient(monomial).denom().significant_bits() <= BITS)
                    .then_some(())?;
            }
            sum.squares.extend(squares);
        }
        Some(sum)
    }

    fn product(&mut self, depth: usize) -> Option<Formula> {
        let mut product = self.power(depth)?;
        while !matches!(self.tokens.peek(), None | Some(Token::Symbol('+' | '-' | ')'))) {
            let divides = !self.eat('*') && self.eat('/');
            let factor = self.power(depth)?;
            product = self.times(&product, &if divides { inverse(&factor) } else { factor })?;
        }
        Some(product)
    }

    fn power(&mut self, depth: usize) -> Option<Formula> {
        let mut base = self.atom(depth)?;
        while self.eat('^') {
            let exponent = self.atom(depth)?.value.as_constant().filter(Rational::is_integer);
            let Some(exponent) = exponent.and_then(|exponent| exponent.numer().to_usize()) else {
                base = Formula::default();
                continue;
            };
            (exponent <= DEGREE).then_some(())?;
            let root = (0..exponent / 2)
                .try_fold(Poly::constant(1), |root, _| self.multiply(&root, &base.value))?;
            let even =
                Formula { value: self.multiply(&root, &root)?, squares: vec![(1.into(), root)] };
            base = if exponent % 2 == 0 { even } else { self.times(&even, &base)? };
        }
        Some(base)
    }

    fn atom(&mut self, depth: usize) -> Option<Formula> {
        let depth = (depth < NESTING).then_some(depth + 1)?;
        Some(match self.tokens.next_if(|token| *token != Token::Symbol(')')) {
            Some(Token::Number(value)) => Formula::number(value),
            Some(Token::Variable(v)) => Formula { value: Poly::variable(v), squares: Vec::new() },
            Some(Token::Symbol('(')) => self.sum(depth)?,
            Some(Token::Symbol('+')) => self.power(depth)?,
            Some(Token::Symbol('-')) => {
                let value = self.power(depth)?.value;
                self.spend(value.size())?;
                Formula { value: -&value, squares: Vec::new() }
            }
            Some(Token::Fraction) => {
                let (above, below) = (self.atom(depth)?, self.atom(depth)?);
                self.times(&above, &inverse(&below))?
            }
            Some(Token::Root) => {
                let square = self.atom(depth)?.value.as_constant();
                let root = square.and_then(|square| Rational::from_f64(square.to_f64().sqrt()));
                Formula::number(root.unwrap_or_default())
            }
            _ => Formula::default(),
        })
    }
}

/// Zero, unless the divisor is a number.
fn inverse(divisor: &Formula) -> Formula {
    let number = divisor.value.as_constant().filter(|number| *number != 0);
    Formula::number(number.map(Rational::recip).unwrap_or_default())
}
