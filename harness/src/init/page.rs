//! YAML with comments. Whatever a server said stays inside one comment or one quoted string.

use std::sync::Arc;

use gatevet_reports::{printable, steers};
use indexmap::IndexMap;
use serde_json::Value;

use super::settings::Setting;
use crate::target::Secrets;

const WIDTH: usize = 116;

pub struct Page {
    pub text: String,
    secrets: Arc<Secrets>,
}

/// A value on one line. JSON is YAML, but for a few characters that YAML wants escaped.
pub fn flow(value: &Value) -> String {
    let escaped = |c: char| if steers(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    value.to_string().chars().map(escaped).collect()
}

impl Page {
    pub fn new(secrets: Arc<Secrets>) -> Self {
        Self { text: String::new(), secrets }
    }

    pub fn line(&mut self, line: impl AsRef<str>) {
        self.text += &printable(&self.secrets.redact(line.as_ref()));
        self.text.push('\n');
    }

    pub fn comment(&mut self, text: impl AsRef<str>) {
        let mut line = String::from("#");
        for word in self.secrets.redact(text.as_ref()).split(' ') {
            if line.len() + word.len() > WIDTH && line.len() > 1 {
                self.line(std::mem::replace(&mut line, "#".into()));
            }
            line = format!("{line} {word}");
        }
        self.line(line);
    }

    pub fn paragraph(&mut self, comment: &str) {
        self.line("");
        self.comment(comment);
    }

    /// A setting of the user's own, as it is.
    pub fn setting(&mut self, key: &str, value: Option<Setting>) {
        let yaml = value.and_then(|value| serde_saphyr::to_string(&IndexMap::from([(key, value)])).ok());
        self.text.extend(yaml);
    }

    /// The setting, or else a sample of it that is switched off.
    pub fn setting_or(&mut self, key: &str, value: Option<Setting>, sample: impl IntoIterator<Item = String>) {
        if value.is_some() {
            return self.setting(key, value);
        }
        self.line(format!("# {key}:"));
        sample.into_iter().for_each(|line| self.line(format!("#   {line}")));
    }
}
