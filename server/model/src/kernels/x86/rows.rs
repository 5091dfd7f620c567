//! Operations on one row, in plain Rust that the compiler can vectorise.

use crate::kernels::top::{TOP, Top};

/// Adding this to a small float leaves it, rounded, in the low bits.
pub const ROUNDER: f32 = 12_582_912.0;
const WIDTH: usize = 32;

/// eˣ within a few units in the last place, for x clamped to ±60 so that nothing is subnormal.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    const LN_2: [f32; 2] = [0.693_359_4, -2.121_944_4e-4];
    let x = x.clamp(-60.0, 60.0);
    let shifted = x.mul_add(std::f32::consts::LOG2_E, ROUNDER);
    let whole = ROUNDER - shifted;
    let rest = whole.mul_add(LN_2[1], whole.mul_add(LN_2[0], x));
    let mut series = 1.0f32 / 720.0;
    for coefficient in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        series = series.mul_add(rest, coefficient);
    }
    f32::from_bits(series.to_bits().wrapping_add(shifted.to_bits() << 23))
}

/// Unlike `f32::max`, this is one instruction.
#[inline(always)]
pub fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// The sum of `term` over `values`, in an order that vectorises.
#[inline(always)]
pub fn sum_of(values: &[f32], term: impl Fn(f32) -> f32) -> f32 {
    let (chunks, rest) = values.as_chunks::<WIDTH>();
    let mut sums = [0.0; WIDTH];
    for chunk in chunks {
        for (sum, &value) in sums.iter_mut().zip(chunk) {
            *sum += term(value);
        }
    }
    let mut total = sums.iter().sum();
    for &value in rest {
        total += term(value);
    }
    total
}

#[inline(always)]
pub fn normalise(row: &mut [f32], weight: &[f32], epsilon: f32) {
    let scale = (sum_of(row, |x| x * x) / row.len() as f32 + epsilon).sqrt().recip();
    for (value, weight) in row.iter_mut().zip(weight) {
        *value *= scale * weight;
    }
}

#[inline(always)]
pub fn add(row: &mut [f32], change: &[f32]) {
    for (value, change) in row.iter_mut().zip(change) {
        *value += change;
    }
}

#[inline(always)]
pub fn swiglu(out: &mut [f32], gate_up: &[f32]) {
    let (gates, ups) = gate_up.split_at(out.len());
    for ((out, gate), up) in out.iter_mut().zip(gates).zip(ups) {
        *out = gate * up / (1.0 + exp(-gate));
    }
}

#[inline(always)]
pub fn rotate(head: &mut [f32], rotation: &[f32], scale: f32) {
    let (firsts, seconds) = head.split_at_mut(rotation.len() / 2);
    let (cosines, sines) = rotation.split_at(firsts.len());
    for ((a, b), (cos, sin)) in firsts.iter_mut().zip(seconds).zip(cosines.iter().zip(sines)) {
        (*a, *b) = ((*a * cos - *b * sin) * scale, (*b * cos + *a * sin) * scale);
    }
}

/// Folds the logits into columns. The best tokens all lie in the columns with the best maxima.
#[inline(always)]
pub fn top(logits: &[f32]) -> Top {
    const COLUMNS: usize = 2048;
    let mut maxima = [f32::MIN; COLUMNS];
    for chunk in logits.chunks(COLUMNS) {
        for (max, &logit) in maxima.iter_mut().zip(chunk) {
            *max = larger(logit, *max);
        }
    }
    let mut ranked = maxima;
    let (better, &mut threshold, _) = ranked.select_nth_unstable_by(TOP, |a, b| b.total_cmp(a));
    let peak = better.iter().copied().fold(threshold, larger);
    let columns = (0..COLUMNS).filter(|&column| maxima[column] >= threshold);
    let tokens = columns.flat_map(|column| (column..logits.len()).step_by(COLUMNS));
    let found =
        tokens.map(|token| (token as u32, logits[token])).filter(|found| found.1 >= threshold);
    let sum = sum_of(
        logits,
        #[inline(always)]
        |logit| exp(logit - peak),
    );
    Top::select(found.collect(), peak + sum.ln())
}
