//! Tools that report what they received and answer what they are told to, for the `relay` and `aggregator` profiles.
//!
//! Both travel as base64, which no gateway alters. So a change on the way in cannot pass for one on the way out.

mod definitions;
mod framing;

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use futures::FutureExt;
use futures::future::BoxFuture;
use indexmap::{IndexMap, IndexSet};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::sync::watch;

use self::definitions::{CATALOG, ECHO, REPLY};
use self::framing::Framing;
use super::rpc::{Reply, RpcError};
use super::toolset::{Call, ToolSet, failure, structured, text};

const LONGEST_DELAY: Duration = Duration::from_secs(60);
const MOST_PROGRESS: u64 = 100;
const MOST_FILL_BYTES: usize = 8 << 20;
const TICKETS_KEPT: usize = 1024;
const LONGEST_TICKET: usize = 256;

/// How `mirror_reply` is to answer.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Script {
    result: Option<Map<String, Value>>,
    error: Option<ScriptedError>,
    /// A text and a count, for one more block: a large result from a small request.
    fill: Option<(String, usize)>,
    progress: u64,
    delay_ms: u64,
    framing: Option<Framing>,
    ticket: Option<String>,
    /// The tickets of calls that are to stop waiting, so that a rule need not rely on timing.
    release: Vec<String>,
    /// Ends the process with no answer.
    exit: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ScriptedError {
    code: i64,
    message: String,
    data: Option<Value>,
}

struct Mirror {
    instance: String,
    released: watch::Sender<IndexSet<String>>,
    /// What became of the latest calls that had a ticket.
    fates: Mutex<IndexMap<String, &'static str>>,
}

pub(super) fn tool_set() -> Box<dyn ToolSet> {
    let instance = format!("{:016x}", rand::random::<u64>());
    Box::new(Mirror { instance, released: watch::Sender::default(), fates: Mutex::default() })
}

impl ToolSet for Mirror {
    fn definitions(&self) -> Vec<Value> {
        definitions::all()
    }

    fn call<'a>(&'a self, call: &'a Call<'a>) -> BoxFuture<'a, Reply> {
        async move {
            match call.name {
                ECHO => Ok(echo(call, &self.instance)),
                REPLY => self.reply(call).await,
                CATALOG => Ok(catalog(call)),
                _ => Ok(self.status(call)),
            }
        }
        .boxed()
    }
}

impl Mirror {
    async fn reply(&self, call: &Call<'_>) -> Reply {
        let script = match Script::decode(call.arguments["base64"].as_str()) {
            Ok(script) => script,
            Err(problem) => return Ok(failure(format!("`base64` must encode a script as JSON: {problem}."))),
        };
        if script.exit {
            // Whoever speaks to it over stdio started it, and can again.
            if call.request.delivery.headers.is_none() {
                std::process::exit(1);
            }
            return Ok(failure("Only a server on stdio exits when asked. Start it with --stdio."));
        }
        script.release.into_iter().for_each(|ticket| self.release(ticket));
        let mut running = script.ticket.as_deref().map(|ticket| self.begin(ticket));
        if let Some(framing) = script.framing {
            call.request.frame_with(move |message| framing.frame(message));
        }
        for done in 1..=script.progress {
            call.request.progress(done, script.progress).await;
        }
        if script.delay_ms > 0 {
            let mut released = self.released.subscribe();
            let release = released.wait_for(|all| script.ticket.as_ref().is_some_and(|own| all.contains(own)));
            let _ = tokio::time::timeout(Duration::from_millis(script.delay_ms), release).await;
        }
        if let Some(running) = &mut running {
            running.fate = "answered";
        }
        if let Some(ScriptedError { code, message, data }) = script.error {
            return Err(RpcError { code, message, data });
        }
        let mut result = script.result.map_or_else(|| text("Nothing was asked for."), Value::Object);
        if let (Some((filler, count)), Some(blocks)) = (script.fill, result["content"].as_array_mut()) {
            blocks.push(json!({"type": "text", "text": filler.repeat(count)}));
        }
        Ok(result)
    }

    fn release(&self, ticket: String) {
        self.released.send_modify(|released| {
            if released.insert(ticket) && released.len() > TICKETS_KEPT {
                released.shift_remove_index(0);
            }
        });
    }

    fn begin<'a>(&'a self, ticket: &'a str) -> Running<'a> {
        self.record(ticket, "running");
        Running { mirror: self, ticket, fate: "cancelled" }
    }

    fn record(&self, ticket: &str, fate: &'static str) {
        let mut fates = self.fates.lock();
        fates.insert(ticket.to_owned(), fate);
        if fates.len() > TICKETS_KEPT {
            fates.shift_remove_index(0);
        }
    }

    fn status(&self, call: &Call) -> Value {
        let fate = call.arguments["ticket"].as_str().and_then(|ticket| self.fates.lock().get(ticket).copied());
        structured(json!({"state": fate.unwrap_or("unknown")}))
    }
}

/// Records a call's fate when it ends. A cancelled call is simply dropped.
struct Running<'a> {
    mirror: &'a Mirror,
    ticket: &'a str,
    fate: &'static str,
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.mirror.record(self.ticket, self.fate);
    }
}

impl Script {
    fn decode(base64: Option<&str>) -> Result<Self, String> {
        let Some(base64) = base64 else { return Ok(Self::default()) };
        let json = BASE64_STANDARD.decode(base64).map_err(|_| "it is not base64")?;
        let script: Self = serde_json::from_slice(&json).map_err(|error| error.to_string())?;
        let fill = script.fill.as_ref().map_or(0, |(filler, count)| filler.len().saturating_mul(*count));
        let is_within_limits = fill <= MOST_FILL_BYTES
            && script.progress <= MOST_PROGRESS
            && Duration::from_millis(script.delay_ms) <= LONGEST_DELAY
            && script.release.len() <= TICKETS_KEPT
            && script.release.iter().chain(&script.ticket).all(|ticket| ticket.len() <= LONGEST_TICKET);
        is_within_limits.then_some(script).ok_or_else(|| {
            format!(
                "the limits are {MOST_FILL_BYTES} bytes of fill, {MOST_PROGRESS} steps, {LONGEST_DELAY:?}, \
                 and {TICKETS_KEPT} tickets of {LONGEST_TICKET} bytes"
            )
        })
    }
}

fn echo(call: &Call, instance: &str) -> Value {
    let delivery = &call.request.delivery;
    let headers = delivery.headers.as_ref().map(|headers| {
        let joined = |name| {
            let values = headers.get_all(name).iter().map(|value| String::from_utf8_lossy(value.as_bytes()));
            values.collect::<Vec<_>>().join(", ")
        };
        headers.keys().map(|name| (name.to_string(), joined(name).into())).collect::<Map<_, _>>()
    });
    let mut seen = json!({
        "arguments": call.arguments, "request": BASE64_STANDARD.encode(&delivery.bytes),
        "revision": call.request.revision, "instance": instance,
    });
    if let Some(headers) = headers {
        seen["headers"] = headers.into();
    }
    structured(seen)
}

fn catalog(call: &Call) -> Value {
    let tools = call.catalog.definitions();
    let wanted = &call.arguments["definitions"];
    if wanted.is_null() {
        let names: Vec<&Value> = tools.iter().map(|tool| &tool["name"]).collect();
        return structured(json!({"names": names, "bytes": json!(tools).to_string().len()}));
    }
    let is_wanted = |name: &Value| wanted == name || wanted.as_array().is_some_and(|names| names.contains(name));
    let definitions: Value = tools.iter().filter(|tool| is_wanted(&tool["name"])).cloned().collect();
    structured(json!({"definitions": BASE64_STANDARD.encode(definitions.to_string())}))
}
