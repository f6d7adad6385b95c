//! Many servers behind a few tools.
//!
//! A call passes `server` (names, schemas and `faults`) to the `gateway`, which searches the `catalog`, calls the
//! `fleet` of upstreams now or as one of the `jobs`, and keeps large `results` for paging.

mod catalog;
mod config;
mod failure;
mod faults;
mod fleet;
mod gateway;
mod jobs;
mod results;
mod server;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Value, json};

use self::config::{Config, Entry};
use self::faults::Mistake;
pub(crate) use self::faults::faults;
use self::fleet::Source;
use self::server::Server;
use crate::control::{absolute, this_program};
use crate::sdk::{self, Site};
use crate::{Error, Options};

/// What one of the gateway's tools answers: its data, or the report of a failure.
type Outcome = Result<Value, Value>;

/// The key of the shipped configuration's server that is switched off.
const DISABLED: &str = "retired";

pub(crate) async fn serve(mut options: Options) -> Result<(), Error> {
    if let (None, Some(target)) = (&options.config, &options.write_target) {
        options.config = Some(write_shipped_config(target)?);
    }
    let source = match &options.config {
        Some(path) => Source::file(absolute(path)?).map_err(Error::Usage)?,
        None => Source::fixed(shipped_config()?),
    };
    let target = describe(&source)?;
    let server = Arc::new(Server::start(source, Mistake::named(options.fault.as_deref())).await?);
    let site = Site { routes: server.routes(), ..Site::at("/mcp") };
    sdk::serve(&options, server, site, |_| target).await
}

fn bundled_upstream(enabled: bool) -> Result<Entry, Error> {
    let program = this_program()?.display().to_string();
    let command = [&program, "mock", "upstream", "--stdio", "--extra-tools", "120"];
    Ok(Entry::local(command.map(str::to_owned).into(), enabled))
}

fn shipped_config() -> Result<Config, Error> {
    Ok(Config([("upstream".into(), bundled_upstream(true)?), (DISABLED.into(), bundled_upstream(false)?)].into()))
}

/// A target file names the gateway's configuration file, so there must be one.
fn write_shipped_config(target: &Path) -> Result<PathBuf, Error> {
    let path = target.with_extension("servers.json");
    let text = format!("{:#}\n", json!(shipped_config()?));
    std::fs::write(&path, text).map_err(Error::io(format!("write {}", path.display())))?;
    Ok(path)
}

/// What `--write-target` says about this gateway.
fn describe(source: &Source) -> Result<Value, Error> {
    let mut fixtures = json!({"config_path": source.path, "added_server": bundled_upstream(true)?});
    if let Some((key, _)) = source.config.0.iter().find(|(_, entry)| !entry.enabled) {
        fixtures["disabled_server"] = key.as_str().into();
    }
    Ok(json!({"profiles": ["aggregator"], "fixtures": fixtures, "allow": {"tools": ["*"], "disruption": true}}))
}

fn now_ms() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}
