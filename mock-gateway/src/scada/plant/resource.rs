//! A project resource: a directory with `resource.json` and its data files.

use std::collections::BTreeMap;

use bytes::Bytes;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::script;

pub(super) const DESCRIPTOR: &str = "resource.json";
const MOST_VIEW_BYTES: usize = 1 << 20;
const MOST_VIEW_DEPTH: usize = 100;

/// The types of resource that have tools of their own.
#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(in crate::scada) enum Kind {
    #[default]
    View,
    Script,
    Query,
}

struct Layout {
    folder: &'static str,
    file: &'static str,
    scope: &'static str,
    version: u8,
}

impl Kind {
    fn layout(self) -> Layout {
        let (folder, file, scope, version) = match self {
            Self::View => ("com.inductiveautomation.perspective/views/", "view.json", "G", 1),
            Self::Script => ("ignition/script-python/", "code.py", "A", 1),
            Self::Query => ("ignition/named-query/", "query.sql", "DG", 2),
        };
        Layout { folder, file, scope, version }
    }

    pub(in crate::scada) fn directory(self, path: &str) -> String {
        format!("{}{path}", self.layout().folder)
    }

    /// The kind and path of the resource in this directory.
    pub(in crate::scada) fn of(directory: &str) -> Option<(Self, &str)> {
        let mut kinds = [Self::View, Self::Script, Self::Query].into_iter();
        kinds.find_map(|kind| Some((kind, directory.strip_prefix(kind.layout().folder)?)))
    }

    /// Says what is wrong with a data file of this kind.
    pub(in crate::scada) fn validate(self, text: &str) -> Result<(), String> {
        match self {
            Self::View if text.len() > MOST_VIEW_BYTES => {
                Err(format!("a view is at most {} MiB", MOST_VIEW_BYTES >> 20))
            }
            Self::View => match serde_json::from_str(text).map_err(|error| error.to_string())? {
                view if depth(&view) > MOST_VIEW_DEPTH => {
                    Err(format!("a view is at most {MOST_VIEW_DEPTH} levels deep"))
                }
                Value::Object(_) => Ok(()),
                _ => Err("a view is a JSON object".into()),
            },
            Self::Script => script::check(text),
            Self::Query => Ok(()),
        }
    }
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(members) => 1 + members.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// By file name.
#[derive(Clone, Default)]
pub(in crate::scada) struct Resource(pub BTreeMap<String, Bytes>);

impl Resource {
    /// These files, described by a new `resource.json`.
    pub(super) fn described(mut self, scope: &str, version: u8) -> Self {
        self.0.remove(DESCRIPTOR);
        let descriptor = json!({
            "scope": scope, "version": version, "restricted": false, "overridable": true,
            "files": self.0.keys().collect::<Vec<_>>(), "attributes": {"lastModificationSignature": self.digest()},
        });
        self.0.insert(DESCRIPTOR.into(), format!("{descriptor:#}").into());
        self
    }

    /// With new content. Other files, such as a thumbnail, stay.
    pub(in crate::scada) fn with(mut self, kind: Kind, text: String) -> Self {
        let Layout { file, scope, version, .. } = kind.layout();
        self.0.insert(file.into(), text.into());
        self.described(scope, version)
    }

    pub(in crate::scada) fn text(&self, kind: Kind) -> String {
        self.0.get(kind.layout().file).map(|bytes| String::from_utf8_lossy(bytes).into()).unwrap_or_default()
    }

    pub(super) fn bytes(&self) -> usize {
        self.0.iter().map(|(name, bytes)| name.len() + bytes.len()).sum()
    }

    /// Of the data files alone.
    pub(in crate::scada) fn digest(&self) -> String {
        let mut hasher = Sha256::new();
        for (name, bytes) in self.0.iter().filter(|(name, _)| *name != DESCRIPTOR) {
            hasher.update(format!("{name}\0{}\0", bytes.len()));
            hasher.update(bytes);
        }
        hex::encode(hasher.finalize())
    }

    /// Whether `resource.json` can be read, and the files that it lists are there.
    pub(in crate::scada) fn check_whole(&self) -> Result<(), String> {
        #[derive(Deserialize)]
        struct Descriptor {
            files: Vec<String>,
        }
        let descriptor = self.0.get(DESCRIPTOR).map_or(&[][..], |bytes| bytes);
        let Descriptor { files } =
            serde_json::from_slice(descriptor).map_err(|error| format!("{DESCRIPTOR}: {error}"))?;
        files.iter().find(|file| !self.0.contains_key(*file)).map_or(Ok(()), |file| Err(format!("{file} is missing")))
    }
}
