//! Reduces a row of logits to its likeliest tokens, so that sampling never sees the vocabulary.

/// How many tokens may follow any one. Sampling is top-k with this k.
pub const TOP: usize = 64;

/// Tokens with their log-probabilities in the whole vocabulary, likeliest first.
#[derive(Clone, Debug)]
pub struct Top(pub Vec<(u32, f32)>);

impl Top {
    /// `candidates` are tokens with their logits, and include the best.
    pub(super) fn select(mut candidates: Vec<(u32, f32)>, log_sum: f32) -> Self {
        let likelier = |a: &(u32, f32), b: &(u32, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
        if candidates.len() > TOP {
            candidates.select_nth_unstable_by(TOP, likelier);
            candidates.truncate(TOP);
        }
        candidates.sort_unstable_by(likelier);
        Self(candidates.iter().map(|&(token, logit)| (token, logit - log_sum)).collect())
    }

    pub(super) fn of(logits: &[f32]) -> Self {
        let max = logits.iter().copied().fold(f32::MIN, f32::max);
        let sum: f64 = logits.iter().map(|logit| f64::from((logit - max).exp())).sum();
        Self::select((0..).zip(logits.iter().copied()).collect(), max + sum.ln() as f32)
    }
}
