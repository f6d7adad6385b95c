//! The upstreams that the configuration names, kept in step with it.

mod link;
mod session;
mod upstream;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;
use parking_lot::Mutex;
use tokio::time::Instant;

pub(super) use self::upstream::Upstream;
use super::catalog::Catalog;
use super::config::Config;
use super::faults::Mistake;
use super::now_ms;
use crate::control::Update;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// How long a search waits for upstreams that are starting, before it answers without them.
const START_GRACE: Duration = Duration::from_secs(5);
const TENDING_PERIOD: Duration = Duration::from_millis(200);

/// Where the configuration comes from.
#[derive(Clone)]
pub(super) struct Source {
    pub path: Option<PathBuf>,
    /// The file as last read, good or not.
    text: String,
    /// The last good one.
    pub config: Config,
}

impl Source {
    pub(super) fn file(path: PathBuf) -> Result<Self, String> {
        let text = read(&path)?;
        Ok(Self { config: Config::parse(&text, &path)?, path: Some(path), text })
    }

    pub(super) fn fixed(config: Config) -> Self {
        Self { path: None, text: String::new(), config }
    }

    /// Reads the file again, and says whether there is a new configuration.
    fn refresh(&mut self) -> Option<Result<(), String>> {
        let path = self.path.as_ref()?;
        let read = read(path);
        let (Ok(text) | Err(text)) = &read;
        if *text == self.text {
            return None;
        }
        self.text = text.clone();
        Some(read.and_then(|text| Config::parse(&text, path)).map(|config| self.config = config))
    }
}

fn read(path: &Path) -> Result<String, String> {
    crate::sdk::read_text(path).map_err(|error| error.to_string())
}

pub(super) struct Fleet {
    mistake: Mistake,
    state: Mutex<State>,
    catalog: Mutex<Arc<Catalog>>,
}

struct State {
    source: Source,
    /// What `gatevet mock-control` has laid over the file.
    overlay: Option<Update>,
    upstreams: IndexMap<String, Arc<Upstream>>,
    loaded_at: i64,
    problem: Option<String>,
    grace_ends: Instant,
}

/// How the configuration stands.
pub(super) struct Reload {
    pub path: Option<PathBuf>,
    pub loaded_at: i64,
    /// Some server is still starting.
    pub is_pending: bool,
    /// Why the file as it is now was refused.
    pub problem: Option<String>,
}

impl Fleet {
    pub(super) fn start(source: Source, mistake: Mistake) -> Arc<Self> {
        let (config, grace_ends) = (source.config.clone(), Instant::now() + START_GRACE);
        let mut state =
            State { source, overlay: None, upstreams: IndexMap::new(), loaded_at: 0, problem: None, grace_ends };
        state.adopt(config, mistake);
        let fleet = Arc::new(Self { mistake, state: state.into(), catalog: Mutex::default() });
        let tended = Arc::downgrade(&fleet);
        tokio::spawn(async move {
            while let Some(()) = tended.upgrade().map(|fleet| fleet.tend()) {
                tokio::time::sleep(TENDING_PERIOD).await;
            }
        });
        fleet
    }

    fn tend(&self) {
        self.reload();
        self.enabled().into_iter().for_each(Upstream::tend);
    }

    /// Takes in the file if it has changed. A broken one changes nothing.
    pub(super) fn reload(&self) -> Reload {
        let mut state = self.state.lock();
        if let Some(refreshed) = state.source.refresh() {
            state.problem = refreshed.and_then(|()| state.apply(self.mistake)).err();
            state.problem.iter().for_each(|problem| eprintln!("The last good configuration stays: {problem}"));
        }
        let is_pending = state.upstreams.values().any(|upstream| upstream.is_starting());
        Reload {
            path: state.source.path.clone(),
            loaded_at: state.loaded_at,
            is_pending,
            problem: state.problem.clone(),
        }
    }

    pub(super) fn update(&self, update: Update) -> Result<(), String> {
        let mut state = self.state.lock();
        if update.restart {
            state.upstreams.clear();
        }
        state.overlay = Some(update).filter(|update| !update.changes.is_empty());
        state.grace_ends = Instant::now() + START_GRACE;
        state.apply(self.mistake)
    }

    /// Waits, in the first seconds after a start, until every upstream has had its first try.
    pub(super) async fn settled(&self) {
        let grace_ends = self.state.lock().grace_ends;
        for upstream in self.enabled().iter().filter(|upstream| upstream.is_starting()) {
            let _ = tokio::time::timeout_at(grace_ends, upstream.started()).await;
        }
    }

    pub(super) fn enabled(&self) -> Vec<Arc<Upstream>> {
        self.state.lock().upstreams.values().filter(|upstream| upstream.entry.enabled).cloned().collect()
    }

    pub(super) fn find(&self, key: &str) -> Option<Arc<Upstream>> {
        let upstream = self.state.lock().upstreams.get(key).cloned();
        upstream.filter(|upstream| upstream.entry.enabled || matches!(self.mistake, Mistake::StartsDisabledOnDemand))
    }

    /// Every enabled upstream's tools. It is indexed again only after a listing has changed.
    pub(super) fn catalog(&self) -> Arc<Catalog> {
        let listings: Vec<_> = self.enabled().iter().filter_map(|upstream| upstream.listing()).collect();
        let mut catalog = self.catalog.lock();
        if !catalog.is_of(&listings) {
            *catalog = Arc::new(Catalog::new(listings));
        }
        catalog.clone()
    }
}

impl State {
    fn apply(&mut self, mistake: Mistake) -> Result<(), String> {
        let config = &self.source.config;
        let config = self.overlay.as_ref().map_or_else(|| Ok(config.clone()), |overlay| overlay.merged(config))?;
        self.adopt(config, mistake);
        Ok(())
    }

    /// A server whose entry is the same keeps running. One that is dropped first finishes the calls in flight.
    fn adopt(&mut self, config: Config, mistake: Mistake) {
        let before = std::mem::take(&mut self.upstreams);
        for (key, mut entry) in config.0 {
            entry.enabled |= matches!(mistake, Mistake::EnablesAll);
            let kept = before.get(&key).filter(|upstream| upstream.entry == entry).cloned();
            self.upstreams.insert(key.clone(), kept.unwrap_or_else(|| Upstream::start(key, entry, mistake)));
        }
        self.loaded_at = now_ms().max(self.loaded_at + 1);
    }
}
