//! Changes of variables that leave a frame with fewer constraints and equations.

use rug::Rational;

use super::frame::{Frame, is_nonnegative};
use crate::algebra::monomial::{Monomial, members};
use crate::algebra::poly::Poly;
use crate::certificate::expr::Expr;
use crate::limits;

/// A change that makes a polynomial longer than this would not pay.
const TERMS: f64 = 30_000.0;

/// `poly` at `v = image`, unless that is too long.
fn at(poly: &Poly, v: usize, image: &Poly) -> Option<Poly> {
    if poly.variables() >> v & 1 == 0 {
        return Some(poly.clone());
    }
    let spread = |m: &Monomial| limits::choices(image.size(), m.exponent(v) as usize);
    let degree = (poly.degree() * image.degree().max(1)) as usize;
    let dense =
        limits::choices((poly.variables() | image.variables()).count_ones() as usize + 1, degree);
    let fits = degree <= limits::DEGREE && dense.min(poly.monomials().map(spread).sum()) <= TERMS;
    fits.then(|| poly.at(v, image))
}

/// What `v` is, given that `linear` is now called `v`.
fn inverse(linear: &Poly, v: usize) -> Poly {
    let slope = linear.coefficient(&Monomial::variable(v));
    (&Poly::variable(v) - &linear.coefficient_of(v, 0)).scaled(&slope.recip())
}

/// Makes linear forms into variables, in the given order, and exchanges a variable for a form
/// that implies its sign. Returns each form with its variable, and how many forms are left over.
fn pivots(mut forms: Vec<(usize, Poly)>) -> (Vec<(usize, usize)>, usize) {
    let (mut signed, mut pivots) = (0, Vec::new());
    for _ in 0..2 * forms.len() {
        let free =
            |(i, form): &(usize, Poly)| Some((*i, members(form.variables() & !signed).next()?));
        let exchange = |(i, form): &(usize, Poly)| {
            let above = form.filtered(|m| form.get(m).is_some_and(|c| *c > 0));
            Some((*i, above.as_variable().filter(|_| form.size() > 1)?))
        };
        let Some((i, v)) = forms.iter().find_map(|form| free(form).or_else(|| exchange(form)))
        else {
            break;
        };
        let image = forms
            .iter()
            .find(|(own, _)| *own == i)
            .map(|(_, form)| inverse(form, v))
            .unwrap_or_default();
        forms.iter_mut().for_each(|(_, form)| *form = form.at(v, &image));
        signed |= 1 << v;
        pivots.push((i, v));
    }
    (pivots, forms.iter().filter(|(_, form)| !is_nonnegative(form, signed)).count())
}

impl Frame {
    fn substitute(&mut self, v: usize, image: &Poly) -> Option<()> {
        let system = &mut self.system;
        let constraints = system.constraints.iter_mut().map(|c| &mut c.poly);
        let mut polys = constraints.chain(&mut system.equations).chain([&mut system.target]);
        polys.try_for_each(|poly| at(poly, v, image).map(|changed| *poly = changed))
    }

    /// Puts in the value of each variable that an equation names. A linear equation in several
    /// variables stays, so that they remain symmetric.
    pub fn without_definitions(mut self) -> Self {
        let definition = |frame: &Self| {
            let roots = frame.system.grading.roots;
            frame.system.equations.iter().find_map(|equation| {
                let is_named = |&v: &usize| equation.derivative(v).as_constant().is_some();
                let named: Vec<_> =
                    members(equation.variables() & !roots).filter(is_named).collect();
                let is_alone = named.len() == 1
                    && !(equation.variables() & roots != 0 && equation.degree() > 1);
                let v = *named
                    .first()
                    .filter(|_| is_alone || equation.degree() == 1 && equation.size() == 2)?;
                let mut changed = frame.clone();
                changed.substitute(v, &inverse(equation, v).coefficient_of(v, 0))?;
                Some(changed.tidied())
            })
        };
        while let Some(changed) = definition(&self) {
            self = changed;
        }
        self
    }

    /// Takes linear constraints as the variables, so that their region becomes an orthant as far
    /// as it can. There is no new frame if they already are.
    pub fn in_linear_constraints(&self) -> Option<Self> {
        let is_linear =
            |poly: &Poly| poly.degree() == 1 && poly.variables() & self.system.grading.roots == 0;
        let each = self.system.constraints.iter().map(|c| c.poly.clone()).enumerate();
        let mut forms: Vec<_> = each.filter(|(_, poly)| is_linear(poly)).collect();
        forms.sort_by_key(|(_, form)| {
            (form.variables().count_ones(), form.leading().is_some_and(|(_, c)| *c < 0))
        });
        let (short_first, left) = pivots(forms.clone());
        forms.sort_by_key(|(_, form)| std::cmp::Reverse(form.variables().count_ones()));
        let (long_first, other_left) = if left > 0 { pivots(forms) } else { (Vec::new(), 0) };
        let (mut frame, mut changed) = (self.clone(), false);
        for (i, v) in if other_left < left { long_first } else { short_first } {
            let form = frame.system.constraints[i].poly.clone();
            let unit = frame.width(&form).recip();
            if form.scaled(&unit) != Poly::variable(v) {
                frame.substitute(v, &inverse(&form.scaled(&unit), v))?;
                frame.variables[v] = frame.proofs[i].scaled(&unit);
                changed = true;
            }
        }
        changed.then(|| frame.tidied().renumbered())
    }

    /// If every variable lies between two numbers, the frame in which it runs from about -1 to 1,
    /// with one quadratic for both bounds. Its programs are smaller and better conditioned.
    pub fn centred(&self) -> Option<Self> {
        let mut frame = self.clone();
        for v in members(Some(self.system.variables()).filter(|_| self.system.target.degree() > 1)?)
        {
            let bound = |sign: i32| {
                let is_bound = |poly: &Poly| poly.degree() == 1 && poly.variables() == 1 << v;
                let mut each = self
                    .system
                    .constraints
                    .iter()
                    .zip(&self.proofs)
                    .filter(|(c, _)| is_bound(&c.poly));
                each.find(|(c, _)| c.poly.coefficient(&Monomial::variable(v)).cmp0() as i32 == sign)
            };
            let ((low, above), (high, below)) = (bound(1)?, bound(-1)?);
            let product = &low.poly * &high.poly;
            let [start, end] = product.rational_zeros(v).try_into().ok()?;
            let radius = (((end.clone() - &start).to_f64() / 2.0).log2().round()).exp2();
            let step = Rational::from_f64(radius / 4.0).filter(|step| *step > 0)?;
            let centre = ((start + end) / 2u8 / &step).round() * &step;
            frame.assume(product, above.times(below), false, false);
            let bounds = frame
                .system
                .constraints
                .iter_mut()
                .filter(|c| c.poly.degree() == 1 && c.poly.variables() == 1 << v);
            bounds.for_each(|c| (c.redundant, c.strict) = (true, false));
            let image = &Poly::term(Monomial::variable(v), step * 4u8) + &Poly::constant(centre);
            frame.substitute(v, &image)?;
            frame.variables[v] = Expr::of_poly(&inverse(&image, v), &self.variables);
        }
        Some(frame.tidied())
    }

    /// A power of two near the greatest value of a form, if a constraint bounds it far from 1.
    fn width(&self, form: &Poly) -> Rational {
        let slope = |poly: &Poly| poly.filtered(|m| m.degree() > 0);
        let width = self.system.constraints.iter().find_map(|other| {
            let ratio = slope(form).ratio(&slope(&other.poly)).filter(|ratio| *ratio < 0)?;
            (form - &other.poly.scaled(&ratio)).as_constant()
        });
        let exponent = width
            .map(|width| width.to_f64().log2().round())
            .filter(|e| e.is_finite() && e.abs() > 3.0);
        exponent.and_then(|e| Rational::from_f64(e.exp2())).unwrap_or_else(|| 1.into())
    }

    /// Spends an equation `high = low` between two forms on making everything homogeneous.
    pub fn homogenized(&self) -> Option<Self> {
        let grading = &self.system.grading;
        let level =
            |poly: &Poly, weight: i32| poly.filtered(|m| m.weight(&grading.weights) == weight);
        self.system.equations.iter().enumerate().find_map(|(spent, equation)| {
            let (least, most) = equation.weights(&grading.weights);
            let (high, low) = (level(equation, most), -&level(equation, least));
            if least == most || high.size() + low.size() < equation.size() {
                return None;
            }
            let oriented = [(high.clone(), low.clone()), (-&high, -&low)].into_iter();
            let (proof, high, low) = oriented
                .filter_map(|(high, low)| {
                    Some((self.positive(&low).or_else(|| self.positive(&high))?, high, low))
                })
                .next()?;
            // Returns the power of `low` that the polynomial has been multiplied by.
            let raise = |poly: &mut Poly| {
                let (bottom, top) = poly.weights(&grading.weights);
                let (mut sum, mut power) = (level(poly, bottom), Poly::constant(1));
                let mut terms = sum.size();
                for weight in (bottom..=top).step_by((most - least) as usize).skip(1) {
                    power = limits::product(&power, &low).ok()?;
                    terms += level(poly, weight).size();
                    sum = &limits::product(&sum, &high).ok()?
                        + &limits::product(&level(poly, weight), &power).ok()?;
                }
                (terms == poly.size()).then(|| *poly = sum)?;
                Some(proof.pow(((top - bottom) / (most - least)) as u32))
            };
            let mut frame = self.clone();
            frame.system.equations.remove(spent);
            frame.scale = frame.scale.times(&raise(&mut frame.system.target)?);
            for (constraint, proof) in frame.system.constraints.iter_mut().zip(&mut frame.proofs) {
                *proof = proof.times(&raise(&mut constraint.poly)?);
            }
            frame.system.equations.iter_mut().try_for_each(|equation| raise(equation).map(drop))?;
            if low.degree() > 0 {
                frame.assume(low.clone(), proof.clone(), true, false);
            }
            frame.assume(high.clone(), proof.clone(), true, false);
            Some(frame.tidied())
        })
    }
}
