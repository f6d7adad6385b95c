//! `gatevet diff`.

use serde_json::{Value, json};

use crate::support::{Scratch, installed};

fn diff(old: Value, new: Value) -> (Option<i32>, Vec<Value>) {
    let scratch = Scratch::new();
    scratch.write("old.json", old.to_string());
    scratch.write("new.json", new.to_string());
    let ran = scratch.run(&["diff", "old.json", "new.json", "--json"]);
    let printed: Value = serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{ran:?}"));
    (ran.code, printed["changes"].as_array().unwrap().clone())
}

/// An open object with one optional property.
fn with(property: Value) -> Value {
    json!({"type": "object", "properties": {"a": property}})
}

fn plus(mut schema: Value, pointer: &str, keyword: &str, value: Value) -> Value {
    schema.pointer_mut(pointer).unwrap()[keyword] = value;
    schema
}

/// Each case is a tool with an old and a new schema under `key`, and the worst impact to expect.
fn assert_impacts(key: &str, cases: &[(&str, Value, Value, &str)]) {
    let old = cases.iter().map(|(name, old, _, _)| json!({"name": name, key: old})).collect();
    let new = cases.iter().map(|(name, _, new, _)| json!({"name": name, key: new})).collect();
    let (code, changes) = diff(old, new);
    assert_eq!(code, Some(cases.iter().any(|case| case.3 == "breaking").into()));
    for (name, old, new, impact) in cases {
        let own: Vec<_> = changes.iter().filter(|change| change["subject"] == *name).collect();
        assert_eq!(own.first().map(|change| &change["impact"]), Some(&json!(impact)), "{name}: {own:#?}");
        for change in own.iter().filter(|change| change["impact"] == "breaking") {
            let (witness, sender, receiver) =
                if key == "inputSchema" { (&change["arguments"], old, new) } else { (&change["result"], new, old) };
            assert!(jsonschema::is_valid(sender, witness) && !jsonschema::is_valid(receiver, witness), "{change:#}");
        }
    }
}

#[test]
fn narrowing_an_argument_breaks_and_widening_it_is_safe() {
    let (text, number) = (json!({"type": "string"}), json!({"type": "integer"}));
    let bounded = |schema: &Value, keyword, value| with(plus(schema.clone(), "", keyword, value));
    let list = |item| json!({"type": "array", "items": item});
    let tree = |name| {
        let node =
            json!({"type": "object", "properties": {"name": name, "kids": list(json!({"$ref": "#/$defs/node"}))}});
        plus(with(json!({"$ref": "#/$defs/node"})), "", "$defs", json!({"node": node}))
    };
    let nullable = |schema| json!({"anyOf": [schema, {"type": "null"}]});
    let pairs = [
        ("maximum", bounded(&number, "maximum", json!(100)), bounded(&number, "maximum", json!(99))),
        ("far maximum", with(number.clone()), bounded(&number, "maximum", json!(1_000_000_007))),
        ("exclusive", bounded(&number, "minimum", json!(3)), bounded(&number, "exclusiveMinimum", json!(3))),
        ("multiple", bounded(&number, "multipleOf", json!(2)), bounded(&number, "multipleOf", json!(4))),
        ("integer", with(json!({"type": "number"})), with(number.clone())),
        ("length", with(text.clone()), bounded(&text, "maxLength", json!(4000))),
        ("pattern", with(text.clone()), bounded(&text, "pattern", json!("^[^/]*$"))),
        ("enum", bounded(&text, "enum", json!(["a", "b", "c"])), bounded(&text, "enum", json!(["c", "a"]))),
        ("null", with(nullable(text.clone())), with(text.clone())),
        ("required", with(text.clone()), plus(with(text.clone()), "", "required", json!(["a"]))),
        ("closed", with(text.clone()), plus(with(text.clone()), "", "additionalProperties", json!(false))),
        ("unique", with(list(text.clone())), bounded(&list(text.clone()), "uniqueItems", json!(true))),
        ("nested", with(list(with(json!({"type": "number"})))), with(list(with(number.clone())))),
        ("in a branch", with(nullable(with(text.clone()))), with(nullable(bounded(&text, "minLength", json!(1))))),
        ("recursive", tree(text.clone()), tree(json!({"type": "string", "maxLength": 9}))),
        ("free-form", with(json!({"type": "object"})), with(with(number.clone()))),
    ];
    assert_impacts("inputSchema", &pairs.clone().map(|(name, wide, narrow)| (name, wide, narrow, "breaking")));
    let widened =
        pairs.map(|(name, wide, narrow)| (name, narrow, wide, if name == "free-form" { "review" } else { "safe" }));
    assert_impacts("inputSchema", &widened);
}

#[test]
fn arguments_that_come_and_go() {
    let text = || json!({"type": "string"});
    let (one, two) = (with(text()), plus(with(text()), "/properties", "b", text()));
    let closed = |schema: &Value| plus(schema.clone(), "", "additionalProperties", json!(false));
    let annotated = |keyword, value| plus(one.clone(), "/properties/a", keyword, json!(value));
    let by_reference = plus(with(json!({"$ref": "#/$defs/a"})), "", "$defs", json!({"a": text()}));
    let draft7 = plus(one.clone(), "", "$schema", json!("http://json-schema.org/draft-07/schema#"));
    assert_impacts(
        "inputSchema",
        &[
            ("optional added", one.clone(), two.clone(), "safe"),
            ("first added", json!({"type": "object"}), one.clone(), "safe"),
            ("added to closed", closed(&one), closed(&two), "safe"),
            ("added below", with(one.clone()), with(two.clone()), "safe"),
            ("required added", one.clone(), plus(two.clone(), "", "required", json!(["b"])), "breaking"),
            ("removed from closed", closed(&two), closed(&one), "breaking"),
            ("removed from open", two, one.clone(), "review"),
            ("described", one.clone(), annotated("description", "Text"), "safe"),
            ("default", annotated("default", "x"), annotated("default", "y"), "review"),
            ("format", one.clone(), annotated("format", "date"), "review"),
            ("rewritten", one.clone(), by_reference, "safe"),
            ("dialect", draft7, one.clone(), "safe"),
            ("dangling", one, with(json!({"$ref": "#/nowhere"})), "review"),
        ],
    );
}

#[test]
fn results_break_the_other_way_round() {
    let (whole, any) = (with(json!({"type": "integer"})), with(json!({"type": "number"})));
    let closed = plus(whole.clone(), "", "additionalProperties", json!(false));
    assert_impacts(
        "outputSchema",
        &[
            ("widened", whole.clone(), any.clone(), "breaking"),
            ("narrowed", any, whole.clone(), "safe"),
            ("no longer promised", plus(whole.clone(), "", "required", json!(["a"])), whole, "breaking"),
            ("field added", closed.clone(), plus(closed, "/properties", "b", json!({"type": "string"})), "safe"),
        ],
    );
}

#[test]
fn prints_each_change_with_its_smallest_witness() {
    let limit = |most| with(json!({"type": "integer", "minimum": 1, "maximum": most}));
    let scratch = Scratch::new();
    let old =
        json!([{"name": "query", "inputSchema": limit(100), "annotations": {"readOnlyHint": true}}, {"name": "gone"}]);
    let new = json!({"result": {"tools": [{"name": "query", "inputSchema": limit(50)}, {"name": "new\u{1b}[2J"}]}});
    scratch.write("old.json", old.to_string());
    scratch.write("new.json", new.to_string());
    (scratch.run(&["diff", "old.json", "new.json"]).exits(1))
        .says("gone  tool removed")
        .says("query  argument `a`: maximum was 100, is 50\n      was taken, is refused: {\"a\":51}")
        .says("query  readOnlyHint was true, is false")
        .says("new\\u{1b}[2J  tool added")
        .says("2 breaking, 1 to review, 1 safe");
    scratch.run(&["diff", "old.json", "old.json"]).exits(0).says("No changes.");
    scratch.write("bad.json", "[1]");
    scratch.run(&["diff", "old.json", "bad.json"]).exits(2).says("bad.json: tool 1 has no name");
}

#[test]
fn reports_are_compared_by_rule_and_subject() {
    let report = |complete: bool, statuses: [&str; 4]| {
        let result = |(subject, status)| json!({"rule": "p.a", "profile": "p", "level": "must", "subject": subject, "status": status, "message": ""});
        let results: Vec<_> = ["w", "x", "y", "z"].into_iter().zip(statuses).map(result).collect();
        json!({"format": 1, "complete": complete, "verdict": "fail", "seed": 1, "results": results})
    };
    let old = report(true, ["pass", "untested", "pass", "known"]);
    let (code, changes) = diff(old.clone(), report(true, ["fail", "fail", "untested", "pass"]));
    let seen: Vec<_> = changes.iter().map(|change| json!([change["subject"], change["impact"]])).collect();
    assert_eq!(json!([code, seen]), json!([1, [["w", "breaking"], ["x", "review"], ["y", "review"], ["z", "safe"]]]));
    assert_eq!(diff(old, report(false, ["pass", "untested", "pass", "fail"])), (Some(3), Vec::new()));
}

#[test]
#[ignore = "needs the shared tool lists"]
fn real_schemas_are_told_safe_from_broken() {
    for entry in std::fs::read_dir(installed("GATEVET_SHARED", "data/tool-lists")).unwrap() {
        let Ok(tools) = gatevet::files::read_tools(&entry.unwrap().path()) else { continue };
        let schemas = tools.iter().map(|tool| (tool["name"].as_str().unwrap(), &tool["inputSchema"]));
        let (mut extended, mut narrowed) = (Vec::new(), Vec::new());
        for (name, schema) in schemas {
            let mut new = schema.clone();
            new["properties"]["added_later"] = json!({"type": "boolean"});
            extended.push((name, schema.clone(), new.clone(), "safe"));
            let is_free_text = |property: &&mut Value| property["type"] == "string" && property.get("enum").is_none();
            if let Some(text) = new["properties"].as_object_mut().unwrap().values_mut().find(is_free_text) {
                text["maxLength"] = json!(7);
                narrowed.push((name, schema.clone(), new, "breaking"));
            }
        }
        assert_impacts("inputSchema", &extended);
        assert_impacts("inputSchema", &narrowed);
    }
}
