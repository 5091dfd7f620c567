//! The exact value of a claim at a rational point, with Lean's conventions, such as `x / 0 = 0`.

use rug::ops::Pow;
use rug::{Integer, Rational};

use crate::algebra::poly::square_root;
use crate::certificate::Claim;
use crate::certificate::expr::Expr;
use crate::certificate::sign::Sign;
use crate::limits;
use crate::problem::{Function, Statement};

/// The bits to which an irrational root is enclosed.
const ROOT_BITS: u32 = 100;

/// The ends of an interval that holds the value. They differ only below an irrational root.
type Interval = [Rational; 2];

fn hull(mut values: Vec<Rational>) -> Option<Interval> {
    values.sort();
    Some([values.first()?.clone(), values.pop()?])
}

fn corners(
    [a, b]: &Interval,
    [c, d]: &Interval,
    join: impl Fn(&Rational, &Rational) -> Rational,
) -> Option<Interval> {
    hull(if a == b && c == d {
        vec![join(a, c)]
    } else {
        vec![join(a, c), join(a, d), join(b, c), join(b, d)]
    })
}

/// A function that is monotone on each side of zero.
fn image([low, high]: &Interval, function: impl Fn(&Rational) -> Rational) -> Option<Interval> {
    let middle = Rational::new().clamp(low, high);
    hull([low, &middle, high].map(function).into())
}

fn root(value: &Rational, upwards: u8) -> Rational {
    let value = value.clone().max(Rational::new());
    square_root(&value).unwrap_or_else(|| {
        let scaled = Integer::from((value << (2 * ROOT_BITS)).floor_ref());
        Rational::from(scaled.sqrt() + upwards) >> ROOT_BITS
    })
}

fn whole([low, high]: &Interval) -> Option<Integer> {
    (low == high && low.is_integer()).then(|| low.numer().clone())
}

fn apply(function: Function, a: &Interval, b: &Interval) -> Option<Interval> {
    let euclidean = || {
        let (a, b) = (whole(a)?, whole(b)?);
        Some(if b == 0 { (b, a) } else { a.div_rem_euc(b) })
    };
    match function {
        Function::Sqrt => Some([root(&a[0], 0), root(&a[1], 1)]),
        Function::Abs => image(a, |a| a.clone().abs()),
        Function::Max => corners(a, b, |a, b| a.max(b).clone()),
        Function::Min => corners(a, b, |a, b| a.min(b).clone()),
        Function::Monus => corners(a, b, |a, b| (a.clone() - b).max(Rational::new())),
        Function::Quot => hull(vec![euclidean()?.0.into()]),
        Function::Rem => hull(vec![euclidean()?.1.into()]),
    }
}

fn value(expr: &Expr, statement: &Statement, point: &[Rational]) -> Option<Interval> {
    let of = |expr: &Expr| value(expr, statement, point);
    let fold = |parts: &[Expr], join: fn(&Rational, &Rational) -> Rational| {
        parts[1..].iter().try_fold(of(&parts[0])?, |all, part| corners(&all, &of(part)?, join))
    };
    match expr {
        Expr::Number(n) => hull(vec![n.clone()]),
        Expr::Atom(v, _) => match &statement.definitions[*v] {
            Some((function, [a, b])) => apply(*function, &of(a)?, &of(b)?),
            None => hull(vec![point[*v].clone()]),
        },
        Expr::Sum(terms) => fold(terms, |a, b| (a + b).into()),
        Expr::Product(factors) => fold(factors, |a, b| (a * b).into()),
        Expr::Quotient(parts) => match of(&parts[1])? {
            [low, high] if low == 0 && high == 0 => Some([low, high]),
            [low, high] if low <= 0 && high >= 0 => None,
            divisor => corners(&of(&parts[0])?, &divisor, |a, b| (a / b).into()),
        },
        Expr::Power(base, exponent) => {
            let base = of(base)?;
            let bits = base[0].numer().significant_bits() + base[0].denom().significant_bits();
            limits::bits(bits as usize * *exponent as usize).ok()?;
            image(&base, |base| base.clone().pow(*exponent))
        }
        Expr::Fact(_) | Expr::Hole(_) => None,
    }
}

/// The value of an expression at the point, if it is known to be rational.
pub fn rational(expr: &Expr, statement: &Statement, point: &[Rational]) -> Option<Rational> {
    value(expr, statement, point).and_then(|[low, high]| (low == high).then_some(low))
}

/// Whether the claim is certain to hold at the point.
pub fn holds(claim: &Claim, statement: &Statement, point: &[Rational]) -> bool {
    value(&claim.difference(), statement, point).is_some_and(|[low, high]| {
        let middle = Rational::new().clamp(&low, &high);
        [low, middle, high].iter().all(|value| Sign::of(value).implies(claim.relation.sign()))
    })
}
