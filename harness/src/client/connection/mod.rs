//! One identity's link to the server, under one revision.

mod headers;
mod liveness;
mod retry;

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use bytes::Bytes;
use gatevet_reports::printable;
use parking_lot::Mutex;
use reqwest::header::{HeaderMap, HeaderValue};
use reqwest::{Method, Url};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::request::client_info;
use super::site::Site;
use super::{Action, Exchange, Outcome, Request, credentials};
use crate::target::{Identity, Revision};
use crate::wire::{End, Outgoing, Pipe, Reply};

const SESSION: &str = "mcp-session-id";
const VERSION: &str = "mcp-protocol-version";
const PARTING_TIME: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Transport {
    Stdio,
    Http,
    Sse,
}

impl Transport {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Stdio => "stdio",
            Self::Http => "http",
            Self::Sse => "sse",
        }
    }
}

/// Why there is no connection.
#[derive(Debug, thiserror::Error)]
pub enum Unopened {
    #[error("the handshake failed: {}", .0.message())]
    TurnedAway(Arc<Exchange>),
    #[error("{0}")]
    Failed(String),
}

pub struct Connection {
    pub(super) site: Arc<Site>,
    pub transport: Transport,
    pipe: Option<Pipe>,
    url: Option<Url>,
    identity: Identity,
    is_default: bool,
    /// Its credentials are wrong on purpose, so no reply is a reason to try again.
    forged: bool,
    /// An expired session is replaced. A rule's own connection shows the expiry instead.
    renews: bool,
    state: Mutex<State>,
    renewal: tokio::sync::Mutex<()>,
    ignores_ping: AtomicBool,
}

struct State {
    revision: Revision,
    headers: HeaderMap,
    /// The result of `initialize` or `server/discover`.
    hello: Option<Value>,
    greeting: Option<Arc<Exchange>>,
}

impl Connection {
    pub(super) async fn open(
        site: &Arc<Site>,
        name: Option<&str>,
        identity: &Identity,
        transport: Transport,
        revision: Revision,
    ) -> Result<Self, Unopened> {
        let target = &site.target;
        let is_default = name == site.default_identity().0 && (name.is_some() || identity.is_guest());
        let mut url = identity.url.as_ref().or(target.url.as_ref()).map(|url| url.0.clone());
        let mut headers = HeaderMap::new();
        if let Some(url) = &mut url {
            let _ = (url.set_username(""), url.set_password(None));
            headers = credentials::headers(site, identity, is_default).await.map_err(Unopened::Failed)?;
        }
        let mut connection = Self {
            site: Arc::clone(site),
            transport,
            pipe: None,
            url,
            identity: identity.clone(),
            is_default,
            forged: name.is_none() && !is_default,
            renews: false,
            state: Mutex::new(State { revision, headers: headers.clone(), hello: None, greeting: None }),
            renewal: tokio::sync::Mutex::default(),
            ignores_ping: AtomicBool::new(false),
        };
        if let Some(command) = &target.command {
            let env = target.env.iter().chain(&identity.env).map(|(name, value)| (name.as_str(), value.expose()));
            connection.pipe =
                Some(Pipe::stdio(command, &env.collect::<Vec<_>>(), &site.strays).map_err(Unopened::Failed)?);
        } else if let Some(url) = connection.url.as_ref().filter(|_| transport == Transport::Sse) {
            site.requests.wait().await;
            let outgoing = Outgoing { headers, patience: target.timeout(), ..Outgoing::default() };
            let pipe = Pipe::sse(&site.http, url, outgoing, &site.strays).await.map_err(|reply| {
                let action = Action::Http { method: Method::GET, url: None, body: Bytes::new() };
                let request = Request { action, ..Request::default() };
                Unopened::TurnedAway(Arc::new(connection.record(
                    request,
                    Outgoing::default(),
                    *reply,
                    target.timeout(),
                )))
            })?;
            connection.pipe = Some(pipe);
        }
        Ok(connection)
    }

    pub(super) fn renewing(self) -> Self {
        Self { renews: true, ..self }
    }

    pub fn revision(&self) -> Revision {
        self.state.lock().revision
    }

    pub fn url(&self) -> Option<&Url> {
        self.url.as_ref()
    }

    pub fn hello(&self) -> Value {
        self.state.lock().hello.clone().unwrap_or_default()
    }

    /// The exchange of the handshake, if gatevet made one.
    pub fn greeting(&self) -> Option<Arc<Exchange>> {
        self.state.lock().greeting.clone()
    }

    /// Turns a connection whose `server/discover` came to nothing into one that shakes hands.
    pub(super) fn fall_back(&self, revision: Revision) {
        let mut state = self.state.lock();
        (state.revision, state.hello) = (revision, None);
    }

    /// Says hello in the revision's way.
    pub(super) async fn greet(&self) -> Result<(), Unopened> {
        let revision = self.revision();
        let request = if revision.is_stateless() {
            Request::rpc("server/discover", Value::Null)
        } else {
            let params = json!({"protocolVersion": revision.as_str(), "capabilities": {}, "clientInfo": client_info()});
            Request::rpc("initialize", params)
        };
        let request = Request { patience: Some(self.site.start_time()), ..request };
        let exchange = Arc::new(self.unthrottled(request).await.map_err(Unopened::Failed)?);
        let discovered = exchange.result()["supportedVersions"].is_array();
        if !exchange.is_ok() || revision.is_stateless() && !discovered {
            return Err(Unopened::TurnedAway(exchange));
        }
        if revision.is_stateless() {
            self.state.lock().hello = Some(exchange.result().clone());
        } else {
            self.tell("notifications/initialized", Value::Null, self.site.target.timeout()).await;
        }
        self.state.lock().greeting = Some(Arc::clone(&exchange));
        self.site.journal.lock().push(exchange);
        Ok(())
    }

    /// Sends a notification, and does not look at what comes of it.
    async fn tell(&self, method: &str, params: Value, patience: Duration) {
        let outgoing = Outgoing { patience, ..self.outgoing(&Request::notify(method, params), None) };
        self.transmit(&Action::Rpc, &outgoing).await;
    }

    async fn once(&self, mut request: Request) -> Exchange {
        request.dress(self.revision());
        let id =
            matches!(request.action, Action::Rpc).then(|| request.id.clone().unwrap_or_else(|| self.site.next_id()));
        let outgoing = self.outgoing(&request, id);
        self.site.requests.wait().await;
        let began = Instant::now();
        let reply = self.transmit(&request.action, &outgoing).await;
        let exchange = self.record(request, outgoing, reply, began.elapsed());
        if exchange.request.method == "initialize" {
            self.adopt(&exchange);
        } else if exchange.reply.response.is_none() && !exchange.id.is_null() {
            Box::pin(self.cancel(&exchange)).await;
        }
        exchange
    }

    async fn transmit(&self, action: &Action, outgoing: &Outgoing) -> Reply {
        let http = |method, url| Box::pin(self.site.http.send(method, url, outgoing));
        match (action, &self.pipe, &self.url) {
            (Action::Http { method, url, .. }, _, Some(endpoint)) => {
                http(method.clone(), url.as_ref().unwrap_or(endpoint)).await
            }
            (Action::Rpc, Some(pipe), _) => pipe.send(outgoing).await,
            (Action::Notify | Action::Send(_), Some(pipe), _) => {
                Box::pin(pipe.send_raw(outgoing, async || self.sound().await)).await
            }
            (_, None, Some(endpoint)) => http(Method::POST, endpoint).await,
            (_, _, None) => Reply::ended(End::Unreadable("the target has no URL".into())),
        }
    }

    fn outgoing(&self, request: &Request, id: Option<Value>) -> Outgoing {
        let body = request.body(id.as_ref());
        Outgoing {
            headers: if self.url.is_some() { self.headers(request, &body) } else { HeaderMap::new() },
            body,
            id,
            progress_token: request.params["_meta"].get("progressToken").cloned(),
            patience: request.patience.unwrap_or_else(|| self.site.target.timeout()),
            stop_after: request.stop_after,
        }
    }

    fn record(&self, request: Request, outgoing: Outgoing, reply: Reply, elapsed: Duration) -> Exchange {
        let session = outgoing.headers.get(SESSION).or(reply.headers.get(SESSION));
        let answered = (request.method == "initialize")
            .then(|| reply.response.as_ref()?.value["result"]["protocolVersion"].as_str()?.parse().ok());
        let exchange = Exchange {
            revision: answered.flatten().unwrap_or_else(|| self.revision()),
            session: session.map(|id| String::from_utf8_lossy(id.as_bytes()).into_owned()),
            id: outgoing.id.unwrap_or_default(),
            sent: outgoing.body,
            outcome: Outcome::Broken,
            embedded: OnceLock::new(),
            request,
            reply,
            elapsed,
        }
        .judged();
        let shown = |text: String| printable(&self.site.secrets.redact(&text));
        let status = || Some(exchange.reply.status).filter(|status| *status != 0).map(|status| format!("{status} "));
        tracing::debug!("> {}", shown(exchange.shown_request()));
        tracing::debug!("< {}{}", status().unwrap_or_default(), shown(exchange.shown_reply()));
        exchange
    }

    /// Takes up the session and revision that a first `initialize` gave.
    fn adopt(&self, exchange: &Exchange) {
        let mut state = self.state.lock();
        if exchange.is_ok() && state.hello.is_none() {
            (state.revision, state.hello) = (exchange.revision, Some(exchange.result().clone()));
            if let Some(session) = exchange.reply.headers.get(SESSION) {
                state.headers.insert(SESSION, session.clone());
            }
            if exchange.revision >= Revision::Jun2025 {
                state.headers.insert(VERSION, HeaderValue::from_static(exchange.revision.as_str()));
            }
        }
    }

    /// Tells the server that nobody waits any more. Stateless HTTP has said so by closing the stream.
    async fn cancel(&self, exchange: &Exchange) {
        let abandoned = exchange.reply.end == End::TimedOut || exchange.outcome == Outcome::Silent;
        if abandoned && (self.pipe.is_some() || !exchange.revision.is_stateless()) {
            self.tell("notifications/cancelled", json!({"requestId": exchange.id}), PARTING_TIME).await;
        }
    }

    pub async fn close(&self) {
        match &self.pipe {
            Some(pipe) => pipe.close().await,
            None if self.session().is_some() => {
                let action = Action::Http { method: Method::DELETE, url: None, body: Bytes::new() };
                self.once(Request { action, patience: Some(PARTING_TIME), ..Request::default() }).await;
                self.state.lock().headers.remove(SESSION);
            }
            None => {}
        }
    }
}
