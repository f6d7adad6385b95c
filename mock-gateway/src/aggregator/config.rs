//! The configuration: a JSON object from server key to entry.

use std::fmt;
use std::path::Path;
use std::time::Duration;

use indexmap::IndexMap;
use serde::de::{self, IgnoredAny, MapAccess};
use serde::{Deserialize, Deserializer, Serialize};
use url::Url;

/// What stands between the server key and the tool's name in a tool id.
pub(super) const SEPARATOR: &str = "::";

const MOST_SERVERS: usize = 256;

#[derive(Clone, Debug, Default, Serialize)]
pub(super) struct Config(pub IndexMap<String, Entry>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Entry {
    #[serde(rename = "type")]
    pub kind: Kind,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub command: Vec<String>,
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    environment: IndexMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<Url>,
    #[serde(skip_serializing_if = "Option::is_none")]
    transport: Option<Transport>,
    #[serde(default = "yes")]
    pub enabled: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    lazy: Option<Lazy>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    Local,
    Remote,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Transport {
    StreamableHttp,
    Websocket,
}

/// The format has further keys here, for limits on memory and uptime. They are ignored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Lazy {
    enabled: bool,
    prewarm: bool,
    idle_timeout_ms: Option<u64>,
}

fn yes() -> bool {
    true
}

impl Config {
    pub(super) fn parse(text: &str, path: &Path) -> Result<Self, String> {
        serde_json::from_str(text).map_err(|error| {
            let (line, column) = (error.line(), error.column());
            let cause = error.to_string().replace(&format!(" at line {line} column {column}"), "");
            format!("{}:{line}:{column}: {cause}", path.display())
        })
    }

    fn admit(&mut self, key: String, entry: Entry) -> Result<(), String> {
        let problem = match (entry.kind, &entry.url) {
            _ if key.is_empty() || key.contains(SEPARATOR) || key.ends_with(':') => {
                "cannot be a server key, since a tool id is the key, `::` and the tool's name"
            }
            _ if self.0.contains_key(&key) => "is there twice",
            _ if self.0.len() == MOST_SERVERS => "is one more than the 256 servers allowed",
            (Kind::Local, None) if entry.command.is_empty() => {
                "needs `command`: a list of the program and its arguments"
            }
            (Kind::Local, Some(_)) => "has a `url`, so its `type` should be `remote`",
            (Kind::Remote, _) if !entry.command.is_empty() => "has a `command`, so its `type` should be `local`",
            (Kind::Remote, None) => "needs `url`",
            _ if entry.enabled && entry.transport == Some(Transport::Websocket) => {
                "asks for `websocket`; only `streamable_http` is supported"
            }
            (_, Some(url)) if entry.enabled && !matches!(url.scheme(), "http" | "https") => {
                "needs an http or https `url`"
            }
            _ => {
                self.0.insert(key, entry);
                return Ok(());
            }
        };
        Err(format!("`{key}` {problem}"))
    }
}

/// Written out so that each entry is checked while the reader is still at its line.
impl<'de> Deserialize<'de> for Config {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        reader.deserialize_map(Self::default())
    }
}

impl<'de> de::Visitor<'de> for Config {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object from server key to entry")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<Self, A::Error> {
        while let Some(key) = members.next_key::<String>()? {
            if key.starts_with(['_', '$']) {
                members.next_value::<IgnoredAny>()?;
            } else {
                members.next_value_seed(Member { config: &mut self, key })?;
            }
        }
        Ok(self)
    }
}

/// Reads one server's entry into the configuration.
struct Member<'a> {
    config: &'a mut Config,
    key: String,
}

impl<'de> de::DeserializeSeed<'de> for Member<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<(), D::Error> {
        reader.deserialize_map(self)
    }
}

impl<'de> de::Visitor<'de> for Member<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object with `type`, and `command` or `url`")
    }

    fn visit_map<A: MapAccess<'de>>(self, members: A) -> Result<(), A::Error> {
        if self.key == "mcpServers" {
            return Err(de::Error::custom("put the servers at the top level, with no `mcpServers` around them"));
        }
        let entry = Entry::deserialize(de::value::MapAccessDeserializer::new(members))?;
        self.config.admit(self.key, entry).map_err(de::Error::custom)
    }
}

impl Entry {
    pub(super) fn local(command: Vec<String>, enabled: bool) -> Self {
        let environment = IndexMap::new();
        Self { kind: Kind::Local, command, environment, url: None, transport: None, enabled, lazy: None }
    }

    /// The child's further variables, with each `{env:NAME}` filled in.
    pub(super) fn environment(&self) -> Result<Vec<(String, String)>, String> {
        self.environment.iter().map(|(name, value)| Ok((name.clone(), expand(value)?))).collect()
    }

    /// How long a lazy server runs unused: after it has listed its tools, or after a call.
    pub(super) fn idle_limit(&self, was_called: bool) -> Option<Duration> {
        let lazy = self.lazy.filter(|lazy| lazy.enabled)?;
        let limit = Duration::from_millis(lazy.idle_timeout_ms.unwrap_or(300_000));
        Some(if was_called || lazy.prewarm { limit } else { Duration::ZERO })
    }
}

fn expand(mut text: &str) -> Result<String, String> {
    let mut expanded = String::new();
    while let Some((before, (name, after))) =
        text.split_once("{env:").and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
    {
        expanded += before;
        expanded += &std::env::var(name).map_err(|_| format!("the environment variable {name} is not set"))?;
        text = after;
    }
    Ok(expanded + text)
}
