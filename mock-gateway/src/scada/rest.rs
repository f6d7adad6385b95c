//! The gateway's REST API, served over HTTP and through `api_call`.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::extract::{Query, State};
use axum::http::{Method, StatusCode};
use axum::{Json, Router};
use bytes::Bytes;
use serde::Deserialize;
use serde_json::{Value, json};

use super::faults::Mistake;
use super::gateway::Gateway;
use super::log::Level;
use super::refusal::{Cause, Refusal, quoted};
use super::transaction::Transaction;
use crate::sdk::{Caller, Denial, JsonObject, ToolServer};

const ROOT: &str = "/data/api/v1/";
const MOST_SCHEDULES: usize = 100;

pub(super) struct Request<'a> {
    pub method: &'a str,
    pub path: &'a str,
    pub query: &'a JsonObject,
    pub body: Value,
}

pub(super) fn routes(gateway: Arc<Gateway>) -> Router {
    Router::new().route(&format!("{ROOT}{{*path}}"), axum::routing::any(over_http)).with_state(gateway)
}

async fn over_http(
    State(gateway): State<Arc<Gateway>>,
    caller: Caller,
    method: Method,
    Query(query): Query<JsonObject>,
    body: Bytes,
) -> Result<(StatusCode, Json<Value>), Denial> {
    let key = gateway.admit(&caller)?;
    let body = serde_json::from_slice(&body).unwrap_or_default();
    let request = Request { method: method.as_str(), path: &caller.path, query: &query, body };
    Ok(match gateway.transact(&key, method != Method::GET, |transaction| answer(transaction, request)) {
        Ok(body) => (StatusCode::OK, Json(body)),
        Err(Refusal { cause, message, remedy }) => {
            let status = match cause {
                Cause::InvalidArguments => StatusCode::BAD_REQUEST,
                Cause::Forbidden => StatusCode::FORBIDDEN,
                Cause::NotFound | Cause::UnknownTool => StatusCode::NOT_FOUND,
                Cause::Conflict => StatusCode::CONFLICT,
            };
            (status, Json(json!({"message": message, "remedy": remedy})))
        }
    })
}

pub(super) fn answer(tx: &mut Transaction, request: Request) -> Result<Value, Refusal> {
    let route = request.path.strip_prefix(ROOT).unwrap_or_default();
    tx.check_resource_scope(&format!("{}/{route}", if route == "settings" { "config" } else { "api" }))?;
    match (request.method, route, route.strip_prefix("reports/schedules/")) {
        ("GET", "gateway-info", _) => Ok(json!({"name": tx.setup.config.name, "version": env!("CARGO_PKG_VERSION")})),
        ("GET", "backup", _) => tx.check_resource_scope("*").map(|()| tx.plant.backup()),
        ("GET", "settings", _) => Ok(settings(tx)),
        ("PUT", "settings", _) => save_settings(tx, request.body),
        ("GET", "reports/schedules", _) => Ok(schedules(tx, request.query)),
        ("PUT", _, Some(name)) if request.body.is_object() => save_schedule(tx, name, request.body),
        _ => Err(no_route(tx, &request)),
    }
}

fn no_route(tx: &Transaction, Request { method, path, query, .. }: &Request) -> Refusal {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let query: String = query.iter().map(|(name, value)| format!("\n{name}={}", text(value))).collect();
    tx.log(Level::Info, "gateway.Rest", &format!("No route for {method} {path}{query}"));
    let remedy = format!(
        "Use one of these under {ROOT}: GET gateway-info, GET backup, GET or PUT settings, GET reports/schedules, \
         PUT reports/schedules/NAME with an object."
    );
    Cause::NotFound.refusal(format!("There is no {method} {}.", quoted(path)), remedy)
}

fn version(tx: &Transaction) -> String {
    let restarts = if tx.makes(Mistake::SettingsVersionOutlivesRestart) { 0 } else { tx.setup.restarts };
    format!("{}.{restarts}.{}", tx.gateway.started, tx.plant.settings_saves)
}

fn settings(tx: &Transaction) -> Value {
    json!({"version": version(tx), "settings": tx.plant.settings})
}

fn save_settings(tx: &mut Transaction, body: Value) -> Result<Value, Refusal> {
    #[derive(Deserialize)]
    struct Save {
        version: String,
        settings: JsonObject,
    }
    let remedy = "GET the settings, change them, and PUT them back with the version that came with them.";
    let save = Save::deserialize(body)
        .map_err(|_| Cause::InvalidArguments.refusal("The body needs a version and an object of settings.", remedy))?;
    if save.version != version(tx) && !tx.makes(Mistake::SettingsLastSaveWins) {
        return Cause::Conflict.refuse("The settings were saved or reloaded since this version was read.", remedy);
    }
    let plant = tx.plant_mut()?;
    plant.settings = Arc::new(save.settings);
    plant.settings_saves += 1;
    Ok(settings(tx))
}

fn schedules(tx: &Transaction, query: &JsonObject) -> Value {
    let search = query.get("search").and_then(Value::as_str).unwrap_or_default();
    json!({"items": tx.plant.schedules.iter().filter(|(name, _)| name.contains(search)).collect::<BTreeMap<_, _>>()})
}

fn save_schedule(tx: &mut Transaction, name: &str, schedule: Value) -> Result<Value, Refusal> {
    if tx.plant.schedules.len() >= MOST_SCHEDULES && !tx.plant.schedules.contains_key(name) {
        return Cause::Conflict
            .refuse(format!("There are {MOST_SCHEDULES} schedules already."), "Replace one instead.");
    }
    tx.plant_mut()?.schedules.insert(name.into(), Arc::new(schedule));
    Ok(json!({"saved": name}))
}
