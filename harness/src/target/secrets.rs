//! Credentials, and keeping them out of everything that gatevet writes.

use std::collections::BTreeSet;
use std::fmt;

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use parking_lot::RwLock;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::values::Scalar;
use super::{Identity, OAuth, Target};

const MASK: &str = "[redacted]";
/// Shorter values, such as `1`, stand in any text by chance.
const SHORTEST_MASKED: usize = 3;
const SHORTEST_LEAK: usize = 6;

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

/// Every secret of a run, in each form that it may come back in.
#[derive(Default)]
pub struct Secrets(RwLock<Vec<Form>>);

struct Form {
    text: String,
    /// The name of a credential. A value that is only masked, in case it is one, has none.
    credential: Option<String>,
}

pub(super) fn form_encoded(text: &str) -> String {
    url::form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

/// Whether the name of a header, variable or parameter says that it holds a credential.
pub fn names_a_credential(name: &str) -> bool {
    let name = name.to_lowercase();
    ["auth", "cookie", "credential", "key", "pass", "secret", "signature", "token"].iter().any(|w| name.contains(w))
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
            if let Some(password) = url.0.password() {
                secrets.add(Some("url"), password);
                secrets.add(None, &BASE64_STANDARD_NO_PAD.encode(format!("{}:{password}", url.0.username())));
            }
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
        for basic in identity.basic.iter().cloned().chain(identity.oauth.as_ref().map(OAuth::client)) {
            self.add(name, basic.password.expose());
            self.add(name, basic.token().trim_end_matches('='));
        }
    }

    pub fn names(&self) -> BTreeSet<String> {
        self.0.read().iter().filter_map(|form| form.credential.clone()).collect()
    }

    pub fn add(&self, credential: Option<&str>, value: &str) {
        let value = value.trim();
        let value = match value.split_once(' ') {
            Some((scheme, token)) if ["bearer", "basic"].contains(&&*scheme.to_lowercase()) => token.trim(),
            _ => value,
        };
        if value.len() < SHORTEST_MASKED {
            return;
        }
        let escaped = |text: &str| {
            let quoted = Value::from(text).to_string();
            quoted[1..quoted.len() - 1].to_owned()
        };
        let ascii = |text: String| -> String {
            let unit =
                |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii).map(|byte| char::from(byte).to_string());
            text.encode_utf16().map(|code| unit(code).unwrap_or_else(|| format!("\\u{code:04x}"))).collect()
        };
        let mut texts = vec![value.to_owned(), form_encoded(value), form_encoded(value).replace('+', "%20")];
        texts.push(BASE64_STANDARD_NO_PAD.encode(value));
        // JSON in a text block is escaped twice, and some encoders escape slashes or all that is not ASCII.
        for once in [escaped(value), escaped(value).replace('/', "\\/"), ascii(escaped(value))] {
            texts.extend([escaped(&once), once]);
        }
        let credential = credential.filter(|_| value.len() >= SHORTEST_LEAK);
        let mut forms = self.0.write();
        for text in texts {
            if !forms.iter().any(|form| form.text == text && form.credential.as_deref() == credential) {
                forms.push(Form { text, credential: credential.map(str::to_owned) });
            }
        }
        // One secret may hold another.
        forms.sort_by_key(|form| std::cmp::Reverse(form.text.len()));
    }

    pub fn redact(&self, text: &str) -> String {
        let forms = self.0.read();
        let held = forms.iter().filter(|form| text.contains(&form.text));
        held.fold(text.to_owned(), |text, form| text.replace(&form.text, MASK))
    }

    pub fn redact_json(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.redact(text).into(),
            Value::Array(items) => items.iter().map(|item| self.redact_json(item)).collect(),
            Value::Object(map) => map.iter().map(|(key, item)| (self.redact(key), self.redact_json(item))).collect(),
            other => other.clone(),
        }
    }

    /// The names of the credentials that the text holds.
    pub fn leaked_in(&self, text: &str) -> Vec<String> {
        let forms = self.0.read();
        let held = forms.iter().filter(|form| text.contains(&form.text));
        let names: BTreeSet<_> = held.filter_map(|form| form.credential.clone()).collect();
        names.into_iter().collect()
    }
}
