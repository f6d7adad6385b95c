//! The configuration file.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::interface::Dialect;
use super::log::Level;
use super::plant::Reading;
use crate::Error;
use crate::sdk::{self, JsonObject};

const SHIPPED: &str = include_str!("plant.yaml");

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Config {
    pub name: String,
    pub dialect: Dialect,
    /// Results are JSON text alone, with no structured content.
    pub text_only: bool,
    pub redundancy: Redundancy,
    pub localhost_only: bool,
    pub login_backoff: Backoff,
    /// The key of a stdio client that gives no token.
    pub local_key: String,
    pub keys: BTreeMap<String, KeyConfig>,
    /// The gateway's own API key, which no caller is given.
    pub gateway_api_key: String,
    pub script_endpoints: BTreeMap<String, ScriptEndpoint>,
    pub settings: JsonObject,
    pub report_schedules: BTreeMap<String, Value>,
    pub tags: BTreeMap<String, TagConfig>,
    /// SQL that builds the database.
    pub database: String,
    pub projects: BTreeMap<String, ProjectConfig>,
    /// What other modules have logged before the first call.
    pub log: Vec<LogLine>,
}

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Redundancy {
    pub role: Role,
    pub activity: Activity,
    /// The other node of the pair.
    pub partner: String,
}

impl Redundancy {
    pub(super) fn is_standby(&self) -> bool {
        self.role == Role::Backup || self.activity != Activity::Active
    }
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, schemars::JsonSchema)]
pub(super) enum Role {
    #[default]
    Independent,
    Master,
    Backup,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, schemars::JsonSchema)]
pub(super) enum Activity {
    #[default]
    Active,
    Warm,
    Cold,
}

/// After this many failed logins in a row, a peer is locked out for this long.
#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Backoff {
    pub failures: std::num::NonZeroU32,
    pub seconds: u32,
}

impl Default for Backoff {
    fn default() -> Self {
        Self { failures: std::num::NonZeroU32::MIN.saturating_add(49), seconds: 30 }
    }
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct KeyConfig {
    /// By default, the key's id in `keys`.
    pub name: Option<String>,
    pub token: String,
    #[serde(default)]
    pub tools: Vec<String>,
    #[serde(default)]
    pub resource_read_allowlist: Vec<String>,
    #[serde(default)]
    pub tag_read_allowlist: Vec<String>,
}

/// No script runs here: an endpoint answers with a constant.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ScriptEndpoint {
    pub description: String,
    pub returns: Value,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TagConfig {
    pub value: Reading,
    #[serde(default)]
    pub writable: bool,
    /// One sample a minute, oldest first.
    #[serde(default)]
    pub history: Vec<Reading>,
}

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ProjectConfig {
    pub parent: String,
    pub views: BTreeMap<String, Value>,
    pub scripts: BTreeMap<String, String>,
    pub queries: BTreeMap<String, String>,
    /// Resources of any other type: by directory, then by file name.
    pub other: BTreeMap<String, BTreeMap<String, String>>,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct LogLine {
    #[serde(default)]
    pub level: Level,
    pub logger: String,
    pub message: String,
}

/// The shipped plant, with each top-level key that `file` has replaced.
pub(super) fn read(file: Option<&Path>) -> Result<Config, Error> {
    let shipped: Config = sdk::parse_yaml("the shipped plant", SHIPPED)?;
    let Some(file) = file else { return Ok(shipped) };
    let (name, text) = (file.display().to_string(), sdk::read_text(file)?);
    let given: Option<Config> = sdk::parse_yaml(&name, &text)?;
    let named: Option<BTreeMap<String, serde::de::IgnoredAny>> = sdk::parse_yaml(&name, &text)?;
    let combine = || {
        let (mut config, mut given) = (serde_json::to_value(shipped)?, serde_json::to_value(given)?);
        named.iter().flat_map(BTreeMap::keys).for_each(|key| config[key] = given[key].take());
        serde_json::from_value(config)
    };
    combine().map_err(|error| Error::Usage(format!("{name}: {error}")))
}
