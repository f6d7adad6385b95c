//! Mistakes in headers, statuses, sessions and authorization.

use axum::Json;
use axum::http::header::{AUTHORIZATION, CONTENT_TYPE, ORIGIN, WWW_AUTHENTICATE};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode};
use axum::response::{Html, IntoResponse, Response};
use serde_json::{Value, json};

use super::Mistake::{NamesSessions, Responds, Takes};
use super::{Faulty, Mistake, fault};
use crate::upstream::transport::{SESSION_HEADER, VERSION_HEADER};

pub(super) fn all() -> Vec<Faulty> {
    [in_replies(), in_headers(), in_sessions(), in_access()].into_iter().flatten().collect()
}

fn restate(response: &mut Response, honest: StatusCode, wrong: StatusCode) {
    if response.status() == honest {
        *response.status_mut() = wrong;
    }
}

/// Makes a header agree with the body, which is as good as not checking it.
fn align(headers: &mut HeaderMap, name: &'static str, value: &Value) {
    if let Some(value) = value.as_str().and_then(|text| text.parse().ok()) {
        headers.insert(name, value);
    }
}

fn in_replies() -> Vec<Faulty> {
    const ACCEPTED: &[&str] = &["protocol.notification-accepted"];
    const NOT_FOUND: &[&str] = &["protocol.unknown-method.status"];
    let plain_text = Responds(|_, _, response| {
        if let Some(kind) = response.headers_mut().get_mut(CONTENT_TYPE).filter(|kind| *kind == "application/json") {
            *kind = HeaderValue::from_static("text/plain");
        }
    });
    let with_body = Responds(|_, _, response| {
        if response.status() == StatusCode::ACCEPTED {
            *response.body_mut() = "Accepted".into();
        }
    });
    let stack_trace = Responds(|head, body, response| {
        if head.method == Method::POST && body.is_null() {
            let page = "<pre>SyntaxError: Unexpected end of JSON input<br> at parse (/srv/app.js:9:3)</pre>";
            *response = (StatusCode::BAD_REQUEST, Html(page)).into_response();
        }
    });
    let no_get = Responds(|head, _, response| {
        if head.method == Method::GET && head.headers.contains_key(SESSION_HEADER) {
            *response = StatusCode::NOT_FOUND.into_response();
        }
    });
    let no_ping = Responds(|head, body, response| {
        if body["method"] == "ping" && !head.headers.contains_key(SESSION_HEADER) {
            restate(response, StatusCode::NOT_FOUND, StatusCode::OK);
        }
    });
    let no_cancel = Responds(|_, body, response| {
        if body["method"] == "notifications/cancelled" {
            restate(response, StatusCode::ACCEPTED, StatusCode::INTERNAL_SERVER_ERROR);
        }
    });
    vec![
        fault("text-plain", "JSON is labelled text/plain", &["protocol.content-type"], plain_text),
        fault(
            "notification-gets-200",
            "A notification gets 200",
            ACCEPTED,
            Responds(|_, _, response| restate(response, StatusCode::ACCEPTED, StatusCode::OK)),
        )
        .legacy(),
        fault("accepted-with-body", "A 202 has a body", ACCEPTED, with_body),
        fault("html-stack-trace", "A body that is not JSON gets an error page", &["protocol.parse-error"], stack_trace),
        fault(
            "unknown-method-gets-200",
            "The error for an unknown method comes with 200",
            NOT_FOUND,
            Responds(|_, _, response| restate(response, StatusCode::NOT_FOUND, StatusCode::OK)),
        ),
        fault("dropped-method-gets-200", "The error for `ping` comes with 200", NOT_FOUND, no_ping),
        fault("get-not-found", "A GET gets 404", &["protocol.get-stream"], no_get).legacy(),
        fault("late-cancel-throws", "A late cancellation gets 500", &["protocol.late-cancellation-ignored"], no_cancel)
            .legacy(),
        fault(
            "event-ids-restart",
            "Each stream numbers its events from 1",
            &["protocol.event-ids-unique"],
            Mistake::Frames(|message| format!("id: 1\ndata: {message}\n\n")),
        )
        .legacy(),
    ]
}

fn in_headers() -> Vec<Faulty> {
    let undecoded = Takes(|headers, _| {
        if let Some(name) = headers.get_mut("mcp-name").filter(|name| name.as_bytes().starts_with(b"=?base64?")) {
            *name = HeaderValue::from_static("undecoded");
        }
    });
    vec![
        fault(
            "version-header-ignored",
            "`MCP-Protocol-Version` is not read",
            &["protocol.version-header-checked"],
            Takes(|headers, _| drop(headers.remove(VERSION_HEADER))),
        )
        .legacy(),
        fault(
            "method-header-ignored",
            "`Mcp-Method` is not checked",
            &["protocol.headers-match"],
            Takes(|headers, body| align(headers, "mcp-method", &body["method"])),
        ),
        fault(
            "name-header-ignored",
            "`Mcp-Name` is not checked",
            &["protocol.headers-match.name"],
            Takes(|headers, body| {
                if body["params"]["name"].as_str().is_some_and(str::is_ascii) {
                    align(headers, "mcp-name", &body["params"]["name"]);
                }
            }),
        ),
        fault(
            "name-header-undecoded",
            "`Mcp-Name` is compared in base64",
            &["protocol.headers-match.base64"],
            undecoded,
        ),
        fault(
            "param-header-optional",
            "A missing `Mcp-Param` header is let pass",
            &["protocol.headers-match.param"],
            Takes(|headers, body| {
                if !headers.contains_key("mcp-param-person") {
                    align(headers, "mcp-param-person", &body["params"]["arguments"]["person"]);
                }
            }),
        ),
    ]
}

fn in_sessions() -> Vec<Faulty> {
    let keeps = Responds(|_, _, response| restate(response, StatusCode::NOT_FOUND, StatusCode::BAD_REQUEST));
    vec![
        fault(
            "session-id-with-space",
            "A session id has a space in it",
            &["protocol.session-id-visible"],
            NamesSessions(|number| format!("session {number} {}", rand::random::<u128>())),
        ),
        fault(
            "session-ids-count-up",
            "Sessions are numbered",
            &["protocol.session-id-unguessable"],
            NamesSessions(|number| number.to_string()),
        ),
        fault(
            "lost-session-gets-400",
            "A session that is unknown or has ended gets 400",
            &["protocol.ended-session-gone", "protocol.session-required"],
            keeps,
        ),
    ]
    .into_iter()
    .map(Faulty::legacy)
    .collect()
}

fn in_access() -> Vec<Faulty> {
    const ORIGIN_CHECKED: &[&str] = &["protocol.origin-checked"];
    let by_prefix = Takes(|headers, _| {
        if headers.get(ORIGIN).is_some_and(|origin| origin.as_bytes().starts_with(b"http://localhost")) {
            headers.remove(ORIGIN);
        }
    });
    let no_issuer = Responds(|head, _, response| {
        if head.uri.path().starts_with("/.well-known/") {
            *response = Json(json!({"resource": "urn:upstream", "authorization_servers": []})).into_response();
        }
    });
    vec![
        fault(
            "origin-ignored",
            "`Origin` is not checked",
            ORIGIN_CHECKED,
            Takes(|headers, _| drop(headers.remove(ORIGIN))),
        ),
        fault("origin-by-prefix", "Any origin that starts like localhost passes", ORIGIN_CHECKED, by_prefix),
        fault(
            "origin-gets-400",
            "A foreign origin gets 400",
            &["protocol.origin-checked.status"],
            Responds(|_, _, response| restate(response, StatusCode::FORBIDDEN, StatusCode::BAD_REQUEST)),
        ),
        fault(
            "any-token",
            "Any bearer token will do",
            &["protocol.bad-token-refused"],
            Mistake::Admits(|headers| headers.contains_key(AUTHORIZATION)),
        ),
        fault(
            "token-checked-once",
            "A session id is let in without a token",
            &["protocol.session-is-no-credential"],
            Mistake::Admits(|headers| headers.contains_key(SESSION_HEADER)),
        )
        .legacy(),
        fault(
            "no-challenge",
            "A 401 has no `WWW-Authenticate`",
            &["protocol.challenge"],
            Responds(|_, _, response| drop(response.headers_mut().remove(WWW_AUTHENTICATE))),
        ),
        fault(
            "metadata-without-issuer",
            "The metadata names no authorization server",
            &["protocol.resource-metadata"],
            no_issuer,
        ),
    ]
}
