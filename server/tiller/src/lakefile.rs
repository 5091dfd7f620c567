//! Adds tiller's library to the texts of a lakefile and of Lake's manifest, changing nothing else.

use anyhow::Context;
use serde_json::{Value, json};
use tiller_lean::{Edit, VENDOR_FOLDER as FOLDER, lexer};
use toml_edit::{DocumentMut, InlineTable};

const NAME: &str = "tiller";

fn appended(text: &str, lines: &str) -> String {
    let lines = format!("{}\n{lines}\n", if text.ends_with('\n') { "" } else { "\n" });
    text.to_owned() + &if text.contains("\r\n") { lines.replace('\n', "\r\n") } else { lines }
}

/// Nothing if it is required already.
pub fn toml_requiring(text: &str) -> anyhow::Result<Option<String>> {
    let table: toml::Table = text.parse()?;
    let required = table.get("require").and_then(toml::Value::as_array);
    if required.into_iter().flatten().any(|entry| entry.get("name") == Some(&NAME.into())) {
        return Ok(None);
    }
    let mut document: DocumentMut = text.parse()?;
    Ok(Some(match document.get_mut("require").and_then(|item| item.as_array_mut()) {
        Some(inline) => {
            inline.push(InlineTable::from_iter([("name", NAME), ("path", FOLDER)]));
            document.to_string()
        }
        None => appended(text, &format!("[[require]]\nname = \"{NAME}\"\npath = \"{FOLDER}\"")),
    }))
}

/// Nothing if it is required already.
pub fn lean_requiring(text: &str) -> Option<String> {
    let words: Vec<_> =
        lexer::code(text).map(|token| token.text.trim_matches(['"', '«', '»'])).collect();
    let requires = |i| matches!(words[i..], ["require", NAME, ..] | ["require", _, "/", NAME, ..]);
    let is_required = (0..words.len()).any(requires);
    (!is_required).then(|| appended(text, &format!("require {NAME} from \"{FOLDER}\"")))
}

/// What `lake update` would add. That would also run other packages' hooks, which use the network.
pub fn manifest_listing(text: &str) -> anyhow::Result<String> {
    let manifest: Value = serde_json::from_str(text)?;
    let packages = manifest["packages"].as_array().context("it lists no packages")?;
    if packages.iter().any(|package| package["name"] == NAME) {
        return Ok(text.to_owned());
    }
    let entry = json!({
        "type": "path", "scope": "", "name": NAME, "manifestFile": "lake-manifest.json",
        "inherited": false, "dir": FOLDER, "configFile": "lakefile.toml",
    });
    let key = text.find("\"packages\"").context("it lists no packages")?;
    let at = key + text[key..].find('[').unwrap_or_default() + 1;
    let separator = if packages.is_empty() { "" } else { ",\n  " };
    Ok(Edit { range: at..at, text: format!("{entry}{separator}") }.apply(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_library_is_required_once() {
        for text in
            ["name = \"a\"", "require = [{ name = \"b\" }]\n", "[[require]]\r\nname = \"b\"\r\n"]
        {
            let requiring = toml_requiring(text).unwrap().unwrap();
            assert_eq!(toml_requiring(&requiring).unwrap(), None, "{requiring}");
        }
        let requiring = lean_requiring("package a\n-- require tiller").unwrap();
        assert!(requiring.ends_with("tiller\n\nrequire tiller from \"vendor/tiller\"\n"));
        assert_eq!(lean_requiring(&requiring), None);
        assert_eq!(lean_requiring("require \"x\" / \"tiller\""), None);
    }

    #[test]
    fn the_manifest_keeps_its_other_packages() {
        let listing = manifest_listing("{\"packages\":\n [{\"name\": \"b\"}]}").unwrap();
        assert!(listing.ends_with("},\n  {\"name\": \"b\"}]}"));
        assert_eq!(manifest_listing(&listing).unwrap(), listing);
    }
}
