//! One file for each request: convert, call the prover, convert back.

pub mod code_action;
pub mod completion;
pub mod execute_command;
pub mod initialize;
pub mod inline_completion;
pub mod synchronize;
