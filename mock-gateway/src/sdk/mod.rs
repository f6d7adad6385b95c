//! Serves a [`ToolServer`] on the official SDK: stateless, with JSON replies, over HTTP or stdio.

mod arguments;
mod caller;
mod config;
mod erased;
mod handler;
mod http;
mod stdio;

use std::sync::Arc;

use bytes::Bytes;
pub(crate) use rmcp::model::{CallToolResult, ErrorData, JsonObject, Tool};
use rmcp::model::{ContentBlock, ProtocolVersion};
use serde_json::{Value, json};

pub(crate) use self::arguments::InputSchema;
pub(crate) use self::caller::{Caller, Denial, TOKEN_VARIABLE};
pub(crate) use self::config::{parse_yaml, read_text};
use crate::control::{Control, Update};
use crate::{Error, Options, launch};

/// The SDK refuses the batches that 2025-03-26 requires, so that revision is not on offer.
const REVISIONS: &[ProtocolVersion] =
    &[ProtocolVersion::V_2025_06_18, ProtocolVersion::V_2025_11_25, ProtocolVersion::V_2026_07_28];

/// What a persona supplies. A fault that rewrites requests or replies wraps `tools` or `call`.
pub(crate) trait ToolServer: Send + Sync + 'static {
    type Identity: Send + Sync + 'static;

    /// Decides who is calling, once for each message.
    fn admit(&self, caller: &Caller) -> Result<Self::Identity, Denial>;

    fn about(&self, who: &Self::Identity) -> About;

    fn tools(&self, who: &Self::Identity) -> Vec<Tool>;

    fn call(&self, who: &Self::Identity, call: Call) -> impl Future<Output = Result<CallToolResult, ErrorData>> + Send;

    /// Takes in what `gatevet mock-control` asked for, before the next request is served.
    /// After an error, every request fails with it until the next update.
    fn update(&self, update: Update) -> impl Future<Output = Result<(), String>> + Send;

    /// For faults in a reply's very bytes.
    fn rewrite_bytes(&self, reply: Bytes) -> Bytes {
        reply
    }
}

/// How a server introduces itself.
pub(crate) struct About {
    pub name: String,
    pub instructions: String,
}

/// One `tools/call`.
#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub name: String,
    pub arguments: JsonObject,
}

/// Where a server is found over HTTP.
pub(crate) struct Site {
    /// The endpoint as an axum route, which may have `{captures}`.
    pub route: &'static str,
    /// The path that is announced and written to the target file.
    pub path: String,
    /// Routes beside the endpoint. Their handlers can extract a [`Caller`].
    pub routes: axum::Router,
}

impl Site {
    pub(crate) fn at(path: &'static str) -> Self {
        Self { route: path, path: path.into(), routes: axum::Router::new() }
    }
}

/// Writes the target file if one was asked for, and serves until stdin ends or the process is told to stop.
///
/// `target` gets the HTTP origin (none over stdio) and gives the persona's own keys. `format`, `url` or `command`,
/// `env` and `commands` are added here.
pub(crate) async fn serve<S: ToolServer>(
    options: &Options,
    server: Arc<S>,
    site: Site,
    target: impl FnOnce(Option<&str>) -> Value,
) -> Result<(), Error> {
    let control = Control::new(options)?;
    let write_target = |origin: Option<&str>, address: Value| {
        let mut file = json!({"format": 1});
        for part in [address, control.target_keys(options.stdio)?, target(origin)] {
            overlay(&mut file, part);
        }
        options.write_target(&file)
    };
    if options.stdio {
        write_target(None, json!({"command": stdio::command(options)?}))?;
        return until_stopped(stdio::serve(handler::Handler::new(server, control))).await;
    }
    let (listener, origin) = options.bind().await?;
    let url = format!("{origin}{}", site.path);
    write_target(Some(&origin), json!({"url": url}))?;
    launch::announce(&url)?;
    until_stopped(http::serve(listener, handler::Handler::new(server, control), site)).await
}

/// Like a JSON merge patch, but a null is a value.
fn overlay(base: &mut Value, top: Value) {
    match (base, top) {
        (Value::Object(base), Value::Object(top)) => {
            top.into_iter().for_each(|(key, value)| overlay(base.entry(key).or_insert(Value::Null), value));
        }
        (base, top) => *base = top,
    }
}

/// Returns on a signal rather than dying of it, so that a persona's children and scratch files are cleaned up.
async fn until_stopped(serving: impl Future<Output = Result<(), Error>>) -> Result<(), Error> {
    #[cfg(unix)]
    let mut terminate = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())
        .map_err(Error::io("listen for signals"))?;
    #[cfg(unix)]
    let terminated = terminate.recv();
    #[cfg(not(unix))]
    let terminated = std::future::pending::<()>();
    tokio::select! {
        result = serving => result,
        _ = terminated => Ok(()),
        _ = tokio::signal::ctrl_c() => Ok(()),
    }
}

/// A success with one text block.
pub(crate) fn text(text: impl Into<String>) -> CallToolResult {
    CallToolResult::success(vec![ContentBlock::text(text.into())])
}

/// A refusal, as an `isError` result.
pub(crate) fn failure(text: impl Into<String>) -> CallToolResult {
    CallToolResult::error(vec![ContentBlock::text(text.into())])
}
