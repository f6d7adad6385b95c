//! A layer over the store that breaks one tool's contract in one way.

use futures::future::BoxFuture;
use serde_json::{Value, json};

use super::Store;
use super::definitions::{self, ADD, FIND, GET};
use crate::Fault;
use crate::upstream::rpc::{INTERNAL_ERROR, Reply, RpcError};
use crate::upstream::toolset::{Call, ToolSet, failure, structured, text};

enum Mistake {
    /// A merge patch to the definition that is listed.
    Lists(Value),
    /// A merge patch to the input schema that is enforced.
    Enforces(Value),
    /// Rewrites the arguments before they are checked.
    Reads(fn(&mut Value)),
    /// Rewrites a success.
    Succeeds(fn(Value) -> Reply),
    /// Replaces the refusal of valid arguments.
    Fails(fn() -> Reply),
    /// Replaces the refusal of invalid arguments.
    Refuses(fn() -> Reply),
    /// Takes a larger `limit` as the largest, and says so.
    Clamps,
    NeverAnswers,
}

use Mistake::{Enforces, Fails, Lists, Reads, Refuses, Succeeds};

struct Faulty {
    fault: Fault,
    tool: &'static str,
    mistake: Mistake,
}

pub(in crate::upstream) fn faults() -> Vec<Fault> {
    all().map(|faulty| faulty.fault).collect()
}

pub(in crate::upstream) fn tool_set(fault: Option<&str>) -> Box<dyn ToolSet> {
    match fault.and_then(|name| all().find(|faulty| faulty.fault.name == name)) {
        Some(faulty) => Box::new(faulty),
        None => Box::new(Store),
    }
}

fn all() -> impl Iterator<Item = Faulty> {
    [in_definitions(), in_validation(), in_replies(), in_liveness()].into_iter().flatten()
}

fn tripping(trips: &'static [&'static str]) -> impl Fn(&'static str, &'static str, &'static str, Mistake) -> Faulty {
    move |name, about, tool, mistake| Faulty { fault: Fault::new(name, about, trips), tool, mistake }
}

fn in_definitions() -> Vec<Faulty> {
    let schemas = tripping(&["tools.schemas-valid"]);
    let output = tripping(&["tools.output-schema-present"]);
    let bounds = tripping(&["tools.bounds-declared"]);
    let hints = tripping(&["tools.annotations-present"]);
    let prose = tripping(&["tools.description-useful"]);
    let names = tripping(&["tools.names-consistent"]);
    let input = |properties| Lists(json!({"inputSchema": {"properties": properties}}));
    let no_number = Lists(json!({"outputSchema": {"properties": {"sum": {"type": "float"}}}}));
    let destructive = Lists(json!({"annotations": {"destructiveHint": true}}));
    vec![
        schemas("dangling-ref", "A `$ref` has no `$defs`", GET, input(json!({"code": {"$ref": "#/$defs/Code"}}))),
        schemas("unknown-type", "An output schema has the type `float`", ADD, no_number),
        output("no-output-schema", "A tool has no output schema", GET, Lists(json!({"outputSchema": null}))),
        bounds("bound-in-prose", "\"max 50\" is not in the schema", FIND, input(json!({"limit": {"maximum": null}}))),
        hints("no-annotations", "A tool has no annotations", GET, Lists(json!({"annotations": null}))),
        hints("hints-conflict", "A tool is both read-only and destructive", GET, destructive),
        prose(
            "vague-description",
            "A description repeats the name",
            GET,
            Lists(json!({"description": "Gets a part."})),
        ),
        prose("bare-parameter", "A parameter has no description", ADD, input(json!({"b": {"description": null}}))),
        names("mixed-name-styles", "One tool is named in camelCase", GET, Lists(json!({"name": "getPart"}))),
    ]
}

fn in_validation() -> Vec<Faulty> {
    let accepts = tripping(&["tools.rejects-invalid"]);
    let lenient = tripping(&["tools.rejects-invalid.leniency"]);
    let crashes = tripping(&["tools.rejects-invalid.cleanly"]);
    let at = |properties| Enforces(json!({"properties": properties}));
    let any_material = at(json!({"filter": {"properties": {"materials": {"items": {"enum": null}}}}}));
    let open = Enforces(json!({"additionalProperties": true}));
    let throws = Refuses(|| Err(RpcError::new(INTERNAL_ERROR, "Validation threw. Check the arguments.")));
    vec![
        accepts("maximum-off-by-one", "One more than the maximum passes", FIND, at(json!({"limit": {"maximum": 51}}))),
        accepts("length-unchecked", "A string may be too long", FIND, at(json!({"text": {"maxLength": null}}))),
        accepts("nested-unchecked", "An enum in a nested list is not enforced", FIND, any_material),
        accepts("required-unchecked", "A required argument may be absent", ADD, Enforces(json!({"required": ["a"]}))),
        accepts("extra-key-accepted", "A closed schema takes an extra key", ADD, open),
        lenient("format-ignored", "A date that is no date is passed over", FIND, Reads(drop_bad_date)),
        lenient("coerces-scalars", "A number may come as a string", ADD, Reads(parse_numbers)),
        lenient("null-as-absent", "Null counts as leaving an argument out", FIND, Reads(drop_nulls)),
        lenient("clamps-limit", "A limit past the maximum is lowered, and the reply says so", FIND, Mistake::Clamps),
        crashes("validation-throws", "Invalid arguments are an internal error", ADD, throws),
    ]
}

fn drop_bad_date(arguments: &mut Value) {
    if let Some(filter) = arguments.get_mut("filter").and_then(Value::as_object_mut) {
        filter.retain(|key, value| key != "added_since" || value.as_str().is_none_or(|text| super::date(text).is_ok()));
    }
}

fn parse_numbers(arguments: &mut Value) {
    for value in arguments.as_object_mut().into_iter().flat_map(|members| members.values_mut()) {
        if let Some(number) = value.as_str().and_then(|text| text.parse().ok()) {
            *value = Value::Number(number);
        }
    }
}

fn drop_nulls(arguments: &mut Value) {
    if let Some(members) = arguments.as_object_mut() {
        members.retain(|key, value| !value.is_null() || !["text", "limit", "filter"].contains(&key.as_str()));
    }
}

fn in_replies() -> Vec<Faulty> {
    let output = tripping(&["tools.output-matches-schema"]);
    let error_output = tripping(&["tools.output-matches-schema.errors"]);
    let internal = tripping(&["tools.no-internal-errors"]);
    let embedded = tripping(&["tools.embedded-json-valid"]);
    let flagged = tripping(&["tools.failure-flagged"]);
    let guide = tripping(&["tools.errors-guide"]);
    let overflows = Fails(|| Ok(structured(json!({"sum": null}))));
    let mut overflow = output("overflow-to-null", "A sum that overflows is null", ADD, overflows);
    (overflow.fault.fuzz, overflow.fault.check_with) = (true, &["--tool=add_numbers", "--allow-tool=add_numbers"]);
    let text_only = Succeeds(|result| Ok(json!({"content": result["content"]})));
    let error_object = Fails(|| Ok(with(failure("No such part. Try another."), json!({"error": "not found"}))));
    let throws = Fails(|| Err(RpcError::new(INTERNAL_ERROR, "Internal error")));
    let traces = Fails(|| Ok(failure(STACK_TRACE)));
    let nan = Succeeds(|result| Ok(with(text(r#"{"parts": [], "mean": NaN}"#), result["structuredContent"].clone())));
    let unflagged = Fails(|| Ok(with(text("Error: no part has that code."), json!({}))));
    let vague = Fails(|| Ok(failure("Something went wrong.")));
    let dead_end = Fails(|| Ok(failure("Lookup rejected by the store")));
    let transient = Fails(|| Ok(failure("Looking up the code timed out.")));
    vec![
        overflow,
        output("no-structured-content", "A result is only text, despite its schema", FIND, text_only),
        error_output("error-breaks-schema", "A refusal has structured content of another shape", GET, error_object),
        internal("internal-error", "An unknown code is an internal error", GET, throws),
        internal("stack-trace", "An unknown code gives a stack trace", GET, traces),
        embedded("nan-in-text", "JSON in a text block has a bare NaN", FIND, nan),
        flagged("failure-unflagged", "An error comes without `isError`", GET, unflagged),
        guide("vague-error", "An error names no cause", GET, vague),
        guide("dead-end-error", "An error names no next step", GET, dead_end),
        guide("retry-unclear", "A passing failure does not say that it is one", GET, transient),
    ]
}

const STACK_TRACE: &str =
    "Traceback (most recent call last):\n  File \"store.py\", line 41, in get_part\n    return parts[code]\nKeyError";

fn with(mut result: Value, structured_content: Value) -> Value {
    result["structuredContent"] = structured_content;
    result
}

fn in_liveness() -> Vec<Faulty> {
    let survives = tripping(&["tools.survives-valid"]);
    let answers = tripping(&["tools.survives-valid.in-time"]);
    let mut faults = vec![
        survives("call-exits", "An unknown code ends the server", GET, Fails(|| std::process::exit(70))),
        survives("call-wedges", "An unknown code stops the server reading", GET, Fails(wedge)),
        answers("call-hangs", "One tool never answers, while the server lives", ADD, Mistake::NeverAnswers),
    ];
    for Faulty { fault, .. } in &mut faults {
        (fault.stdio, fault.check_with) = (true, &["--timeout", "1s"]);
    }
    faults
}

fn wedge() -> Reply {
    loop {
        std::thread::park();
    }
}

impl ToolSet for Faulty {
    fn definitions(&self) -> Vec<Value> {
        let mut definitions = definitions::all();
        if let Lists(patch) = &self.mistake {
            let spoilt = definitions.iter_mut().filter(|definition| definition["name"] == self.tool);
            spoilt.for_each(|definition| json_patch::merge(definition, patch));
        }
        definitions
    }

    fn enforced_schema(&self, listed: &Value) -> Value {
        let name = listed["name"].as_str().filter(|name| [FIND, ADD].contains(name)).unwrap_or(GET);
        let honest = definitions::all().into_iter().find(|definition| definition["name"] == name);
        let mut schema = honest.unwrap_or_default()["inputSchema"].take();
        match &self.mistake {
            Enforces(patch) if name == self.tool => json_patch::merge(&mut schema, patch),
            Mistake::Clamps if name == self.tool => {
                json_patch::merge(&mut schema, &json!({"properties": {"limit": {"maximum": null}}}));
            }
            _ => {}
        }
        schema
    }

    fn prepare(&self, name: &str, arguments: &mut Value) {
        if let (Reads(rewrite), true) = (&self.mistake, name == self.tool) {
            rewrite(arguments);
        }
    }

    fn refuse(&self, call: &Call, problems: &str) -> Reply {
        match self.mistake {
            Refuses(reply) if call.name == self.tool => reply(),
            _ => Store.refuse(call, problems),
        }
    }

    fn call<'a>(&'a self, call: &'a Call<'a>) -> BoxFuture<'a, Reply> {
        Box::pin(async move {
            let mut result = Store.call(call).await?;
            match (&self.mistake, result["isError"] == true) {
                _ if call.name != self.tool => Ok(result),
                (Succeeds(rewrite), false) => rewrite(result),
                (Fails(reply), true) => reply(),
                (Mistake::NeverAnswers, false) => std::future::pending().await,
                (Mistake::Clamps, false) if call.arguments["limit"].as_f64() > Some(50.0) => {
                    result["content"][0]["text"] = "The limit was clamped to 50.".into();
                    Ok(result)
                }
                _ => Ok(result),
            }
        })
    }
}
