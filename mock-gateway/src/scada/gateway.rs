//! The running gateway: its state, its logins and its restarts.

use std::net::IpAddr;
use std::sync::Arc;

use axum::http::StatusCode;
use bytes::Bytes;
use parking_lot::{Mutex, RwLock};

use super::access::{Failures, Key, Keyring};
use super::config::Config;
use super::faults::{self, Faults, Mistake};
use super::interface::Catalog;
use super::log::{Level, Log};
use super::plant::{Database, Plant};
use super::refusal::Refusal;
use super::transaction::Transaction;
use crate::control::Update;
use crate::sdk::{About, Call, CallToolResult, Caller, Denial, ErrorData, Tool, ToolServer};

pub(super) struct Gateway {
    pub faults: Faults,
    pub log: Mutex<Log>,
    pub database: Database,
    /// When the tags were scanned, in milliseconds since 1970.
    pub started: i64,
    /// What `configure` changes, and undoing goes back to.
    as_read: Config,
    setup: RwLock<Arc<Setup>>,
    plant: RwLock<Arc<Plant>>,
    writer: Mutex<()>,
    failures: Mutex<Failures>,
}

/// What follows from the configuration.
pub(super) struct Setup {
    pub config: Config,
    pub catalog: Arc<Catalog>,
    pub keys: Arc<Keyring>,
    /// How often the module has restarted.
    pub restarts: u64,
}

impl Gateway {
    pub(super) fn new(config: Config, faults: Faults) -> Result<Self, String> {
        let catalog = Arc::new(Catalog::new(&config, faults)?);
        let keys = Arc::new(Keyring::load(&config, &catalog, faults)?);
        let setup = Arc::new(Setup { config: config.clone(), catalog, keys, restarts: 0 });
        let gateway = Self {
            faults,
            log: Log::new(faults).into(),
            database: Database::new(&config.database).map_err(|error| format!("database: {error}"))?,
            started: jiff::Timestamp::now().as_millisecond(),
            setup: setup.clone().into(),
            plant: Arc::new(Plant::new(&config)?).into(),
            writer: Mutex::default(),
            failures: Mutex::default(),
            as_read: config,
        };
        gateway.hide_secrets(&setup.config);
        setup.config.log.iter().for_each(|line| gateway.log.lock().write(line.level, &line.logger, &line.message));
        gateway.log_start(&setup);
        Ok(gateway)
    }

    pub(super) fn setup(&self) -> Arc<Setup> {
        self.setup.read().clone()
    }

    /// Runs `work` on a snapshot of the plant. Writers take turns, and leave their snapshot as the new plant.
    pub(super) fn transact<T>(
        &self,
        key: &Key,
        writes: bool,
        work: impl FnOnce(&mut Transaction) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let _turn = writes.then(|| self.writer.lock());
        let setup = self.setup();
        let snapshot = self.plant.read().clone();
        let mut transaction = Transaction::new(self, &setup, key, snapshot);
        let outcome = work(&mut transaction);
        if writes {
            *self.plant.write() = transaction.plant;
        }
        outcome
    }

    fn hide_secrets(&self, config: &Config) {
        let tokens = config.keys.values().map(|key| key.token.clone());
        self.log.lock().hide(tokens.chain([config.gateway_api_key.clone()]));
    }

    fn log_start(&self, setup: &Setup) {
        let mut log = self.log.lock();
        log.write(Level::Info, "mcp.Module", &format!("Started with {} tools", setup.catalog.iter().count()));
        setup.keys.warnings.iter().for_each(|warning| log.write(Level::Warn, "mcp.Keys", warning));
    }

    fn admit_peer(&self, setup: &Setup, caller: &Caller, socket: IpAddr) -> Result<Arc<Key>, Denial> {
        let peer_unless = |mistake| faults::claimed_peer(caller).filter(|_| self.faults.has(mistake)).unwrap_or(socket);
        if setup.config.localhost_only && !peer_unless(Mistake::LocalhostByForwardedFor).is_loopback() {
            return Err(Denial::new(StatusCode::FORBIDDEN, "This gateway serves only its own machine."));
        }
        let peer = peer_unless(Mistake::BackoffByForwardedFor);
        let mut failures = self.failures.lock();
        failures.check(peer, setup.config.login_backoff)?;
        let key = setup.key_of(caller);
        if caller.headers.contains_key("authorization") {
            failures.record(peer, key.is_ok());
        }
        key
    }
}

impl Setup {
    fn key_of(&self, caller: &Caller) -> Result<Arc<Key>, Denial> {
        let is_local = caller.peer.is_none() && caller.headers.is_empty();
        let token = caller.credentials("Bearer");
        let fits =
            |key: &&Arc<Key>| if is_local { key.name == self.config.local_key } else { Some(&*key.token) == token };
        let denial = || Denial::unauthorized("Bearer realm=\"scada\"", "Send an enabled API key as a bearer token.");
        self.keys.enabled.iter().find(fits).cloned().ok_or_else(denial)
    }
}

impl ToolServer for Gateway {
    type Identity = Arc<Key>;

    fn admit(&self, caller: &Caller) -> Result<Arc<Key>, Denial> {
        let setup = self.setup();
        caller.peer.map_or_else(|| setup.key_of(caller), |socket| self.admit_peer(&setup, caller, socket))
    }

    fn about(&self, _: &Arc<Key>) -> About {
        let Config { name, dialect, .. } = &self.setup().config;
        let instructions = "Reads and changes an industrial gateway. Rehearse every change with `dryRun` first.";
        About { name: format!("gatevet-scada ({name})"), instructions: dialect.translate(instructions) }
    }

    fn tools(&self, key: &Arc<Key>) -> Vec<Tool> {
        self.setup().catalog.of(key).map(|tool| tool.definition.clone()).collect()
    }

    async fn call(&self, key: &Arc<Key>, call: Call) -> Result<CallToolResult, ErrorData> {
        let setup = self.setup();
        let tool = setup
            .catalog
            .find(key, &call.name)
            .map_err(|refusal| ErrorData::invalid_params(refusal.to_string(), None))?;
        let waits = faults::waits_for_a_match(self.faults, tool, &call.arguments);
        let other_form = faults::refuses_in_other_form(self.faults, tool, &call.arguments);
        let outcome =
            self.transact(key, tool.spec.effect.changes(), |transaction| transaction.call(tool, call.arguments));
        if waits {
            tokio::time::sleep(faults::LOG_WAIT).await;
        }
        setup.catalog.reply(outcome, other_form)
    }

    async fn update(&self, update: Update) -> Result<(), String> {
        let (before, config) = (self.setup(), update.merged(&self.as_read)?);
        let reloads = update.restart || self.faults.has(Mistake::EndpointsLoadAtOnce);
        let catalog = if reloads { Arc::new(Catalog::new(&config, self.faults)?) } else { before.catalog.clone() };
        let keys = match self.faults.has(Mistake::ProfileCached) && !update.restart {
            true => before.keys.clone(),
            false => Arc::new(Keyring::load(&config, &catalog, self.faults)?),
        };
        let setup = Arc::new(Setup { config, catalog, keys, restarts: before.restarts + u64::from(update.restart) });
        self.hide_secrets(&setup.config);
        if update.restart {
            self.log_start(&setup);
        }
        *self.failures.lock() = Failures::default();
        *self.setup.write() = setup;
        Ok(())
    }

    fn rewrite_bytes(&self, reply: Bytes) -> Bytes {
        if self.faults.has(Mistake::NonFiniteBare) { faults::unquote_marked(&reply) } else { reply }
    }
}
