//! stdin and stdout.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::http::Method;
use bytes::Bytes;
use futures::StreamExt;
use tokio::sync::mpsc;
use tokio::task::{AbortHandle, JoinSet};

use crate::relay::exchange::{Body, INTERNAL_ERROR, INVALID_REQUEST, Request, SESSION};
use crate::relay::faults::Mistake;
use crate::relay::routing::ClientHeaders;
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
    let client = Arc::new(Client { relay, stdout, headers: ClientHeaders::default() });
    tokio::join!(lines::write(tokio::io::stdout(), queued), client.read_stdin()).0
}

struct Client {
    relay: Relay,
    stdout: mpsc::Sender<Bytes>,
    headers: ClientHeaders,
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
            if self.headers.headers(&[]).contains_key(SESSION) {
                self.clone().send(Method::DELETE, Bytes::new()).await;
            }
        })
        .await;
    }

    async fn send(self: Arc<Self>, method: Method, line: Bytes) {
        let reply =
            self.relay.exchange(Request { method, headers: self.headers.headers(&line), body: line.clone() }).await;
        // Over stdio, a notification has no way to be refused.
        let owes_nothing = line.is_empty() || json::method(&line).is_some() && json::get(&line, json::ID).is_none();
        if owes_nothing && matches!(reply.body, Body::Whole(_)) {
            return;
        }
        let mut messages = reply.body.messages();
        let mut owed = json::request_id(&line);
        while let Some(mut message) = messages.next().await {
            if let Some(id) = owed.take_if(|_| json::is_response(&message)) {
                self.headers.learn(&line, &message, &reply.headers);
                // An HTTP refusal need not know the id, and over stdio nothing else ties it to its request.
                message = json::replace(message, json::ID, id);
            }
            pass(Some(message), &self.stdout).await;
        }
        let code = if reply.status.is_client_error() { INVALID_REQUEST } else { INTERNAL_ERROR };
        let unanswered =
            |id| json::error(Some(id), code, &format!("The upstream gave {}, and no response.", reply.status));
        pass(owed.map(unanswered), &self.stdout).await;
    }
}
