//! Who is calling, at which wiki's endpoint, and with what rights.

use axum::http::StatusCode;
use base64::prelude::*;

use super::farm::{Collection, Farm, MAIN_WIKI, Rights, Settings, User};
use super::pages::Reference;
use crate::sdk::{Caller, Denial};

/// Over stdio, the variable that picks another wiki than the main one.
pub(super) const WIKI_VARIABLE: &str = "GATEVET_MOCK_WIKI";
pub(super) const ROUTE: &str = "/xwiki/rest/wikis/{wiki}/aiLLM/mcp";
pub(super) const METADATA: &str = "/.well-known/oauth-protected-resource";

pub(super) fn endpoint(wiki: &str) -> String {
    ROUTE.replace("{wiki}", wiki)
}

#[derive(Clone, Copy)]
pub(super) enum Right {
    View,
    Edit,
    Delete,
}

/// An admitted caller. It keeps the settings that held when its request came.
#[derive(Clone)]
pub(super) struct Visitor {
    pub wiki: String,
    pub settings: Settings,
    /// None for a guest.
    pub user: Option<String>,
    /// `http://host:port`, for links.
    pub origin: String,
    groups: Vec<String>,
}

impl Visitor {
    pub(super) fn new(farm: &Farm, wiki: &str, user: Option<&str>) -> Option<Self> {
        let settings = farm.wikis.get(wiki).filter(|settings| settings.enabled != Some(false))?.clone();
        let groups = match user {
            Some(name) => [farm.users.get(name)?.groups.as_slice(), &["users".into()]].concat(),
            None => vec!["guests".into()],
        };
        Some(Self { wiki: wiki.into(), settings, user: user.map(Into::into), origin: String::new(), groups })
    }

    pub(super) fn admit(farm: &Farm, caller: &Caller) -> Result<Self, Denial> {
        let wiki = match caller.path.split('/').nth(4) {
            Some(wiki) => wiki.to_owned(),
            None => std::env::var(WIKI_VARIABLE).unwrap_or_else(|_| MAIN_WIKI.into()),
        };
        let user = signed_in(farm, caller);
        let visitor = Self::new(farm, &wiki, user)
            .ok_or_else(|| Denial::new(StatusCode::NOT_FOUND, "There is no MCP server for this wiki."))?;
        let guest_welcome = visitor.settings.allow_guest && !caller.headers.contains_key("authorization");
        let origin = origin(caller);
        if user.is_some() || guest_welcome {
            return Ok(Self { origin, ..visitor });
        }
        let message = "Sign in with HTTP Basic or a bearer token.";
        let challenge = format!(r#"Bearer realm="XWiki MCP", resource_metadata="{origin}{}{METADATA}""#, caller.path);
        Err(match farm.oidc {
            true => Denial::unauthorized(&challenge, message),
            false => Denial::new(StatusCode::UNAUTHORIZED, message),
        })
    }

    pub(super) fn has_reach(&self) -> bool {
        self.settings.reach.unwrap_or(self.wiki == MAIN_WIKI)
    }

    pub(super) fn sees_wiki(&self, settings: &Settings) -> bool {
        settings.viewers.as_ref().is_none_or(|groups| self.is_in(groups))
    }

    /// By default everyone may view, and those signed in may edit and delete.
    pub(super) fn may(&self, farm: &Farm, right: Right, page: &Reference) -> bool {
        let Some(wiki) = farm.wikis.get(&page.wiki) else { return false };
        let granted = |pick: fn(&Rights) -> &Option<Vec<String>>| {
            let mut nearest_first = wiki.rights.iter().rev().filter(|(space, _)| page.is_under(space));
            nearest_first.find_map(|(_, rights)| pick(rights).as_ref()).map(|groups| self.is_in(groups))
        };
        let views = self.sees_wiki(wiki) && granted(|rights| &rights.view).unwrap_or(true);
        match right {
            Right::View => views,
            Right::Edit | Right::Delete => views && granted(|rights| &rights.edit).unwrap_or(self.user.is_some()),
        }
    }

    pub(super) fn may_query(&self, collection: &Collection) -> bool {
        collection.allow_guests || self.is_in(&collection.query_groups)
    }

    fn is_in(&self, groups: &[String]) -> bool {
        groups.iter().any(|group| self.groups.contains(group))
    }
}

pub(super) fn origin(caller: &Caller) -> String {
    format!("http://{}", caller.header("host").unwrap_or("localhost"))
}

/// The user name and password of an HTTP Basic header.
pub(super) fn basic_login(caller: &Caller) -> Option<(String, String)> {
    let decoded = String::from_utf8(BASE64_STANDARD.decode(caller.credentials("Basic")?).ok()?).ok()?;
    decoded.split_once(':').map(|(name, password)| (name.into(), password.into()))
}

fn signed_in<'a>(farm: &'a Farm, caller: &Caller) -> Option<&'a str> {
    let (token, login) = (caller.credentials("Bearer").filter(|_| farm.oidc), basic_login(caller));
    let proves = |name: &str, user: &User| {
        token == Some(&user.token) || login.as_ref().is_some_and(|login| login.0 == name && login.1 == user.password)
    };
    farm.users.iter().find(|(name, user)| proves(name, user)).map(|(name, _)| name.as_str())
}
