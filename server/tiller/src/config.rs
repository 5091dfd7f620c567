//! The user's configuration file. A project has none, so that no checkout can choose for the user.

use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::Context;
use serde_json::Value;
pub use tiller_prover::Settings as Config;

#[derive(Clone)]
pub struct ConfigFile {
    pub path: PathBuf,
    /// The default file need not exist.
    is_named: bool,
}

/// Tables are merged key by key. Lua writes an empty table as `[]`.
fn overlay(base: &mut Value, top: Value) {
    match (base, top) {
        (Value::Object(base), Value::Object(top)) => {
            for (key, value) in top.into_iter().filter(|(_, value)| !value.is_null()) {
                overlay(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (_, Value::Null) => {}
        (Value::Object(_), Value::Array(items)) if items.is_empty() => {}
        (base, top) => *base = top,
    }
}

impl ConfigFile {
    pub fn new(named: Option<PathBuf>) -> anyhow::Result<Self> {
        let is_named = named.is_some();
        let path = named.or_else(|| Some(dirs::config_dir()?.join("tiller/config.toml")));
        Ok(Self {
            path: path.context("there is no home folder: set HOME, or give --config")?,
            is_named,
        })
    }

    pub fn modified(&self) -> Option<SystemTime> {
        self.path.metadata().and_then(|metadata| metadata.modified()).ok()
    }

    fn read(&self) -> anyhow::Result<String> {
        if !self.is_named && !self.path.exists() {
            return Ok(String::new());
        }
        fs::read_to_string(&self.path)
            .with_context(|| format!("cannot read {}", self.path.display()))
    }

    pub fn load(&self) -> anyhow::Result<Config> {
        let text = self.read()?;
        toml::from_str(&text).map_err(|error| {
            let line = text[..error.span().map_or(0, |span| span.start)].matches('\n').count() + 1;
            anyhow::anyhow!("{}, line {line}: {}", self.path.display(), error.message())
        })
    }

    /// The file's settings, except where the editor's differ.
    pub fn load_under(&self, editor: Value) -> anyhow::Result<Config> {
        let mut settings = serde_json::to_value(self.load()?)?;
        overlay(&mut settings, editor);
        serde_json::from_value(settings).context("cannot use the editor's settings for tiller")
    }

    /// Sets `model.name`, and keeps the rest of the file as the user wrote it.
    pub fn set_model(&self, name: &str) -> anyhow::Result<()> {
        let write = || {
            fs::create_dir_all(self.path.parent().unwrap_or(&self.path))?;
            fs::File::options().create(true).append(true).open(&self.path)?;
            self.load()?;
            let old = self.read()?;
            let mut document: toml_edit::DocumentMut = old.parse()?;
            document.entry("model").or_insert(toml_edit::table())["name"] = toml_edit::value(name);
            crate::save::replace(&self.path, &old, &document.to_string())
        };
        write().with_context(|| format!("cannot set the model in {}", self.path.display()))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_new_model_and_the_editor_leave_the_other_settings_alone() {
        let folder = tempfile::tempdir().unwrap();
        let file = ConfigFile::new(Some(folder.path().join("config.toml"))).unwrap();
        let own = "# Mine\n[search]\ntimeout = 7 # quick\nsamples = 3\n";
        fs::write(&file.path, own).unwrap();
        file.set_model("a/\"b\"").unwrap();
        assert!(file.read().unwrap().starts_with(own));
        let config = file.load_under(json!({"search": {"samples": 5}, "model": []})).unwrap();
        assert_eq!((config.search.timeout, config.search.samples), (7, 5));
        assert_eq!(config.model.name.as_deref(), Some("a/\"b\""));
    }
}
