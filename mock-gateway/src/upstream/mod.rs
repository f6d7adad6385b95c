//! A plain server with every revision, transport and capability, written on raw JSON so that it controls every byte.
//!
//! A transport hands each line or POST to [`server`], which picks the revision and runs one of the [`methods`].
//! Tools come in sets; see [`toolset`].

mod basics;
mod config;
mod contract;
mod extra;
mod faults;
mod library;
mod methods;
mod mirror;
mod rare;
mod request;
mod revision;
mod rpc;
mod server;
mod session;
mod toolset;
mod transport;

use std::path::PathBuf;
use std::sync::Arc;

use axum::Router;
use axum::serve::ListenerExt;
use serde_json::json;
use tokio::sync::watch;

use self::basics::Basics;
use self::config::{Config, Transport};
use self::server::Server;
use self::toolset::{Catalog, ToolSet};
pub(crate) use self::transport::{decode_header, has_local_origin};
use crate::control::{absolute, this_program};
use crate::{Error, Fault, Options, launch};

pub(crate) fn faults() -> Vec<Fault> {
    [faults::faults(), contract::faults(), rare::faults()].concat()
}

fn server(config: Config, fault: Option<&str>) -> Arc<Server> {
    let note = watch::Sender::new("Nothing yet.".to_owned());
    let basics: Box<dyn ToolSet> = Box::new(Basics { note: note.clone() });
    let sets = [
        Some(mirror::tool_set()),
        Some(basics),
        Some(contract::tool_set(fault)),
        rare::tool_set(fault),
        Some(extra::tool_set(config.extra_tools)),
    ];
    let catalog = Catalog::new(sets.into_iter().flatten().collect());
    Arc::new(Server { config, catalog, note, mistake: fault.and_then(faults::mistake) })
}

/// The clean server, at `/mcp`, for another persona to run in its own process.
pub(crate) fn router(origin: &str) -> Router {
    transport::router(server(Config::default(), None), origin, &transport::secret())
}

pub(crate) async fn serve(options: Options) -> Result<(), Error> {
    let config = options.config.as_deref().map(Config::read).transpose()?.unwrap_or_default();
    let config = config.with_extra_tools(options.extra_tools.into());
    let server = server(config.clone(), options.fault.as_deref());
    let mut target = json!({"format": 1, "allow": {"writes": true, "tools": ["*"], "disruption": true}});
    if options.stdio {
        target["command"] = json!(stdio_command(&options)?);
        options.write_target(&target)?;
        return transport::stdio::serve(server).await.map_err(Error::io("serve stdio"));
    }
    let (listener, origin) = options.bind().await?;
    let token = config.token.unwrap_or_else(transport::secret);
    let (printed, targeted) = match config.transport {
        Transport::Http => (transport::OPEN_PATH, transport::PROTECTED_PATH),
        Transport::Sse => (transport::SSE_PATH, transport::SSE_PATH),
    };
    target["url"] = format!("{origin}{targeted}").into();
    target["identities"] = json!({"caller": {"bearer": token}});
    options.write_target(&target)?;
    launch::announce(&format!("{origin}{printed}"))?;
    // Without it a reply only waits longer.
    let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
    axum::serve(listener, transport::router(server, &origin, &token)).await.map_err(Error::io("serve HTTP"))
}

fn stdio_command(options: &Options) -> Result<Vec<PathBuf>, Error> {
    let mut command = vec![this_program()?, "mock".into(), "upstream".into(), "--stdio".into()];
    if let Some(config) = &options.config {
        command.extend(["--config".into(), absolute(config)?]);
    }
    if options.extra_tools > 0 {
        command.extend(["--extra-tools".into(), options.extra_tools.to_string().into()]);
    }
    command.extend(options.fault.iter().flat_map(|fault| ["--fault".into(), fault.into()]));
    Ok(command)
}
