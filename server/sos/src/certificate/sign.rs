//! The arithmetic of signs, as `Tiller.Sign` has it.

/// What is known of a number: the set of signs that it may have.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Sign(u8);

impl Sign {
    pub const NEGATIVE: Self = Self(0b001);
    pub const ZERO: Self = Self(0b010);
    pub const POSITIVE: Self = Self(0b100);
    pub const NONPOSITIVE: Self = Self(0b011);
    pub const NONNEGATIVE: Self = Self(0b110);
    pub const NONZERO: Self = Self(0b101);
    pub const UNKNOWN: Self = Self(0b111);

    pub fn of(number: &rug::Rational) -> Self {
        Self(1 << (number.cmp0() as i8 + 1))
    }

    pub fn implies(self, other: Self) -> bool {
        self.0 & !other.0 == 0
    }

    /// The sign of a number that does not have this sign.
    pub fn opposite(self) -> Self {
        Self(self.0 ^ 0b111)
    }

    /// The sign of a number that has both signs; where no number has, the latest does not count.
    pub fn meet(self, other: Self) -> Self {
        if self.0 & other.0 == 0 { self } else { Self(self.0 & other.0) }
    }

    pub fn flipped(self) -> Self {
        self.times(Self::NEGATIVE)
    }

    pub fn plus(self, other: Self) -> Self {
        self.combine(other, |a, b| if a * b < 0 { 0b111 } else { 1 << ((a + b).signum() + 1) })
    }

    pub fn times(self, other: Self) -> Self {
        self.combine(other, |a, b| 1 << (a * b + 1))
    }

    pub fn power(self, exponent: u32) -> Self {
        self.combine(Self::ZERO, |a, _| 1 << (a.pow(exponent) + 1))
    }

    fn combine(self, other: Self, results: impl Fn(i8, i8) -> u8) -> Self {
        let each = |sign: Self| (-1..=1).filter(move |s: &i8| sign.0 >> (s + 1) & 1 == 1);
        let pairs = each(self).flat_map(|a| each(other).map(move |b| (a, b)));
        Self(pairs.fold(0, |set, (a, b)| set | results(a, b)))
    }
}
