//! Streamable HTTP, and plain requests.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures::StreamExt;
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderValue, LOCATION};
use reqwest::{Method, Request, Response, Url};
use rustls::crypto::CryptoProvider;

use super::events::{events, media_type, message};
use super::limits::{KEPT_MESSAGES, MESSAGE_BYTES, SERVER_REQUESTS, too_large};
use super::{End, FlawKind, Message, Outgoing, Reply, describe};
use crate::target::Target;

const EVENT_STREAM: &str = "text/event-stream";

#[allow(deprecated, reason = "the post-quantum provider needs a large C library built")]
pub fn cryptography() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

/// A pool of connections that follows no redirect, uses no proxy and repeats no request.
#[derive(Clone)]
pub struct Http(reqwest::Client);

impl Http {
    pub fn new(target: &Target) -> Result<Self, String> {
        // An error here means that a provider is already in place.
        let _ = Arc::unwrap_or_clone(cryptography()).install_default();
        let pem = |path: &Path| std::fs::read(path).map_err(|error| format!("{}: {error}", path.display()));
        let bad = |path: &Path, what: &str| format!("{} does not hold {what} in PEM form", path.display());
        let mut builder = reqwest::Client::builder()
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            // Shorter than servers keep a connection, so that no request meets one as it closes.
            .pool_idle_timeout(Duration::from_millis(1500))
            .no_proxy();
        let mut roots = Vec::new();
        if let Some(path) = &target.ca_cert {
            let found = reqwest::Certificate::from_pem_bundle(&pem(path)?).ok().filter(|found| !found.is_empty());
            roots = found.ok_or_else(|| bad(path, "a certificate"))?;
        }
        if let Some(path) = &target.client_cert {
            builder = builder
                .identity(reqwest::Identity::from_pem(&pem(path)?).map_err(|_| bad(path, "a certificate and key"))?);
        }
        let identities = target.identities.values();
        let others =
            identities.flat_map(|identity| identity.url.iter().chain(identity.oauth.as_ref().map(|o| &o.token_url)));
        let secure = target.url.iter().chain(others).any(|url| url.0.scheme() == "https");
        // Reading the system's roots takes longer than a whole check of a local server.
        builder = if secure { builder.tls_certs_merge(roots) } else { builder.tls_certs_only(roots) };
        builder.build().map(Self).map_err(|error| describe(&error))
    }

    pub(super) async fn open(
        &self,
        method: Method,
        url: &Url,
        headers: HeaderMap,
        body: Bytes,
    ) -> Result<Response, End> {
        let mut request = Request::new(method, url.clone());
        *request.headers_mut() = headers;
        *request.body_mut() = (!body.is_empty()).then(|| body.into());
        self.0.execute(request).await.map_err(|error| End::Lost(describe(&error.without_url())))
    }

    /// Sends one request and reads its reply. With an `id`, the reply must be that request's response.
    pub async fn send(&self, method: Method, url: &Url, outgoing: &Outgoing) -> Reply {
        let mut reply = Reply::default();
        let read = self.read(method, url, outgoing, &mut reply);
        match tokio::time::timeout(outgoing.patience, read).await {
            Ok(Ok(())) => {}
            Ok(Err(end)) => reply.end = end,
            Err(_) => reply.end = End::TimedOut,
        }
        reply
    }

    async fn read(&self, method: Method, url: &Url, outgoing: &Outgoing, reply: &mut Reply) -> Result<(), End> {
        let listens = method == Method::GET;
        let mut response = self.open(method, url, outgoing.headers.clone(), outgoing.body.clone()).await?;
        let (media, success) = (media_type(&response), response.status().is_success());
        reply.status = response.status().as_u16();
        reply.headers = std::mem::take(response.headers_mut());
        if media != EVENT_STREAM {
            let message = Message::read(&whole_body(response).await?);
            if message.unread.is_none() || message.is_json_rpc() {
                reply.respond(Arc::new(message));
            } else {
                reply.plain_body = message.text;
            }
        } else if !listens || outgoing.stop_after.is_some_and(|count| count > 0) {
            Box::pin(self.follow(response, url, outgoing, reply)).await?;
        }
        if !success || outgoing.id.is_none() {
            // A refusal at the HTTP level may say what it likes, and so may the reply to what is no request.
            reply.flaws.retain(|_| reply.response.as_ref().is_some_and(|response| response.is_json_rpc()));
        }
        outgoing.id.as_ref().map_or(Ok(()), |id| judge(id, &media, outgoing, reply))
    }

    /// Reads an event stream up to its response, and resumes it if the server hangs up in order to be polled.
    async fn follow(
        &self,
        mut response: Response,
        url: &Url,
        outgoing: &Outgoing,
        reply: &mut Reply,
    ) -> Result<(), End> {
        let (mut last_id, mut pause, mut bytes, mut answers) = (None, 0, 0, 0);
        loop {
            let mut stream = events(response);
            while let Some(event) = stream.next().await {
                let event = event?;
                (last_id, pause) = (event.id.clone().or(last_id), event.retry.unwrap_or(pause));
                bytes += event.data.as_ref().map_or(0, String::len);
                let keep = reply.events.len() < KEPT_MESSAGES && bytes <= MESSAGE_BYTES;
                let message = message(&event).map(Arc::new);
                reply.events.extend(keep.then_some(event));
                match message {
                    Some(message) if message.is_response() && outgoing.id.is_some() => {
                        reply.respond(message);
                        // Read to its end, the connection can be used again.
                        tokio::spawn(tokio::time::timeout(Duration::from_secs(1), stream.take(16).count()));
                        return Ok(());
                    }
                    Some(message) if keep && message.is_response() => {
                        reply.others.extend(reply.response.take());
                        reply.respond(message);
                    }
                    Some(message) if keep => {
                        if let Some(answer) = message.answer().filter(|_| answers < SERVER_REQUESTS) {
                            answers += 1;
                            let _ = self.open(Method::POST, url, outgoing.headers.clone(), answer).await;
                        }
                        reply.flaws.extend(message.flaws.iter().cloned());
                        reply.others.push(message);
                    }
                    _ => {}
                }
                let seen = if outgoing.id.is_some() { reply.others.len() } else { reply.events.len() };
                if outgoing.stop_after.is_some_and(|count| seen >= count) {
                    return Ok(());
                }
            }
            let resume = last_id.as_deref().filter(|_| outgoing.id.is_some()).and_then(|id| id.parse().ok());
            let Some(resume) = resume else { return Ok(()) };
            tokio::time::sleep(Duration::from_millis(pause.max(20)).min(outgoing.patience)).await;
            let mut headers = outgoing.headers.clone();
            headers.remove(CONTENT_TYPE);
            headers.insert(ACCEPT, HeaderValue::from_static(EVENT_STREAM));
            headers.insert("last-event-id", resume);
            response = self.open(Method::GET, url, headers, Bytes::new()).await?;
            if media_type(&response) != EVENT_STREAM {
                return Ok(());
            }
        }
    }
}

pub(super) async fn whole_body(mut response: Response) -> Result<Vec<u8>, End> {
    let mut body = Vec::new();
    let broke = |error: reqwest::Error| End::Lost(format!("the reply broke off: {}", describe(&error)));
    while let Some(chunk) = response.chunk().await.map_err(broke)? {
        if body.len() + chunk.len() > MESSAGE_BYTES {
            return Err(End::OverLimit(too_large("a reply")));
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

/// Holds the reply to a request against what the transport promises.
fn judge(id: &serde_json::Value, media: &str, outgoing: &Outgoing, reply: &mut Reply) -> Result<(), End> {
    let header = |name| reply.headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned());
    match (reply.status, &reply.response) {
        (300..400, _) => {
            let to = header(LOCATION).unwrap_or_default();
            Err(End::Unreadable(format!("HTTP {} redirects to {to}, and gatevet follows no redirect", reply.status)))
        }
        // An error at the HTTP level need not know the id, but must not give a wrong one.
        (400.., Some(response)) if response.is_json_rpc() && response.id().is_some_and(|given| !given.is_null()) => {
            reply
                .flaws
                .extend(response.id_flaw(id).filter(|_| response.value["id"].to_string().contains(&id.to_string())));
            Ok(())
        }
        (400.., _) => Ok(()),
        (_, Some(response)) => {
            reply.flaws.extend(response.id_flaw(id));
            if media != "application/json" && media != EVENT_STREAM {
                let problem = format!("a response came as `{media}`, not as application/json or {EVENT_STREAM}");
                reply.flaws.push(FlawKind::ContentType.shown_by(&response.text, problem));
            }
            Ok(())
        }
        (_, None) if outgoing.stop_after.is_some_and(|count| reply.others.len() >= count) => Ok(()),
        (status, None) => {
            let encoded = header(reqwest::header::CONTENT_ENCODING).map(|coding| format!(", in unasked-for {coding}"));
            let form = if media.is_empty() { String::new() } else { format!(" as {media}") };
            let problem = format!("HTTP {status} came{form}{} with no response", encoded.unwrap_or_default());
            // A stream may be cut for good reasons. Any other form of success owes a response.
            let kind = if media == "application/json" { FlawKind::StrictJson } else { FlawKind::ContentType };
            reply.flaws.extend((media != EVENT_STREAM).then(|| kind.shown_by(&reply.plain_body, &problem)));
            Err(End::Unreadable(problem))
        }
    }
}
