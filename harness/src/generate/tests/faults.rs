//! Faults that need a rare input. The systematic values must hold one, and it must shrink to the least.

use serde_json::{Value, json};

use super::{Generator, shrunk};

#[track_caller]
fn finds(properties: Value, fails: impl Fn(&Value) -> bool, least: Value) {
    let node = json!({"type": "object", "properties": {"name": {"type": "string"}, "children": {"type": "array", "items": {"$ref": "#/$defs/node"}}}});
    let mut schema = json!({"type": "object", "properties": properties, "$defs": {"node": node}});
    schema["properties"]["other"] = json!({"type": "integer", "minimum": 0, "maximum": 9});
    let generator = Generator::for_arguments(&schema).unwrap();
    let values = generator.systematic(&generator.minimal());
    let failing: Vec<_> = values.into_iter().filter(&fails).collect();
    for found in [failing.first(), failing.last()] {
        let (shrunk, tests) = shrunk(generator.shrink(found.expect("no value trips the fault").clone()), &fails);
        assert_eq!(shrunk.to_string(), least.to_string());
        assert!(tests < 250, "{tests} tests");
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn depth(value: &Value) -> usize {
    value["children"].as_array().into_iter().flatten().map(|child| 1 + depth(child)).max().unwrap_or(0)
}

#[test]
fn at_a_bound() {
    let n = json!({"n": {"type": "integer", "minimum": -5, "maximum": 7000}});
    finds(n.clone(), |v| v["n"] == 6999, json!({"n": 6999}));
    finds(n, |v| v["n"].as_i64() > Some(4321), json!({"n": 4322}));
    let n = json!({"n": {"type": "integer"}});
    finds(n.clone(), |v| v["n"].as_i64() > Some(1 << 53), json!({"n": (1_i64 << 53) + 1}));
    finds(n.clone(), |v| v["n"].as_i64().is_some_and(|n| n < -(1 << 31)), json!({"n": -(1_i64 << 31) - 1}));
    finds(n, |v| v["n"].is_f64(), json!({"n": 0.0}));
    let x = json!({"x": {"type": "number"}});
    finds(x.clone(), |v| v["x"].as_f64().is_some_and(|x| x == 0.0 && x.is_sign_negative()), json!({"x": -0.0}));
    finds(x, |v| v["x"].as_f64().is_some_and(|x| (x * x).is_infinite()), json!({"x": 1e155}));
}

#[test]
fn in_text() {
    let s = json!({"s": {"type": "string", "maxLength": 40}});
    finds(s.clone(), |v| text(&v["s"]).contains('\0'), json!({"s": "\0"}));
    finds(s.clone(), |v| v["s"] == "__proto__", json!({"s": "__proto__"}));
    finds(s, |v| text(&v["s"]).encode_utf16().count() > 40, json!({"s": "😀".repeat(20) + "a"}));
    finds(json!({"s": {"type": "string"}}), |v| text(&v["s"]).len() > 4096, json!({"s": "a".repeat(4097)}));
    finds(json!({"d": {"format": "date"}}), |v| text(&v["d"]).ends_with("02-29"), json!({"d": "2000-02-29"}));
    let id = json!({"id": {"type": "string", "pattern": "^[a-z][a-z0-9_]{2,30}$"}});
    finds(id, |v| text(&v["id"]).ends_with('_'), json!({"id": "aa_"}));
}

#[test]
fn in_two_arguments_together() {
    let both = json!({
        "limit": {"type": "integer", "minimum": 1, "maximum": 500},
        "mode": {"enum": ["a", "b", "c", "d"]},
        "query": {"type": "string"},
        "again": {"type": "string"},
    });
    finds(both.clone(), |v| v["limit"] == 500 && v["mode"] == "c", json!({"limit": 500, "mode": "c"}));
    finds(both.clone(), |v| v["query"] == "" && v["limit"] == 499, json!({"limit": 499, "query": ""}));
    finds(both.clone(), |v| v["mode"] == "d" && text(&v["query"]).contains('\0'), json!({"mode": "d", "query": "\0"}));
    finds(both, |v| !text(&v["query"]).is_empty() && v["query"] == v["again"], json!({"query": "a", "again": "a"}));
}

#[test]
fn in_containers() {
    let list = json!({"list": {"type": "array", "items": {"type": "integer"}}});
    let items = |v: &Value| v["list"].as_array().cloned().unwrap_or_default();
    finds(list.clone(), |v| items(v).len() > 100, json!({"list": vec![0; 101]}));
    finds(list, |v| items(v).windows(2).any(|two| two[0].as_f64() > two[1].as_f64()), json!({"list": [1, 0]}));
    let map = json!({"map": {"type": "object"}});
    finds(map.clone(), |v| v["map"].get("__proto__").is_some(), json!({"map": {"__proto__": null}}));
    let nested = (0..12).fold(json!(null), |inner, _| json!({"a": inner}));
    finds(map, |v| v["map"].pointer(&"/a".repeat(12)).is_some(), json!({"map": nested}));
    let chain = (0..20).fold(json!({}), |node, _| json!({"children": [node]}));
    finds(json!({"tree": {"$ref": "#/$defs/node"}}), |v| depth(&v["tree"]) >= 20, json!({"tree": chain}));
}
