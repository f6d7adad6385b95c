//! Mistakes in the handshake, tools, resources and prompts.

use serde_json::{Value, json};

use super::stateless::log;
use super::{
    Faulty, Mistake, edits, edits_result, fault, forgives, lacks, patches, patches_call, precedes_call, recodes,
    refuses, writes,
};
use crate::upstream::revision::Revision;
use crate::upstream::rpc::{INTERNAL_ERROR, INVALID_PARAMS, RESOURCE_NOT_FOUND};
use crate::upstream::toolset::{failure, text};

pub(super) fn all() -> Vec<Faulty> {
    [in_the_handshake(), in_shapes(), in_tools(), in_the_library()].into_iter().flatten().collect()
}

fn in_the_handshake() -> Vec<Faulty> {
    const NEGOTIATED: &[&str] = &["protocol.version-negotiated"];
    let echoes = edits(|request, message| {
        if let Some(version) = message.pointer_mut("/result/protocolVersion") {
            version.clone_from(&request["params"]["protocolVersion"]);
        }
    });
    let is_unknown = |request: &Value| {
        request["params"]["protocolVersion"].as_str().is_some_and(|asked| Revision::parse(asked).is_none())
    };
    let hides = patches("initialize", json!({"capabilities": {"prompts": null}}));
    let logs = writes(|request, mut message| {
        if let Some(capabilities) = message.pointer_mut("/result/capabilities") {
            json_patch::merge(capabilities, &json!({"logging": null}));
        }
        let log = (request["params"]["name"] == "greet").then(log);
        log.iter().chain([&message]).map(Value::to_string).collect()
    });
    let asks = precedes_call("greet", json!({"jsonrpc": "2.0", "id": "roots", "method": "roots/list"}));
    vec![
        fault("ping-missing", "`ping` is an unknown method", &["protocol.ping"], lacks("ping")),
        fault("ping-says-pong", "`ping` has a result", &["protocol.ping"], patches("ping", json!({"status": "pong"}))),
        fault("any-version-echoed", "Whatever version is asked for is claimed", NEGOTIATED, echoes),
        fault(
            "unknown-version-throws",
            "An unknown version gets -32603",
            NEGOTIATED,
            refuses(INTERNAL_ERROR, is_unknown),
        ),
        fault(
            "unknown-version-refused",
            "An unknown version gets an error in place of an offer",
            &["protocol.version-negotiated.offer"],
            refuses(INVALID_PARAMS, is_unknown),
        ),
        fault("prompts-undeclared", "Prompts are served undeclared", &["protocol.capabilities-declared"], hides),
        fault("logging-undeclared", "Log messages are sent undeclared", &["protocol.logging-declared"], logs),
        fault(
            "set-level-missing",
            "Logging is declared, with no level to set",
            &["protocol.log-level-set"],
            lacks("logging/setLevel"),
        ),
        fault("asks-for-roots", "A client with no roots is asked for them", &["protocol.no-undeclared-requests"], asks),
    ]
    .into_iter()
    .map(Faulty::legacy)
    .collect()
}

fn in_shapes() -> Vec<Faulty> {
    const SHAPE: &[&str] = &["protocol.shape"];
    let shows = |block: Value| patches_call("show_content", json!({"content": [block]}));
    let nameless = patches("initialize", json!({"serverInfo": {"version": null}}));
    let role = edits_result("prompts/get", |result| result["messages"][0]["role"] = "system".into());
    vec![
        fault("server-version-missing", "`serverInfo` has no version", SHAPE, nameless).legacy(),
        fault("content-missing", "A result has no `content`", SHAPE, patches_call("greet", json!({"content": null}))),
        fault("unknown-block", "A block has the type `json`", SHAPE, shows(json!({"type": "json", "json": {}}))),
        fault(
            "image-as-data-url",
            "An image is a data URL, and not base64",
            SHAPE,
            shows(json!({"type": "image", "mimeType": "image/png", "data": "data:image/png;base64,AAAA"})),
        ),
        fault("system-role", "A prompt's message has the role `system`", SHAPE, role),
        fault("cache-hints-missing", "A list has no `ttlMs`", SHAPE, patches("tools/list", json!({"ttlMs": null}))),
        fault(
            "result-type-missing",
            "A result has no `resultType`",
            SHAPE,
            patches("prompts/get", json!({"resultType": null})),
        ),
        fault(
            "malformed-meta-key",
            "A key of `_meta` has a space in it",
            &["protocol.meta-keys"],
            patches("server/discover", json!({"_meta": {"build number": 7}})),
        ),
    ]
}

fn in_tools() -> Vec<Faulty> {
    const PROGRESS: &[&str] = &["protocol.progress"];
    let unknown = |result| forgives("tools/call", "No tool", result);
    let reports = |member: &'static str, wrong: fn(&Value) -> Value| {
        edits(move |_, message| {
            if message["method"] == "notifications/progress" {
                message["params"][member] = wrong(&message["params"][member]);
            }
        })
    };
    let restarts = Mistake::Reads(|request| {
        let params = request.get_mut("params").and_then(Value::as_object_mut).into_iter();
        params.for_each(|params| params.retain(|key, value| key != "cursor" || value.to_string().contains("after-")));
    });
    vec![
        fault(
            "unknown-tool-succeeds",
            "An unknown tool gets an error's text in a success",
            &["protocol.unknown-tool-refused"],
            unknown(text("Error: unknown tool")),
        ),
        fault(
            "unknown-tool-is-error",
            "An unknown tool gets `isError`",
            &["protocol.unknown-tool-refused.code"],
            unknown(failure("No tool has that name. See tools/list.")),
        ),
        fault(
            "arguments-required",
            "A call without `arguments` is refused",
            &["protocol.arguments-optional", "tools.errors-guide"],
            refuses(INVALID_PARAMS, |call| call["method"] == "tools/call" && call["params"].get("arguments").is_none()),
        ),
        fault(
            "structured-only",
            "Structured content comes with no text",
            &["protocol.structured-content-as-text"],
            patches_call("show_content", json!({"content": []})),
        ),
        fault("progress-stalls", "Progress is always 1", PROGRESS, reports("progress", |_| 1.into())),
        fault(
            "progress-token-quoted",
            "The token 5 comes back as \"5\"",
            PROGRESS,
            reports("progressToken", |it| it.to_string().into()),
        ),
        fault(
            "bad-cursor-ignored",
            "An unknown cursor gets the first page",
            &["protocol.bad-cursor-refused"],
            restarts,
        ),
    ]
}

fn in_the_library() -> Vec<Faulty> {
    let bare_path = edits_result("resources/list", |result| result["resources"][1]["uri"] = "pixel.png".into());
    let unreadable = refuses(INTERNAL_ERROR, |request| request["params"]["uri"] == "upstream://pixel.png");
    let unusable = refuses(INTERNAL_ERROR, |request| request["params"]["name"] == "describe_pixel");
    vec![
        fault(
            "resources-unlisted",
            "Resources are declared, with no list",
            &["protocol.capabilities-served"],
            lacks("resources/list"),
        ),
        fault(
            "resource-without-scheme",
            "A resource is listed by its file name",
            &["protocol.resource-uris", "protocol.resources-readable"],
            bare_path,
        ),
        fault("resource-unreadable", "A listed resource cannot be read", &["protocol.resources-readable"], unreadable),
        fault(
            "unknown-resource-empty",
            "An unknown resource has empty contents",
            &["protocol.unknown-resource"],
            forgives("resources/read", "No resource", json!({"contents": []})),
        ),
        fault(
            "unknown-resource-throws",
            "An unknown resource gets an internal error",
            &["protocol.unknown-resource.legacy"],
            recodes(RESOURCE_NOT_FOUND, INTERNAL_ERROR),
        )
        .legacy(),
        fault(
            "subscribe-missing",
            "Subscriptions are declared, and not taken",
            &["protocol.resource-subscriptions"],
            lacks("resources/subscribe"),
        )
        .legacy(),
        fault("prompt-throws", "A listed prompt cannot be got", &["protocol.prompts-served"], unusable),
        fault(
            "prompt-argument-unchecked",
            "A prompt is filled in without its required argument",
            &["protocol.bad-prompt-refused"],
            forgives("prompts/get", "The argument", json!({"messages": []})),
        ),
        fault(
            "completion-missing",
            "Completion is declared, and not served",
            &["protocol.completion-served"],
            lacks("completion/complete"),
        ),
    ]
}
