use serde_json::{Map, Value, json};

use super::check::is_base64;
use super::{notification_problem, result_problem};

const REVISIONS: [&str; 5] = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"];

const RESULTS: [(&str, &str); 16] = [
    ("initialize", "InitializeResult"),
    ("server/discover", "DiscoverResult"),
    ("ping", "EmptyResult"),
    ("tools/list", "ListToolsResult"),
    ("tools/call", "CallToolResult"),
    ("tools/call", "InputRequiredResult"),
    ("resources/list", "ListResourcesResult"),
    ("resources/templates/list", "ListResourceTemplatesResult"),
    ("resources/read", "ReadResourceResult"),
    ("prompts/list", "ListPromptsResult"),
    ("prompts/get", "GetPromptResult"),
    ("completion/complete", "CompleteResult"),
    ("subscriptions/listen", "SubscriptionsListenResult"),
    ("tasks/get", "GetTaskResult"),
    ("tasks/cancel", "CancelTaskResult"),
    ("tasks/list", "ListTasksResult"),
];

#[test]
fn a_problem_says_where_it_is_and_what_belongs_there() {
    let call = |revision, block: Value| result_problem(revision, "tools/call", &json!({"content": [block]}));
    let audio = json!({"type": "audio", "mimeType": "audio/wav", "data": "AAAA"});
    assert_eq!(call("2025-03-26", audio.clone()), None);
    assert_eq!(
        call("2024-11-05", audio).unwrap(),
        "in the result, /content/0/type is \"audio\", and revision 2024-11-05 has only text, image, resource"
    );
    assert_eq!(
        call("2025-11-25", json!({"type": "text", "text": 5})).unwrap(),
        "in the result, /content/0/text is 5, and must be a string"
    );
    assert_eq!(call("2026-07-28", json!({})).unwrap(), "in the result, /resultType is missing");
    let progress = json!({"method": "notifications/progress", "params": {"progress": 1}});
    assert_eq!(
        notification_problem("2025-11-25", &progress).unwrap(),
        "in the notifications/progress, /params/progressToken is missing"
    );
}

#[test]
fn base64_is_what_a_browser_decodes() {
    for good in ["", "QQ==", "QQ", "QUJD\r\nQUJD\n", "+/+/"] {
        assert!(is_base64(good), "{good:?}");
    }
    for bad in ["Q", "data:image/png;base64,QQ==", "-_-_", "QQ==QQ==", "b'QQ=='"] {
        assert!(!is_base64(bad), "{bad:?}");
    }
}

/// Every revision's full message, and each way to spoil one part of it, is judged under every revision.
#[test]
#[ignore = "needs the official schemas under GATEVET_SHARED"]
fn the_official_schemas_accept_and_refuse_the_same_messages() {
    let all = REVISIONS.map(definitions);
    let (mut accepted, mut refused) = (0, 0);
    for (revision, definitions) in REVISIONS.iter().zip(&all) {
        let notifications = definitions["ServerNotification"]["anyOf"].as_array().unwrap().iter();
        let notifications = notifications.map(|choice| (None, referent(choice).unwrap()));
        let results = RESULTS.map(|(method, name)| (Some(method), name));
        for (method, name) in notifications.chain(results).filter(|(_, name)| definitions.get(name).is_some()) {
            let official = validator(definitions, name);
            for source in all.iter().filter(|source| source.get(name).is_some()) {
                let mut full = fullest(&source[name], source).remove(0);
                // These choose the shape or belong to the envelope, so they stay as they are.
                let fixed = match (method, name) {
                    (None, _) => json!({"jsonrpc": "2.0", "method": full["method"]}),
                    (_, "InputRequiredResult") => json!({"resultType": "input_required"}),
                    _ => json!({}),
                };
                json_patch::merge(&mut full, &fixed);
                let keeps = |message: &Value| fixed.as_object().unwrap().iter().all(|(key, is)| &message[key] == is);
                for message in spoilings(&full).into_iter().chain([full]).filter(keeps) {
                    let ours = match method {
                        Some(method) => result_problem(revision, method, &message),
                        None => notification_problem(revision, &message),
                    };
                    assert_eq!(ours.is_none(), official.is_valid(&message), "{revision} {name} {message}: {ours:?}");
                    *(if ours.is_none() { &mut accepted } else { &mut refused }) += 1;
                }
            }
        }
    }
    println!("{accepted} accepted and {refused} refused by both");
    assert!(accepted > 10_000 && refused > 10_000);
}

fn definitions(revision: &str) -> Value {
    let shared = std::env::var("GATEVET_SHARED").expect("GATEVET_SHARED");
    let text = std::fs::read_to_string(format!("{shared}/data/mcp-schema/{revision}.json")).unwrap();
    let mut definitions = serde_json::from_str::<Value>(&text.replace("#/definitions/", "#/$defs/"))
        .map(|schema| schema.get("$defs").unwrap_or(&schema["definitions"]).clone())
        .unwrap();
    // The generated schema leaves null and fractions out of a JSON value, which its TypeScript source does not.
    definitions["JSONValue"] = json!({});
    // gatevet declares no client capability, so any request for input already breaks a rule. Only its method is read.
    let methods = ["elicitation/create", "sampling/createMessage", "roots/list"];
    definitions["InputRequest"] =
        json!({"type": "object", "required": ["method"], "properties": {"method": {"enum": methods}}});
    definitions
}

/// Of the formats, only base64 is part of a shape.
fn validator(definitions: &Value, name: &str) -> jsonschema::Validator {
    jsonschema::options()
        .should_validate_formats(true)
        .with_format("byte", is_base64)
        .with_format("uri", |_| true)
        .with_format("uri-template", |_| true)
        .build(&json!({"$defs": definitions, "$ref": format!("#/$defs/{name}")}))
        .unwrap()
}

fn referent(schema: &Value) -> Option<&str> {
    schema["$ref"].as_str()?.rsplit('/').next()
}

/// Values with every optional member, which between them take every choice of the schema.
fn fullest(schema: &Value, definitions: &Value) -> Vec<Value> {
    let of = |schema: &Value| fullest(schema, definitions);
    if let Some(name) = referent(schema) {
        return of(&definitions[name]);
    }
    if let Some(choices) = schema["anyOf"].as_array() {
        return choices.iter().flat_map(of).collect();
    }
    if let Some(parts) = schema["allOf"].as_array() {
        let mut whole = json!({});
        parts.iter().for_each(|part| json_patch::merge(&mut whole, &of(part)[0]));
        return vec![whole];
    }
    if let Some(words) = schema["enum"].as_array().cloned().or(schema.get("const").map(|word| vec![word.clone()])) {
        return words;
    }
    match schema["type"].as_str().or(schema["type"][0].as_str()) {
        Some("array") => vec![of(&schema["items"]).into()],
        Some("object") => {
            let further = schema.get("additionalProperties").map(|schema| ("further", schema));
            let named = schema["properties"].as_object().into_iter().flatten().map(|(key, value)| (&**key, value));
            let members: Vec<_> = named.chain(further).map(|(key, schema)| (key, of(schema))).collect();
            let pick = |n: usize| members.iter().map(move |(key, all)| (key.to_string(), all[n % all.len()].clone()));
            let choices = members.iter().map(|(_, all)| all.len()).max().unwrap_or(1);
            (0..choices).map(|n| pick(n).collect::<Map<_, _>>().into()).collect()
        }
        Some("boolean") => vec![true.into()],
        Some("integer" | "number") => vec![1.into()],
        _ => vec!["QUJD".into()],
    }
}

/// The value with one part left out or replaced, in each way.
fn spoilings(value: &Value) -> Vec<Value> {
    let long = vec!["a"; 101];
    let others = json!([null, true, -1, 0, 0.5, 2.0, 1.5, "", "not base64!", [], [1], {}, {"a": 1}, long[1..], long]);
    let mut all = others.as_array().unwrap().clone();
    let mut replace = |part: &Value, put: &dyn Fn(&mut Value, Value)| {
        all.extend(spoilings(part).into_iter().map(|spoiled| {
            let mut copy = value.clone();
            put(&mut copy, spoiled);
            copy
        }));
    };
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        replace(item, &|copy, spoiled| copy[index] = spoiled);
    }
    for (key, member) in value.as_object().into_iter().flatten() {
        replace(member, &|copy, spoiled| copy[key] = spoiled);
    }
    for key in value.as_object().into_iter().flat_map(Map::keys) {
        all.push(value.as_object().unwrap().clone().into_iter().filter(|(other, _)| other != key).collect());
    }
    all
}
