//! What is tested: its address, its callers, its names, and what gatevet may do to it.

mod binding;
mod client_config;
mod identity;
mod path;
mod revision;
mod secrets;
mod spellings;
mod values;

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use binding::{Binding, Bindings, EVERY_TOOL};
pub use identity::{Basic, Forgery, Identity, OAuth};
use indexmap::IndexMap;
pub use path::KeyPath;
pub use revision::{Protocol, Revision};
use schemars::JsonSchema;
pub use secrets::{Secret, Secrets, names_a_credential};
use serde::Deserialize;
use serde_json::{Map, Value};
pub use values::{CommandLine, Endpoint, Globs, Span};

use crate::files::{self, FileError, Format, Located};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

/// A target file, with whatever the command line adds.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Target {
    pub format: Format,
    /// The endpoint.
    pub url: Option<Endpoint>,
    /// The program and arguments of a stdio server.
    pub command: Option<CommandLine>,
    /// A command that starts the HTTP server at `url`.
    pub start: Option<CommandLine>,
    /// Variables for a server that gatevet starts.
    #[serde(default, deserialize_with = "files::or_default")]
    pub env: IndexMap<String, Secret>,
    /// Headers for every request.
    #[serde(default, deserialize_with = "files::or_default")]
    pub headers: IndexMap<String, Secret>,
    /// A private CA, as PEM.
    pub ca_cert: Option<PathBuf>,
    /// A client certificate with its key, as PEM.
    pub client_cert: Option<PathBuf>,
    /// A protocol revision, or `all`.
    pub protocol: Option<Protocol>,
    /// How long to wait for a reply.
    pub timeout: Option<Span>,
    /// How much may be in flight at once.
    pub concurrency: Option<NonZeroUsize>,
    /// Requests a second.
    pub rate: Option<NonZeroU32>,
    /// Profiles beside the default ones.
    #[serde(default, deserialize_with = "files::or_default")]
    pub profiles: Vec<Located<String>>,
    /// Your own rules.
    #[serde(default, deserialize_with = "files::or_default")]
    pub specs: Vec<PathBuf>,
    /// Callers. The first is the default.
    #[serde(default, deserialize_with = "identity::with_bare_guests")]
    pub identities: IndexMap<String, Identity>,
    /// Further secrets that no reply or output may hold.
    #[serde(default, deserialize_with = "files::or_default")]
    pub secrets: IndexMap<String, Secret>,
    /// Values that rules ask for.
    #[serde(default, deserialize_with = "files::or_default")]
    pub fixtures: Map<String, Value>,
    /// Per tool, arguments that it accepts.
    #[serde(default, deserialize_with = "files::or_default")]
    pub examples: BTreeMap<String, Map<String, Value>>,
    /// Tools that change nothing.
    #[serde(default, deserialize_with = "files::or_default")]
    pub reads: Globs,
    /// Tools that change something, whatever they declare.
    #[serde(default, deserialize_with = "files::or_default")]
    pub writes: Globs,
    /// Tools that pass a call on.
    #[serde(default, deserialize_with = "files::or_default")]
    pub dispatchers: BTreeMap<String, Dispatcher>,
    /// The gateway's own names for those that rules use.
    #[serde(default, deserialize_with = "files::or_default")]
    pub bindings: Bindings,
    #[serde(default, deserialize_with = "files::or_default")]
    pub commands: Commands,
    #[serde(default, deserialize_with = "files::or_default")]
    pub allow: Allow,
    /// The file that this came from.
    #[serde(skip)]
    pub file: Option<PathBuf>,
    /// What to call the target in place of its address.
    #[serde(skip)]
    pub name: Option<String>,
}

/// Where the arguments of a tool that passes calls on name the inner tool or HTTP method.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Dispatcher {
    pub tool: Option<KeyPath>,
    pub arguments: Option<KeyPath>,
    pub method: Option<KeyPath>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Commands {
    /// Run after a rule that wrote.
    pub reset: Option<CommandLine>,
    pub restart: Option<CommandLine>,
    /// Gets JSON on stdin. `null` undoes every change.
    pub configure: Option<CommandLine>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Allow {
    /// Rules may write, on scratch fixtures and with the examples.
    pub writes: bool,
    /// These tools may get generated arguments.
    pub tools: Globs,
    /// Failed logins, restarts and changes of configuration.
    pub disruption: bool,
}

impl Target {
    /// Reads a target file, or picks `server` from an MCP client's `mcpServers` file.
    pub fn read(path: &Path, server: Option<&str>) -> Result<Self, FileError> {
        if server.is_some() || client_config::looks_like(path) {
            return client_config::pick(path, server);
        }
        let mut target: Self = files::read_yaml(path)?;
        let wrong = |message| Err(FileError::new(path.display(), None, message));
        if target.url.is_some() && target.command.is_some() {
            return wrong("has both `url` and `command`. To start an HTTP server, use `start`");
        }
        if target.start.is_some() && target.url.is_none() {
            return wrong("has `start` but no `url` to wait for");
        }
        for (name, identity) in &target.identities {
            if let Some(problem) = identity.misfit(&target) {
                return Err(FileError::new(path.display(), None, format!("the identity `{name}` has {problem}")));
            }
        }
        let folder = std::path::absolute(path).ok().and_then(|path| path.parent().map(Path::to_owned));
        let Commands { reset, restart, configure } = &mut target.commands;
        for command in [&mut target.command, &mut target.start, reset, restart, configure].into_iter().flatten() {
            command.folder.clone_from(&folder);
        }
        for relative in target.specs.iter_mut().chain(&mut target.ca_cert).chain(&mut target.client_cert) {
            *relative = path.parent().unwrap_or(Path::new("")).join(&relative);
        }
        target.file = Some(path.to_owned());
        Ok(target)
    }

    /// Aims at another gateway. Permissions and commands were given for the old one, so they go.
    pub fn readdress(&mut self, url: Option<Endpoint>, command: Option<CommandLine>) {
        (self.url, self.command, self.start) = (url, command, None);
        (self.allow, self.commands) = Default::default();
        self.identities.values_mut().for_each(|identity| identity.url = None);
    }

    /// The address, which may hold secrets.
    pub fn label(&self) -> String {
        let address = || self.url.as_ref().map(ToString::to_string).or(self.command.as_ref().map(ToString::to_string));
        self.name.clone().or_else(address).unwrap_or_default()
    }

    pub fn public_label(&self) -> String {
        Secrets::of(self).redact(&self.label())
    }

    pub fn timeout(&self) -> Duration {
        self.timeout.map_or(DEFAULT_TIMEOUT, |span| span.0)
    }

    /// Whether the default identity sends credentials.
    pub fn is_authenticated(&self) -> bool {
        self.identities.first().is_some_and(|(_, identity)| !identity.is_guest())
            || self.headers.keys().any(|name| names_a_credential(name))
            || self.url.as_ref().is_some_and(|url| url.0.password().is_some())
    }

    /// Whether gatevet starts the server, and so may restart it.
    pub fn spawned(&self) -> bool {
        self.command.is_some() || self.start.is_some()
    }
}
