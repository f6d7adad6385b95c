//! The OIDC provider, as far as a client needs it: resource metadata, and tokens for client credentials.

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::{Json, Router};
use bytes::Bytes;
use serde_json::{Value, json};

use super::server::Server;
use super::visitor::{METADATA, ROUTE, basic_login, endpoint, origin};
use crate::sdk::Caller;

pub(super) const TOKEN_PATH: &str = "/xwiki/oidc/token";

pub(super) fn routes(server: Arc<Server>) -> Router {
    Router::new().route(&format!("{ROUTE}{METADATA}"), get(metadata)).route(TOKEN_PATH, post(token)).with_state(server)
}

async fn metadata(
    State(server): State<Arc<Server>>,
    Path(wiki): Path<String>,
    caller: Caller,
) -> Result<Json<Value>, StatusCode> {
    let (farm, origin) = (server.farm(), origin(&caller));
    if !farm.oidc || !farm.wikis.contains_key(&wiki) {
        return Err(StatusCode::NOT_FOUND);
    }
    Ok(Json(json!({
        "resource": format!("{origin}{}", endpoint(&wiki)),
        "authorization_servers": [format!("{origin}/xwiki/oidc")],
        "bearer_methods_supported": ["header"],
    })))
}

/// A client is a user: its id is the name, and its secret the password.
async fn token(State(server): State<Arc<Server>>, caller: Caller, body: Bytes) -> (StatusCode, Json<Value>) {
    let farm = server.farm();
    let mut form: HashMap<String, String> = url::form_urlencoded::parse(&body).into_owned().collect();
    let login = basic_login(&caller).or_else(|| form.remove("client_id").zip(form.remove("client_secret")));
    let user = login.and_then(|(id, secret)| farm.users.get(&id).filter(|user| user.password == secret));
    let (status, reply) = match (user, form.get("grant_type").map(String::as_str)) {
        _ if !farm.oidc => (StatusCode::NOT_FOUND, json!({"error": "not_found"})),
        (None, _) => (StatusCode::UNAUTHORIZED, json!({"error": "invalid_client"})),
        (Some(user), Some("client_credentials")) => {
            (StatusCode::OK, json!({"access_token": user.token, "token_type": "Bearer", "expires_in": 3600}))
        }
        (Some(_), _) => (StatusCode::BAD_REQUEST, json!({"error": "unsupported_grant_type"})),
    };
    (status, Json(reply))
}
