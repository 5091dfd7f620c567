//! Exact linear systems: elimination modulo a prime, then Dixon's p-adic lifting.

use rug::{Integer, Rational};

use crate::budget::Budget;

const PRIME: u64 = (1 << 31) - 1;

/// A sparse vector, in which a row may recur.
pub type Sparse<T> = Vec<(usize, T)>;

/// A number modulo the prime.
#[derive(Clone, Copy, Default, PartialEq, Debug)]
pub struct Residue(u32);

impl Residue {
    pub fn of_rational(value: &Rational) -> Self {
        let above = Self::of_integer(value.numer());
        if value.is_integer() {
            above
        } else {
            above.times(Self::of_integer(value.denom()).inverse())
        }
    }

    fn of_integer(value: &Integer) -> Self {
        Self(value.mod_u(PRIME as u32))
    }

    pub fn of(value: i128) -> Self {
        let small = i64::try_from(value).unwrap_or_else(|_| (value % i128::from(PRIME)) as i64);
        Self(small.rem_euclid(PRIME as i64) as u32)
    }

    pub fn times(self, other: Self) -> Self {
        Self(0).plus_product(self, other)
    }

    fn plus_product(self, a: Self, b: Self) -> Self {
        let sum = u64::from(self.0) + u64::from(a.0) * u64::from(b.0);
        let folded = ((sum & PRIME) + (sum >> 31)) as u32;
        Self(folded.min(folded.wrapping_sub(PRIME as u32)))
    }

    fn negated(self) -> Self {
        self.times(Self(PRIME as u32 - 1))
    }

    /// By Fermat's little theorem.
    fn inverse(self) -> Self {
        let bits = (0..31).rev().map(|bit| (PRIME - 2) >> bit & 1 == 1);
        bits.fold(Self(1), |power, set| power.times(power).times(if set { self } else { Self(1) }))
    }
}

fn add_multiple(sum: &mut [Residue], factor: Residue, x: &[Residue]) {
    sum.iter_mut().zip(x).for_each(|(s, x)| *s = s.plus_product(factor, *x));
}

/// Independent columns in reduced echelon form, modulo the prime.
pub struct Echelon {
    /// A random linear form, by which a dependent column is told without reducing it.
    probe: Vec<Residue>,
    /// Each holds its rows, the probe's value, and its coefficients on the columns taken.
    vectors: Vec<Vec<Residue>>,
    /// For each row, the vector whose pivot it is.
    owners: Vec<Option<usize>>,
    /// The pivot of each column taken.
    pub pivots: Vec<usize>,
}

impl Echelon {
    pub fn new(rows: usize) -> Self {
        let mut rng = fastrand::Rng::with_seed(0);
        let probe = (0..rows).map(|_| Residue(rng.u32(1..PRIME as u32))).collect();
        Self { probe, vectors: Vec::new(), owners: vec![None; rows], pivots: Vec::new() }
    }

    /// Takes the column if it is independent of those taken.
    pub fn take(&mut self, column: &[(usize, Residue)]) -> bool {
        let (rows, rank) = (self.probe.len(), self.vectors.len());
        let (mut probed, mut spanned) = (Residue(0), Residue(0));
        for &(row, value) in column {
            probed = probed.plus_product(value, self.probe[row]);
            if let Some(owner) = self.owners[row] {
                spanned = spanned.plus_product(value, self.vectors[owner][rows]);
            }
        }
        if probed == spanned {
            return false;
        }
        let mut vector = vec![Residue(0); rows + rank + 2];
        column
            .iter()
            .for_each(|&(row, value)| vector[row] = vector[row].plus_product(value, Residue(1)));
        (vector[rows], vector[rows + rank + 1]) = (probed, Residue(1));
        for (row, owner) in self.pivots.iter().zip(&self.vectors) {
            let factor = vector[*row];
            if factor.0 != 0 {
                add_multiple(&mut vector, factor.negated(), owner);
            }
        }
        let support: Vec<_> = (0..vector.len()).filter(|&i| vector[i].0 != 0).collect();
        let (pivot, scale) = (support[0], vector[support[0]].inverse());
        support.iter().for_each(|&i| vector[i] = vector[i].times(scale));
        for other in self.vectors.iter_mut().filter(|other| other[pivot].0 != 0) {
            let factor = other[pivot].negated();
            other.resize(vector.len(), Residue(0));
            support.iter().for_each(|&i| other[i] = other[i].plus_product(factor, vector[i]));
        }
        self.owners[pivot] = Some(rank);
        self.pivots.push(pivot);
        self.vectors.push(vector);
        true
    }

    /// The combination of the columns taken, given here exactly, that makes `target`.
    pub fn solve(
        &self,
        columns: &[Sparse<Rational>],
        target: &[Rational],
        budget: &Budget,
    ) -> Option<Vec<Rational>> {
        let below = denominator(columns.iter().flatten().map(|(_, value)| value));
        let whole = |column: &Sparse<Rational>| -> Sparse<Integer> {
            column.iter().map(|(row, value)| (*row, numerator_over(value, &below))).collect()
        };
        let columns: Vec<_> = columns.iter().map(whole).collect();
        let scale = denominator(target.iter());
        let target: Vec<_> = target.iter().map(|value| numerator_over(value, &scale)).collect();
        let unscale = Residue::of_integer(&below).inverse();

        let (mut rest, mut modulus) = (target.clone(), Integer::from(1));
        let mut lifted = vec![Integer::new(); columns.len()];
        let mut next_try = 1;
        for step in 1..=2000 {
            let mut digits = vec![Residue(0); columns.len()];
            for (pivot, vector) in self.pivots.iter().zip(&self.vectors) {
                let factor = Residue::of_integer(&rest[*pivot]).times(unscale);
                add_multiple(&mut digits, factor, &vector[target.len() + 1..]);
            }
            for ((digit, column), lifted) in digits.iter().zip(&columns).zip(&mut lifted) {
                *lifted += &modulus * digit.0;
                column.iter().for_each(|(row, value)| rest[*row] -= value * digit.0);
            }
            if budget.is_spent() || !rest.iter().all(|value| value.is_divisible_u(PRIME as u32)) {
                return None;
            }
            rest.iter_mut().for_each(|value| value.div_exact_u_mut(PRIME as u32));
            modulus *= PRIME;
            if step < next_try {
                continue;
            }
            next_try = step + 1 + step / 2;
            let Some((above, common)) = reconstruct(&lifted, &modulus) else { continue };
            let mut error: Vec<_> =
                target.iter().map(|value| Integer::from(value * &common)).collect();
            for (column, factor) in columns.iter().zip(&above) {
                column.iter().for_each(|(row, value)| error[*row] -= value * factor);
            }
            if error.iter().all(Integer::is_zero) {
                let unit = Rational::from((below, common * scale));
                return Some(
                    above.into_iter().map(|above| Rational::from(above) * &unit).collect(),
                );
            }
        }
        None
    }
}

/// The least common denominator.
pub fn denominator<'a>(values: impl Iterator<Item = &'a Rational>) -> Integer {
    values.filter(|v| !v.is_integer()).fold(Integer::from(1), |lcm, value| lcm.lcm(value.denom()))
}

/// The positive number whose removal leaves coprime integers.
pub fn content<'a>(values: impl Iterator<Item = &'a Rational> + Clone) -> Rational {
    let above = values.clone().fold(Integer::new(), |gcd, value| gcd.gcd(value.numer()));
    Rational::from((above.max(1.into()), denominator(values)))
}

/// The numerator of `value` over a multiple of its denominator.
pub fn numerator_over(value: &Rational, denominator: &Integer) -> Integer {
    Integer::from(denominator.div_exact_ref(value.denom())) * value.numer()
}

/// Small numerators and a common denominator that have the given residues.
fn reconstruct(residues: &[Integer], modulus: &Integer) -> Option<(Vec<Integer>, Integer)> {
    let bound = Integer::from(modulus >> 1u32).sqrt();
    let centred = |residue: &Integer, by: &Integer| {
        Integer::from(residue * by).div_rem_round(modulus.clone()).1
    };
    let mut common = Integer::from(1);
    for residue in residues {
        let (mut before, mut now) = (modulus.clone(), centred(residue, &common).abs());
        let (mut earlier, mut cofactor) = (Integer::new(), Integer::from(1));
        while now > bound {
            let (quotient, remainder) = before.div_rem(now.clone());
            (before, now) = (now, remainder);
            (earlier, cofactor) = (cofactor.clone(), earlier + quotient * cofactor);
        }
        common *= cofactor;
        if common > bound {
            return None;
        }
    }
    Some((residues.iter().map(|residue| centred(residue, &common)).collect(), common))
}
