//! The configuration: wikis and their settings, users, collections, and the pages to start with.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::pages::{Field, Object, Reference};
use crate::Error;
use crate::sdk::{parse_yaml, read_text};

pub(super) const MAIN_WIKI: &str = "xwiki";

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Farm {
    pub oidc: bool,
    pub recycle_bin: bool,
    pub users: BTreeMap<String, User>,
    pub wikis: BTreeMap<String, Settings>,
    pub collections: BTreeMap<String, Collection>,
    pub pages: BTreeMap<String, FirstPage>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct User {
    pub password: String,
    pub token: String,
    #[serde(default)]
    pub groups: Vec<String>,
}

/// The settings of one wiki's endpoint.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Settings {
    pub enabled: Option<bool>,
    pub display_name: Option<String>,
    pub server_name: Option<String>,
    pub server_description: Option<String>,
    pub enabled_tools: Vec<String>,
    pub allow_guest: bool,
    pub allow_rendered_content: Option<bool>,
    /// Cross-wiki reach. Unless set, only the main wiki has it.
    pub reach: Option<bool>,
    /// Unless set, it is installed.
    pub index_module: Option<bool>,
    pub space_filter_mode: FilterMode,
    pub space_filter_spaces: Vec<String>,
    pub space_filter_documents: Vec<String>,
    pub contributed: Vec<Contributed>,
    /// The groups that may see the wiki at all. Unless set, everyone.
    pub viewers: Option<Vec<String>>,
    /// By space. The nearest space that sets a right decides it.
    pub rights: BTreeMap<String, Rights>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum FilterMode {
    #[default]
    None,
    Whitelist,
    Blacklist,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Rights {
    pub view: Option<Vec<String>>,
    pub edit: Option<Vec<String>>,
}

/// A tool that an extension adds.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Contributed {
    pub name: String,
    #[serde(default)]
    pub category: String,
    #[serde(default)]
    pub writes: bool,
    /// Unless set, a tool that writes stamps a page, and any other counts a page's words.
    pub does: Option<Extension>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Extension {
    Count,
    Stamp,
    Dispatch,
}

/// Pages of the main wiki that the index module has indexed.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Collection {
    pub spaces: Vec<String>,
    pub allow_guests: bool,
    pub query_groups: Vec<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct FirstPage {
    pub title: String,
    pub content: String,
    pub hidden: bool,
    pub translations: BTreeMap<String, FirstPage>,
    pub attachments: BTreeMap<String, String>,
    pub fields: BTreeMap<String, Field>,
    pub objects: BTreeMap<String, Vec<Object>>,
}

impl Farm {
    /// The bundled farm, with the user's file laid over it.
    pub(super) fn load(file: Option<&Path>) -> Result<Self, Error> {
        let bundled = include_str!("farm.yaml");
        let Some(file) = file else { return parse_yaml("farm.yaml", bundled) };
        let (name, text) = (file.display().to_string(), read_text(file)?);
        let in_file = |problem: String| Error::Usage(format!("{name}: {problem}"));
        let mut farm: Value = parse_yaml("farm.yaml", bundled)?;
        if let Some(changes) = parse_yaml::<Option<Value>>(&name, &text)? {
            json_patch::merge(&mut farm, &changes);
        }
        // Only a reading of the file itself knows the line.
        let located =
            |error: serde_json::Error| parse_yaml::<Self>(&name, &text).err().unwrap_or(in_file(error.to_string()));
        Self::deserialize(farm).map_err(located)?.checked().map_err(in_file)
    }

    pub(super) fn checked(self) -> Result<Self, String> {
        if !self.wikis.contains_key(MAIN_WIKI) {
            return Err(format!("`wikis` lacks the main wiki, `{MAIN_WIKI}`"));
        }
        match self.pages.keys().find(|name| Reference::parse(name, MAIN_WIKI).is_none()) {
            Some(name) => Err(format!("the page name `{name}` is not of the form Space.Page or wiki:Space.Page")),
            None => Ok(self),
        }
    }
}

impl Settings {
    /// Whether the space filter lets a page through. With both lists empty it restricts nothing.
    pub(super) fn lets_through(&self, page: &Reference) -> bool {
        let named = self.space_filter_spaces.iter().any(|space| page.is_under(space))
            || self.space_filter_documents.iter().any(|name| *name == page.name || *name == page.to_string());
        let empty = self.space_filter_spaces.is_empty() && self.space_filter_documents.is_empty();
        match self.space_filter_mode {
            FilterMode::None => true,
            FilterMode::Whitelist => named || empty,
            FilterMode::Blacklist => !named,
        }
    }
}
