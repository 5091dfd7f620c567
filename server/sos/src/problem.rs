//! A goal as the reifier writes it (`Tiller.Reify.problem`), and its translation to expressions.

use std::collections::BTreeMap;

use rug::ops::Pow;
use rug::{Integer, Rational};
use serde::Deserialize;

use crate::certificate::expr::Expr;
use crate::certificate::scope::Pending;
use crate::certificate::{Claim, Relation};
use crate::limits::{self, Limit};
use crate::outcome::Reason;

#[derive(Clone, Debug, Deserialize)]
pub struct Problem {
    pub carrier: Carrier,
    /// The carrier as Lean prints it.
    #[serde(default, rename = "type")]
    pub type_text: String,
    /// Indices point backwards.
    pub nodes: Vec<Node>,
    pub atoms: Vec<Atom>,
    pub facts: Vec<Fact>,
    /// The conjuncts.
    pub goals: Vec<Comparison>,
    /// No hypothesis was left out.
    pub complete: bool,
    /// What `llm_ineq` does first, as tactics.
    #[serde(default)]
    pub opening: Vec<String>,
    /// The names in scope.
    #[serde(default)]
    pub taken: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Carrier {
    Field,
    Ring,
    Integers,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Node {
    Num(String),
    Atom(usize),
    Add(usize, usize),
    Sub(usize, usize),
    Mul(usize, usize),
    Div(usize, usize),
    Neg(usize),
    Pow(usize, u64),
}

#[derive(Clone, Debug, Deserialize)]
pub struct Atom {
    pub text: String,
    /// A counterexample may assign it.
    pub variable: bool,
    /// Its values are whole even in a field, as those of a cast from `Nat` or `Int` are.
    #[serde(default)]
    pub integer: bool,
    /// One function's name, with the nodes that it is applied to.
    #[serde(default)]
    pub definition: Option<BTreeMap<Function, Arguments>>,
}

/// The functions whose values a counterexample computes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Function {
    Sqrt,
    Abs,
    Max,
    Min,
    /// Subtraction of natural numbers.
    Monus,
    Quot,
    Rem,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged)]
pub enum Arguments {
    One(usize),
    Several(Vec<usize>),
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Comparison {
    pub lhs: usize,
    pub rel: Relation,
    pub rhs: usize,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Fact {
    pub name: String,
    #[serde(flatten)]
    pub comparison: Comparison,
    /// It follows from the meaning of an atom.
    #[serde(default)]
    pub defining: bool,
    /// It can be cited only where this is evident.
    #[serde(default)]
    pub requires: Option<Comparison>,
}

/// A problem in expressions.
pub struct Statement {
    pub atoms: Vec<Expr>,
    /// For each atom, its function and arguments if they are known. A second one may be unused.
    pub definitions: Vec<Option<(Function, [Expr; 2])>>,
    /// The set of atoms to which a counterexample gives whole values, as bits.
    pub integers: u64,
    pub facts: Vec<Pending>,
    /// The facts that a counterexample must satisfy.
    pub hypotheses: Vec<Claim>,
    pub goals: Vec<Claim>,
    /// The names in scope.
    pub taken: Vec<String>,
    pub carrier: Carrier,
    /// No hypothesis was left out, by the reifier or for its size.
    pub complete: bool,
}

/// Reads nodes as trees, with a bound on their size.
struct Reader<'a> {
    nodes: &'a [Node],
    atoms: &'a [Expr],
    symbols: usize,
}

impl Reader<'_> {
    fn node(&mut self, index: usize) -> Result<&Node, Reason> {
        self.symbols += 1;
        limits::within(self.symbols, limits::SYMBOLS, Limit::Symbols)?;
        self.nodes.get(index).ok_or(Reason::Malformed)
    }

    fn term(&mut self, index: usize, depth: usize) -> Result<Expr, Reason> {
        limits::within(depth, limits::NESTING, Limit::Nesting)?;
        let depth = depth + 1;
        Ok(match *self.node(index)? {
            Node::Num(ref digits) => {
                limits::within(digits.len(), limits::DIGITS, Limit::Digits)?;
                Expr::number(digits.parse::<Integer>().map_err(|_| Reason::Malformed)?)
            }
            Node::Atom(i) if i >= limits::ATOMS => return Err(Limit::Variables.into()),
            Node::Atom(i) => self.atoms.get(i).ok_or(Reason::Malformed)?.clone(),
            Node::Add(..) | Node::Sub(..) => self.sum(index, depth)?,
            Node::Mul(a, b) => self.term(a, depth)?.times(&self.term(b, depth)?),
            Node::Div(a, b) => self.term(a, depth)?.over(&self.term(b, depth)?),
            Node::Neg(a) => self.term(a, depth)?.negated(),
            Node::Pow(base, exponent) => {
                let exponent = u32::try_from(exponent).map_err(|_| Limit::Degree)?;
                match self.term(base, depth)? {
                    Expr::Number(n) => {
                        let bits = n.numer().significant_bits().max(n.denom().significant_bits());
                        limits::bits(bits as usize * exponent as usize)?;
                        Expr::Number(Rational::pow(n, exponent))
                    }
                    base => limits::degree(exponent as usize).map(|()| base.pow(exponent))?,
                }
            }
        })
    }

    /// A long sum leans left, so it is read in a loop.
    fn sum(&mut self, mut index: usize, depth: usize) -> Result<Expr, Reason> {
        let mut terms = Vec::new();
        loop {
            let (rest, term) = match *self.node(index)? {
                Node::Add(a, b) => (a, self.term(b, depth)?),
                Node::Sub(a, b) => (a, self.term(b, depth)?.negated()),
                _ => break,
            };
            terms.push(term);
            index = rest;
        }
        terms.push(self.term(index, depth)?);
        Ok(Expr::sum(terms.into_iter().rev()))
    }

    fn claim(&mut self, comparison: &Comparison) -> Result<Claim, Reason> {
        let Comparison { lhs, rel, rhs } = *comparison;
        Ok(Claim { lhs: self.term(lhs, 0)?, relation: rel, rhs: self.term(rhs, 0)? })
    }

    fn definition(&mut self, atom: &Atom) -> Result<Option<(Function, [Expr; 2])>, Reason> {
        let Some((function, arguments)) = atom.definition.iter().flatten().next() else {
            return Ok(None);
        };
        Ok(match (function, arguments) {
            (Function::Sqrt | Function::Abs, Arguments::One(a)) => {
                Some([self.term(*a, 0)?, Expr::number(0)])
            }
            (_, Arguments::Several(nodes)) if let [a, b] = nodes[..] => {
                Some([self.term(a, 0)?, self.term(b, 0)?])
            }
            _ => None,
        }
        .map(|arguments| (*function, arguments)))
    }
}

/// What is too large is left out, unless it is the goal.
fn unless_too_large<T>(read: Result<T, Reason>) -> Result<Option<T>, Reason> {
    match read {
        Err(Reason::TooLarge(_)) => Ok(None),
        _ => read.map(Some),
    }
}

impl Problem {
    pub fn statement(&self) -> Result<Statement, Reason> {
        // The goal's atoms come first.
        let (kept, mut complete) =
            (&self.atoms[..self.atoms.len().min(limits::ATOMS)], self.complete);
        let atom = |(i, atom): (usize, &Atom)| Expr::Atom(i, atom.text.as_str().into());
        let atoms: Vec<_> = kept.iter().enumerate().map(atom).collect();
        let mut reader = Reader { nodes: &self.nodes, atoms: &atoms, symbols: 0 };
        let goals: Vec<_> = self.goals.iter().map(|g| reader.claim(g)).collect::<Result<_, _>>()?;
        if goals.is_empty() {
            return Err(Reason::Malformed);
        }
        let definitions: Vec<_> = kept
            .iter()
            .map(|atom| unless_too_large(reader.definition(atom)).map(Option::flatten))
            .collect::<Result<_, _>>()?;
        let is_defined = |i: &usize| definitions[*i].is_some();
        let defined: u64 = (0..atoms.len()).filter(is_defined).map(|i| 1 << i).sum();
        let is_integer = |i: &usize| kept[*i].integer || self.carrier != Carrier::Field;
        let integers = (0..atoms.len()).filter(is_integer).map(|i| 1 << i).sum();
        let (mut facts, mut hypotheses) = (Vec::new(), Vec::new());
        for fact in &self.facts {
            let requires = fact.requires.as_ref().map(|r| reader.claim(r)).transpose();
            let read =
                requires.and_then(|requires| Ok((reader.claim(&fact.comparison)?, requires)));
            let Some((claim, requires)) = unless_too_large(read)? else {
                complete = false;
                continue;
            };
            // What defines a function holds of its computed value, which may be irrational.
            if requires.is_none() && (!fact.defining || claim.difference().atoms() & defined == 0) {
                hypotheses.push(claim.clone());
            }
            // A fact that goes by its statement is written by the rules of our own printer.
            let is_unnamed = fact.name.starts_with('‹');
            let name = if is_unnamed { claim.citation() } else { fact.name.as_str().into() };
            facts.push(Pending { name, claim, requires, is_defining: fact.defining });
        }
        Ok(Statement {
            atoms,
            definitions,
            integers,
            facts,
            hypotheses,
            goals,
            taken: self.taken.clone(),
            carrier: self.carrier,
            complete,
        })
    }
}
