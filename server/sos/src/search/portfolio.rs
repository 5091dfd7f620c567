//! Tries the plans for one system in order of cost, and remembers what came of each.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::exact::{completed_squares, term_by_term};
use crate::budget::Budget;
use crate::program::{Plan, Setting, Sparsity};
use crate::system::{Identity, System};

/// The effort, in multiplications for each iteration, that the smallest program is taken to need.
pub const LEAST_EFFORT: f64 = 1e5;
/// The cost of the largest program that a second can be hoped to solve.
const COST_OF_A_SECOND: f64 = 1e9;
/// A long identity waits until the search for a shorter one has taken about as long as Lean would.
const EFFORT_OF_A_CHARACTER: f64 = 2e3;
/// Monomials have room for no greater weight.
const HEAVIEST: i32 = 110;

pub struct Portfolio {
    setting: Setting,
    /// Each with the factor by which it is put off, being less likely to be needed.
    plans: Vec<(Plan, f64)>,
    state: Mutex<State>,
    identity: OnceLock<Identity>,
    /// One that needs no program, but may be long.
    exact: OnceLock<Option<Identity>>,
}

struct State {
    /// The effort at which each plan is next worth a look.
    due: Vec<f64>,
    tried: FxHashSet<u64>,
}

/// What the threads of one search share.
#[derive(Default)]
pub struct Portfolios {
    known: Mutex<FxHashMap<System, Arc<Portfolio>>>,
    /// The greatest degree that has been tried to the end.
    pub degree: AtomicU32,
}

impl Portfolios {
    pub fn of(&self, system: &System, budget: &Budget) -> Arc<Portfolio> {
        let mut known = self.known.lock().expect("no thread panics");
        let fresh = || Arc::new(Portfolio::new(Setting::new(system.clone(), budget)));
        Arc::clone(known.entry(system.clone()).or_insert_with(fresh))
    }
}

fn plans(setting: &Setting) -> Vec<(Plan, f64)> {
    let system = &setting.system;
    let general = system
        .constraints
        .iter()
        .filter(|c| !c.redundant && c.poly.as_variable().is_none())
        .count();
    let is_free = general == 0 && system.equations.is_empty();
    let unit = system.grading.unit();
    let mut plans = Vec::new();
    let first = Plan { multiplier: 0, surplus: 0, depth: 0, sparsity: None, roots: None };
    let (degree, variables) = (system.target.degree(), system.variables().count_ones());
    if is_free && degree > 2 && (variables > 3 || degree > 8) {
        // These ignore symmetry, and a certificate that has it reads better.
        let delay = setting.symmetries().min(6).pow(2) as f64;
        plans.push((Plan { sparsity: Some(Sparsity::Terms), ..first }, delay / 4.0));
        plans.push((Plan { sparsity: Some(Sparsity::Variables), ..first }, delay / 2.0));
    }
    let is_refutation = system.target.is_zero();
    let multipliers = if is_refutation { 0 } else { 8 * unit };
    let surpluses = if is_refutation {
        12 * unit
    } else if is_free || setting.homogeneous {
        0
    } else {
        6 * unit
    };
    let roots = Some(system.roots_in_a_term())
        .filter(|roots| (1..system.varying_roots().count_ones()).contains(roots));
    let mut depths = vec![general.min(1), general.min(2), general.min(3), general];
    depths.dedup();
    for multiplier in 0..=multipliers {
        for surplus in 0..=surpluses {
            for (deeper, &depth) in depths.iter().enumerate() {
                let plan = Plan { multiplier, surplus, depth, ..first };
                let raised = f64::from(multiplier + surplus) / f64::from(unit);
                let mixed = if multiplier > 0 && surplus > unit { 8.0 } else { 1.0 };
                let delay = mixed
                    * if is_refutation { 1.5f64 } else { 2.0 }.powf(raised)
                    * 1.5f64.powi(deeper as i32);
                if setting.weight(&plan) <= HEAVIEST {
                    plans.extend(
                        roots.map(|_| (Plan { roots, ..plan }, 1.4f64.powf(-raised) * delay)),
                    );
                    plans.push((plan, delay));
                }
            }
        }
    }
    plans.sort_by(|(_, a), (_, b)| a.total_cmp(b));
    plans
}

impl Portfolio {
    fn new(setting: Setting) -> Self {
        let plans = plans(&setting);
        let due = plans.iter().map(|(_, delay)| LEAST_EFFORT * delay).collect();
        Self {
            setting,
            plans,
            state: Mutex::new(State { due, tried: FxHashSet::default() }),
            identity: OnceLock::new(),
            exact: OnceLock::new(),
        }
    }

    fn state<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        change(&mut self.state.lock().expect("no thread panics"))
    }

    /// Tries each plan that is due at this effort, and that no other thread has taken.
    pub fn advance(&self, effort: f64, shared: &Portfolios, budget: &Budget) -> Option<&Identity> {
        let mut too_large: Vec<&Plan> = Vec::new();
        for (i, (plan, delay)) in self.plans.iter().enumerate() {
            if self.identity.get().is_some() || budget.is_spent() {
                break;
            }
            let is_within = |small: &&Plan| {
                small.sparsity.is_none()
                    && (small.roots.is_some() || plan.roots.is_none())
                    && small.multiplier <= plan.multiplier
                    && small.surplus <= plan.surplus
                    && small.depth <= plan.depth
            };
            let take =
                |state: &mut State| (state.due[i] <= effort).then(|| state.due[i] = f64::INFINITY);
            if plan.sparsity.is_none() && too_large.iter().any(is_within)
                || self.state(take).is_none()
            {
                continue;
            }
            let allowed =
                (effort / delay).min(budget.seconds() * COST_OF_A_SECOND).max(LEAST_EFFORT);
            let Some(program) = self.setting.program(plan, allowed.sqrt() as usize, budget) else {
                self.state(|state| state.due[i] = 2.0 * effort);
                too_large.push(plan);
                continue;
            };
            let Some(cost) = program.cost() else { continue };
            if cost > allowed {
                self.state(|state| {
                    state.due[i] = if cost * delay > effort { cost * delay } else { f64::INFINITY }
                });
                too_large.push(plan);
            } else if self.state(|state| state.tried.insert(program.fingerprint())) {
                if let Some(identity) = program.solve(budget) {
                    return Some(self.identity.get_or_init(|| identity));
                }
                let degree = self.setting.weight(plan) / self.setting.system.grading.unit();
                shared.degree.fetch_max(
                    if budget.is_spent() { 0 } else { degree as u32 },
                    Ordering::Relaxed,
                );
            }
        }
        self.identity.get().or_else(|| {
            let system = &self.setting.system;
            let exact = self
                .exact
                .get_or_init(|| term_by_term(system).or_else(|| completed_squares(system, budget)));
            exact.as_ref().filter(|exact| {
                exact.length().0 * EFFORT_OF_A_CHARACTER <= effort && exact.can_be_checked(budget)
            })
        })
    }
}
