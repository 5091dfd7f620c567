//! What all handlers share: the prover, the open files, the settings and the way to the user.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::SystemTime;

use serde_json::Value;
use tiller_prover::Prover;
use tower_lsp_server::Client;
use tower_lsp_server::gen_lsp_types::{ClientCapabilities, MessageActionItem, MessageType, Uri};

use super::jobs::Jobs;
use super::open_file::OpenFile;
use crate::config::{Config, ConfigFile};

pub struct Session {
    pub client: Client,
    pub capabilities: OnceLock<ClientCapabilities>,
    pub prover: Arc<Prover>,
    pub jobs: Jobs,
    pub files: Mutex<HashMap<Uri, Arc<OpenFile>>>,
    pub config_file: ConfigFile,
    pub editor_settings: Mutex<Value>,
    /// The file's time and the editor's settings, when they were last read.
    configured: Mutex<Option<(Option<SystemTime>, Value)>>,
    last_complaint: Mutex<String>,
}

impl Session {
    pub fn new(client: Client, config_file: ConfigFile) -> Self {
        Self {
            client,
            capabilities: OnceLock::new(),
            prover: Arc::new(Prover::new(Config::default())),
            jobs: Jobs::default(),
            files: Mutex::default(),
            config_file,
            editor_settings: Mutex::default(),
            configured: Mutex::default(),
            last_complaint: Mutex::default(),
        }
    }

    pub fn file(&self, uri: &Uri) -> Option<Arc<OpenFile>> {
        self.files.lock().unwrap().get(uri).cloned()
    }

    /// Takes up changed settings. Each request starts with this, so that no file needs watching.
    pub fn configure(&self) {
        let editor = self.editor_settings.lock().unwrap().clone();
        let now = Some((self.config_file.modified(), editor.clone()));
        if std::mem::replace(&mut *self.configured.lock().unwrap(), now.clone()) != now {
            match self.config_file.load_under(editor) {
                Ok(config) => self.prover.configure(config),
                Err(error) => self.tell(MessageType::Error, format!("{error:#}")),
            }
        }
    }

    pub fn tell(&self, kind: MessageType, message: impl Display) {
        let (client, message) = (self.client.clone(), inert(message));
        tokio::spawn(async move { client.show_message(kind, message).await });
    }

    /// For work that the user did not ask for, which would fail alike at every keystroke.
    pub fn complain_once(&self, message: String) {
        if std::mem::replace(&mut *self.last_complaint.lock().unwrap(), message.clone()) != message
        {
            self.tell(MessageType::Warning, message);
        }
    }

    /// The position of the user's choice, unless they declined.
    pub async fn ask(&self, question: impl Display, choices: &[String]) -> Option<usize> {
        let titles = choices.iter().map(String::as_str).chain(["Not now"]);
        let item = |title: &str| MessageActionItem { title: title.into(), ..Default::default() };
        let items = Some(titles.map(item).collect());
        let answer = self.client.show_message_request(MessageType::Info, inert(question), items);
        let chosen = answer.await.ok()??;
        choices.iter().position(|choice| *choice == chosen.title)
    }
}

/// Messages quote the user's file, and VS Code would make a button of `[text](command:…)`.
pub fn inert(message: impl Display) -> String {
    message.to_string().replace("](", "] (")
}
