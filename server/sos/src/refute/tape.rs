//! Claims compiled for quick evaluation in floating point.

use crate::certificate::expr::Expr;
use crate::problem::{Function, Statement};

enum Operation {
    Number(f64),
    Atom(usize),
    Add(usize, usize),
    Multiply(usize, usize),
    Divide(usize, usize),
    Power(usize, i32),
    Apply(Function, usize, usize),
}

/// A value, and the size of the terms that made it, which bounds its rounding error.
#[derive(Clone, Copy, Default)]
pub struct Sized {
    pub value: f64,
    pub size: f64,
}

impl Sized {
    fn of(value: f64) -> Self {
        Self { value, size: value.abs() }
    }

    /// Between -1 and 1.
    pub fn relative(self) -> f64 {
        if self.size == 0.0 { 0.0 } else { self.value / self.size }
    }
}

#[derive(Default)]
pub struct Tape {
    operations: Vec<Operation>,
    outputs: Vec<usize>,
    /// Where each atom's value is, once it has been read.
    atoms: Vec<Option<usize>>,
    values: Vec<Sized>,
    /// The atoms that are read and not computed.
    pub inputs: u64,
}

impl Tape {
    pub fn new<'a>(statement: &Statement, exprs: impl Iterator<Item = &'a Expr>) -> Self {
        let mut tape = Self { atoms: vec![None; statement.atoms.len()], ..Self::default() };
        tape.outputs = exprs.map(|expr| tape.compile(expr, statement)).collect();
        tape
    }

    pub fn length(&self) -> usize {
        self.operations.len()
    }

    fn push(&mut self, operation: Operation) -> usize {
        self.operations.push(operation);
        self.operations.len() - 1
    }

    fn compile(&mut self, expr: &Expr, statement: &Statement) -> usize {
        let parts: Vec<_> =
            expr.children().iter().map(|child| self.compile(child, statement)).collect();
        let mut fold = |join: fn(usize, usize) -> Operation| {
            parts[1..].iter().fold(parts[0], |a, &b| self.push(join(a, b)))
        };
        match expr {
            Expr::Sum(_) => fold(Operation::Add),
            Expr::Product(_) => fold(Operation::Multiply),
            Expr::Quotient(_) => fold(Operation::Divide),
            Expr::Power(_, exponent) => self.push(Operation::Power(parts[0], *exponent as i32)),
            Expr::Number(n) => self.push(Operation::Number(n.to_f64())),
            Expr::Atom(v, _) => self.atom(*v, statement),
            Expr::Fact(_) | Expr::Hole(_) => self.push(Operation::Number(f64::NAN)),
        }
    }

    fn atom(&mut self, v: usize, statement: &Statement) -> usize {
        if let Some(place) = self.atoms[v] {
            return place;
        }
        let operation = match &statement.definitions[v] {
            Some((function, [a, b])) => {
                Operation::Apply(*function, self.compile(a, statement), self.compile(b, statement))
            }
            None => {
                self.inputs |= 1 << v;
                Operation::Atom(v)
            }
        };
        let place = self.push(operation);
        *self.atoms[v].insert(place)
    }

    pub fn run(&mut self, point: &[f64]) -> impl Iterator<Item = Sized> {
        let values = &mut self.values;
        values.clear();
        for operation in &self.operations {
            let both = |a: usize, b: usize, join: fn(f64, f64) -> f64| Sized {
                value: join(values[a].value, values[b].value),
                size: join(values[a].size, values[b].size),
            };
            values.push(match *operation {
                Operation::Number(n) => Sized::of(n),
                Operation::Atom(v) => Sized::of(point[v]),
                Operation::Add(a, b) => both(a, b, |a, b| a + b),
                Operation::Multiply(a, b) => both(a, b, |a, b| a * b),
                Operation::Divide(_, b) if values[b].value == 0.0 => Sized::default(),
                Operation::Divide(a, b) => {
                    let (value, divisor) =
                        (values[a].value / values[b].value, values[b].value.abs());
                    Sized {
                        value,
                        size: values[a].size.max(value.abs() * values[b].size) / divisor,
                    }
                }
                Operation::Power(a, exponent) => {
                    let lower = values[a].value.powi(exponent - 1);
                    Sized { value: lower * values[a].value, size: lower.abs() * values[a].size }
                }
                Operation::Apply(function, a, b) => {
                    Sized::of(apply(function, values[a].value, values[b].value))
                }
            });
        }
        self.outputs.iter().map(|&place| self.values[place])
    }
}

fn apply(function: Function, a: f64, b: f64) -> f64 {
    match function {
        Function::Sqrt => a.max(0.0).sqrt(),
        Function::Abs => a.abs(),
        Function::Max => a.max(b),
        Function::Min => a.min(b),
        Function::Monus => (a - b).max(0.0),
        Function::Quot if b == 0.0 => 0.0,
        Function::Quot => a.div_euclid(b),
        Function::Rem if b == 0.0 => a,
        Function::Rem => a.rem_euclid(b),
    }
}
