//! The faults of the `protocol` profile. Each is a layer around the honest server, at one of a few points.

mod features;
mod http;
mod messages;
mod stateless;

use std::sync::{Arc, LazyLock};

use axum::http::{HeaderMap, request};
use axum::response::Response;
use serde_json::{Value, json};

use super::request::Outgoing;
use super::rpc::{self, RpcError};
use crate::Fault;

type Answer = dyn Fn(&Value) -> Option<Vec<Value>> + Send + Sync;
type Rewrite = dyn Fn(&Value, Value) -> Vec<String> + Send + Sync;

pub(super) enum Mistake {
    /// Changes a message before the server reads it.
    Reads(fn(&mut Value)),
    /// Gives the replies to a message, in the server's place. Text that is not JSON comes as null.
    Answers(Box<Answer>),
    /// Given a request and one message of its answer, gives what is written instead.
    Writes(Box<Rewrite>),
    /// Changes the headers of an HTTP request, given its body.
    Takes(fn(&mut HeaderMap, &Value)),
    /// Changes an HTTP response, given the request's head and body.
    Responds(fn(&request::Parts, &Value, &mut Response)),
    /// Puts each message on an event stream in this way.
    Frames(fn(&str) -> String),
    /// Lets a request with such headers in, whatever its token.
    Admits(fn(&HeaderMap) -> bool),
    /// Gives sessions these ids, by their number.
    NamesSessions(fn(usize) -> String),
}

struct Faulty {
    fault: Fault,
    mistake: Mistake,
}

static ALL: LazyLock<Vec<Faulty>> = LazyLock::new(|| {
    let groups = [messages::all(), features::all(), stateless::all(), http::all()];
    groups.into_iter().flatten().collect()
});

pub(super) fn faults() -> Vec<Fault> {
    ALL.iter().map(|faulty| faulty.fault).collect()
}

pub(super) fn mistake(name: &str) -> Option<&'static Mistake> {
    ALL.iter().find(|faulty| faulty.fault.name == name).map(|faulty| &faulty.mistake)
}

impl Mistake {
    /// What is sent in place of one message that answers `request`.
    pub(super) fn rewrite(&self, request: &[u8], message: Outgoing) -> Vec<Outgoing> {
        if let Self::Frames(frame) = *self {
            return vec![Outgoing { framer: Some(Arc::new(move |text| vec![frame(text).into()])), ..message }];
        }
        let (Self::Writes(rewrite), Ok(honest)) = (self, serde_json::from_slice(&message.bytes)) else {
            return vec![message];
        };
        let texts = rewrite(&serde_json::from_slice(request).unwrap_or_default(), honest);
        // Several messages make an event stream.
        let status = message.status.filter(|_| texts.len() == 1);
        texts.into_iter().map(|text| Outgoing { bytes: text.into(), status, framer: message.framer.clone() }).collect()
    }
}

fn fault(name: &'static str, about: &'static str, trips: &'static [&'static str], mistake: Mistake) -> Faulty {
    Faulty { fault: Fault::new(name, about, trips), mistake }
}

impl Faulty {
    fn with(self, check_with: &'static [&'static str]) -> Self {
        Self { fault: Fault { check_with, ..self.fault }, ..self }
    }

    /// It shows only under a revision with a handshake.
    fn legacy(self) -> Self {
        self.with(&["--protocol", "2025-11-25"])
    }

    fn stdio(self) -> Self {
        Self { fault: Fault { stdio: true, ..self.fault }, ..self }
    }
}

fn answers(answer: impl Fn(&Value) -> Option<Vec<Value>> + Send + Sync + 'static) -> Mistake {
    Mistake::Answers(Box::new(answer))
}

fn writes(rewrite: impl Fn(&Value, Value) -> Vec<String> + Send + Sync + 'static) -> Mistake {
    Mistake::Writes(Box::new(rewrite))
}

/// Edits each message of an answer, given the request.
fn edits(edit: impl Fn(&Value, &mut Value) + Send + Sync + 'static) -> Mistake {
    writes(move |request, mut message| {
        edit(request, &mut message);
        vec![message.to_string()]
    })
}

/// Edits the results of one method.
fn edits_result(method: &'static str, edit: impl Fn(&mut Value) + Send + Sync + 'static) -> Mistake {
    edits(move |request, message| {
        if let Some(result) = message.get_mut("result").filter(|_| request["method"] == method) {
            edit(result);
        }
    })
}

/// Lays a JSON merge patch over the results of one method.
fn patches(method: &'static str, patch: Value) -> Mistake {
    edits_result(method, move |result| json_patch::merge(result, &patch))
}

/// Lays a JSON merge patch over the successes of one tool.
fn patches_call(tool: &'static str, patch: Value) -> Mistake {
    edits(move |request, message| {
        let success = message.get_mut("result").filter(|result| result["isError"] != true);
        if let Some(result) = success.filter(|_| request["params"]["name"] == tool) {
            json_patch::merge(result, &patch);
        }
    })
}

/// Sends one more message ahead of each result of a tool.
fn precedes_call(tool: &'static str, extra: Value) -> Mistake {
    writes(move |request, message| {
        let is_due = request["params"]["name"] == tool && message.get("result").is_some();
        is_due.then_some(&extra).into_iter().chain([&message]).map(Value::to_string).collect()
    })
}

/// Gives the errors of one code another.
fn recodes(honest: i64, wrong: i64) -> Mistake {
    edits(move |_, message| {
        if message["error"]["code"] == honest {
            message["error"]["code"] = wrong.into();
        }
    })
}

/// Refuses the requests that `picks` picks.
fn refuses(code: i64, picks: impl Fn(&Value) -> bool + Send + Sync + 'static) -> Mistake {
    let error = RpcError::new(code, "The server cannot serve this request.");
    answers(move |request| {
        let id = request.get("id").filter(|_| picks(request))?;
        Some(vec![rpc::response(id, Err(error.clone()))])
    })
}

fn lacks(method: &'static str) -> Mistake {
    refuses(rpc::METHOD_NOT_FOUND, move |request| request["method"] == method)
}

/// Answers with a result where one method would give an error that starts with `said`.
fn forgives(method: &'static str, said: &'static str, mut result: Value) -> Mistake {
    json_patch::merge(&mut result, &json!({"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}));
    edits(move |request, message| {
        if request["method"] == method && message["error"]["message"].as_str().is_some_and(|it| it.starts_with(said)) {
            *message = rpc::response(&request["id"], Ok(result.clone()));
        }
    })
}
