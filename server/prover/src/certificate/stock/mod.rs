//! A certificate as a proof in stock tactics, for files that cannot import our library.
//!
//! Each square and each product of facts becomes a hint. The goal is then linear in monomials, so
//! `linarith` or `grind` closes it with no search for products. Nothing here is trusted.

mod block;
mod dialect;
mod evidence;
mod facts;
mod hints;
mod inverses;
mod steps;
mod writer;

use tiller_sos::{Certificate, Problem};

use dialect::{CORE_NAMESPACES, Dialect};
use writer::BlockWriter;

/// Proofs that start at `column`, the shortest first. Lean may refuse any of them.
pub fn proofs(
    problem: &Problem,
    certificate: &Certificate,
    column: usize,
    mathlib: bool,
) -> Vec<String> {
    let Ok(statement) = problem.statement() else { return Vec::new() };
    let dialect = if mathlib { Dialect::Mathlib } else { Dialect::Core };
    let write = |is_short| {
        let mut writer = BlockWriter::new(problem, &statement, dialect, is_short);
        writer.step(certificate.root(), &statement.goals, is_short)?;
        let text = block::text(&writer.block, column);
        let cites_lemma = ["sq_", "mul_"].iter().any(|prefix| text.contains(prefix));
        Some(if dialect == Dialect::Core && cites_lemma {
            format!("open {CORE_NAMESPACES} in\n{}{text}", " ".repeat(column))
        } else {
            text
        })
    };
    [true, false].into_iter().filter_map(write).collect()
}
