//! Who sent a request, and how to turn one away.

use std::convert::Infallible;
use std::net::{IpAddr, SocketAddr};

use axum::extract::{ConnectInfo, FromRequestParts};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};

/// Over stdio, the variable that stands for a bearer token.
pub(crate) const TOKEN_VARIABLE: &str = "GATEVET_MOCK_TOKEN";

#[derive(Clone, Debug)]
pub(crate) struct Caller {
    pub headers: HeaderMap,
    /// Empty over stdio.
    pub path: String,
    /// The socket's peer; none over stdio.
    pub peer: Option<IpAddr>,
}

impl Caller {
    pub(super) fn of(parts: &Parts) -> Self {
        let peer = parts.extensions.get::<ConnectInfo<SocketAddr>>().map(|info| info.ip());
        Self { headers: parts.headers.clone(), path: parts.uri.path().into(), peer }
    }

    pub(super) fn of_this_process() -> Self {
        let token = std::env::var(TOKEN_VARIABLE).ok();
        let bearer = token.map(|token| format!("Bearer {token}").try_into().unwrap_or(HeaderValue::from_static("?")));
        let headers = bearer.map(|value| (header::AUTHORIZATION, value)).into_iter().collect();
        Self { headers, path: String::new(), peer: None }
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// What follows this scheme (`Bearer`, `Basic`) in the `Authorization` header.
    pub(crate) fn credentials(&self, scheme: &str) -> Option<&str> {
        let (given, credentials) = self.header("authorization")?.split_once(' ')?;
        given.eq_ignore_ascii_case(scheme).then(|| credentials.trim())
    }
}

impl<S: Sync> FromRequestParts<S> for Caller {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        Ok(Self::of(parts))
    }
}

/// A caller turned away. Over stdio it becomes a JSON-RPC error.
#[derive(Clone, Debug)]
pub(crate) struct Denial {
    pub status: StatusCode,
    pub message: String,
    pub headers: Vec<(&'static str, String)>,
}

impl Denial {
    pub(crate) fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, message: message.into(), headers: Vec::new() }
    }

    /// A 401 with this `WWW-Authenticate` challenge.
    pub(crate) fn unauthorized(challenge: &str, message: impl Into<String>) -> Self {
        Self { headers: vec![("www-authenticate", challenge.into())], ..Self::new(StatusCode::UNAUTHORIZED, message) }
    }
}

impl IntoResponse for Denial {
    fn into_response(self) -> Response {
        (self.status, axum::response::AppendHeaders(self.headers), self.message).into_response()
    }
}
