//! The HTTP headers of a request.

use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};

use super::{Connection, SESSION, VERSION};
use crate::client::request::add_routing;
use crate::client::{Action, Request};
use crate::wire::Message;

impl Connection {
    /// The header changes that make a request on this connection come from `other`.
    pub fn credentials_of(&self, other: &Self) -> Vec<(HeaderName, Option<HeaderValue>)> {
        let (ours, theirs) = (self.state.lock().headers.clone(), other.state.lock().headers.clone());
        let secret =
            |headers: &HeaderMap, name| headers.get(name).filter(|value: &&HeaderValue| value.is_sensitive()).cloned();
        let names = ours.keys().chain(theirs.keys()).filter(|name| secret(&ours, *name) != secret(&theirs, *name));
        names.map(|name| (name.clone(), secret(&theirs, name))).collect()
    }

    pub(super) fn headers(&self, request: &Request, body: &[u8]) -> HeaderMap {
        let (revision, mut headers) = {
            let state = self.state.lock();
            (state.revision, state.headers.clone())
        };
        if body.is_empty() {
            headers.remove(CONTENT_TYPE);
        }
        if matches!(request.action, Action::Http { url: Some(_), .. }) || request.method == "initialize" {
            headers.remove(SESSION);
            headers.remove(VERSION);
        } else if revision.is_stateless() {
            let raw = request.method.is_empty().then(|| Message::read(body).value);
            let (method, params) = raw
                .as_ref()
                .map_or((Some(&*request.method), &request.params), |raw| (raw["method"].as_str(), &raw["params"]));
            headers.insert(VERSION, HeaderValue::from_static(revision.as_str()));
            if let Some(method) = method {
                let known = self.site.mirrors.read();
                let mirrors =
                    params["name"].as_str().filter(|_| method == "tools/call").and_then(|tool| known.get(tool));
                add_routing(&mut headers, method, params, mirrors.map_or(&[], Vec::as_slice));
            }
        }
        for (name, value) in &request.headers {
            match value {
                Some(value) => headers.insert(name, value.clone()),
                None => headers.remove(name),
            };
        }
        headers
    }

    pub(super) fn session(&self) -> Option<String> {
        self.state.lock().headers.get(SESSION).map(|id| String::from_utf8_lossy(id.as_bytes()).into_owned())
    }
}
