//! Serves Streamable HTTP from a stdio upstream: a process for each session, and one for all requests that need none.

use std::io;
use std::sync::Arc;

use axum::http::{HeaderValue, Method, StatusCode, header};
use bytes::Bytes;
use futures::StreamExt;
use futures::stream::{self, Stream};
use indexmap::IndexMap;
use parking_lot::Mutex;
use serde_json::value::RawValue;

use super::process::{Process, Serves};
use crate::relay::exchange::{self, INVALID_REQUEST, PARSE_ERROR, Reply, Request, SESSION, VERSION, is_id};
use crate::relay::json;
use crate::relay::routing::Routing;
use crate::upstream::decode_header;

/// Beyond this many, the session that has been idle longest ends.
const MAX_SESSIONS: usize = 32;

const WITH_SESSIONS: [&str; 4] = ["2024-11-05", WITH_BATCHES, "2025-06-18", "2025-11-25"];
const WITH_BATCHES: &str = "2025-03-26";
const CAPABILITIES: &[&str] = &["params", "_meta", "io.modelcontextprotocol/clientCapabilities"];

const INVALID_PARAMS: i64 = -32602;
const HEADER_MISMATCH: i64 = -32020;

pub(in crate::relay) struct Bridge {
    command: Vec<String>,
    shared: Mutex<Arc<Process>>,
    /// In the order of their last use.
    sessions: Mutex<IndexMap<String, Session>>,
    routing: Routing,
}

#[derive(Clone)]
struct Session {
    process: Arc<Process>,
    takes_batches: bool,
}

impl Bridge {
    pub fn start(command: Vec<String>) -> io::Result<Self> {
        let shared = Mutex::new(Process::start(&command, &[], Serves::Anyone)?);
        Ok(Self { command, shared, sessions: Mutex::default(), routing: Routing::default() })
    }

    pub async fn exchange(&self, request: Request) -> Reply {
        let is_post = request.method == Method::POST;
        if is_post && let Some(refusal) = malformed(&request) {
            return refusal;
        }
        let has_other_version = request.header(VERSION).is_some_and(|version| !WITH_SESSIONS.contains(&version));
        let names_revision = is_post && json::get(&request.body, json::REVISION).is_some();
        match request.header(SESSION).filter(|_| !names_revision) {
            Some(_) if has_other_version => bad_request(&request, "The session is not of that protocol version."),
            Some(id) => self.in_session(id, &request).await,
            None if !is_post => not_allowed(),
            None if json::method(&request.body).as_deref() == Some("initialize") => self.open_session(&request).await,
            None if names_revision || has_other_version => self.stand_alone(&request).await,
            None => needs_session(&request),
        }
    }

    async fn open_session(&self, request: &Request) -> Reply {
        let process = match Process::start(&self.command, &[], Serves::Session) {
            Ok(process) => process,
            Err(cause) => return request.upstream_failed(cause),
        };
        let Some(response) = response(&process, request.body.clone()).await else { return gone(request) };
        let revision = json::string(&response, &["result", "protocolVersion"]);
        let mut reply = Reply::json(StatusCode::OK, response);
        let id = format!("{:032x}", rand::random::<u128>());
        if let (Some(revision), Ok(value)) = (revision, HeaderValue::from_str(&id)) {
            reply.headers.insert(SESSION, value);
            let mut sessions = self.sessions.lock();
            sessions.insert(id, Session { process, takes_batches: revision == WITH_BATCHES });
            if sessions.len() > MAX_SESSIONS {
                sessions.shift_remove_index(0);
            }
        }
        reply
    }

    async fn in_session(&self, id: &str, request: &Request) -> Reply {
        let Some(Session { process, takes_batches }) = self.take_up(id, request.method == Method::DELETE) else {
            return request.refuse(StatusCode::NOT_FOUND, INVALID_REQUEST, "No such session. Initialize again.");
        };
        match (&request.method, batch(&request.body)) {
            (&Method::GET, _) => events(process.listen()),
            (&Method::DELETE, _) => Reply::empty(StatusCode::OK),
            (&Method::POST, None) => pass(&process, request, |_| StatusCode::OK).await,
            (&Method::POST, Some(messages)) if takes_batches => pass_batch(&process, messages).await,
            (&Method::POST, Some(_)) => bad_request(request, "This revision has no batches."),
            _ => not_allowed(),
        }
    }

    fn take_up(&self, id: &str, to_end_it: bool) -> Option<Session> {
        let mut sessions = self.sessions.lock();
        let (id, session) = sessions.shift_remove_entry(id).filter(|(_, session)| !session.process.has_ended())?;
        if !to_end_it {
            sessions.insert(id, session.clone());
        }
        Some(session)
    }

    async fn stand_alone(&self, request: &Request) -> Reply {
        if let Some(refusal) = self.unfit_to_stand_alone(request) {
            return refusal;
        }
        let process = match self.shared_process() {
            Ok(process) => process,
            Err(cause) => return request.upstream_failed(cause),
        };
        let method = json::method(&request.body).unwrap_or_default();
        let reply = pass(&process, request, status_of).await;
        let exchange::Body::Whole(response) = &reply.body else { return reply };
        match method.as_str() {
            "tools/list" => self.routing.learn(response),
            // Passed on with its status, an older upstream's error would tell the client that no handshake is needed.
            "server/discover" if error_code(response).is_some_and(|code| code != -32022) => {
                return needs_session(request);
            }
            _ => {}
        }
        reply
    }

    fn unfit_to_stand_alone(&self, request: &Request) -> Option<Reply> {
        let refuse = |code, message: &str| Some(request.refuse(StatusCode::BAD_REQUEST, code, message));
        if batch(&request.body).is_some() {
            return refuse(INVALID_REQUEST, "This revision has no batches.");
        }
        json::request_id(&request.body)?;
        if json::string(&request.body, json::REVISION).is_none() || json::get(&request.body, CAPABILITIES).is_none() {
            return refuse(INVALID_PARAMS, "`_meta` must give the protocol version and the client's capabilities.");
        }
        let differs =
            |(name, value): &(String, String)| request.header(name).and_then(decode_header).as_ref() != Some(value);
        let (name, _) = self.routing.headers(&request.body).into_iter().find(differs)?;
        refuse(HEADER_MISMATCH, &format!("The {name} header is missing, or differs from the body."))
    }

    fn shared_process(&self) -> io::Result<Arc<Process>> {
        let mut shared = self.shared.lock();
        if shared.has_ended() {
            *shared = Process::start(&self.command, &[], Serves::Anyone)?;
        }
        Ok(shared.clone())
    }
}

/// Passes one message on. The reply is plain JSON, unless other messages come before the response.
async fn pass(process: &Arc<Process>, request: &Request, status: fn(&[u8]) -> StatusCode) -> Reply {
    if json::request_id(&request.body).is_none() {
        process.tell(request.body.clone()).await;
        return Reply::empty(StatusCode::ACCEPTED);
    }
    let Some(mut answer) = process.ask(request.body.clone()).await else { return gone(request) };
    match answer.next().await {
        Some(first) if json::is_response(&first) => Reply::json(status(&first), first),
        first => events(stream::iter(first).chain(answer)),
    }
}

/// Passes the messages on one by one, since few stdio servers read batches.
async fn pass_batch(process: &Arc<Process>, messages: Vec<Bytes>) -> Reply {
    let (requests, others): (Vec<_>, Vec<_>) = messages.into_iter().partition(|each| json::request_id(each).is_some());
    for message in others {
        process.tell(message).await;
    }
    let mut answers = Vec::new();
    for request in requests {
        answers.extend(process.ask(request).await);
    }
    if answers.is_empty() { Reply::empty(StatusCode::ACCEPTED) } else { events(stream::select_all(answers)) }
}

async fn response(process: &Arc<Process>, request: Bytes) -> Option<Bytes> {
    process.ask(request).await?.filter(|message| std::future::ready(json::is_response(message))).next().await
}

fn events(messages: impl Stream<Item = Bytes> + Send + 'static) -> Reply {
    Reply::events(messages.map(|message| exchange::event(&message)).boxed())
}

fn batch(body: &Bytes) -> Option<Vec<Bytes>> {
    let messages: Vec<&RawValue> = serde_json::from_slice(body).ok()?;
    Some(messages.iter().map(|message| body.slice_ref(message.get().as_bytes())).collect())
}

/// A stdio server may meet a malformed message with silence, which over HTTP would leave the client waiting.
fn malformed(request: &Request) -> Option<Reply> {
    let is_message = |message: &Bytes| {
        let is_call = json::method(message).is_some() && json::get(message, json::ID).is_none_or(is_id);
        json::string(message, &["jsonrpc"]).as_deref() == Some("2.0") && (is_call || json::is_response(message))
    };
    if is_message(&request.body)
        || batch(&request.body).is_some_and(|all| !all.is_empty() && all.iter().all(is_message))
    {
        return None;
    }
    Some(match serde_json::from_slice::<&RawValue>(&request.body) {
        Ok(_) => bad_request(request, "The body is not a JSON-RPC 2.0 message."),
        Err(_) => request.refuse(StatusCode::BAD_REQUEST, PARSE_ERROR, "The body is not JSON."),
    })
}

fn error_code(response: &[u8]) -> Option<i64> {
    json::get(response, &["error", "code"])?.parse().ok()
}

/// The statuses that revision 2026-07-28 ties to error codes.
fn status_of(response: &[u8]) -> StatusCode {
    match error_code(response) {
        Some(-32601) => StatusCode::NOT_FOUND,
        Some(-32022..=-32020) => StatusCode::BAD_REQUEST,
        _ => StatusCode::OK,
    }
}

fn bad_request(request: &Request, message: &str) -> Reply {
    request.refuse(StatusCode::BAD_REQUEST, INVALID_REQUEST, message)
}

fn needs_session(request: &Request) -> Reply {
    bad_request(request, "Send `initialize` first, and then its Mcp-Session-Id with every request.")
}

fn gone(request: &Request) -> Reply {
    request.upstream_failed("it has exited")
}

fn not_allowed() -> Reply {
    let mut reply = Reply::empty(StatusCode::METHOD_NOT_ALLOWED);
    reply.headers.insert(header::ALLOW, HeaderValue::from_static("POST"));
    reply
}
