//! What the worker tells of a goal. `Worker/Shape.lean` and `Worker/Premises.lean` define the fields.

use serde::Deserialize;

#[derive(Debug, Clone, Deserialize)]
pub struct Alternative {
    pub name: String,
    pub fields: Vec<String>,
    pub hypotheses: Vec<String>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Local {
    pub name: String,
    pub is_proof: bool,
    pub is_defined: bool,
    pub head: String,
    pub in_target: bool,
    pub quantifies: Vec<String>,
    pub alternatives: Vec<Alternative>,
    pub has_induction: bool,
    pub has_cases: bool,
}

impl Local {
    pub fn is_recursive(&self) -> bool {
        self.alternatives.iter().any(|alternative| !alternative.hypotheses.is_empty())
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Definition {
    pub name: String,
    pub in_target: bool,
    pub is_recursive: bool,
    pub distance: usize,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Discriminant {
    pub term: String,
    pub is_prop: bool,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Power {
    pub base: u64,
    pub exponent: String,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Remainder {
    pub name: String,
    pub modulus: u64,
    pub rest: u64,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Shape {
    pub is_prop: bool,
    pub head: String,
    pub carrier: String,
    pub binders: Vec<String>,
    pub unnamed: Vec<String>,
    pub fresh_variable: String,
    pub fresh_hypothesis: String,
    pub locals: Vec<Local>,
    pub definitions: Vec<Definition>,
    pub predicates: Vec<String>,
    pub discriminants: Vec<Discriminant>,
    pub branches: bool,
    pub branching_hypotheses: Vec<String>,
    pub numerals: Vec<u64>,
    symbols: Vec<String>,
    pub arguments: Vec<String>,
    pub powers: Vec<Power>,
    pub remainders: Vec<Remainder>,
}

impl Shape {
    pub fn mentions(&self, constant: &str) -> bool {
        self.symbols.iter().any(|symbol| symbol == constant)
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Premise {
    pub name: String,
    pub is_simp: bool,
    pub is_generic: bool,
    pub applies: Vec<String>,
    pub rewrites: bool,
    pub rewrites_back: bool,
    pub rewrites_at: Vec<String>,
    pub follows: Option<String>,
}

/// What the index is asked about a goal: hashes from `Worker/Features.lean`.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Query {
    pub target: Vec<u32>,
    pub context: Vec<u32>,
    pub target_skeleton: Vec<u32>,
    pub context_skeleton: Vec<u32>,
}
