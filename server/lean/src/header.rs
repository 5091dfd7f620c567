//! The `module`, `prelude` and `import` lines at the top of a file.

use crate::lexer::{code, tokens};
use crate::source::Edit;

#[derive(Debug, Clone, Default)]
pub struct Header {
    pub is_module: bool,
    pub is_prelude: bool,
    pub imports: Vec<String>,
    /// Its tokens. Texts that agree in them can share a worker.
    pub(crate) words: Vec<String>,
    end: usize,
}

impl Header {
    pub fn parse(text: &str) -> Self {
        let mut header = Self::default();
        let mut pending = Vec::new();
        for token in code(text) {
            let importing = pending.contains(&"import");
            pending.push(token.text);
            match token.text {
                "all" if importing => continue,
                name if importing => header.imports.push(name.to_owned()),
                "public" | "meta" | "import" => continue,
                "module" if header.words.is_empty() => header.is_module = true,
                "prelude" if header.imports.is_empty() => header.is_prelude = true,
                _ => break,
            }
            header.words.extend(pending.drain(..).map(str::to_owned));
            header.end = token.range().end;
        }
        header
    }

    /// Whether `text`, whose header this is, has no command.
    pub fn is_all_of(&self, text: &str) -> bool {
        code(&text[self.end..]).next().is_none()
    }

    /// The edit of `text`, whose header this is, that imports `module` last.
    pub fn import(&self, text: &str, module: &str) -> Edit {
        let is_licence = |comment: &&str| {
            comment.starts_with("/-") && !comment.starts_with("/--") && !comment.starts_with("/-!")
        };
        let licence = tokens(text).next().filter(|token| is_licence(&token.text));
        let after = self.end.max(licence.map_or(0, |token| token.range().end));
        if after == 0 {
            let gap = if text.starts_with('\n') { "" } else { "\n" };
            return Edit { range: 0..0, text: format!("import {module}\n{gap}") };
        }
        let line = text[after..].lines().next().unwrap_or("");
        let is_clear = line.trim().is_empty() || line.trim_start().starts_with("--");
        let at = after + if is_clear { line.len() } else { 0 };
        Edit { range: at..at, text: format!("\nimport {module}") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_import_goes_after_the_others_and_before_all_code() {
        for (before, after) in [
            ("def x := 1", "import T\n\ndef x := 1"),
            ("/-! Doc -/\n", "import T\n\n/-! Doc -/\n"),
            ("/- Licence -/\n/-! Doc -/", "/- Licence -/\nimport T\n/-! Doc -/"),
            ("import A -- why\n\nopen A", "import A -- why\nimport T\n\nopen A"),
            ("import A /- x\ny -/", "import A\nimport T /- x\ny -/"),
            (
                "module\npublic meta import all A.«b c»\npublic section",
                "module\npublic meta import all A.«b c»\nimport T\npublic section",
            ),
        ] {
            assert_eq!(Header::parse(before).import(before, "T").apply(before), after);
        }
    }
}
