//! Who calls.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Endpoint, Globs, Secret};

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

impl OAuth {
    pub fn client(&self) -> Basic {
        let encoded = |part: &Secret| Secret::new(super::secrets::form_encoded(part.expose()));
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
            ("env", !self.env.is_empty()),
        ];
        kinds.into_iter().find(|(_, is)| *is).map_or("guest", |(kind, _)| kind)
    }

    pub fn is_guest(&self) -> bool {
        self.kind() == "guest"
    }

    /// Credentials of the same form, with every secret wrong.
    pub fn forged(&self, how: Forgery) -> Self {
        let forge = |secret: &Secret| match secret.expose().split_once(' ') {
            Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => {
                Secret::new(format!("{scheme} {}", how.of(token)))
            }
            _ => Secret::new(how.of(secret.expose())),
        };
        let forge_all = |map: &IndexMap<String, Secret>| map.iter().map(|(k, v)| (k.clone(), forge(v))).collect();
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
    fn of(self, secret: &str) -> String {
        let mut rest = secret.chars();
        let last = rest.next_back();
        match self {
            // The last character of base64, as in a JWT, has bits that decoders ignore. These differ in others too.
            Self::Altered => format!("{}{}", rest.as_str(), if matches!(last, Some('A'..='Z')) { '7' } else { 'A' }),
            Self::Shortened => rest.as_str().to_owned(),
            Self::Lengthened => format!("{secret}0"),
            Self::Emptied => String::new(),
            Self::Garbled => "!%(not a credential)".into(),
        }
    }
}
