//! From a request to the model's prompt, and from its answer to a tactic.

mod format;
mod goal;
mod presets;
mod reader;
#[cfg(test)]
mod tests;

pub use self::format::Format;
pub use self::presets::{PRESETS, Preset, RECOMMENDED, Recommendation, Style};
pub use self::reader::{Answer, Reader, Stage};
