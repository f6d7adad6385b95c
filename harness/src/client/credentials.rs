//! From an identity to the headers that prove it.

use reqwest::Method;
use reqwest::header::{
    ACCEPT, ACCEPT_ENCODING, AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue, USER_AGENT,
};

use super::site::Site;
use crate::target::{Endpoint, Identity, OAuth, names_a_credential};
use crate::wire::{End, Outgoing};

const AGENT: &str = concat!("gatevet/", env!("CARGO_PKG_VERSION"));

/// The headers of every request. Those of the target that carry credentials go with the default identity alone.
pub async fn headers(site: &Site, identity: &Identity, is_default: bool) -> Result<HeaderMap, String> {
    let mut headers = HeaderMap::new();
    headers.insert(USER_AGENT, HeaderValue::from_static(AGENT));
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
    // With no word on this, a server may compress, and a small body could swell without limit.
    headers.insert(ACCEPT_ENCODING, HeaderValue::from_static("identity"));
    let url = identity.url.as_ref().or(site.target.url.as_ref()).filter(|_| is_default);
    let in_url = url.and_then(Endpoint::login);
    // With no identities, a key among the headers is the one caller's own. Beside them, it opens a door that all share.
    let is_personal = |name: &str| {
        name.eq_ignore_ascii_case("authorization") || site.target.identities.is_empty() && names_a_credential(name)
    };
    let shared = site.target.headers.iter().filter(|(name, _)| is_default || !is_personal(name));
    for (name, value) in shared.chain(&identity.headers) {
        let header = HeaderName::try_from(name).map_err(|_| format!("`{name}` is no header name"))?;
        headers.insert(header, sensitive(value.expose(), name)?);
    }
    let authorization = match (&identity.bearer, identity.basic.as_ref().or(in_url.as_ref()), &identity.oauth) {
        (Some(token), _, _) => format!("Bearer {}", token.expose().trim()),
        (_, _, Some(oauth)) => format!("Bearer {}", fetch_token(site, oauth).await?),
        (_, Some(basic), _) => format!("Basic {}", basic.token()),
        _ => return Ok(headers),
    };
    headers.insert(AUTHORIZATION, sensitive(&authorization, "Authorization")?);
    Ok(headers)
}

fn sensitive(text: &str, name: &str) -> Result<HeaderValue, String> {
    let wrong = |_| format!("the value for {name} has a character that no header can hold");
    let mut value = HeaderValue::from_bytes(text.trim().as_bytes()).map_err(wrong)?;
    value.set_sensitive(true);
    Ok(value)
}

async fn fetch_token(site: &Site, oauth: &OAuth) -> Result<String, String> {
    let mut problem = String::new();
    // Every token endpoint must take the client's credentials as Basic, but some want them in the body.
    for in_body in [false, true] {
        let mut headers = HeaderMap::new();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/x-www-form-urlencoded"));
        headers.insert(ACCEPT, HeaderValue::from_static("application/json"));
        let mut fields = vec![("grant_type", "client_credentials")];
        fields.extend(oauth.scope.as_deref().map(|scope| ("scope", scope)));
        if in_body {
            fields.extend([("client_id", oauth.client_id.expose()), ("client_secret", oauth.client_secret.expose())]);
        } else {
            headers.insert(AUTHORIZATION, sensitive(&format!("Basic {}", oauth.client().token()), "oauth")?);
        }
        let body = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish().into();
        let outgoing = Outgoing { body, headers, patience: site.target.timeout(), ..Outgoing::default() };
        let reply = site.http.send(Method::POST, &oauth.token_url.0, &outgoing).await;
        let field = |name: &str| reply.response.as_ref().and_then(|response| response.value[name].as_str());
        if let Some(token) = field("access_token") {
            site.secrets.add(Some("access token"), token);
            return Ok(token.to_owned());
        }
        problem = match &reply.end {
            End::Complete => format!("HTTP {} {}", reply.status, field("error").unwrap_or("with no access_token")),
            End::TimedOut => "no reply in time".into(),
            End::Lost(why) | End::Unreadable(why) | End::OverLimit(why) => why.clone(),
        };
        if !matches!(reply.status, 400 | 401) {
            break;
        }
    }
    Err(format!("the token endpoint {} gave no token: {problem}", oauth.token_url))
}
