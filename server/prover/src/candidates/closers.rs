//! Lean's and Mathlib's automation, alone and with the goal's own definitions.

use tiller_lean::{Definition, Shape};

use super::{Proposals, Scope};

/// The goal's definitions, the nearest first: those are the least likely to have lemmas yet.
pub fn nearest_definitions(shape: &Shape) -> Vec<&Definition> {
    let mut definitions: Vec<_> = shape.definitions.iter().collect();
    definitions.sort_by_key(|definition| (definition.distance, !definition.in_target));
    definitions.truncate(6);
    definitions
}

pub fn has_hypotheses(shape: &Shape) -> bool {
    shape.locals.iter().any(|local| local.is_proof) || !shape.unnamed.is_empty()
}

pub fn propose(shape: &Shape, scope: &Scope, out: &mut Proposals) {
    let has_hypotheses = has_hypotheses(shape);
    let is_ground = shape.locals.is_empty() && shape.unnamed.is_empty();
    if ["Eq", "Iff", "HEq"].contains(&shape.head.as_str()) {
        out.add(-0.3, "rfl");
        out.add(2.5, "ac_rfl");
    }
    out.add(0.0, "simp");
    if has_hypotheses {
        out.add(-0.2, "assumption");
        out.add(0.3, "simp_all");
        out.add(0.9, "simp [*]");
        out.add(1.5, "contradiction");
    }
    out.add(0.2, "omega");
    if is_ground {
        out.add(0.1, "decide");
        out.add(0.6, "decide +kernel");
    } else if shape
        .locals
        .iter()
        .all(|local| local.is_proof || ["Bool", "Fin", "Nat"].contains(&local.head.as_str()))
    {
        out.add(1.6, "decide +revert");
    }
    let optional = [
        (0.8, "grind"),
        (0.4, "linarith"),
        (0.5, "norm_num"),
        (0.6, "positivity"),
        (0.5, "ring"),
        (0.7, "fun_prop"),
        (1.5, "nlinarith"),
        (1.9, "abel"),
        (2.3, "group"),
        (1.8, "aesop"),
        (2.0, "tauto"),
        (2.0, "field_simp"),
        (2.2, "gcongr"),
        (2.6, "ring_nf"),
    ];
    for (cost, tactic) in optional.into_iter().filter(|(_, tactic)| scope.has(tactic)) {
        out.add(cost, tactic);
    }

    let definitions = nearest_definitions(shape);
    let simp = if has_hypotheses { "simp_all" } else { "simp" };
    for (rank, definition) in definitions.iter().enumerate() {
        let (name, far) = (&definition.name, if definition.distance == 0 { 0.0 } else { 0.8 });
        let cost = 0.9 + far + 0.3 * rank as f32;
        out.add(cost, format!("{simp} [{name}]"));
        if definition.in_target {
            out.add(cost + 1.0, format!("unfold {name}"));
        }
    }
    let own: Vec<_> =
        definitions.iter().filter(|d| d.distance == 0).map(|d| d.name.as_str()).collect();
    let all: Vec<_> = definitions.iter().map(|d| d.name.as_str()).collect();
    for (cost, names) in [(1.0, own), (2.0, all)] {
        if names.len() > 1 {
            out.add(cost, format!("{simp} [{}]", names.join(", ")));
        }
        if !names.is_empty() && scope.has("grind") {
            out.add(cost + 0.6, format!("grind [{}]", names.join(", ")));
        }
    }
}
