//! Cancels divisors by hints, so that `grind` needs no Gröbner basis to see that `d * (n / d)` is `n`.

use std::collections::BTreeMap;

use tiller_sos::{Claim, Expr, Relation, Sign};

use super::facts::divides;
use super::writer::BlockWriter;

/// Polynomial coefficients, each of a product of inverses. Those are positions in a list of divisors.
type Terms = Vec<(Vec<usize>, Expr)>;

/// Bounds the multiplying out of products of quotients.
const TERMS: usize = 1000;

fn times(left: &Terms, right: &Terms) -> Option<Terms> {
    let product = |(k, a): &(Vec<usize>, Expr), (l, b): &(Vec<usize>, Expr)| {
        ([&k[..], l].concat(), a.times(b))
    };
    let pairs = left.iter().flat_map(|a| right.iter().map(move |b| product(a, b)));
    (left.len() * right.len() <= TERMS).then(|| pairs.collect())
}

/// `expr` as a polynomial in the inverses of its divisors, unless one of those has a divisor itself.
fn terms(expr: &Expr, divisors: &mut Vec<Expr>) -> Option<Terms> {
    let one = vec![(Vec::new(), Expr::number(1))];
    match expr {
        _ if !divides(expr) => Some(vec![(Vec::new(), expr.clone())]),
        Expr::Quotient(parts) if divides(&parts[1]) => None,
        Expr::Quotient(parts) => {
            let position = divisors.iter().position(|known| *known == parts[1]);
            let position = position.unwrap_or_else(|| {
                divisors.push(parts[1].clone());
                divisors.len() - 1
            });
            times(&terms(&parts[0], divisors)?, &vec![(vec![position], Expr::number(1))])
        }
        Expr::Power(base, exponent) => {
            let base = terms(base, divisors)?;
            (0..*exponent).try_fold(one, |power, _| times(&power, &base))
        }
        Expr::Product(factors) => factors
            .iter()
            .try_fold(one, |product, factor| times(&product, &terms(factor, divisors)?)),
        _ => {
            let each = expr.children().iter().map(|term| terms(term, divisors));
            each.collect::<Option<Vec<_>>>().map(|each| each.concat())
        }
    }
}

impl BlockWriter<'_> {
    /// Pairs of a cofactor `c` and a divisor `d`, whose equations `c * (d * d⁻¹) = c * 1` rid `expr`
    /// of division. There are none unless each product of inverses has its divisors as factors.
    pub(super) fn cancellations(&self, expr: &Expr) -> Option<Vec<(Expr, Expr)>> {
        let mut divisors = Vec::new();
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (mut inverses, coefficient) in terms(expr, &mut divisors)? {
            inverses.sort_unstable();
            groups.entry(inverses).or_default().push(coefficient);
        }
        groups.remove(&Vec::new());
        let values = divisors.iter().map(|divisor| self.scope.evaluate(divisor).ok());
        let values: Vec<_> = values.collect::<Option<_>>()?;
        if !values.iter().all(|value| value.sign.implies(Sign::NONZERO)) {
            return None;
        }
        let mut pairs = Vec::new();
        for (inverses, coefficients) in groups {
            let whole = self.scope.evaluate(&Expr::sum(coefficients)).ok()?.numerator;
            if whole.is_zero() {
                continue;
            }
            let mut rest =
                inverses.iter().try_fold(whole, |p, &i| p.divided(&values[i].numerator))?;
            // The other divisors are usually factors too, and are shorter when written as such.
            let mut factors = Vec::new();
            for (divisor, value) in
                divisors.iter().zip(&values).filter(|(_, v)| v.numerator.size() > 1)
            {
                if let Some(quotient) = rest.divided(&value.numerator) {
                    factors.push(divisor.clone());
                    rest = quotient;
                }
            }
            factors.insert(0, Expr::of_poly(&rest.primitive(), &self.statement.atoms));
            for i in inverses {
                let divisor = &divisors[i];
                pairs.push((Expr::product(factors.clone()), divisor.clone()));
                factors.push(divisor.over(divisor));
            }
        }
        Some(pairs)
    }

    /// The hint for one of those pairs.
    pub(super) fn cancellation(&mut self, cofactor: &Expr, divisor: &Expr) -> Option<String> {
        let is_positive = self.scope.sign(divisor) == Sign::POSITIVE;
        let relation = if is_positive { Relation::Less } else { Relation::Unequal };
        let name = self.state(&Claim::about(divisor.clone(), relation))?;
        let nonzero = if is_positive { format!("(Std.ne_of_lt {name}).symm") } else { name };
        let cofactor = self.argument(cofactor);
        Some(format!("congrArg ({cofactor} * ·) (Lean.Grind.Field.mul_inv_cancel {nonzero})"))
    }
}
