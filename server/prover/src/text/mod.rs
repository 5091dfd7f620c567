//! Lean text: the sites where a proof can go, what is being typed, and how tactics are written.

mod declaration;
mod layout;
mod lines;
mod script;
mod site;
mod tactic;
mod typed;

pub use declaration::Declaration;
pub use layout::{Printer, for_each_state, layouts};
pub use lines::{indent, is_margin, line_around, line_number, line_start};
pub use script::{Script, Step};
pub use site::Site;
pub use tactic::Tactic;
pub use typed::typed_range;
