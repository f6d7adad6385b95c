//! The MCP client: one connection to one upstream.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use futures::StreamExt;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};
use tokio::task::JoinSet;

use super::link::{Link, Undelivered};
use crate::aggregator::failure::Failure;

const WITH_HANDSHAKE: &str = "2025-11-25";
const WITHOUT_HANDSHAKE: &str = "2026-07-28";
const METHOD_NOT_FOUND: i64 = -32601;
const MOST_TOOLS: usize = 100_000;
const MOST_PAGES: usize = 10_000;

pub(super) struct Session {
    peer: Arc<Peer>,
    /// What every request carries, where there was no handshake.
    meta: Option<Value>,
    /// Ended when dropped.
    listening: JoinSet<()>,
}

struct Peer {
    server: String,
    link: Link,
    last_id: AtomicU64,
    tools_changed: AtomicBool,
}

#[derive(Deserialize)]
struct Message<'a> {
    #[serde(default)]
    id: Value,
    method: Option<String>,
    /// Raw, so that a result that cannot be read is still known for the response.
    #[serde(borrow)]
    result: Option<&'a RawValue>,
    error: Option<Value>,
}

impl Session {
    /// Shakes hands, or goes without where the upstream refuses to.
    pub(super) async fn open(server: &str, link: Link) -> Result<Self, Failure> {
        let peer = Arc::new(Peer { server: server.into(), link, last_id: 0.into(), tools_changed: false.into() });
        let mut session = Self { peer: peer.clone(), meta: None, listening: JoinSet::new() };
        let client = json!({"name": "gatevet-aggregator", "version": env!("CARGO_PKG_VERSION")});
        let hello = json!({"protocolVersion": WITH_HANDSHAKE, "capabilities": {}, "clientInfo": client});
        match session.request("initialize", hello).await {
            Ok(_) => {
                peer.tell(json!({"jsonrpc": "2.0", "method": "notifications/initialized"})).await;
                session.listening.spawn(peer.listen());
            }
            Err(refusal @ Failure::Refused(_)) => {
                session.meta = Some(json!({
                    "io.modelcontextprotocol/protocolVersion": WITHOUT_HANDSHAKE,
                    "io.modelcontextprotocol/clientCapabilities": {},
                    "io.modelcontextprotocol/clientInfo": client,
                }));
                session.request("server/discover", json!({})).await.map_err(|_| refusal)?;
            }
            Err(failure) => return Err(failure),
        }
        Ok(session)
    }

    pub(super) fn is_open(&self) -> bool {
        self.peer.link.is_open()
    }

    /// Whether the upstream has announced a new tool list since this was last asked.
    pub(super) fn take_tools_changed(&self) -> bool {
        self.peer.tools_changed.swap(false, Ordering::Relaxed)
    }

    /// The definitions on every page, or only on the first.
    pub(super) async fn tools(&self, first_page_only: bool) -> Result<Vec<Value>, Failure> {
        let (mut tools, mut cursors, mut params) = (Vec::new(), HashSet::new(), json!({}));
        while cursors.len() < MOST_PAGES {
            let mut page = match self.request("tools/list", params).await {
                Err(Failure::Refused(error)) if error["code"] == METHOD_NOT_FOUND => return Ok(tools),
                page => page?,
            };
            let Some(Value::Array(listed)) = page.remove("tools") else {
                return Err(Failure::Unreadable("its tool list has no `tools`".into()));
            };
            tools.extend(listed);
            match page.remove("nextCursor") {
                _ if tools.len() > MOST_TOOLS => break,
                Some(Value::String(next)) if !first_page_only && cursors.insert(next.clone()) => {
                    params = json!({"cursor": next});
                }
                _ => return Ok(tools),
            }
        }
        Err(Failure::Unreadable("it lists over 100,000 tools or 10,000 pages".into()))
    }

    /// Dropping the future cancels the request.
    pub(super) async fn request(&self, method: &str, mut params: Value) -> Result<Map<String, Value>, Failure> {
        let id = self.peer.last_id.fetch_add(1, Ordering::Relaxed) + 1;
        if let Some(meta) = &self.meta {
            params["_meta"] = meta.clone();
        }
        let mut request = json!({"jsonrpc": "2.0", "id": id, "method": method});
        request["params"] = params;
        let is_cancellable = method == "tools/call" && self.meta.is_none();
        let mut pending = Pending { link: &self.peer.link, id: is_cancellable.then_some(id) };
        let outcome = self.peer.exchange(request).await;
        pending.id = None;
        outcome
    }
}

/// Cancels a request that is dropped before its response.
struct Pending<'a> {
    link: &'a Link,
    id: Option<u64>,
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        self.id.inspect(|id| self.link.cancel(*id));
    }
}

impl Peer {
    async fn exchange(&self, request: Value) -> Result<Map<String, Value>, Failure> {
        let mut messages = self.link.ask(request.to_string().into()).await.map_err(|undelivered| {
            let cause = match undelivered {
                Undelivered::Gone => "it has ended".into(),
                Undelivered::Status(status) if status.is_server_error() => {
                    return Failure::Closed(format!("the upstream answered with HTTP {status}"));
                }
                Undelivered::Status(status) => format!("it answered with HTTP {status}"),
            };
            Failure::Unreachable { server: self.server.clone(), cause }
        })?;
        while let Some(bytes) = messages.next().await {
            let message: Message = parse(&bytes)?;
            match (message.method, message.result, message.error) {
                (Some(method), ..) => self.hear(&method, message.id).await,
                (None, Some(result), _) => return parse(result.get().as_bytes()),
                (None, None, Some(error)) if self.link.is_open() => return Err(Failure::Refused(error)),
                (None, None, Some(error)) => {
                    return Err(Failure::Closed(error["message"].as_str().unwrap_or("").into()));
                }
                (None, None, None) => return Err(Failure::Unreadable("it has neither a result nor an error".into())),
            }
        }
        Err(Failure::Closed("the reply ended before its response".into()))
    }

    async fn listen(self: Arc<Self>) {
        let mut messages = self.link.listen().await;
        while let Some(bytes) = messages.next().await {
            if let Ok(Message { method: Some(method), id, .. }) = parse(&bytes) {
                self.hear(&method, id).await;
            }
        }
    }

    /// Takes a notification, or answers a request. We declare no capability, so we serve only `ping`.
    async fn hear(&self, method: &str, id: Value) {
        match method {
            "notifications/tools/list_changed" => self.tools_changed.store(true, Ordering::Relaxed),
            _ if id.is_null() => {}
            "ping" => self.tell(json!({"jsonrpc": "2.0", "id": id, "result": {}})).await,
            _ => {
                let error = json!({"code": METHOD_NOT_FOUND, "message": "Method not found"});
                self.tell(json!({"jsonrpc": "2.0", "id": id, "error": error})).await;
            }
        }
    }

    async fn tell(&self, message: Value) {
        self.link.tell(message.to_string().into()).await;
    }
}

fn parse<'a, T: Deserialize<'a>>(json: &'a [u8]) -> Result<T, Failure> {
    serde_json::from_slice(json).map_err(|error| Failure::Unreadable(error.to_string()))
}
