//! Completions, proof search and inequality proving: policy, with no protocol.
