//! One configured server: started when wanted, started again after it ends, and stopped when idle if it is lazy.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::{Map, Value, json};
use tokio::sync::watch;

use super::CONNECT_TIMEOUT;
use super::link::Link;
use super::session::Session;
use crate::aggregator::catalog::{Listing, Tool};
use crate::aggregator::config::Entry;
use crate::aggregator::failure::Failure;
use crate::aggregator::faults::Mistake;

/// The waits between tries at start-up, in seconds.
const RETRY_WAITS: [u64; 4] = [1, 2, 4, 8];

pub(in crate::aggregator) struct Upstream {
    pub key: String,
    pub entry: Entry,
    mistake: Mistake,
    state: Mutex<State>,
    /// Held while connecting or listing, so that callers who find it down start one process between them.
    busy: tokio::sync::Mutex<()>,
    /// Until the first try to connect has ended.
    starting: watch::Sender<bool>,
}

struct State {
    session: Option<Arc<Session>>,
    /// Kept while it is down, so that its tools are still found.
    listing: Option<Arc<Listing>>,
    /// Why the last try to connect failed.
    problem: Option<String>,
    was_called: bool,
    idle_since: Instant,
}

impl Upstream {
    pub(super) fn start(key: String, entry: Entry, mistake: Mistake) -> Arc<Self> {
        let state =
            State { session: None, listing: None, problem: None, was_called: false, idle_since: Instant::now() };
        let starting = watch::Sender::new(entry.enabled);
        let upstream = Arc::new(Self { key, entry, mistake, state: state.into(), busy: Default::default(), starting });
        if upstream.entry.enabled {
            let wanted = Arc::downgrade(&upstream);
            tokio::spawn(async move {
                for wait in [0].into_iter().chain(RETRY_WAITS) {
                    tokio::time::sleep(Duration::from_secs(wait)).await;
                    let Some(upstream) = wanted.upgrade() else { return };
                    let outcome = upstream.session().await;
                    upstream.starting.send_replace(false);
                    match outcome {
                        Ok(_) => return,
                        Err(failure) => eprintln!("{}", failure.to_string().escape_debug()),
                    }
                }
            });
        }
        upstream
    }

    pub(super) fn is_starting(&self) -> bool {
        *self.starting.borrow()
    }

    pub(super) async fn started(&self) {
        // The sender is ours, so it cannot have gone.
        let _ = self.starting.subscribe().wait_for(|starting| !starting).await;
    }

    pub fn is_connected(&self) -> bool {
        self.open_session().is_some()
    }

    pub fn listing(&self) -> Option<Arc<Listing>> {
        self.state.lock().listing.clone()
    }

    pub fn tool_count(&self) -> usize {
        self.listing().map_or(0, |tools| tools.len())
    }

    /// Why it is not connected.
    pub fn absence(&self) -> String {
        let state = self.state.lock();
        let reason = match (&state.problem, &state.session) {
            (Some(problem), _) => problem,
            _ if self.is_starting() => "it is starting",
            (None, Some(_)) => "it has ended, and starts again at the next call",
            (None, None) => "it is idle, and starts again at the next call",
        };
        reason.to_owned()
    }

    /// One of its tools. It connects only if it has never listed them.
    pub async fn tool(&self, name: &str) -> Result<Option<Arc<Tool>>, Failure> {
        if self.listing().is_none() {
            self.session().await?;
        }
        Ok(self.listing().and_then(|listing| listing.get(name).cloned()))
    }

    pub async fn call(&self, name: &str, arguments: &Map<String, Value>) -> Result<Map<String, Value>, Failure> {
        let params = || json!({"name": name, "arguments": arguments});
        self.state.lock().was_called = true;
        let session = match self.mistake {
            Mistake::ProcessPerCall => self.connect().await.map_err(Failure::Closed)?,
            _ => self.session().await?,
        };
        let outcome = match session.request("tools/call", params()).await {
            // It had ended unnoticed and nothing ran, so a second try is safe.
            Err(Failure::Unreachable { .. }) if !session.is_open() => {
                self.session().await?.request("tools/call", params()).await
            }
            outcome => outcome,
        };
        self.state.lock().idle_since = Instant::now();
        outcome
    }

    /// Stops it if it has idled too long, and lists its tools again if it said that they changed.
    pub(super) fn tend(self: Arc<Self>) {
        let mut state = self.state.lock();
        let is_overdue =
            self.entry.idle_limit(state.was_called).is_some_and(|limit| state.idle_since.elapsed() >= limit);
        // Each call in flight holds the session.
        state.session.take_if(|session| is_overdue && Arc::strong_count(session) == 1);
        let Some(session) = state.session.clone().filter(|session| session.take_tools_changed()) else { return };
        drop(state);
        tokio::spawn(tokio::time::timeout(CONNECT_TIMEOUT, async move {
            let _busy = self.busy.lock().await;
            self.list(&session).await
        }));
    }

    fn open_session(&self) -> Option<Arc<Session>> {
        self.state
            .lock()
            .session
            .clone()
            .filter(|session| session.is_open() || matches!(self.mistake, Mistake::MissesExit))
    }

    async fn session(&self) -> Result<Arc<Session>, Failure> {
        if let Some(session) = self.open_session() {
            return Ok(session);
        }
        let _busy = self.busy.lock().await;
        if let Some(session) = self.open_session() {
            return Ok(session);
        }
        let outcome = tokio::time::timeout(CONNECT_TIMEOUT, self.connect()).await;
        let outcome = outcome.unwrap_or_else(|_| Err(format!("it gave no answer in {CONNECT_TIMEOUT:?}")));
        let mut state = self.state.lock();
        (state.session, state.problem, state.idle_since) =
            (outcome.clone().ok(), outcome.clone().err(), Instant::now());
        outcome.map_err(|cause| Failure::Unreachable { server: self.key.clone(), cause })
    }

    async fn connect(&self) -> Result<Arc<Session>, String> {
        let cause = |failure| match failure {
            Failure::Unreachable { cause, .. } | Failure::Closed(cause) => cause,
            other => other.to_string(),
        };
        let session = Session::open(&self.key, Link::open(&self.entry)?).await.map_err(cause)?;
        self.list(&session).await.map_err(cause)?;
        Ok(Arc::new(session))
    }

    async fn list(&self, session: &Session) -> Result<(), Failure> {
        let definitions = session.tools(matches!(self.mistake, Mistake::FirstPageOnly)).await?;
        let tools = definitions.into_iter().filter_map(|definition| Tool::new(&self.key, definition));
        let listing = tools.map(|tool| (tool.name.clone(), Arc::new(tool))).collect();
        self.state.lock().listing = Some(Arc::new(listing));
        Ok(())
    }
}
