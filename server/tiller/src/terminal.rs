//! Progress bars and diffs. Each is plain text, or nothing, where the output is not a terminal.

use std::time::Duration;

use console::Style;
use indicatif::{ProgressBar, ProgressStyle};

fn animated(bar: ProgressBar, template: &str) -> ProgressBar {
    let bar = bar.with_style(ProgressStyle::with_template(template).expect("a valid template"));
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(120));
    }
    bar.with_finish(indicatif::ProgressFinish::AndClear)
}

pub fn spinner() -> ProgressBar {
    animated(ProgressBar::new_spinner(), "{spinner} {elapsed} {wide_msg}")
}

pub fn bar(steps: usize) -> ProgressBar {
    animated(ProgressBar::new(steps as u64), "{bar:20} {pos}/{len} {elapsed} {wide_msg}")
}

pub fn diff(name: &str, old: &str, new: &str) -> String {
    let plain =
        similar::TextDiff::from_lines(old, new).unified_diff().header(name, name).to_string();
    let paint = |(number, line): (usize, &str)| {
        let style = match line.as_bytes()[0] {
            _ if number < 2 => Style::new().bold(),
            b'+' => Style::new().green(),
            b'-' => Style::new().red(),
            b'@' => Style::new().cyan(),
            _ => Style::new(),
        };
        format!("{}\n", style.apply_to(line.trim_end_matches('\n')))
    };
    plain.split_inclusive('\n').enumerate().map(paint).collect()
}
