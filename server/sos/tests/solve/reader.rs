//! Reads `hypothesis; hypothesis ⊢ goal` as the reifier would write it.

use std::iter::Peekable;
use std::vec::IntoIter;

use serde_json::{Value, json};
use tiller_sos::Problem;

struct Reader {
    tokens: Peekable<IntoIter<String>>,
    nodes: Vec<Value>,
    atoms: Vec<Value>,
}

impl Reader {
    fn node(&mut self, node: Value) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    fn atom(&mut self, atom: Value) -> usize {
        let known = self.atoms.iter().position(|other| *other == atom);
        let index = known.unwrap_or_else(|| (self.atoms.len(), self.atoms.push(atom)).0);
        self.node(json!({"atom": index}))
    }

    fn next(&mut self) -> String {
        self.tokens.next().unwrap()
    }

    fn chain(&mut self, operators: [(&str, &str); 2], operand: fn(&mut Self) -> usize) -> usize {
        let mut left = operand(self);
        while let Some((_, name)) =
            operators.iter().find(|(sign, _)| self.tokens.next_if(|t| t == sign).is_some())
        {
            let right = operand(self);
            left = self.node(json!({*name: [left, right]}));
        }
        left
    }

    fn sum(&mut self) -> usize {
        self.chain([("+", "add"), ("-", "sub")], |reader| {
            reader.chain([("*", "mul"), ("/", "div")], Self::power)
        })
    }

    fn power(&mut self) -> usize {
        let token = self.next();
        let base = match token.as_str() {
            "-" => {
                let inner = self.power();
                return self.node(json!({"neg": inner}));
            }
            "(" => (self.sum(), self.next()).0,
            digits if digits.starts_with(|c: char| c.is_ascii_digit()) => {
                self.node(json!({"num": digits}))
            }
            _ if self.tokens.next_if(|t| t == "(").is_some() => {
                let arguments = [(); 2].map(|()| (self.sum(), self.next()).0);
                let text = format!("({token} {arguments:?})");
                self.atom(
                    json!({"text": text, "variable": false, "definition": {token: arguments}}),
                )
            }
            _ => self.atom(json!({
                "text": token,
                "variable": token.starts_with(char::is_lowercase),
                "integer": token.starts_with(['k', 'm', 'n', 'N']),
            })),
        };
        if self.tokens.next_if(|t| t == "^").is_none() {
            return base;
        }
        let exponent: u64 = self.next().parse().unwrap();
        self.node(json!({"pow": [base, exponent]}))
    }

    fn claim(&mut self, text: &str, name: String) -> Value {
        let spaced: String = text
            .chars()
            .map(|c| if c.is_alphanumeric() { c.into() } else { format!(" {c} ") })
            .collect();
        self.tokens =
            spaced.split_whitespace().map(String::from).collect::<Vec<_>>().into_iter().peekable();
        json!({"name": name, "lhs": self.sum(), "rel": self.next(), "rhs": self.sum()})
    }
}

/// An atom that starts with a capital is opaque, and one that starts with `k`, `m`, `n` or `N` is
/// an integer. Functions are written as `rem(n, 2)`, and conjuncts are joined by `∧`.
pub fn problem(carrier: &str, text: &str) -> Problem {
    let (facts, goal) = text.split_once('⊢').unwrap_or(("", text));
    let mut reader =
        Reader { tokens: Vec::new().into_iter().peekable(), nodes: Vec::new(), atoms: Vec::new() };
    let goals: Vec<_> = goal.split('∧').map(|goal| reader.claim(goal, String::new())).collect();
    let facts = facts.split_terminator(';').enumerate();
    let facts: Vec<_> = facts.map(|(i, fact)| reader.claim(fact, format!("h{i}"))).collect();
    let problem = json!({"carrier": carrier, "nodes": reader.nodes, "atoms": reader.atoms, "facts": facts, "goals": goals, "complete": true});
    serde_json::from_value(problem).unwrap()
}
