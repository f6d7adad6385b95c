//! Who may send a request: the `Origin` check, the bearer token, and the metadata that says where to get one.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::{OPEN_PATH, PROTECTED_PATH, Rejection, SSE_PATH, Site, headers};
use crate::upstream::faults::Mistake;

pub(super) const METADATA_PATH: &str = "/.well-known/oauth-protected-resource";

/// Whether the request comes from no web page, or from one on this machine.
pub(crate) fn has_local_origin(headers: &HeaderMap) -> bool {
    headers.get_all(header::ORIGIN).iter().all(|origin| {
        let url = origin.to_str().ok().and_then(|origin| url::Url::parse(origin).ok());
        url.is_some_and(|url| matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")))
    })
}

pub(super) async fn admit(State(site): State<Arc<Site>>, request: Request, next: Next) -> Response {
    if !has_local_origin(request.headers()) {
        return Rejection(StatusCode::FORBIDDEN, "Only pages from this machine may call the server.").into_response();
    }
    let path = request.uri().path();
    let credentials = headers::text(request.headers(), "authorization").and_then(|value| value.split_once(' '));
    let token = credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, token)| token);
    let slips_in = matches!(site.server.mistake, Some(Mistake::Admits(admits)) if admits(request.headers()));
    if !site.protects(path) || token == Some(&site.token) || slips_in {
        return next.run(request).await;
    }
    let resource = if path == super::MESSAGES_PATH { SSE_PATH } else { path };
    let error = if token.is_some() { r#"error="invalid_token", "# } else { "" };
    let challenge =
        format!(r#"Bearer {error}resource_metadata="{}{METADATA_PATH}{resource}", scope="mcp""#, site.origin);
    let rejection = Rejection(StatusCode::UNAUTHORIZED, "Send a valid bearer token.");
    ([(header::WWW_AUTHENTICATE, challenge)], rejection).into_response()
}

pub(super) async fn metadata(
    State(site): State<Arc<Site>>,
    Path(path): Path<String>,
) -> Result<Json<Value>, StatusCode> {
    let path = format!("/{path}");
    if !([OPEN_PATH, PROTECTED_PATH, SSE_PATH].contains(&path.as_str()) && site.protects(&path)) {
        return Err(StatusCode::NOT_FOUND);
    }
    Ok(Json(json!({
        "resource": format!("{}{path}", site.origin),
        // The token is handed over in the target file, so nothing has to answer there.
        "authorization_servers": ["https://issuer.invalid"],
        "bearer_methods_supported": ["header"],
        "scopes_supported": ["mcp"],
    })))
}

impl Site {
    fn protects(&self, path: &str) -> bool {
        path == PROTECTED_PATH || self.server.config.token.is_some()
    }
}
