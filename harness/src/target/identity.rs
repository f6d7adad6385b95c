//! Who calls.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::secrets::scheme_of;
use super::spellings::form_encoded;
use super::{Endpoint, Globs, Secret, Target, names_a_credential};

/// A caller. With no credentials it is a guest.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Identity {
    pub bearer: Option<Secret>,
    pub basic: Option<Basic>,
    pub headers: IndexMap<String, Secret>,
    pub oauth: Option<OAuth>,
    /// Over stdio, variables for this identity's own process.
    pub env: IndexMap<String, Secret>,
    /// Another endpoint for this identity.
    pub url: Option<Endpoint>,
    /// The tools that it should have.
    pub tools: Option<Globs>,
    /// Tools that it should not have.
    pub hidden: Option<Vec<String>>,
}

/// A name with nothing after it is a guest.
pub fn with_bare_guests<'de, D: serde::Deserializer<'de>>(from: D) -> Result<IndexMap<String, Identity>, D::Error> {
    let given: IndexMap<String, Option<Identity>> = crate::files::or_default(from)?;
    Ok(given.into_iter().map(|(name, identity)| (name, identity.unwrap_or_default())).collect())
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Basic {
    pub user: Secret,
    pub password: Secret,
}

/// The client-credentials grant.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OAuth {
    pub token_url: Endpoint,
    pub client_id: Secret,
    pub client_secret: Secret,
    pub scope: Option<String>,
}

impl Basic {
    /// What follows `Basic` in the header.
    pub fn token(&self) -> String {
        BASE64_STANDARD.encode(format!("{}:{}", self.user.expose(), self.password.expose()))
    }
}

impl Endpoint {
    /// The user and password that the URL holds.
    pub fn login(&self) -> Option<Basic> {
        let decoded = |part| Secret::new(percent_encoding::percent_decode_str(part).decode_utf8_lossy());
        Some(Basic { user: decoded(self.0.username()), password: decoded(self.0.password()?) })
    }
}

impl OAuth {
    pub fn client(&self) -> Basic {
        let encoded = |part: &Secret| Secret::new(form_encoded(part.expose()));
        Basic { user: encoded(&self.client_id), password: encoded(&self.client_secret) }
    }
}

impl Identity {
    pub fn kind(&self) -> &'static str {
        let kinds = [
            ("bearer", self.bearer.is_some()),
            ("basic", self.basic.is_some()),
            ("oauth", self.oauth.is_some()),
            ("headers", !self.headers.is_empty()),
            ("env", self.env.keys().any(|name| names_a_credential(name))),
            ("settings", !self.env.is_empty()),
        ];
        kinds.into_iter().find(|(_, is)| *is).map_or("guest", |(kind, _)| kind)
    }

    pub fn is_guest(&self) -> bool {
        self.kind() == "guest"
    }

    /// What it has that would never be sent, so that rules would judge another caller than was meant.
    pub(super) fn misfit(&self, target: &Target) -> Option<&'static str> {
        let logins = [self.bearer.is_some(), self.basic.is_some(), self.oauth.is_some()].into_iter().filter(|is| *is);
        match logins.count() {
            2.. => Some("more than one of `bearer`, `basic` and `oauth`"),
            count if target.command.is_some() && (count > 0 || !self.headers.is_empty() || self.url.is_some()) => {
                Some("what only HTTP can carry. For a stdio server, give it `env`")
            }
            _ if target.url.is_some() && !self.env.is_empty() => Some("`env`, which only a stdio server gets"),
            _ => None,
        }
    }

    /// Credentials of the same form, with every secret wrong.
    pub fn forged(&self, how: Forgery) -> Self {
        let forge = |secret: &Secret| {
            let (scheme, token) = secret.expose().split_at(scheme_of(secret.expose()).len());
            Secret::new(format!("{scheme}{}", how.of(token)))
        };
        // Beside a credential, a header such as `X-Tenant` stays right, or the refusal might be about that.
        let has_credential = self.bearer.is_some()
            || self.basic.is_some()
            || self.oauth.is_some()
            || self.headers.keys().chain(self.env.keys()).any(|name| names_a_credential(name));
        let forge_named = |(name, value): (&String, &Secret)| {
            (name.clone(), if has_credential && !names_a_credential(name) { value.clone() } else { forge(value) })
        };
        let forge_all = |map: &IndexMap<String, Secret>| map.iter().map(forge_named).collect();
        let invented = (self.oauth.is_some() || self.is_guest()).then(|| Secret::new("gatevet-forged-0123456789"));
        let mut forged = Self {
            bearer: self.bearer.as_ref().or(invented.as_ref()).map(forge),
            basic: self
                .basic
                .as_ref()
                .map(|basic| Basic { user: basic.user.clone(), password: forge(&basic.password) }),
            headers: forge_all(&self.headers),
            env: forge_all(&self.env),
            url: self.url.clone(),
            ..Self::default()
        };
        if how == Forgery::Garbled && forged.basic.take().is_some() {
            forged.headers.insert("authorization".into(), Secret::new(format!("Basic {}", how.of(""))));
        }
        forged
    }
}

/// How a secret is made wrong.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Forgery {
    #[default]
    Altered,
    Shortened,
    Lengthened,
    Emptied,
    Garbled,
}

impl Forgery {
    /// No lenient reader may take the result for the secret: base64 has padding and spare bits, and hex ignores case.
    fn of(self, secret: &str) -> String {
        let body = secret.trim_end().trim_end_matches('=');
        let (mut letters, padding) = (body.chars().collect::<Vec<_>>(), &secret[body.len()..]);
        let last_but_one = letters.len().saturating_sub(2);
        match self {
            Self::Altered => match letters.get_mut(last_but_one) {
                Some(letter) => *letter = if *letter == '0' { '1' } else { '0' },
                None => letters.push('0'),
            },
            Self::Shortened => return letters[..letters.len().saturating_sub(1)].iter().collect(),
            Self::Lengthened => letters.extend(['0'; 4]),
            Self::Emptied => return String::new(),
            Self::Garbled => return "!%(not a credential)".into(),
        }
        letters.into_iter().chain(padding.chars()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::Forgery::{Altered, Lengthened, Shortened};

    #[test]
    fn a_forgery_differs_in_more_than_padding_or_case() {
        assert_eq!(Altered.of("c0ffea"), "c0ff0a");
        assert_eq!(Altered.of("YTo0Yg=="), "YTo00g==");
        assert_eq!(Shortened.of("YTo0Yg=="), "YTo0Y");
        assert_eq!(Lengthened.of("YTo0Yg=="), "YTo0Yg0000==");
    }
}
