//! Mistakes in framing, envelopes, ids and errors.

use std::sync::Once;

use serde_json::{Value, json};

use super::{Faulty, Mistake, answers, edits, edits_result, fault, precedes_call, recodes, refuses, writes};
use crate::upstream::rpc::{self, INTERNAL_ERROR, INVALID_PARAMS, INVALID_REQUEST, METHOD_NOT_FOUND, PARSE_ERROR};

pub(super) fn all() -> Vec<Faulty> {
    [in_framing(), in_envelopes(), in_errors(), in_liveness()].into_iter().flatten().collect()
}

/// Replaces a piece of the text of the answers to `prompts/list`.
fn respells(honest: &'static str, wrong: &'static str) -> Mistake {
    writes(move |request, message| {
        let times = usize::from(request["method"] == "prompts/list");
        vec![message.to_string().replacen(honest, wrong, times)]
    })
}

fn in_framing() -> Vec<Faulty> {
    static STARTED: Once = Once::new();
    let banner = writes(|_, message| {
        let mut lines = vec![message.to_string()];
        STARTED.call_once(|| lines.insert(0, "info: started".into()));
        lines
    });
    let log = precedes_call("greet", json!({"level": "info", "msg": "greeted"}));
    let twice =
        writes(|request, message| vec![message.to_string(); 1 + usize::from(request["method"] == "prompts/list")]);
    let late_progress = writes(|request, message| {
        let token = request["params"]["_meta"].get("progressToken").filter(|_| message.get("result").is_some());
        let late = token
            .filter(|_| request["params"]["name"] == "count_steps")
            .map(|token| rpc::notification("notifications/progress", json!({"progressToken": token, "progress": 99})));
        [message].iter().chain(&late).map(Value::to_string).collect()
    });
    vec![
        fault("banner-on-stdout", "A start-up line goes to stdout", &["protocol.stdout-clean"], banner).stdio(),
        fault("logs-on-stdout", "Each call writes a JSON log line to stdout", &["protocol.stdout-clean"], log).stdio(),
        fault(
            "bare-nan",
            "A result holds a bare NaN",
            &["protocol.strict-json"],
            respells(r#""prompts":"#, r#""load":NaN,"prompts":"#),
        ),
        fault(
            "repeated-key",
            "A result has one key twice",
            &["protocol.keys-unique"],
            respells(r#""prompts":"#, r#""prompts":[],"prompts":"#),
        ),
        fault("answers-twice", "A request gets two responses", &["protocol.nothing-unasked"], twice).stdio(),
        fault("late-progress", "Progress follows the response", &["protocol.nothing-unasked"], late_progress).stdio(),
    ]
}

fn in_envelopes() -> Vec<Faulty> {
    const ENVELOPE: &[&str] = &["protocol.envelope"];
    const ID: &[&str] = &["protocol.id-echoed"];
    let no_message = edits(|_, message| {
        if message["error"]["code"] == METHOD_NOT_FOUND {
            message["error"] = json!({"code": METHOD_NOT_FOUND});
        }
    });
    let numbered = edits(|request, message| {
        if let Some(number) = request["id"].as_str().and_then(|id| id.parse::<u64>().ok()) {
            message["id"] = number.into();
        }
    });
    let quoted = edits(|request, message| {
        if request["id"].is_number() && message["error"]["code"] == METHOD_NOT_FOUND {
            message["id"] = request["id"].to_string().into();
        }
    });
    let is_unhandled = |message: &Value| {
        message["method"].as_str().is_some_and(|method| method != "notifications/cancelled")
            && message.get("id").is_none()
    };
    let answered =
        answers(move |message| is_unhandled(message).then(|| vec![rpc::response(&Value::Null, Ok(json!({})))]));
    let any_version = Mistake::Reads(|message| {
        message.get_mut("jsonrpc").into_iter().for_each(|version| *version = "2.0".into());
    });
    let endless = edits_result("prompts/list", |result| result["nextCursor"] = "after-0".into());
    vec![
        fault("no-jsonrpc-member", "A response lacks `jsonrpc`", ENVELOPE, respells(r#""jsonrpc":"2.0","#, "")),
        fault(
            "result-and-error",
            "A result comes with `error: null`",
            ENVELOPE,
            respells(r#""result":"#, r#""error":null,"result":"#),
        ),
        fault("error-without-message", "An error has only a code", ENVELOPE, no_message),
        fault("id-becomes-number", "The id \"5\" comes back as 5", ID, numbered),
        fault("error-id-becomes-string", "On the error path, the id 5 comes back as \"5\"", ID, quoted).stdio(),
        fault(
            "id-zero-refused",
            "The id 0 is taken for no id",
            &["protocol.any-id-served"],
            refuses(INVALID_REQUEST, |request| request["id"] == 0),
        ),
        fault(
            "notification-answered",
            "A notification with no handler gets a result with a null id",
            &["protocol.notification-unanswered"],
            answered,
        )
        .stdio(),
        fault("any-jsonrpc-version", "`jsonrpc` is not checked", &["protocol.malformed-not-served"], any_version),
        fault(
            "unknown-meta-refused",
            "`_meta` is read as a closed record",
            &["protocol.extra-meta-ignored"],
            refuses(INVALID_PARAMS, |request| {
                let mut keys = request["params"]["_meta"].as_object().into_iter().flat_map(|meta| meta.keys());
                keys.any(|key| key != "progressToken" && !key.starts_with("io.modelcontextprotocol/"))
            }),
        ),
        fault("last-page-has-cursor", "The same page comes for ever", &["protocol.paging-ends"], endless),
    ]
}

fn in_errors() -> Vec<Faulty> {
    const UNKNOWN: &[&str] = &["protocol.unknown-method"];
    let empty_result = edits(|request, message| {
        if message["error"]["code"] == METHOD_NOT_FOUND {
            *message = rpc::response(&request["id"], Ok(json!({})));
        }
    });
    let no_id = edits(|_, message| {
        if message["error"]["code"] == METHOD_NOT_FOUND {
            message["id"] = Value::Null;
        }
    });
    let silence = writes(|_, message| {
        (message["error"]["code"] != PARSE_ERROR).then(|| message.to_string()).into_iter().collect()
    });
    vec![
        fault(
            "unknown-method-code",
            "An unknown method gets -32602",
            UNKNOWN,
            recodes(METHOD_NOT_FOUND, INVALID_PARAMS),
        ),
        fault("unknown-method-succeeds", "An unknown method gets an empty result", UNKNOWN, empty_result).legacy(),
        fault("unknown-method-loses-id", "The 404 for an unknown method has a null id", UNKNOWN, no_id),
        fault("bad-json-ignored", "A line that is not JSON gets no answer", &["protocol.parse-error"], silence).stdio(),
        fault(
            "invalid-request-code",
            "A broken envelope is called a parse error",
            &["protocol.invalid-request"],
            recodes(INVALID_REQUEST, PARSE_ERROR),
        ),
        fault(
            "malformed-call-throws",
            "A call with no name gets an internal error",
            &["protocol.malformed-call-refused"],
            refuses(INTERNAL_ERROR, |request| {
                request["method"] == "tools/call" && !request["params"]["name"].is_string()
            }),
        ),
        fault(
            "batch-refused",
            "A batch is refused under the revision that requires batches",
            &["protocol.batch-served"],
            Mistake::Reads(|message| message.as_array_mut().into_iter().for_each(Vec::clear)),
        )
        .with(&["--protocol", "2025-03-26"]),
    ]
}

fn in_liveness() -> Vec<Faulty> {
    const SURVIVES: &[&str] = &["protocol.survives-messages"];
    let exits = answers(|message| message.is_null().then(|| std::process::exit(70)));
    let wedges = answers(|message| {
        while message["params"]["arguments"].is_string() {
            std::thread::park();
        }
        None
    });
    let drops = answers(|message| (message["method"] == "completion/complete").then(Vec::new));
    vec![
        fault("bad-json-exits", "A line that is not JSON ends the server", SURVIVES, exits).stdio(),
        fault("bad-arguments-wedge", "`\"arguments\": \"x\"` stops the server reading", SURVIVES, wedges)
            .stdio()
            .with(&["--timeout", "2s"]),
        fault("request-dropped", "One method is never answered", &["protocol.requests-answered"], drops)
            .stdio()
            .with(&["--timeout", "2s"]),
    ]
}
