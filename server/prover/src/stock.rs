//! Proofs in stock tactics, for files that cannot import our library.

use tiller_sos::{Certificate, Problem};

pub fn proofs(_: &Problem, _: &Certificate, _column: usize, mathlib: bool) -> Vec<String> {
    vec![if mathlib { "nlinarith" } else { "grind" }.to_owned()]
}
