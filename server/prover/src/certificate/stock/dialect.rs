//! What Mathlib and core Lean call the same lemmas and tactics.

use tiller_sos::problem::Carrier;

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Mathlib,
    Core,
}

/// Closes a goal that is linear in monomials. It takes casts, and `a / b` as `a * b⁻¹`.
pub const GRIND: &str = "grind -ring only";

/// The same with Gröbner bases, which see through any division but can take very long.
pub const GROEBNER: &str = "grind only";

pub fn with_hints(tactic: &str, hints: &[String]) -> String {
    if hints.is_empty() { tactic.to_owned() } else { format!("{tactic} [{}]", hints.join(", ")) }
}

/// The namespaces of core's lemmas.
pub const CORE_NAMESPACES: &str = "Lean.Grind.OrderedRing";

impl Dialect {
    /// Closes a goal that is linear in the monomials of the context and of `hints`.
    pub fn linear(self, hints: &[String]) -> String {
        with_hints(if self == Self::Mathlib { "linarith" } else { GRIND }, hints)
    }

    /// `0 ≤ base^2`, where `base` is fit to be an argument.
    pub fn square(self, base: &str) -> String {
        match self {
            Self::Mathlib => format!("sq_nonneg {base}"),
            Self::Core => format!("sq_nonneg (a := {})", unbracketed(base)),
        }
    }

    /// `0 < x^2` from `x ≠ 0`.
    pub fn nonzero_square(self, proof: &str) -> String {
        match self {
            Self::Mathlib => format!("sq_pos_of_ne_zero {proof}"),
            Self::Core => format!("sq_pos {proof}"),
        }
    }

    /// `0 ≤ x` from `0 < x`.
    pub fn weakened(self, proof: &str) -> String {
        match self {
            Self::Mathlib => format!("{proof}.le"),
            Self::Core => format!("Std.le_of_lt {proof}"),
        }
    }

    /// That `cofactor * x` vanishes, from `x = 0`.
    pub fn multiple(self, cofactor: &str, proof: &str) -> String {
        match self {
            Self::Mathlib => format!("mul_eq_zero_of_right {cofactor} {proof}"),
            Self::Core => format!("congrArg ({cofactor} * ·) {proof}"),
        }
    }

    /// Multiplies both sides of the goal by `m`, given `0 < m`.
    pub fn multiply(self, carrier: Carrier, strict: bool, proof: &str) -> String {
        let relation = if strict { "lt" } else { "le" };
        match (self, carrier, strict) {
            (Self::Mathlib, _, false) => format!("refine le_of_mul_le_mul_left ?_ {proof}"),
            (Self::Mathlib, _, true) => format!("refine lt_of_mul_lt_mul_left ?_ {proof}.le"),
            (Self::Core, Carrier::Field, _) => format!(
                "apply (Lean.Grind.Field.IsOrdered.mul_{relation}_mul_iff_of_pos_left {proof}).mp"
            ),
            (Self::Core, _, false) => format!(
                "refine Std.not_lt.mp (mt (mul_lt_mul_of_pos_left · {proof}) (Std.not_lt.mpr ?_))"
            ),
            (Self::Core, _, true) => format!(
                "refine Std.not_le.mp (mt (mul_le_mul_of_nonneg_left · (Std.le_of_lt {proof})) \
                 (Std.not_le.mpr ?_))"
            ),
        }
    }

    /// Turns the goal `a ≤ b` into `0 ≤ b - a`, and likewise with `<`.
    pub fn subtract(self, strict: bool) -> String {
        let sign = if strict { "pos" } else { "nonneg" };
        match self {
            Self::Mathlib => format!("apply sub_{sign}.mp"),
            Self::Core => format!("apply Lean.Grind.OrderedAdd.sub_{sign}_iff.mp"),
        }
    }

    pub fn antisymmetry(self) -> &'static str {
        if self == Self::Mathlib { "apply le_antisymm" } else { "apply Std.le_antisymm" }
    }
}

/// An argument without the brackets around it, unless they may hold a type ascription.
fn unbracketed(argument: &str) -> &str {
    let inner = argument.strip_prefix('(').and_then(|text| text.strip_suffix(')'));
    inner.filter(|text| !text.contains(':')).unwrap_or(argument)
}
