//! From a goal to thoughts and tactics, by a steered language model.
