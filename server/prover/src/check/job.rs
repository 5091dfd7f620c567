//! All that the work on one goal has at hand.

use super::place::Place;
use super::toolbox::Toolbox;
use crate::resources::Prover;
use crate::task::{Clock, Reporter, Task};

#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub prover: &'a Prover,
    pub task: &'a Task,
    pub place: &'a Place,
    pub toolbox: &'a Toolbox,
    pub clock: &'a Clock,
    pub report: Reporter<'a>,
}
