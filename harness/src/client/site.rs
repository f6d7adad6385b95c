//! What all connections to one target share.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use futures::FutureExt;
use parking_lot::{Mutex, RwLock};
use serde_json::Value;
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};

use super::pace::{CAUTIOUS_RATE, Pacer};
use super::request::{Mirror, mirrors};
use super::{ConnectError, Exchange};
use crate::target::{Identity, Secrets, Target};
use crate::wire::{Http, Process, Strays};

/// Rules choose small ids of their own.
const FIRST_ID: u64 = 100_001;

pub struct Site {
    pub target: Target,
    pub secrets: Arc<Secrets>,
    pub http: Http,
    pub strays: Strays,
    /// Handshakes and pages, which invariants judge like any other exchange.
    pub journal: Mutex<Vec<Arc<Exchange>>>,
    pub requests: Pacer,
    /// For tools that may reach beyond the server.
    pub unbounded_tools: Pacer,
    pub mirrors: RwLock<HashMap<String, Vec<Mirror>>>,
    next_id: AtomicU64,
    /// The HTTP server that gatevet started.
    started: Mutex<Option<Process>>,
}

impl Site {
    pub fn new(target: &Target) -> Result<Self, ConnectError> {
        let urls = || target.url.iter().chain(target.identities.values().flat_map(|identity| &identity.url));
        let cautious = |applies: bool| target.rate.or(applies.then_some(CAUTIOUS_RATE));
        Ok(Self {
            secrets: Arc::new(Secrets::of(target)),
            http: Http::new(target).map_err(ConnectError::Setup)?,
            strays: Strays::default(),
            journal: Mutex::default(),
            requests: Pacer::new(cautious(urls().any(|url| !url.is_loopback()))),
            unbounded_tools: Pacer::new(target.rate.is_none().then_some(CAUTIOUS_RATE)),
            mirrors: RwLock::default(),
            next_id: AtomicU64::new(FIRST_ID),
            started: Mutex::default(),
            target: target.clone(),
        })
    }

    pub fn next_id(&self) -> Value {
        self.next_id.fetch_add(1, Relaxed).into()
    }

    pub fn default_identity(&self) -> (Option<&str>, Identity) {
        let first = self.target.identities.first();
        (first.map(|(name, _)| name.as_str()), first.map(|(_, identity)| identity.clone()).unwrap_or_default())
    }

    /// A server gets longer to start than to answer, as its launcher may first fetch it.
    pub fn start_time(&self) -> Duration {
        self.target.timeout() * if self.target.spawned() { 3 } else { 1 }
    }

    pub fn learn_mirrors(&self, tools: &[Value]) {
        let found =
            tools.iter().filter_map(|tool| Some((tool["name"].as_str()?.to_owned(), mirrors(&tool["inputSchema"]))));
        self.mirrors.write().extend(found.filter(|(_, mirrors)| !mirrors.is_empty()));
    }

    /// Starts the target's HTTP server, if it has one, and waits for it.
    pub async fn start(&self) -> Result<(), ConnectError> {
        let Some(command) = &self.target.start else { return Ok(()) };
        self.stop().await;
        // Gatevet may disrupt what it started, so it must not mistake another server for that.
        if self.accepts().await {
            return Err(ConnectError::Setup("the URL is already being served, so there is nothing to start".into()));
        }
        let env: Vec<_> = self.target.env.iter().map(|(name, value)| (name.as_str(), value.expose())).collect();
        let (process, stdin, mut stdout) = Process::server(command, &env).map_err(ConnectError::Down)?;
        tokio::spawn(async move {
            // Some servers end with their input.
            let _open = stdin;
            tokio::io::copy(&mut stdout, &mut tokio::io::sink()).await
        });
        let ended = process.ended();
        *self.started.lock() = Some(process);
        tokio::select! {
            ready = self.listening() => ready,
            how = ended => Err(ConnectError::Down(how)),
        }
    }

    async fn accepts(&self) -> bool {
        let Some(url) = &self.target.url else { return true };
        let address =
            format!("{}:{}", url.0.host_str().unwrap_or_default(), url.0.port_or_known_default().unwrap_or(80));
        timeout(self.target.timeout(), TcpStream::connect(address)).await.is_ok_and(|stream| stream.is_ok())
    }

    pub async fn listening(&self) -> Result<(), ConnectError> {
        let ready = async {
            while !self.accepts().await {
                sleep(Duration::from_millis(10)).await;
            }
        };
        let patience = self.target.timeout() * 3;
        let late = |_| ConnectError::Down(format!("nothing listens after {}", humantime::format_duration(patience)));
        timeout(patience, ready).await.map_err(late)
    }

    /// How the started server ended, if it has.
    pub async fn last_words(&self) -> Option<String> {
        let ended = self.started.lock().as_ref().map(Process::ended)?;
        timeout(Duration::from_millis(300), ended).map(Result::ok).await
    }

    pub async fn stop(&self) {
        let started = self.started.lock().take();
        if let Some(process) = started {
            process.stop().await;
        }
    }
}
