//! An industrial gateway: tags, a historian, a database, projects that inherit, and API keys.
//!
//! A call passes `access` (who), `interface` (names and schemas) and `transaction` (gates, dry runs, rollback) on its
//! way to one of the `tools`, which work on the `plant`.

mod access;
mod config;
mod faults;
mod gateway;
mod interface;
mod log;
mod plant;
mod refusal;
mod rest;
mod target;
mod tools;
mod transaction;

use std::sync::Arc;

pub(crate) use self::faults::faults;
use self::faults::{Faults, Mistake};
use self::gateway::Gateway;
use crate::sdk::{self, Site};
use crate::{Error, Options};

const ENDPOINT: &str = "/mcp";

pub(crate) async fn serve(options: Options) -> Result<(), Error> {
    let faults = Faults::named(options.fault.as_deref());
    let gateway = Arc::new(Gateway::new(config::read(options.config.as_deref())?, faults).map_err(|problem| {
        let file = options.config.as_ref().map(|file| format!("{}: ", file.display()));
        Error::Usage(file.unwrap_or_default() + &problem)
    })?);
    let mut routes = rest::routes(gateway.clone());
    if faults.has(Mistake::GetOpensStream) {
        routes = routes.route(ENDPOINT, axum::routing::get(faults::event_stream));
    }
    let target = target::describe(&gateway.setup(), options.stdio)?;
    sdk::serve(&options, gateway, Site { routes, ..Site::at(ENDPOINT) }, |_| target).await
}
