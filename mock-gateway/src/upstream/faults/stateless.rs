//! Mistakes that only a revision without a handshake knows.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde_json::{Value, json};

use super::{Faulty, Mistake, edits, edits_result, fault, patches, precedes_call, refuses};
use crate::upstream::revision::Revision;
use crate::upstream::rpc::{self, CAPABILITIES_KEY, INVALID_PARAMS, INVALID_REQUEST, VERSION_KEY};

pub(super) fn all() -> Vec<Faulty> {
    [in_requests(), in_results()].into_iter().flatten().collect()
}

pub(super) fn log() -> Value {
    rpc::notification("notifications/message", json!({"level": "info", "data": "Greeting."}))
}

/// The `_meta` of a request that names its version.
fn meta(request: &mut Value) -> Option<&mut Value> {
    request.pointer_mut("/params/_meta").filter(|meta| meta.get(VERSION_KEY).is_some())
}

fn in_requests() -> Vec<Faulty> {
    // Over stdio, a process is a connection.
    static GREETED: AtomicBool = AtomicBool::new(false);
    let pins = Mistake::Reads(|request| {
        if let Some(meta) = meta(request).filter(|_| GREETED.swap(true, Relaxed)) {
            meta[VERSION_KEY] = json!(Revision::Jul2026);
        }
    });
    let assumes =
        Mistake::Reads(|request| meta(request).into_iter().for_each(|meta| meta[CAPABILITIES_KEY] = json!({})));
    let is_nameless = |request: &Value| {
        let meta = &request["params"]["_meta"];
        meta[VERSION_KEY].is_string() && meta["io.modelcontextprotocol/clientInfo"].is_null()
    };
    let is_early = |request: &Value| {
        GREETED.fetch_or(request["method"] == "server/discover", Relaxed);
        !GREETED.load(Relaxed)
    };
    vec![
        fault(
            "version-checked-once",
            "Only the first request's version is checked",
            &["protocol.unsupported-version"],
            pins,
        )
        .stdio(),
        fault(
            "capabilities-assumed",
            "A request may lack the client's capabilities",
            &["protocol.meta-required"],
            assumes,
        )
        .stdio(),
        fault(
            "client-info-required",
            "A request without `clientInfo` is refused",
            &["protocol.client-info-optional"],
            refuses(INVALID_PARAMS, is_nameless),
        ),
        fault(
            "discover-required",
            "`server/discover` is treated as a handshake",
            &["protocol.no-handshake-needed"],
            refuses(INVALID_REQUEST, is_early),
        )
        .stdio(),
    ]
}

fn in_results() -> Vec<Faulty> {
    const RESULT_TYPE: &[&str] = &["protocol.result-type"];
    const SUBSCRIPTION: &[&str] = &["protocol.subscription-acknowledged"];
    static REVERSED: AtomicBool = AtomicBool::new(false);
    let old_code = edits(|request, message| {
        if let Some(code) = message.pointer_mut("/error/code").filter(|_| request["method"] == "resources/read") {
            *code = rpc::RESOURCE_NOT_FOUND.into();
        }
    });
    let asks = json!({"resultType": "input_required", "inputRequests": {"roots": {"method": "roots/list"}}});
    let last_page_public = edits_result("tools/list", |result| {
        if result.get("nextCursor").is_none() {
            result["cacheScope"] = "public".into();
        }
    });
    let shuffles = edits_result("tools/list", |result| {
        if result.get("nextCursor").is_none() && REVERSED.fetch_not(Relaxed) {
            result["tools"].as_array_mut().into_iter().for_each(|tools| tools.reverse());
        }
    });
    let acknowledges = |patch: Value| {
        edits(move |_, message| {
            if message["method"] == "notifications/subscriptions/acknowledged" {
                json_patch::merge(&mut message["params"], &patch);
            }
        })
    };
    let on_a_number = edits_result("tools/list", |result| {
        let tools = result["tools"].as_array_mut().into_iter().flatten();
        for term in tools.filter_map(|tool| tool.pointer_mut("/inputSchema/properties/a")) {
            term["x-mcp-header"] = "Term".into();
        }
    });
    vec![
        fault(
            "server-info-missing",
            "Results do not name the server",
            &["protocol.server-info"],
            patches("server/discover", json!({"_meta": null})),
        ),
        fault(
            "result-type-unknown",
            "A result has the type `success`",
            RESULT_TYPE,
            patches("prompts/list", json!({"resultType": "success"})),
        ),
        fault(
            "input-undeclared",
            "A client with no roots is asked for them as input",
            &["protocol.result-type", "protocol.prompts-served"],
            patches("prompts/get", asks),
        ),
        fault(
            "retired-code",
            "An unknown resource still gets -32002",
            &["protocol.reserved-codes", "protocol.unknown-resource"],
            old_code,
        ),
        fault(
            "logs-unasked",
            "A call logs with no level asked for",
            &["protocol.logs-only-on-request"],
            precedes_call("greet", log()),
        ),
        fault(
            "cache-scope-varies",
            "The last page of a private list is public",
            &["protocol.one-cache-scope"],
            last_page_public,
        ),
        fault("tools-shuffled", "The tools change their order", &["protocol.tools-stable"], shuffles)
            .with(&["--concurrency", "1"]),
        fault(
            "subscription-untagged",
            "The acknowledgement has no id",
            SUBSCRIPTION,
            acknowledges(json!({"_meta": null})),
        ),
        fault(
            "subscription-widened",
            "More is acknowledged than was asked for",
            SUBSCRIPTION,
            acknowledges(json!({"notifications": {"promptsListChanged": true}})),
        ),
        fault(
            "header-on-a-number",
            "`x-mcp-header` is on a number",
            &["protocol.header-annotations-valid"],
            on_a_number,
        )
        .stdio(),
    ]
}
