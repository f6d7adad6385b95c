//! A wiki farm with tool policies per wiki and per caller, after XWiki's MCP server.

mod catalog;
mod farm;
mod faults;
mod mistakes;
mod oidc;
mod pages;
mod server;
mod target;
mod tools;
mod visitor;

use std::sync::Arc;

use self::catalog::Catalog;
use self::farm::{Farm, MAIN_WIKI};
pub(crate) use self::faults::faults;
use self::mistakes::Mistakes;
use self::server::Server;
use crate::sdk::{self, Site};
use crate::{Error, Options};

pub(crate) async fn serve(options: Options) -> Result<(), Error> {
    let farm = Farm::load(options.config.as_deref())?;
    let mistakes = Mistakes::new(options.fault.as_deref().and_then(faults::named));
    let server = Arc::new(Server::new(farm, Catalog::load()?, mistakes));
    let site = Site { route: visitor::ROUTE, path: visitor::endpoint(MAIN_WIKI), routes: oidc::routes(server.clone()) };
    sdk::serve(&options, server.clone(), site, |origin| target::describe(&server, origin)).await
}
