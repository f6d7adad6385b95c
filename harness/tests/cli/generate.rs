//! `gatevet generate`.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use crate::support::{Ran, Scratch, repository};

fn generate(source: &str, file: &Value, options: &[&str]) -> Ran {
    let scratch = Scratch::new();
    scratch.write("input.json", file.to_string());
    scratch.run(&[&["generate", source, "input.json"], options].concat())
}

fn lines(ran: &Ran) -> Vec<Value> {
    ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn values(schema: &Value, options: &[&str]) -> Vec<Value> {
    lines(&generate("--schema", schema, &[&["--seed", "1"], options].concat()).exits(0))
}

/// Definitions `0` to `levels`, each made from a reference to the one before.
fn tower(levels: usize, level: impl Fn(Value) -> Value) -> Value {
    let below = |n: usize| json!({"$ref": format!("#/$defs/{n}")});
    let mut definitions: Map<_, _> = (1..=levels).map(|n| (n.to_string(), level(below(n - 1)))).collect();
    definitions.insert("0".into(), json!({"type": "integer"}));
    json!({"$defs": definitions, "allOf": [below(levels)]})
}

fn holding(a: Value) -> Value {
    json!({"type": "object", "properties": {"a": a}, "required": ["a"]})
}

#[test]
fn values_that_no_filter_would_find_are_valid_and_vary() {
    let conditions: Vec<_> = (0..12)
        .map(|n| json!({"if": {"properties": {"kind": {"const": n}}}, "then": {"required": [format!("field{n}")]}}))
        .collect();
    let schemas = [
        json!({"type": "integer", "minimum": 1_000_000_000, "allOf": [{"multipleOf": 9973}, {"multipleOf": 1.5}]}),
        json!({"type": "number", "exclusiveMinimum": 0.001, "exclusiveMaximum": 0.002}),
        json!({"type": "number", "multipleOf": 0.01, "minimum": 5, "maximum": 6, "not": {"type": "integer"}}),
        json!({"type": "string", "pattern": r"^(?=.*[A-Z])(?=.*\d)(?=.*[!#])(?!.*\s).{12,}$"}),
        json!({"type": "string", "pattern": r"^(?<word>[a-z]{5})-\k<word>-(\d{3})\2$"}),
        json!({"type": "string", "pattern": r"^(\p{Lu}\d{2}-)+$", "minLength": 200, "maxLength": 204}),
        json!({"type": "string", "allOf": [{"pattern": "^abc"}, {"pattern": "xyz$"}], "not": {"pattern": "q"}}),
        json!({"type": "string", "oneOf": [{"format": "ipv4"}, {"format": "ipv6"}]}),
        json!({"type": "array", "items": {"type": "integer", "minimum": 1, "maximum": 30}, "minItems": 30, "uniqueItems": true}),
        json!({"type": "array", "contains": {"const": "x"}, "minContains": 3, "maxContains": 3, "items": {"type": "string"}}),
        json!({"type": "object", "propertyNames": {"pattern": "^k\\d{4}$"}, "minProperties": 6}),
        json!({"type": "object", "required": ["kind"], "properties": {"kind": {"enum": (0..12).collect::<Vec<_>>()}}, "allOf": conditions}),
        json!({"type": "array", "minItems": 20, "items": {"oneOf": [{"type": "integer"}, {"type": "number", "minimum": 0}]}}),
        json!({"allOf": [holding(json!({"type": "string"}))], "unevaluatedProperties": {"const": 7}, "minProperties": 3}),
        json!({"$schema": "http://json-schema.org/draft-07/schema#", "type": "array", "minItems": 3,
               "items": [{"const": 1}, {"format": "uuid", "type": "string"}], "additionalItems": {"type": "null"}}),
    ];
    for schema in schemas {
        let judge = jsonschema::options().should_validate_formats(true).build(&schema).unwrap();
        let valid = values(&schema, &["--count", "40"]);
        assert_eq!(valid.iter().find(|value| !judge.is_valid(value)), None, "{schema}");
        assert!(valid.iter().collect::<HashSet<_>>().len() >= 20, "{schema} gave {valid:?}");
        let invalid = values(&schema, &["--invalid"]);
        assert!(invalid.len() == 10 && invalid.iter().all(|value| !judge.is_valid(value)), "{schema} gave {invalid:?}");
    }
}

#[test]
fn each_constraint_is_broken_alone_and_named() {
    let schema = json!({
        "type": "object",
        "properties": {
            "n": {"type": "integer", "minimum": 10, "exclusiveMaximum": 100, "multipleOf": 5},
            "s": {"type": "string", "minLength": 2, "maxLength": 4, "pattern": "^[a-f]*$"},
            "list": {"type": "array", "minItems": 1, "maxItems": 3, "uniqueItems": true, "items": {"enum": [1, 2, 3, 4]}},
            "map": {"type": "object", "maxProperties": 2, "propertyNames": {"maxLength": 9}},
            "when": {"type": "string", "format": "date", "not": {"const": "2020-01-01"}},
        },
        "required": ["n"],
        "dependentRequired": {"s": ["list"]},
        "additionalProperties": false,
    });
    let judge = jsonschema::validator_for(&schema).unwrap();
    let tools = json!([{"name": "t", "inputSchema": schema}]);
    let printed = lines(&generate("--tools", &tools, &["--invalid", "--systematic", "--count", "200"]).exits(0));
    assert!(printed.iter().all(|line| judge.iter_errors(&line["arguments"]).count() == 1));
    let broken: HashSet<_> = printed.iter().map(|line| line["breaks"]["keyword"].as_str().unwrap()).collect();
    let all = "type minimum exclusiveMaximum multipleOf minLength maxLength pattern minItems maxItems uniqueItems enum \
               maxProperties propertyNames not required dependentRequired additionalProperties";
    assert_eq!(broken, all.split(' ').collect());
    assert!(printed.iter().any(|line| line["breaks"] == json!({"keyword": "enum", "pointer": "/list/0"})));
}

#[test]
fn a_seed_fixes_each_tools_values_whatever_else_is_listed() {
    let tool = |name| json!({"name": name, "inputSchema": holding(json!({"type": "string"}))});
    let tools = json!({"result": {"tools": [tool("a"), tool("b")]}});
    let run = |options: &[&str]| lines(&generate("--tools", &tools, options).exits(0));
    assert_eq!(run(&["--seed", "5"])[10..], run(&["--seed", "5", "--tool", "b"]));
    assert_ne!(run(&["--seed", "5"]), run(&["--seed", "6"]));
    generate("--tools", &tools, &["--tool", "c*"]).exits(2).says("no tool matches `c*`");
}

#[test]
fn addresses_lead_nowhere() {
    let hosts = [
        json!({"format": "uri"}),
        json!({"format": "email"}),
        json!({"format": "hostname"}),
        json!({"pattern": "^https?://.+"}),
        json!({"pattern": r"^[^@\s]+@[a-z.]+\.[a-z]{2,}$"}),
        json!({"format": "ipv4"}),
        json!({"pattern": r"^\d{1,3}(\.\d{1,3}){3}$"}),
    ];
    let harmless = [".invalid", "192.0.2.", "198.51.100.", "203.0.113.", "2001:db8:", "urn:example:"];
    let named = [("callbackUrl", json!({})), ("smtp_host", json!({}))];
    for (name, mut schema) in hosts.into_iter().map(|schema| ("a", schema)).chain(named) {
        schema["type"] = "string".into();
        let schema = json!({"type": "object", "properties": {name: schema}, "required": [name]});
        for value in values(&schema, &["--systematic", "--count", "300"]) {
            let text = value[name].as_str().unwrap();
            assert!(text.is_empty() || harmless.iter().any(|mark| text.contains(mark)), "{schema} gave {text}");
        }
    }
}

#[test]
fn a_schema_without_values_is_refused_with_the_reason() {
    let refusals = [
        (json!(false), "cannot be satisfied"),
        (holding(holding(json!({"type": "integer", "minimum": 5, "maximum": 4}))), "every constraint of /a/a"),
        (json!({"type": "string", "pattern": "^a{5}$", "maxLength": 4}), "cannot be satisfied"),
        (
            json!({"type": "array", "items": {"type": "boolean"}, "uniqueItems": true, "minItems": 3}),
            "cannot be satisfied",
        ),
        (json!({"type": "string", "pattern": "^(?=(a+)+b)(a|aa)+$", "minLength": 60}), "cannot be satisfied"),
        (holding(json!({"$ref": "#"})), "/a is required"),
        (json!({"$ref": "#"}), "refers to itself"),
        (json!({"$ref": "https://schemas.invalid/a.json"}), "refers outside itself, to https://schemas.invalid/a.json"),
        (json!({"$ref": "input.json"}), "refers outside itself"),
        (json!({"$ref": "#/$defs/absent"}), "is not valid"),
        (json!({"type": "text"}), "is not valid"),
        (json!({"type": "string", "minLength": 4_000_000_000_u64}), "too large"),
        (json!({"type": "array", "minItems": 1e18}), "too large"),
        (tower(3, |items| json!({"type": "array", "minItems": 1000, "items": items})), "too large"),
        (tower(40, |below| json!({"allOf": [below, below]})), "too large"),
        (tower(40, |below| json!({"oneOf": [below, {"not": below}]})), "too large"),
        (tower(5000, |below| below), "too large"),
        (tower(40, |a| json!({"allOf": [holding(a.clone()), holding(a)]})), "too large"),
        (
            tower(40, |a| json!({"oneOf": [holding(a.clone()), {"allOf": [holding(a), {"minProperties": 2}]}]})),
            "too large",
        ),
        (tower(40, |a| json!({"type": "object", "properties": {"a": a, "b": a}, "required": ["a", "b"]})), "too large"),
    ];
    for (schema, reason) in refusals {
        generate("--schema", &schema, &[]).exits(2).says("input.json").says(reason);
    }
}

#[test]
fn wide_and_deep_schemas_that_have_small_values_get_them() {
    let either: Vec<_> =
        (0..24).map(|n| json!({"anyOf": [{"required": [format!("a{n}")]}, {"required": [format!("b{n}")]}]})).collect();
    let operator = |name| json!({"type": "object", "properties": {"args": {"type": "array", "items": {"$ref": "#"}}, "op": {"const": name}}, "required": ["op"]});
    let schemas = [
        json!({"type": "object", "allOf": either}),
        json!({"oneOf": (["and", "or", "not", "xor"].map(operator))}),
        tower(3000, |a| json!({"type": "object", "properties": {"a": a}})),
        json!({"type": "string", "pattern": "^(a+)+$"}),
        json!({"type": "array", "maxItems": 1e18, "items": {"type": "string", "maxLength": 2_147_483_647}}),
    ];
    for schema in schemas {
        assert_eq!(values(&schema, &["--systematic"]).len(), 10);
        assert_eq!(values(&schema, &["--invalid"]).len(), 10);
    }
}

#[test]
fn what_cargo_fuzz_found_ends_cleanly() {
    let schemas = [
        json!({"contains": {"multipleOf": 2}, "unevaluatedItems": {"multipleOf": 0}}),
        json!({"type": "integer", "minimum": 0, "maximum": f64::MAX}),
    ];
    for schema in schemas {
        generate("--schema", &schema, &["--count", "300"]).exits(0);
        generate("--schema", &schema, &["--count", "300", "--invalid"]).exits(0);
    }
}

#[test]
fn one_bad_tool_does_not_stop_the_others() {
    let tools = json!([
        {"name": "bad\u{1b}", "inputSchema": {"type": "string"}},
        {"name": "bare"},
        7,
        {"name": "free", "inputSchema": {"type": "object"}},
        {"name": "good", "inputSchema": holding(json!({"const": 1}))},
    ]);
    let ran = generate("--tools", &tools, &["--count", "1"]).exits(1);
    assert_eq!(lines(&ran), [json!({"tool": "free", "arguments": {}}), json!({"tool": "good", "arguments": {"a": 1}})]);
    ran.says(r"bad\u{1b}: the schema cannot be satisfied")
        .says("bare: it has no inputSchema")
        .says("tool 3: it has no name");
    let ran = generate("--tools", &tools, &["--invalid"]).says("free: no constraint can be broken");
    assert!(lines(&ran).iter().all(|line| line["tool"] == "good"));
    generate("--schema", &json!({}), &["--invalid"]).exits(3).says("no constraint can be broken");
    generate("--tools", &json!([]), &[]).exits(3).says("there is no tool");
}

#[test]
fn the_manuals_example_prints_what_it_shows() {
    let manual = std::fs::read_to_string(repository("docs/generator.md")).unwrap();
    let block = |language| manual.split(&format!("```{language}\n")).nth(1).unwrap().split("```").next().unwrap();
    let scratch = Scratch::new();
    scratch.write("tools.json", block("json"));
    for example in block("console").split("$ gatevet ").skip(1) {
        let (command, shown) = example.split_once('\n').unwrap();
        assert_eq!(scratch.run(&command.split(' ').collect::<Vec<_>>()).exits(0).stdout, shown);
    }
}
