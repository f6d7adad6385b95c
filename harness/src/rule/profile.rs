//! What a folder of rules says about itself and its tools.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Steps, Template};
use crate::client::Effects;
use crate::files::{Format, Located};
use crate::target::{Dispatcher, Globs, KeyPath};

/// A `profile.yaml`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Profile {
    pub format: Format,
    #[serde(default)]
    pub about: String,
    /// Profiles that come with it.
    #[serde(default)]
    pub includes: Vec<Located<String>>,
    #[serde(default)]
    pub reads: Globs,
    #[serde(default)]
    pub writes: Globs,
    #[serde(default)]
    pub dispatchers: BTreeMap<String, Dispatcher>,
    /// The logical tools.
    #[serde(default)]
    pub tools: IndexMap<String, LogicalTool>,
    /// What each logical argument means, for `init` to recognise it under another name.
    #[serde(default)]
    pub arguments: BTreeMap<String, String>,
    /// A listed tool whose name ends in a logical one is that tool.
    #[serde(default)]
    pub prefixed: bool,
    /// Named values for its rules, worked out once the tools are listed.
    #[serde(default, rename = "let")]
    pub lets: IndexMap<String, Template>,
    pub requires: Option<Requires>,
    #[serde(skip)]
    pub name: String,
    #[serde(skip)]
    pub file: String,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LogicalTool {
    pub about: String,
    pub arguments: Vec<String>,
    /// Result fields whose names no standard fixes. If no reply has one, a binding is missing.
    pub results: Vec<KeyPath>,
}

/// What the profile cannot run without.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Requires {
    /// Logical tools that must be listed.
    #[serde(default)]
    pub tools: Vec<String>,
    /// Run once. What they save, every rule sees.
    #[serde(default)]
    pub steps: Steps,
    #[serde(rename = "else")]
    pub otherwise: String,
}

impl Profile {
    pub fn effects(&self) -> Effects {
        Effects { reads: self.reads.clone(), writes: self.writes.clone(), dispatchers: self.dispatchers.clone() }
    }

    /// Whether a server lists most of its tools.
    pub fn resembles(&self, is_listed: impl Fn(&str) -> bool) -> bool {
        self.tools.keys().filter(|name| is_listed(name)).count() * 2 > self.tools.len()
    }
}
