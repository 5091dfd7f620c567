//! Steps that take a goal or its hypotheses apart: introduction, cases, induction, witnesses.

use tiller_lean::{Local, Shape};

use super::Proposals;
use super::closers::nearest_definitions;
use crate::script::OPEN_ALTERNATIVE;

/// Structures that only wrap the data which their lemmas are about.
const WRAPPERS: [&str; 5] = ["Array", "Vector", "Subtype", "Fin", "Prod"];

fn with_alternatives(head: String, local: &Local, induction: bool) -> String {
    local.alternatives.iter().fold(head + " with", |text, alternative| {
        let hypotheses = alternative.hypotheses.iter().filter(|_| induction);
        let names = alternative.fields.iter().chain(hypotheses);
        let names: String = names.map(|name| format!(" {name}")).collect();
        format!("{text}\n| {}{names}{OPEN_ALTERNATIVE}", alternative.name)
    })
}

fn is_recursive(local: &Local) -> bool {
    local.alternatives.iter().any(|alternative| !alternative.hypotheses.is_empty())
}

fn on_target(shape: &Shape, out: &mut Proposals) {
    let (variable, hypothesis) = (&shape.fresh_variable, &shape.fresh_hypothesis);
    match shape.head.as_str() {
        "∀" | "→" => out.add_safe(0.4, format!("intro {}", shape.binders.join(" "))),
        "Not" | "Ne" => out.add(1.0, format!("intro {hypothesis}")),
        "And" => out.add_safe(1.0, "constructor"),
        "Iff" => out.add(1.4, "constructor"),
        "Or" => {
            out.add(2.0, "left");
            out.add(2.0, "right");
        }
        "Exists" => {
            let variables = shape.locals.iter().filter(|local| !local.is_proof);
            let fitting =
                variables.filter(|local| local.head == shape.carrier).map(|l| l.name.clone());
            let is_number = super::arithmetic::is_number(&shape.carrier);
            let numbers = (0..4).chain(shape.numerals.iter().copied()).filter(|_| is_number);
            for (rank, witness) in
                fitting.chain(numbers.map(|n| n.to_string())).take(10).enumerate()
            {
                out.add(1.6 + 0.15 * rank as f32, format!("refine ⟨{witness}, ?_⟩"));
            }
            out.add(1.5, "exact ⟨_, rfl⟩");
            out.add(3.0, "constructor");
        }
        "Eq" => {
            out.add(1.6, "ext");
            out.add(2.4, "congr 1");
            match shape.carrier.as_str() {
                "Bool" => out.add(2.0, "rw [Bool.eq_iff_iff]"),
                "List" => out.add(2.4, "apply List.ext_getElem"),
                "→" | "∀" => out.add(1.0, format!("funext {variable}")),
                _ => {}
            }
        }
        "LE.le" | "LT.lt" | "GE.ge" | "GT.gt" | "False" => {}
        _ => {
            out.add(1.8, "constructor");
            out.add(1.9, format!("intro {variable}"));
        }
    }
    if shape.branches {
        out.add(0.9, "split");
    }
    for (rank, discriminant) in shape.discriminants.iter().enumerate() {
        let tactic = if discriminant.is_prop { "by_cases" } else { "cases" };
        out.add(2.2 + 0.3 * rank as f32, format!("{tactic} {hypothesis} : {}", discriminant.term));
    }
    for definition in nearest_definitions(shape).into_iter().filter(|d| d.in_target).take(3) {
        let tactic = if definition.is_recursive { "fun_induction" } else { "fun_cases" };
        let cost = if definition.distance == 0 { 1.6 } else { 2.8 };
        out.add(cost, format!("{tactic} {}", definition.name));
    }
}

fn on_hypothesis(local: &Local, out: &mut Proposals) {
    let name = &local.name;
    match (local.head.as_str(), local.alternatives.as_slice()) {
        ("Eq", _) => {
            out.add_safe(1.0, format!("subst {name}"));
            out.add(2.0, format!("rw [{name}]"));
            out.add(2.6, format!("rw [← {name}]"));
        }
        ("And" | "Exists", [only]) => {
            let tactic = format!("obtain ⟨{}⟩ := {name}", only.fields.join(", "));
            // Automation sees through a conjunction, so few proofs need it taken apart.
            if local.head == "And" { out.add(1.6, tactic) } else { out.add_safe(1.1, tactic) }
        }
        ("Or", _) => out.add(1.4, format!("rcases {name} with {name} | {name}")),
        ("∀" | "→", _) => {
            out.add(1.8, format!("apply {name}"));
            out.add(2.2, format!("rw [{name}]"));
        }
        (_, []) => {}
        _ => {
            out.add(2.4, format!("cases {name}"));
            if is_recursive(local) {
                out.add(2.2, format!("induction {name}"));
            }
        }
    }
    out.add(2.8, format!("simpa using {name}"));
}

fn on_variable(local: &Local, shape: &Shape, rank: usize, out: &mut Proposals) {
    let name = &local.name;
    let cost = if local.in_target { 1.4 } else { 2.6 } + 0.2 * rank as f32;
    match local.alternatives.as_slice() {
        [] => {}
        [only] if !is_recursive(local) => {
            out.add(cost + 0.8, format!("obtain ⟨{}⟩ := {name}", only.fields.join(", ")));
        }
        _ if is_recursive(local) => {
            // Numbers are mostly indices and bounds, where there is other data to recur on.
            let has_data = shape.locals.iter().any(|other| {
                other.head != "Nat" && !other.is_proof && !other.alternatives.is_empty()
            });
            let cost = cost + if local.head == "Nat" && has_data { 0.9 } else { 0.0 };
            let others = shape.locals.iter().filter(|other| {
                other.in_target
                    && !other.is_proof
                    && other.name != *name
                    && !["→", "∀"].contains(&other.head.as_str())
            });
            let others: Vec<_> = others.map(|other| other.name.as_str()).collect();
            out.add(cost, with_alternatives(format!("induction {name}"), local, true));
            if !others.is_empty() {
                let head = format!("induction {name} generalizing {}", others.join(" "));
                out.add(cost + 0.3, with_alternatives(head, local, true));
            }
            out.add(cost + 0.6, with_alternatives(format!("cases {name}"), local, false));
        }
        _ => {
            let cost = cost + if local.head == "Int" { 1.0 } else { 0.0 };
            out.add(cost, with_alternatives(format!("cases {name}"), local, false));
        }
    }
}

/// Opens all wrappers of one kind at once, since their lemmas need all of them open.
fn unwrap(shape: &Shape, out: &mut Proposals) {
    for wrapper in WRAPPERS {
        let steps = shape.locals.iter().filter(|local| local.head == wrapper).enumerate().map(
            |(i, local)| {
                let name = &local.name;
                match wrapper {
                    "Array" => format!("rcases {name} with ⟨{name}⟩"),
                    "Vector" if i == 0 => format!("rcases {name} with ⟨{name}, rfl⟩"),
                    _ => format!("rcases {name} with ⟨{name}, _⟩"),
                }
            },
        );
        let steps = steps.collect::<Vec<_>>().join("\n");
        if !steps.is_empty() {
            out.add(1.1, &steps);
            out.add(1.9, steps.replace(", rfl⟩", ", _⟩"));
        }
    }
}

pub fn propose(shape: &Shape, out: &mut Proposals) {
    on_target(shape, out);
    unwrap(shape, out);
    for hypothesis in shape.locals.iter().rev().filter(|local| local.is_proof).take(12) {
        on_hypothesis(hypothesis, out);
    }
    for name in &shape.branching_hypotheses {
        out.add(1.6, format!("split at {name}"));
    }
    let variables = shape.locals.iter().filter(|l| !l.is_proof && !l.alternatives.is_empty());
    for (rank, variable) in variables.take(8).enumerate() {
        on_variable(variable, shape, rank, out);
    }
}
