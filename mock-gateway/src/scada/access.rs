//! API keys, what each may reach, and the failed-login backoff.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use globset::{Glob, GlobMatcher};

use super::config::{Backoff, Config, KeyConfig};
use super::faults::{Faults, Mistake};
use super::interface::Catalog;
use crate::sdk::Denial;

/// Allowlist entries for these reach gateway resources, and not projects.
const FAMILIES: [&str; 3] = ["api", "config", "security"];

pub(super) struct Key {
    pub name: String,
    pub token: String,
    profile: Vec<GlobMatcher>,
    resources: Vec<String>,
    tags: Vec<String>,
}

impl Key {
    fn new(id: &str, config: &KeyConfig) -> Result<Self, String> {
        if config.token.is_empty() || !config.token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(format!("keys.{id}: a token is printable ASCII, with no spaces"));
        }
        let profile = config.tools.iter().map(|pattern| Glob::new(pattern).map(|glob| glob.compile_matcher()));
        Ok(Self {
            name: config.name.clone().unwrap_or_else(|| id.into()),
            token: config.token.clone(),
            profile: profile.collect::<Result<_, _>>().map_err(|error| format!("keys.{id}.tools: {error}"))?,
            resources: config.resource_read_allowlist.clone(),
            tags: config.tag_read_allowlist.iter().map(|entry| entry.to_lowercase()).collect(),
        })
    }

    /// Whether its profile has a tool that goes by these names.
    pub(super) fn has_tool(&self, names: [&str; 2]) -> bool {
        self.profile.iter().any(|pattern| names.iter().any(|name| pattern.is_match(name)))
    }

    pub(super) fn reaches_resource(&self, resource: &str) -> bool {
        self.resources.iter().any(|entry| covers(entry, resource))
    }

    pub(super) fn reaches_tag(&self, path: &str) -> bool {
        let path = path.to_lowercase();
        self.tags.iter().any(|entry| covers(entry, &path))
    }
}

/// An entry that ends in `*` covers whatever starts so. Any other covers itself and what is below it.
fn covers(entry: &str, subject: &str) -> bool {
    match entry.strip_suffix('*') {
        Some(start) => subject.starts_with(start),
        None => {
            let below = subject.strip_prefix(entry.trim_end_matches('/'));
            below.is_some_and(|rest| rest.is_empty() || rest.starts_with('/') || entry.ends_with(']'))
        }
    }
}

/// The keys that work, and what is to be said about the rest.
pub(super) struct Keyring {
    pub enabled: Vec<Arc<Key>>,
    pub warnings: Vec<String>,
}

impl Keyring {
    pub(super) fn load(config: &Config, catalog: &Catalog, faults: Faults) -> Result<Self, String> {
        let keys: Vec<_> =
            config.keys.iter().map(|(id, key)| Key::new(id, key).map(Arc::new)).collect::<Result<_, _>>()?;
        let (mut names, mut tokens) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for (index, key) in keys.iter().enumerate() {
            names.entry(&key.name).or_default().push(index);
            tokens.entry(&key.token).or_default().push(index);
        }
        let mut ring = Self { enabled: Vec::new(), warnings: Vec::new() };
        for (index, key) in keys.iter().enumerate() {
            let clashes = |holders: &[usize]| {
                holders.len() > 1 && !(faults.has(Mistake::DuplicateFirstWins) && holders[0] == index)
            };
            if clashes(&names[&key.name]) {
                ring.warnings.push(format!("Key '{}' is disabled: another key has the same name", key.name));
            } else if clashes(&tokens[&key.token]) && !faults.has(Mistake::DuplicateTokensAllowed) {
                ring.warnings.push(format!("Key '{}' is disabled: another key has the same token", key.name));
            } else {
                ring.enabled.push(key.clone());
            }
            ring.warnings.extend(bare_entries(key, faults).chain(empty_patterns(key, catalog, faults)));
        }
        Ok(ring)
    }
}

fn bare_entries(key: &Key, faults: Faults) -> impl Iterator<Item = String> {
    let overlooked = move |entry: &str| faults.has(Mistake::BareEntryWithSlashUnwarned) && entry.ends_with('/');
    let bare =
        key.resources.iter().filter(move |entry| FAMILIES.contains(&entry.trim_end_matches('/')) && !overlooked(entry));
    bare.map(|entry| {
        format!("Key '{}': allowlist entry '{entry}' also matches a project of that name; end it in /*", key.name)
    })
}

fn empty_patterns(key: &Key, catalog: &Catalog, faults: Faults) -> impl Iterator<Item = String> {
    let matches =
        |pattern: &GlobMatcher| catalog.iter().flat_map(|tool| tool.names()).any(|name| pattern.is_match(name));
    let most = if faults.has(Mistake::ProfileWarnsOncePerKey) { 1 } else { usize::MAX };
    let empty = key.profile.iter().filter(move |pattern| !matches(pattern)).take(most);
    empty.map(|pattern| format!("Key '{}': tool pattern '{}' matches no tool", key.name, pattern.glob()))
}

/// Failed logins in a row, and when the last was, by peer.
#[derive(Default)]
pub(super) struct Failures(HashMap<IpAddr, (u32, Instant)>);

impl Failures {
    pub(super) fn check(&mut self, peer: IpAddr, backoff: Backoff) -> Result<(), Denial> {
        self.0.retain(|_, (_, last)| last.elapsed() < Duration::from_secs(backoff.seconds.into()));
        if self.0.get(&peer).is_none_or(|(count, _)| *count < backoff.failures.get()) {
            return Ok(());
        }
        let denial = Denial::new(StatusCode::TOO_MANY_REQUESTS, "Too many failed logins. Wait, then try again.");
        Err(Denial { headers: vec![("retry-after", backoff.seconds.to_string())], ..denial })
    }

    pub(super) fn record(&mut self, peer: IpAddr, succeeded: bool) {
        let earlier = self.0.remove(&peer).map_or(0, |(count, _)| count);
        if !succeeded {
            self.0.insert(peer, (earlier.saturating_add(1), Instant::now()));
        }
    }
}
