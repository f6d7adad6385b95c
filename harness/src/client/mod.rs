//! Speaks MCP: revisions, identities, paging, normalised replies, and the guard that everything sent must pass.

mod connection;
mod credentials;
mod detect;
mod exchange;
mod guard;
mod listing;
mod pace;
mod request;
pub mod shape;
mod site;
pub mod verbs;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

pub use connection::{Connection, Transport, Unopened};
pub use detect::{ConnectError, revisions};
pub use exchange::{Exchange, Outcome};
pub use guard::{Effect, Effects, Guard, Held, NOWHERE, Origin};
pub use listing::{Kind, Listing};
use parking_lot::Mutex;
pub use request::{Action, Request, stateless_meta};
use serde_json::Value;
use site::Site;
use tokio::sync::OnceCell;

use crate::target::{Identity, Protocol, Revision, Secrets, Target};
use crate::wire::{Flaw, run_command};

/// The identity with no credentials.
pub const ANONYMOUS: &str = "anonymous";

/// Why a request has no reply to judge.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Unsent {
    #[error(transparent)]
    Held(#[from] Held),
    /// The credentials have stopped working, the server goes on throttling, or the request is impossible.
    #[error("{0}")]
    Failed(String),
}

/// One server under one revision.
pub struct Client {
    site: Arc<Site>,
    pub guard: Guard,
    /// The definitions that the default identity is served.
    pub tools: Vec<Value>,
    /// The identities that were refused a list altogether.
    pub turned_away: Vec<String>,
    main: Mutex<Arc<Connection>>,
    by_identity: Mutex<HashMap<String, Arc<OnceCell<Arc<Connection>>>>>,
    tool_calls: AtomicU64,
}

impl Client {
    /// Starts the server if that is ours to do, finds out what it speaks, and lists its tools.
    pub async fn connect(target: &Target) -> Result<Self, ConnectError> {
        let wanted = if let Some(Protocol::One(revision)) = target.protocol { Some(revision) } else { None };
        let site = Arc::new(Site::new(target)?);
        let connecting = async {
            site.start().await?;
            let main = detect::open(&site, wanted).await?;
            let tools = listing::tools(&main).await?;
            Ok::<_, ConnectError>((main, tools))
        };
        let (main, tools) = connecting.await.map_err(|error| error.redacted(&site.secrets))?;
        let mut client = Self {
            guard: Guard::new(target),
            tools: Vec::new(),
            turned_away: Vec::new(),
            main: Mutex::new(Arc::new(main)),
            by_identity: Mutex::default(),
            tool_calls: AtomicU64::new(0),
            site,
        };
        client.learn(&tools);
        client.tools = tools;
        Ok(client)
    }

    /// Takes note of tool definitions, such as those that only another identity is served.
    fn learn(&mut self, tools: &[Value]) {
        self.guard.learn(tools);
        self.site.learn_mirrors(tools);
    }

    pub fn target(&self) -> &Target {
        &self.site.target
    }

    pub fn secrets(&self) -> &Arc<Secrets> {
        &self.site.secrets
    }

    /// The default identity's connection.
    pub fn main(&self) -> Arc<Connection> {
        Arc::clone(&self.main.lock())
    }

    pub fn tool(&self, name: &str) -> Option<&Value> {
        self.tools.iter().find(|tool| tool["name"] == name)
    }

    /// How many calls went to listed tools.
    pub fn tool_calls(&self) -> u64 {
        self.tool_calls.load(Relaxed)
    }

    pub fn identity(&self, name: &str) -> Option<Identity> {
        self.target().identities.get(name).cloned().or_else(|| (name == ANONYMOUS).then(Identity::default))
    }

    pub fn default_identity(&self) -> (Option<&str>, Identity) {
        self.site.default_identity()
    }

    /// An identity's connection, opened when it is first needed.
    pub async fn connection(&self, name: &str, identity: &Identity) -> Result<Arc<Connection>, Unopened> {
        if self.target().identities.first().is_some_and(|(first, _)| first == name) {
            return Ok(self.main());
        }
        let cell = Arc::clone(self.by_identity.lock().entry(name.to_owned()).or_default());
        let open = async || {
            let connection = self.open(Some(name), identity, None, true).await?;
            Ok(Arc::new(connection.renewing()))
        };
        cell.get_or_try_init(open).await.cloned()
    }

    /// A further connection. `name` is that of an identity of the target file.
    pub async fn open(
        &self,
        name: Option<&str>,
        identity: &Identity,
        revision: Option<Revision>,
        handshake: bool,
    ) -> Result<Connection, Unopened> {
        let main = self.main();
        let revision = revision.unwrap_or(main.revision());
        let connection = Connection::open(&self.site, name, identity, main.transport, revision).await?;
        if handshake {
            connection.greet().await?;
        }
        Ok(connection)
    }

    /// Sends anything at all, if the guard lets it pass.
    pub async fn send(&self, connection: &Connection, request: Request) -> Result<Exchange, Unsent> {
        let cleared = self.guard.clear(&request, connection.url())?;
        if cleared.paced {
            self.site.unbounded_tools.wait().await;
        }
        self.tool_calls.fetch_add(cleared.listed_calls, Relaxed);
        connection.exchange(Request { writes: cleared.writes, ..request }).await.map_err(Unsent::Failed)
    }

    /// Calls a tool by the gateway's own name, as the default identity.
    pub async fn call(
        &self,
        tool: &str,
        arguments: Value,
        origin: Origin,
        patience: Duration,
    ) -> Result<Exchange, Unsent> {
        let request = Request { origin, patience: Some(patience), ..Request::call(tool, arguments) };
        self.send(&self.main(), request).await
    }

    /// Whether the server still answers. The error says how it does not.
    pub async fn alive(&self) -> Result<(), String> {
        match self.main().probe().await {
            Ok(()) => Ok(()),
            Err(why) => Err(self.site.last_words().await.unwrap_or(why)),
        }
    }

    pub fn can_restart(&self) -> bool {
        self.target().spawned() || self.target().commands.restart.is_some() && self.target().allow.disruption
    }

    /// Runs the target's `restart` command, or starts our own server again, and connects anew.
    pub async fn restart(&self) -> Result<(), String> {
        self.hang_up().await;
        let restarted = match &self.target().commands.restart {
            Some(command) => run_command(command, b"").await,
            None => Err(String::new()),
        };
        match restarted {
            Err(why) if !self.target().spawned() => return Err(why),
            Err(_) => self.site.start().await.map_err(|error| error.to_string())?,
            Ok(()) => self.site.listening().await.map_err(|error| error.to_string())?,
        }
        self.reconnect().await
    }

    /// Replaces every connection, as after a restart or a stream that ended.
    pub async fn reconnect(&self) -> Result<(), String> {
        self.hang_up().await;
        let (name, identity) = self.site.default_identity();
        let main = self.open(name, &identity, None, true).await.map_err(|error| error.to_string())?;
        *self.main.lock() = Arc::new(main.renewing());
        Ok(())
    }

    /// The exchanges that the client made of its own accord since it was last asked.
    pub fn take_own_exchanges(&self) -> Vec<Arc<Exchange>> {
        std::mem::take(&mut self.site.journal.lock())
    }

    /// The flaws that belong to no one exchange. They are complete after `close`.
    pub fn strays(&self) -> Vec<Flaw> {
        self.site.strays.all()
    }

    async fn hang_up(&self) {
        let cells = std::mem::take(&mut *self.by_identity.lock());
        let connections: Vec<_> = cells.values().filter_map(|cell| cell.get().cloned()).chain([self.main()]).collect();
        futures::future::join_all(connections.iter().map(|connection| connection.close())).await;
    }

    /// Ends every session, and every process that gatevet started.
    pub async fn close(&self) {
        self.hang_up().await;
        self.site.stop().await;
    }
}
