//! A proxy that changes nothing it passes on. A front (stdio or HTTP) faces the client and a back faces the upstream.
//! Messages travel as their own bytes; only a fault parses and prints one.

mod back;
mod exchange;
mod faults;
mod front;
mod json;
mod lines;
mod routing;

use axum::serve::ListenerExt;
use serde_json::json;
use tokio::net::TcpListener;
use url::Url;

use self::back::{Bridge, Upstream};
pub(crate) use self::back::{Process, Remote, Serves};
pub(crate) use self::exchange::{Reply, Request, SESSION};
use self::faults::Spoiler;
pub(crate) use self::faults::{edits, faults};
pub(crate) use self::routing::ClientHeaders;
use crate::control::this_program;
use crate::{Error, Options, launch, upstream};

struct Relay {
    upstream: Upstream,
    spoiler: Spoiler,
}

impl Relay {
    async fn exchange(&self, request: Request) -> Reply {
        self.spoiler.around(request, |request| self.upstream.exchange(request)).await
    }
}

pub(crate) async fn serve(options: Options) -> Result<(), Error> {
    if options.config.is_some() {
        return Err(Error::Usage(
            "the relay takes no --config; give its upstream a URL, or a command after `--`".into(),
        ));
    }
    let spoiler = Spoiler::new(options.fault.as_deref());
    let command = &options.upstream_command;
    let cannot_start = || Error::io(format!("start `{}`", command.join(" ")));
    if options.stdio {
        options.write_target(&json!({"format": 1, "command": own_command(&options)?, "profiles": ["relay"]}))?;
    }
    let upstream = match &options.upstream_url {
        Some(url) => Upstream::Remote(Remote::new(url.clone())?.making(spoiler.mistake)),
        None if command.is_empty() => {
            Upstream::Remote(Remote::new(own_upstream(&options).await?)?.making(spoiler.mistake))
        }
        None if options.stdio => return front::stdio::pipe(command, spoiler.mistake).await.map_err(cannot_start()),
        None => Upstream::Bridge(Bridge::start(command.clone()).map_err(cannot_start())?),
    };
    let relay = Relay { upstream, spoiler };
    if options.stdio {
        return front::stdio::serve(relay).await.map_err(Error::io("serve stdio"));
    }
    let (listener, origin) = options.bind().await?;
    let url = format!("{origin}{}", front::http::PATH);
    options.write_target(&json!({"format": 1, "url": url, "profiles": ["relay"]}))?;
    launch::announce(&url)?;
    serve_http(listener, front::http::router(relay)).await
}

/// The command that serves what these options do.
fn own_command(options: &Options) -> Result<Vec<String>, Error> {
    let mut command = vec![this_program()?.display().to_string(), "mock".into(), "relay".into(), "--stdio".into()];
    command.extend(options.fault.iter().flat_map(|fault| ["--fault".into(), fault.clone()]));
    command.extend(options.upstream_url.iter().map(Url::to_string));
    if !options.upstream_command.is_empty() {
        command.extend([&["--".into()], options.upstream_command.as_slice()].concat());
    }
    Ok(command)
}

async fn serve_http(listener: TcpListener, router: axum::Router) -> Result<(), Error> {
    let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
    axum::serve(listener, router).await.map_err(Error::io("serve HTTP"))
}

/// Serves the `upstream` persona within this process, so that it cannot outlive the relay.
async fn own_upstream(options: &Options) -> Result<Url, Error> {
    let (listener, origin) = Options { port: 0, ..options.clone() }.bind().await?;
    tokio::spawn(serve_http(listener, upstream::router(&origin)));
    format!("{origin}/mcp").parse().map_err(std::io::Error::other).map_err(Error::io("address the upstream"))
}
