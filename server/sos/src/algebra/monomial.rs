//! Products of powers of variables.

use std::ops::Mul;

/// How many variables a monomial can hold.
pub const VARIABLES: usize = 63;

/// The total degree, then each exponent, so that the derived order is graded lexicographic.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Monomial([u8; VARIABLES + 1]);

impl Monomial {
    pub const ONE: Self = Self([0; VARIABLES + 1]);

    pub fn variable(v: usize) -> Self {
        Self::ONE.with(v, 1)
    }

    pub fn degree(&self) -> u32 {
        self.0[0].into()
    }

    pub fn exponent(&self, v: usize) -> u32 {
        self.0[v + 1].into()
    }

    /// The same monomial with another exponent on `v`.
    pub fn with(mut self, v: usize, exponent: u32) -> Self {
        self.0[0] = (self.degree() - self.exponent(v) + exponent) as u8;
        self.0[v + 1] = exponent as u8;
        self
    }

    pub fn from_powers(powers: impl IntoIterator<Item = (usize, u32)>) -> Self {
        powers.into_iter().fold(Self::ONE, |m, (v, e)| m.with(v, m.exponent(v) + e))
    }

    /// The variables that occur, with their exponents.
    pub fn powers(&self) -> impl Iterator<Item = (usize, u32)> + '_ {
        members(self.variables()).map(|v| (v, self.exponent(v)))
    }

    /// The set of variables that occur, as bits.
    pub fn variables(&self) -> u64 {
        self.mask(|e| e != 0)
    }

    /// The set of variables with an odd exponent, as bits.
    pub fn parity(&self) -> u64 {
        self.mask(|e| e & 1 != 0)
    }

    fn mask(&self, test: impl Fn(u8) -> bool) -> u64 {
        // The multiplication gathers the low bits of eight bytes into one.
        let flags = self.0.map(|e| u8::from(test(e)));
        let gather = |bytes| u64::from_le_bytes(bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        flags.as_chunks().0.iter().rev().fold(0, |bits, &bytes| bits << 8 | gather(bytes)) >> 1
    }

    pub fn weight(&self, weights: &[i32]) -> i32 {
        weights.iter().zip(&self.0[1..]).map(|(w, &e)| w * i32::from(e)).sum()
    }

    pub fn divides(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).fold(true, |all, (a, b)| all & (a <= b))
    }

    /// The quotient by a monomial that divides this one.
    pub fn over(&self, divisor: &Self) -> Self {
        Self(std::array::from_fn(|i| self.0[i] - divisor.0[i]))
    }

    pub fn gcd(&self, other: &Self) -> Self {
        Self::from_powers(self.powers().map(|(v, e)| (v, e.min(other.exponent(v)))))
    }

    pub fn lcm(&self, other: &Self) -> Self {
        *self * other.over(&self.gcd(other))
    }

    /// The square root, rounded down in each variable.
    pub fn half(&self) -> Self {
        Self::from_powers(self.powers().map(|(v, e)| (v, e / 2)))
    }

    /// The monomial with each variable `v` renamed to `images[v]`.
    pub fn renamed(&self, images: &[usize]) -> Self {
        let mut result = Self::ONE;
        result.0[0] = self.0[0];
        for (&image, &exponent) in images.iter().zip(&self.0[1..]) {
            result.0[image + 1] += exponent;
        }
        result
    }
}

impl Mul for Monomial {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        assert!(self.0[0].checked_add(other.0[0]).is_some(), "the limits keep degrees below 256");
        Self(std::array::from_fn(|i| self.0[i].wrapping_add(other.0[i])))
    }
}

/// The members of a set of bits, in order.
pub fn members(mut set: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let member = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(member)
    })
}
