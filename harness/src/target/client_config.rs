//! The `mcpServers` file that MCP clients keep.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;

use super::{CommandLine, Endpoint, Secret, Target};
use crate::files::{self, FileError};

#[derive(Deserialize)]
struct Config {
    #[serde(rename = "mcpServers", alias = "servers")]
    servers: IndexMap<String, Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    command: Option<String>,
    args: Vec<String>,
    cwd: Option<PathBuf>,
    env: IndexMap<String, String>,
    #[serde(alias = "serverUrl", alias = "httpUrl")]
    url: Option<String>,
    headers: IndexMap<String, String>,
}

pub fn looks_like(path: &Path) -> bool {
    files::read_json::<Config>(path).is_ok()
}

pub fn pick(path: &Path, name: Option<&str>) -> Result<Target, FileError> {
    let Config { servers } = files::read_json(path)?;
    let wrong = |message: String| FileError::new(path.display(), None, message);
    let names = || servers.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
    let (name, entry) = match name {
        Some(name) => servers.get_key_value(name).ok_or_else(|| {
            wrong(format!("has no server `{name}`.{} It has: {}", files::suggest(name, servers.keys()), names()))
        })?,
        None => servers
            .first()
            .filter(|_| servers.len() == 1)
            .ok_or_else(|| wrong(format!("pick one of its servers with --server: {}", names())))?,
    };
    let target = Entry::deserialize(entry).map_err(|error| error.to_string()).and_then(Entry::into_target);
    target.map_err(|error| wrong(format!("server `{name}`: {error}")))
}

impl Entry {
    fn into_target(self) -> Result<Target, String> {
        let secrets = |map: IndexMap<String, String>| -> Result<IndexMap<_, _>, String> {
            map.into_iter().map(|(name, value)| Ok((name, Secret::new(expand(&value)?)))).collect()
        };
        let mut target = Target { env: secrets(self.env)?, headers: secrets(self.headers)?, ..Target::default() };
        match (self.command, self.url) {
            (Some(program), _) => {
                let words: Result<Vec<_>, _> = [program].iter().chain(&self.args).map(|word| expand(word)).collect();
                target.command = CommandLine::new(words?).map(|command| CommandLine { folder: self.cwd, ..command });
            }
            (None, Some(url)) => target.url = Some(Endpoint::try_from(Secret::new(expand(&url)?))?),
            (None, None) => return Err("has neither `command` nor `url`".into()),
        }
        Ok(target)
    }
}

/// Fills in `${NAME}`, `${env:NAME}` and `${NAME:-default}`, as clients do.
fn expand(text: &str) -> Result<String, String> {
    let Some((before, (inner, after))) = text.split_once("${").and_then(|(a, b)| Some((a, b.split_once('}')?))) else {
        return Ok(text.to_owned());
    };
    let inner = inner.strip_prefix("env:").unwrap_or(inner);
    let value = match inner.split_once(":-") {
        Some((name, default)) => Secret::from_env(name).unwrap_or_else(|_| Secret::new(default)),
        None => Secret::from_env(inner)?,
    };
    Ok(format!("{before}{}{}", value.expose(), expand(after)?))
}
