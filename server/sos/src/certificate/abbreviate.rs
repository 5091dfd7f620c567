//! Gives names to the long expressions that a certificate repeats.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::claim::Claim;
use super::expr::Expr;
use super::step::Step;

/// The characters that a name must save to be worth reading, its declaration included.
const WORTH: usize = 76;
/// A sum with more terms is not expected to recur.
const MOST_TERMS: usize = 30;
/// Each name takes a pass over the certificate.
const MOST_NAMES: usize = 24;

impl Step {
    /// The step with each of its expressions replaced. The names that it binds go into `bound`.
    fn map(&self, bound: &mut Vec<Arc<str>>, image: &mut impl FnMut(&Expr) -> Expr) -> Self {
        match self {
            Self::Sum(sum) => Self::Sum(image(sum)),
            Self::Absurd(sum) => Self::Absurd(image(sum)),
            Self::Each(steps) => {
                Self::Each(steps.iter().map(|step| step.map(bound, image)).collect())
            }
            Self::Have { name, claim, proof: first, rest: second }
            | Self::If { name, claim, then: first, otherwise: second } => {
                bound.push(name.clone());
                let claim = Claim { lhs: image(&claim.lhs), rhs: image(&claim.rhs), ..*claim };
                let join = if matches!(self, Self::Have { .. }) { Self::have } else { Self::cases };
                join(name, &claim, first.map(bound, image), second.map(bound, image))
            }
        }
    }
}

/// Counts the parts that could have a name. Returns whether the expression could be part of one.
fn count(expr: &Expr, bound: &[Arc<str>], counts: &mut BTreeMap<String, (usize, Expr)>) -> bool {
    if matches!(expr, Expr::Hole(_)) || matches!(expr, Expr::Fact(name) if bound.contains(name)) {
        return false;
    }
    let stuck = expr.children().iter().filter(|child| !count(child, bound, counts)).count();
    let is_free = stuck == 0 && expr.children().len() <= MOST_TERMS;
    if is_free && matches!(expr, Expr::Atom(..) | Expr::Fact(_) | Expr::Sum(_)) {
        counts.entry(expr.to_string()).or_insert_with(|| (0, expr.clone())).0 += 1;
    }
    is_free
}

fn replaced(expr: &Expr, long: &Expr, name: &Expr, copies: &mut usize) -> Expr {
    *copies += usize::from(expr == long);
    if expr == long { name.clone() } else { expr.map(|child| replaced(child, long, name, copies)) }
}

fn is_worth(length: usize, copies: usize) -> bool {
    length > 7 && copies.saturating_sub(1) * (length - 2) > WORTH
}

/// Names with their meanings, and the step in terms of them, which is only fit to be printed.
pub fn abbreviated(root: &Step) -> (Vec<(String, Expr)>, Step) {
    let (mut bound, mut exprs, mut counts) = (Vec::new(), Vec::new(), BTreeMap::new());
    let mut root = root.map(&mut bound, &mut |expr| exprs.push_mut(expr.clone()).clone());
    exprs.iter().for_each(|expr| _ = count(expr, &bound, &mut counts));
    let is_unused = |name: &String| !counts.keys().any(|text| text.contains(name));
    let names = (1..).map(|i| format!("u{i}")).filter(is_unused);

    // From the longest, since naming it leaves fewer copies of its parts.
    let mut long: Vec<_> =
        counts.iter().map(|(text, (count, expr))| (text.len(), *count, expr)).collect();
    long.retain(|(length, copies, _)| is_worth(*length, *copies));
    long.sort_by_key(|(length, ..)| *length);
    let long: Vec<_> = long.into_iter().zip(names).take(MOST_NAMES).collect();
    let mut named: Vec<(String, Expr)> = Vec::new();
    for ((length, _, expr), name) in long.into_iter().rev() {
        let short = Expr::Fact(name.as_str().into());
        let mut copies = 0;
        let mut shorten = |whole: &Expr| replaced(whole, expr, &short, &mut copies);
        let shorter = root.map(&mut Vec::new(), &mut shorten);
        let meanings: Vec<_> =
            named.iter().map(|(name, meaning)| (name.clone(), shorten(meaning))).collect();
        if is_worth(length, copies) {
            (root, named) = (shorter, meanings);
            named.insert(0, (name, expr.clone()));
        }
    }
    (named, root)
}
