//! stdin and stdout.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::http::{HeaderMap, HeaderName, HeaderValue, Method};
use bytes::Bytes;
use futures::{StreamExt, stream};
use parking_lot::Mutex;
use tokio::sync::mpsc;
use tokio::task::{AbortHandle, JoinSet};

use crate::relay::exchange::{Body, INTERNAL_ERROR, INVALID_REQUEST, Request, SESSION, VERSION};
use crate::relay::faults::Mistake;
use crate::relay::routing::{self, Routing};
use crate::relay::{Relay, back, json, lines};

/// How long replies are awaited once stdin has ended.
const LAST_REPLIES: Duration = Duration::from_secs(2);

/// Beyond this many requests in flight, stdin waits.
const MAX_IN_FLIGHT: usize = 512;

/// To a stdio upstream, lines pass as they are.
pub(in crate::relay) async fn pipe(command: &[String], mistake: Mistake) -> io::Result<()> {
    let (_child, upstream, mut output) = back::spawn(command, &[])?;
    let (client, queued) = mpsc::channel(lines::QUEUE);
    let inward = async {
        let mut input = lines::Reader::new(tokio::io::stdin());
        while let Some(line) = input.next().await {
            pass(mistake.inbound(line), &upstream).await;
        }
        drop(upstream);
        tokio::time::sleep(LAST_REPLIES).await;
    };
    let outward = async {
        while let Some(line) = output.next().await {
            pass(mistake.outbound(line), &client).await;
        }
        drop(client);
    };
    tokio::select! {
        () = inward => Ok(()),
        (written, ()) = futures::future::join(lines::write(tokio::io::stdout(), queued), outward) => written,
    }
}

async fn pass(message: Option<Bytes>, to: &mpsc::Sender<Bytes>) {
    if let Some(message) = message {
        // A side that has gone ends the relay by its own way.
        let _ = to.send(message).await;
    }
}

/// To an HTTP upstream, the relay is the client that its own client cannot be.
pub(in crate::relay) async fn serve(relay: Relay) -> io::Result<()> {
    let (stdout, queued) = mpsc::channel(lines::QUEUE);
    let client = Arc::new(Client { relay, stdout, session: Mutex::default(), routing: Routing::default() });
    tokio::join!(lines::write(tokio::io::stdout(), queued), client.read_stdin()).0
}

struct Client {
    relay: Relay,
    stdout: mpsc::Sender<Bytes>,
    /// The headers that the handshake agreed on.
    session: Mutex<HeaderMap>,
    routing: Routing,
}

impl Client {
    async fn read_stdin(self: Arc<Self>) {
        let mut input = lines::Reader::new(tokio::io::stdin());
        let (mut requests, mut listening) = (JoinSet::new(), JoinSet::new());
        let mut by_id = HashMap::<String, AbortHandle>::new();
        while let Some(line) = input.next().await {
            let method = json::method(&line).unwrap_or_default();
            if let Some(id) = json::request_id(&line).filter(|_| method != "initialize") {
                if requests.len() >= MAX_IN_FLIGHT {
                    requests.join_next().await;
                    by_id.retain(|_, request| !request.is_finished());
                }
                by_id.insert(id.to_owned(), requests.spawn(self.clone().send(Method::POST, line.clone())));
                continue;
            }
            // What follows a handshake or a notification must not overtake it.
            self.clone().send(Method::POST, line.clone()).await;
            match method.as_str() {
                "notifications/initialized" if listening.is_empty() => {
                    listening.spawn(self.clone().send(Method::GET, Bytes::new()));
                }
                json::CANCELLED => {
                    json::get(&line, json::CANCELLED_ID)
                        .and_then(|id| by_id.get(id))
                        .inspect(|request| request.abort());
                }
                _ => {}
            }
        }
        let _ = tokio::time::timeout(LAST_REPLIES, async {
            while requests.join_next().await.is_some() {}
            if self.session.lock().contains_key(SESSION) {
                self.clone().send(Method::DELETE, Bytes::new()).await;
            }
        })
        .await;
    }

    async fn send(self: Arc<Self>, method: Method, line: Bytes) {
        let reply = self.relay.exchange(Request { method, headers: self.headers(&line), body: line.clone() }).await;
        let mut messages = match reply.body {
            // Over stdio, only a line that is no notification can be answered with a refusal.
            Body::Whole(_)
                if line.is_empty() || json::method(&line).is_some() && json::get(&line, json::ID).is_none() =>
            {
                return;
            }
            Body::Whole(body) if json::is_response(&body) || body.starts_with(b"[") => stream::iter([body]).boxed(),
            Body::Whole(_) => stream::empty().boxed(),
            Body::Events(events) => events.flat_map(|event| stream::iter(event.data.map(Bytes::from))).boxed(),
        };
        let mut owed = json::request_id(&line);
        while let Some(mut message) = messages.next().await {
            if let Some(id) = owed.take_if(|_| json::is_response(&message)) {
                self.learn(&line, &message, &reply.headers);
                // An HTTP refusal need not know the id, and over stdio nothing else ties it to its request.
                message = json::replace(message, json::ID, id);
            }
            pass(Some(message).filter(|message| !message.is_empty()), &self.stdout).await;
        }
        let code = if reply.status.is_client_error() { INVALID_REQUEST } else { INTERNAL_ERROR };
        let unanswered =
            |id| json::error(Some(id), code, &format!("The upstream gave {}, and no response.", reply.status));
        pass(owed.map(unanswered), &self.stdout).await;
    }

    fn headers(&self, line: &[u8]) -> HeaderMap {
        let stands_alone = json::get(line, json::REVISION).is_some();
        let is_opening = stands_alone || json::method(line).as_deref() == Some("initialize");
        let mut headers = if is_opening { HeaderMap::new() } else { self.session.lock().clone() };
        headers.insert("accept", HeaderValue::from_static("application/json, text/event-stream"));
        headers.insert("content-type", HeaderValue::from_static("application/json"));
        if stands_alone {
            let header = |(name, value): (String, String)| {
                Some((HeaderName::try_from(name).ok()?, HeaderValue::try_from(routing::encode(&value)).ok()?))
            };
            headers.extend(self.routing.headers(line).into_iter().filter_map(header));
        }
        headers
    }

    fn learn(&self, request: &[u8], response: &[u8], headers: &HeaderMap) {
        match json::method(request).as_deref() {
            Some("tools/list") => self.routing.learn(response),
            Some("initialize") => {
                let Some(revision) = json::string(response, &["result", "protocolVersion"]) else { return };
                let agreed = [(VERSION, revision.parse().ok()), (SESSION, headers.get(SESSION).cloned())];
                let present = |(name, value): (_, Option<HeaderValue>)| Some((HeaderName::from_static(name), value?));
                *self.session.lock() = agreed.into_iter().filter_map(present).collect();
            }
            _ => {}
        }
    }
}
