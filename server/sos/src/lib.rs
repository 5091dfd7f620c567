//! From a polynomial problem to an exact certificate or a counterexample.
