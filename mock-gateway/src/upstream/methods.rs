//! The methods of each revision.

use serde_json::{Value, json};

use super::library::{self, NOTE_URI};
use super::request::{LOG_LEVELS, Request};
use super::rpc::{self, Reply, RpcError};
use super::server::Server;

const INSTRUCTIONS: &str =
    "A reference server for testing MCP clients and gateways. It touches nothing outside itself.";

impl Server {
    pub(super) async fn dispatch(&self, request: &Request) -> Reply {
        let (method, modern) = (request.method.as_str(), request.revision.is_modern());
        let mut result = match (method, modern) {
            ("initialize", false) => initialize(request),
            ("ping", false) => Ok(json!({})),
            ("logging/setLevel", false) => set_level(request),
            ("resources/subscribe" | "resources/unsubscribe", false) => subscribe(request),
            ("server/discover", true) => Ok(self.discover()),
            ("subscriptions/listen", true) => self.listen(request).await,
            ("tools/list", _) => self.page(request, "tools", self.catalog.definitions()),
            ("tools/call", _) => self.catalog.call(request).await,
            ("resources/list", _) => self.page(request, "resources", &library::resources()),
            ("resources/templates/list", _) => self.page(request, "resourceTemplates", &library::templates()),
            ("resources/read", _) => library::read(request, &self.note.borrow()),
            ("prompts/list", _) => self.page(request, "prompts", &library::prompts()),
            ("prompts/get", _) => library::prompt(request),
            ("completion/complete", _) => library::complete(request),
            _ => Err(RpcError::new(rpc::METHOD_NOT_FOUND, "This revision has no such method.")),
        }?;
        if modern {
            let mut additions = json!({"resultType": "complete", "_meta": {rpc::SERVER_KEY: identity()}});
            if method.ends_with("/list") || matches!(method, "server/discover" | "resources/read") {
                additions["ttlMs"] = 0.into();
                additions["cacheScope"] = "private".into();
            }
            json_patch::merge(&mut result, &additions);
        }
        Ok(result)
    }

    fn discover(&self) -> Value {
        json!({"supportedVersions": self.config.revisions, "capabilities": capabilities(), "instructions": INSTRUCTIONS})
    }

    fn page(&self, request: &Request, key: &str, entries: &[Value]) -> Reply {
        let start = match request.params.get("cursor") {
            None => 0,
            Some(cursor) => cursor
                .as_str()
                .and_then(|cursor| cursor.strip_prefix("after-")?.parse().ok())
                .filter(|&start| start < entries.len())
                .ok_or_else(|| RpcError::params("That cursor is not from this server. List again without one."))?,
        };
        let end = entries.len().min(start.saturating_add(self.config.page_size.get()));
        let mut result = json!({key: entries[start..end]});
        if end < entries.len() {
            result["nextCursor"] = format!("after-{end}").into();
        }
        Ok(result)
    }

    /// The lists never change, so only the note has anything to report.
    async fn listen(&self, request: &Request) -> Reply {
        let asked = request.params["notifications"].as_object();
        let mut accepted = asked.cloned().ok_or_else(|| RpcError::params("`notifications` is a required object."))?;
        accepted.retain(|kind, value| match kind.as_str() {
            "toolsListChanged" | "promptsListChanged" | "resourcesListChanged" => value == true,
            "resourceSubscriptions" => value.as_array().is_some_and(|uris| uris.iter().all(Value::is_string)),
            _ => false,
        });
        let uris = accepted.get("resourceSubscriptions").and_then(Value::as_array);
        let wants_note = uris.is_some_and(|uris| uris.contains(&NOTE_URI.into()));
        let (meta, mut note) = (json!({rpc::SUBSCRIPTION_KEY: request.id}), self.note.subscribe());
        let acknowledged = json!({"_meta": meta, "notifications": accepted});
        request.notify("notifications/subscriptions/acknowledged", acknowledged).await;
        while note.changed().await.is_ok() {
            if wants_note {
                request.notify("notifications/resources/updated", json!({"_meta": meta, "uri": NOTE_URI})).await;
            }
        }
        Ok(json!({"_meta": meta}))
    }
}

fn identity() -> Value {
    json!({"name": "gatevet-upstream", "version": env!("CARGO_PKG_VERSION")})
}

fn capabilities() -> Value {
    json!({
        "tools": {"listChanged": true},
        "prompts": {"listChanged": true},
        "resources": {"listChanged": true, "subscribe": true},
        "completions": {},
        "logging": {},
    })
}

fn initialize(request: &Request) -> Reply {
    request.text("protocolVersion")?;
    if !request.params["capabilities"].is_object() || !request.params["clientInfo"].is_object() {
        return Err(RpcError::params("`capabilities` and `clientInfo` are required objects."));
    }
    request.delivery.session.state.lock().revision = Some(request.revision);
    Ok(json!({
        "protocolVersion": request.revision,
        "capabilities": capabilities(),
        "serverInfo": identity(),
        "instructions": INSTRUCTIONS,
    }))
}

fn set_level(request: &Request) -> Reply {
    let level = LOG_LEVELS.iter().position(|known| request.params["level"] == *known);
    let level = level.ok_or_else(|| RpcError::params(format!("`level` is one of {}.", LOG_LEVELS.join(", "))))?;
    request.delivery.session.state.lock().log_level = Some(level);
    Ok(json!({}))
}

fn subscribe(request: &Request) -> Reply {
    if request.text("uri")? == NOTE_URI {
        request.delivery.session.state.lock().watches_note = request.method == "resources/subscribe";
    }
    Ok(json!({}))
}
