//! Shares of answers, with intervals. Answers to one goal are alike, so the goal is the unit.

use serde::Serialize;

/// For each goal, a share of the answers that were asked for.
#[derive(Clone, Debug, Default)]
pub struct Score {
    pub(super) thoughts: Vec<f64>,
    pub(super) accepted: Vec<f64>,
}

/// A mean over goals, with its 95% interval by the normal approximation.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Estimate {
    pub mean: f64,
    pub low: f64,
    pub high: f64,
}

/// The mean, and its standard error.
fn moments(values: &[f64]) -> (f64, f64) {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    (mean, if count > 1.0 { (squares / (count - 1.0) / count).sqrt() } else { f64::INFINITY })
}

impl Estimate {
    fn of(values: &[f64], least: f64) -> Self {
        let (mean, error) = moments(values);
        Self { mean, low: (mean - 1.96 * error).max(least), high: (mean + 1.96 * error).min(1.0) }
    }
}

impl Score {
    pub fn thoughts(&self) -> Estimate {
        Estimate::of(&self.thoughts, 0.0)
    }

    pub fn accepted(&self) -> Estimate {
        Estimate::of(&self.accepted, 0.0)
    }

    fn gains(&self, base: &Self) -> Vec<f64> {
        self.accepted.iter().zip(&base.accepted).map(|(own, base)| own - base).collect()
    }

    /// How much more Lean accepts than under `base`, goal by goal.
    pub fn gain(&self, base: &Self) -> Estimate {
        Estimate::of(&self.gains(base), -1.0)
    }

    /// Whether the gain is too large to be the luck of the best of a sweep. Three standard errors
    /// on 16 goals leave about 5% to chance, one-sided, over a dozen settings.
    pub(super) fn beats(&self, base: &Self) -> bool {
        let (mean, error) = moments(&self.gains(base));
        self.accepted.len() >= 16 && mean > 3.0 * error
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn score(pattern: &[f64], goals: usize) -> Score {
        Score { accepted: pattern.iter().copied().cycle().take(goals).collect(), thoughts: vec![] }
    }

    #[test]
    fn an_interval_spans_two_standard_errors() {
        let Estimate { mean, low, high } = score(&[0.25, 0.75], 26).accepted();
        assert!([mean - 0.5, low - 0.402, high - 0.598].iter().all(|gap| gap.abs() < 1e-9));
    }

    #[test]
    fn only_a_clear_gain_on_enough_goals_beats_no_steering() {
        let base = |goals| score(&[0.25, 0.5], goals);
        assert!(score(&[0.5, 0.625], 32).beats(&base(32)));
        assert!(!score(&[0.5, 0.625], 4).beats(&base(4)));
        assert!(!score(&[0.75, 0.125], 32).beats(&base(32)));
        assert!(!base(32).beats(&base(32)));
    }
}
