//! Credentials, and keeping them out of everything that gatevet writes.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::OnceLock;

use aho_corasick::AhoCorasick;
use indexmap::IndexMap;
use parking_lot::RwLock;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::spellings::spellings;
use super::values::Scalar;
use super::{Basic, Identity, OAuth, Target};

const MASK: &str = "[redacted]";
/// Shorter values, such as `1`, stand in any text by chance.
const SHORTEST_MASKED: usize = 3;
const SHORTEST_LEAK: usize = 6;
const SHORTEST_COOKIE: usize = 12;

/// Text given in place, or as `{env: NAME}`.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(try_from = "Given")]
#[schemars(with = "Given")]
pub struct Secret {
    value: String,
    /// The variable that it came from.
    pub variable: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields, expecting = "expected text, or {env: NAME}")]
enum Given {
    InPlace(Scalar),
    Named { env: String },
}

impl Secret {
    pub fn new(value: impl Into<String>) -> Self {
        Self { value: value.into(), variable: None }
    }

    pub fn from_env(name: &str) -> Result<Self, String> {
        let value = std::env::var(name).ok().filter(|value| !value.is_empty());
        value
            .map(|value| Self { value, variable: Some(name.to_owned()) })
            .ok_or_else(|| format!("the variable {name} is not set"))
    }

    pub fn expose(&self) -> &str {
        &self.value
    }
}

impl TryFrom<Given> for Secret {
    type Error = String;

    fn try_from(given: Given) -> Result<Self, String> {
        match given {
            Given::InPlace(text) => Ok(Self::new(text)),
            Given::Named { env } => Self::from_env(&env),
        }
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(MASK)
    }
}

/// Every secret of a run, in each spelling that it may come back in.
#[derive(Default)]
pub struct Secrets(RwLock<Known>);

#[derive(Default)]
struct Known {
    /// By spelling, the names of credentials. A value that is only masked, in case it is one, has none.
    credentials: IndexMap<String, BTreeSet<String>>,
    /// Finds them all in one pass, so that the cost of a text does not grow with the number of identities.
    finder: OnceLock<AhoCorasick>,
}

impl Known {
    /// In the order of their ends. One secret may hold another, or overlap it.
    fn find<'a>(&'a self, text: &'a str) -> impl Iterator<Item = aho_corasick::Match> + 'a {
        let build =
            || AhoCorasick::new(self.credentials.keys()).expect("a target file is far below the limit of 2 GiB");
        self.finder.get_or_init(build).find_overlapping_iter(text)
    }
}

/// Whether the name of a header, variable or parameter says that it holds a credential.
pub fn names_a_credential(name: &str) -> bool {
    let name = name.to_lowercase();
    ["auth", "cookie", "credential", "key", "pass", "secret", "signature", "token"].iter().any(|w| name.contains(w))
}

/// The `Bearer ` or the like that a header's value starts with, which is no part of the secret.
pub(super) fn scheme_of(value: &str) -> &str {
    let is_scheme = |word: &&str| ["bearer ", "basic ", "token ", "apikey "].contains(&&*word.to_lowercase());
    value.split_inclusive(' ').next().filter(is_scheme).unwrap_or_default()
}

impl Secrets {
    pub fn of(target: &Target) -> Self {
        let secrets = Self::default();
        for (name, secret) in &target.secrets {
            secrets.add(Some(name), secret.expose());
        }
        for (name, secret) in &target.headers {
            let plain = ["accept", "content-type", "host", "origin", "user-agent"].contains(&&*name.to_lowercase());
            if !plain {
                secrets.add(names_a_credential(name).then_some(name), secret.expose());
            }
        }
        for (name, secret) in
            target.env.iter().filter(|(name, secret)| secret.variable.is_some() || names_a_credential(name))
        {
            secrets.add(names_a_credential(name).then_some(name), secret.expose());
        }
        for (name, identity) in &target.identities {
            secrets.add_identity(Some(name), identity);
        }
        for url in target.url.iter().chain(target.identities.values().flat_map(|identity| &identity.url)) {
            url.login().iter().for_each(|login| secrets.add_login(Some("url"), login));
            url.0.password().into_iter().for_each(|as_written| secrets.add(Some("url"), as_written));
            for (name, value) in url.0.query_pairs().filter(|(name, _)| names_a_credential(name)) {
                secrets.add(Some(&name), &value);
            }
        }
        secrets
    }

    /// With no name, the identity's secrets are masked, but are no leak in a reply.
    pub fn add_identity(&self, name: Option<&str>, identity: &Identity) {
        identity.bearer.iter().for_each(|token| self.add(name, token.expose()));
        // An identity may also say who it is, in a header such as `X-User`.
        let carriers = || identity.headers.iter().chain(&identity.env);
        let unnamed = !carriers().any(|(key, _)| names_a_credential(key));
        for (key, secret) in
            carriers().filter(|(key, secret)| unnamed || secret.variable.is_some() || names_a_credential(key))
        {
            self.add(name.filter(|_| unnamed || names_a_credential(key)), secret.expose());
        }
        identity.oauth.iter().for_each(|oauth| self.add(name, oauth.client_secret.expose()));
        let logins = identity.basic.iter().cloned().chain(identity.oauth.as_ref().map(OAuth::client));
        logins.for_each(|login| self.add_login(name, &login));
    }

    fn add_login(&self, name: Option<&str>, login: &Basic) {
        self.add(name, login.password.expose());
        self.add(name, login.token().trim_end_matches('='));
    }

    pub fn names(&self) -> BTreeSet<String> {
        self.0.read().credentials.values().flatten().cloned().collect()
    }

    pub fn add(&self, credential: Option<&str>, value: &str) {
        let value = value.trim();
        let value = value[scheme_of(value).len()..].trim();
        // A cookie's value comes back without its name.
        for (_, part) in value.split("; ").filter_map(|pair| pair.split_once('=')) {
            if part.trim_matches('=').len() >= SHORTEST_COOKIE {
                self.add_whole(None, part);
            }
        }
        self.add_whole(credential, value);
    }

    fn add_whole(&self, credential: Option<&str>, value: &str) {
        if value.len() < SHORTEST_MASKED {
            return;
        }
        let credential = credential.filter(|_| value.len() >= SHORTEST_LEAK);
        let mut known = self.0.write();
        let before = known.credentials.len();
        for spelling in spellings(value) {
            known.credentials.entry(spelling).or_default().extend(credential.map(str::to_owned));
        }
        if known.credentials.len() > before {
            known.finder.take();
        }
    }

    pub fn redact(&self, text: &str) -> String {
        let mut masked: Vec<std::ops::Range<usize>> = Vec::new();
        for mut found in self.0.read().find(text).map(|found| found.range()) {
            while let Some(overlapped) = masked.pop_if(|earlier| earlier.end > found.start) {
                found.start = found.start.min(overlapped.start);
            }
            masked.push(found);
        }
        let (mut shown, mut done) = (String::new(), 0);
        for range in masked {
            shown.extend([&text[done..range.start], MASK]);
            done = range.end;
        }
        shown + &text[done..]
    }

    pub fn redact_json(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.redact(text).into(),
            Value::Array(items) => items.iter().map(|item| self.redact_json(item)).collect(),
            Value::Object(map) => map.iter().map(|(key, item)| (self.redact(key), self.redact_json(item))).collect(),
            // A PIN may come back as a number.
            Value::Number(number) if self.0.read().find(&number.to_string()).next().is_some() => MASK.into(),
            other => other.clone(),
        }
    }

    /// The names of the credentials that the text holds.
    pub fn leaked_in(&self, text: &str) -> Vec<String> {
        let known = self.0.read();
        let names: BTreeSet<_> = known.find(text).flat_map(|it| &known.credentials[it.pattern().as_usize()]).collect();
        names.into_iter().cloned().collect()
    }
}
