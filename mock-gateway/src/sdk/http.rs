//! Streamable HTTP, with no sessions.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::Response;
use axum::routing::any;
use axum::serve::ListenerExt;
use rmcp::model::ProtocolVersion;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::net::TcpListener;

use super::erased::AnyServer;
use super::handler::Handler;
use super::{Caller, Denial, REVISIONS, Site};
use crate::Error;

struct Endpoint {
    server: Arc<dyn AnyServer>,
    sdk: StreamableHttpService<Handler, NeverSessionManager>,
}

pub(super) async fn serve(listener: TcpListener, handler: Handler, site: Site) -> Result<(), Error> {
    let config = StreamableHttpServerConfig::default().with_legacy_session_mode(false).with_json_response(true);
    let shared = handler.clone();
    let sdk = StreamableHttpService::new(move || Ok(shared.clone()), Arc::default(), config);
    let endpoint = Arc::new(Endpoint { server: handler.server.clone(), sdk });
    let app = site.routes.route(site.route, any(answer).with_state(endpoint));
    let app = app.layer(middleware::from_fn_with_state(handler, front_door));
    // Without it a reply only waits longer.
    let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
    axum::serve(listener, app.into_make_service_with_connect_info::<SocketAddr>())
        .await
        .map_err(Error::io("serve HTTP"))
}

/// What every route is behind.
async fn front_door(State(handler): State<Handler>, request: Request, next: Next) -> Result<Response, Denial> {
    if !request.headers().get_all(header::ORIGIN).iter().all(|origin| origin.to_str().is_ok_and(is_local)) {
        return Err(Denial::new(StatusCode::FORBIDDEN, "Only pages from this machine may call the gateway."));
    }
    handler.catch_up().await.map_err(|error| Denial::new(StatusCode::SERVICE_UNAVAILABLE, error))?;
    Ok(next.run(request).await)
}

fn is_local(origin: &str) -> bool {
    url::Url::parse(origin).is_ok_and(|url| matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")))
}

async fn answer(
    State(endpoint): State<Arc<Endpoint>>,
    caller: Caller,
    mut request: Request,
) -> Result<Response, Denial> {
    request.extensions_mut().insert(Arc::clone(&endpoint.server).admit(&caller)?);
    check_revision(&caller)?;
    let (head, body) = endpoint.sdk.handle(request).await.into_parts();
    let body = axum::body::to_bytes(Body::new(body), usize::MAX).await.unwrap_or_default();
    Ok(Response::from_parts(head, endpoint.server.rewrite_bytes(body).into()))
}

/// With no session to remember the handshake, the SDK would serve every older revision that it has heard of.
fn check_revision(caller: &Caller) -> Result<(), Denial> {
    let asked = caller.header("mcp-protocol-version");
    let mut older = ProtocolVersion::KNOWN_VERSIONS.iter().take_while(|known| !REVISIONS.contains(known));
    match older.find(|known| Some(known.as_str()) == asked) {
        Some(old) => Err(Denial::new(StatusCode::BAD_REQUEST, format!("Revision {old} is not supported."))),
        None => Ok(()),
    }
}
