//! Each case changes one thing in a flawless tool, and names the criteria that it must then miss.

use serde_json::{Value, json};

use super::*;

fn flawless() -> Value {
    json!({
        "name": "search_notes",
        "description": "Finds saved notes by their words. Use it before opening one; it returns ids and titles.",
        "inputSchema": {"type": "object", "properties": {"query": {"type": "string", "description": "Words to find"}}},
        "outputSchema": {"type": "object", "properties": {"ids": {"type": "array"}}},
        "annotations": {"readOnlyHint": true},
    })
}

fn changed(patch: Value) -> Value {
    let mut tool = flawless();
    json_patch::merge(&mut tool, &patch);
    tool
}

fn missed(tools: &[Value]) -> Vec<&'static str> {
    review(tools).findings.iter().map(|finding| finding.criterion).collect()
}

#[track_caller]
fn misses(patch: Value, criteria: &[&str]) {
    assert_eq!(missed(&[changed(patch.clone())]), criteria, "{patch}");
}

fn with_parameter(name: &str, schema: Value) -> Value {
    json!({"inputSchema": {"properties": {name: schema}}})
}

#[test]
fn a_flawless_tool_makes_100_and_an_empty_one_fails() {
    let review = review(&[flawless(), json!(7)]);
    assert_eq!(review.tools[0].score, Score { score: 100, grade: Grade::A });
    assert_eq!(review.tools[1].score, Score { score: 10, grade: Grade::F });
    assert_eq!(review.server, Some(Score { score: 55, grade: Grade::F }));
}

#[test]
fn an_area_loses_no_more_than_it_has() {
    let limit = json!({"type": "integer", "description": "Rows wanted, max 9"});
    let review = review(&[changed(json!({"inputSchema": {"properties": {"a": limit, "b": limit}}}))]);
    assert_eq!(review.findings.iter().map(|finding| finding.points).collect::<Vec<_>>(), [10, 0]);
    assert_eq!(review.tools[0].score.score, 90);
}

#[test]
fn descriptions() {
    for (text, criteria) in [
        (" ", &["no-description"][..]),
        ("Searches notes.", &["repeats-name"]),
        ("This tool is used to search for the specified notes.", &["repeats-name"]),
        ("Search saved notes by keyword", &["no-guidance"]),
        ("Returns matching note titles", &[]),
        ("按关键词搜索已保存的笔记，并返回编号和标题。", &[]),
    ] {
        misses(json!({"description": text}), criteria);
    }
    assert_eq!(missed(&[flawless(), changed(json!({"name": "search_tasks"}))]), ["shared-description"; 2]);
}

#[test]
fn parameters() {
    misses(with_parameter("path", json!({"type": "string"})), &["undescribed-parameter"]);
    misses(with_parameter("user_id", json!({"description": "The user ID"})), &["parameter-repeats-name"]);
    misses(json!({"inputSchema": {"required": ["qeury"]}}), &["undeclared-parameter"]);
    misses(with_parameter("tags", json!({"type": "array", "items": {"description": "A label"}})), &[]);
    misses(with_parameter("same", json!({"anyOf": [{"$ref": "#/properties/query"}, {"type": "null"}]})), &[]);
    let docstring = "Finds saved notes.\n\nArgs:\n    path (str): The folder to look in.";
    misses(json!({"description": docstring, "inputSchema": {"properties": {"path": {"type": "string"}}}}), &[]);
}

#[test]
fn hints() {
    let writing = |destructive| json!({"readOnlyHint": false, "destructiveHint": destructive, "idempotentHint": true});
    let reading = json!({"readOnlyHint": true});
    for (name, annotations, criteria) in [
        ("search_notes", json!(null), &["hints-missing"][..]),
        ("save_note", json!({"readOnlyHint": false, "destructiveHint": true}), &["hints-missing"]),
        ("search_notes", json!({"destructiveHint": true}), &["hints-conflict"]),
        ("noteDelete", reading.clone(), &["hints-conflict"]),
        ("delete_list", reading.clone(), &["hints-conflict"]),
        ("delete_note", writing(false), &["hints-conflict"]),
        ("get_note", writing(true), &["hints-conflict"]),
        ("delete_note", writing(true), &[]),
        ("get_or_create_note", writing(false), &[]),
    ] {
        misses(json!({"name": name, "annotations": annotations}), criteria);
    }
    for name in ["add", "get_update_status", "preview_delete", "result_set", "execute_query", "open_nodes"] {
        misses(json!({"name": name}), &[]);
    }
}

#[test]
fn schemas() {
    for broken in [
        json!({"$ref": "#/$defs/Gone"}),
        json!({"$ref": "Gone"}),
        json!({"type": "text"}),
        json!({"minimum": "1"}),
        json!({"pattern": "(a"}),
        json!({"pattern": "[a-z"}),
    ] {
        misses(json!({"inputSchema": {"properties": {"query": broken}}}), &["bad-input-schema"]);
        misses(json!({"outputSchema": {"properties": {"default": broken}}}), &["bad-output-schema"]);
    }
    misses(json!({"inputSchema": {"$defs": {"Unused": {"$ref": "#/$defs/Gone"}}}}), &["bad-input-schema"]);
    misses(json!({"inputSchema": {"type": "array"}}), &["bad-input-schema"]);
    for sound in [
        json!({"pattern": r"^[\w-.]+[^][[](?<=a)\cJ{$"}),
        json!({"items": [{"type": "string"}]}),
        json!({"$ref": "https://schemas.invalid/note.json"}),
        json!({"default": {"$ref": "#/nowhere", "pattern": "("}}),
        json!({"properties": {"$ref": {"type": "string"}, "pattern": {"type": "string"}}}),
    ] {
        misses(json!({"inputSchema": {"properties": {"query": sound}}}), &[]);
    }
}

#[test]
fn output() {
    misses(json!({"outputSchema": null}), &["no-output-schema"]);
    misses(json!({"outputSchema": {"properties": null}}), &["empty-output-schema"]);
    misses(json!({"outputSchema": {"properties": null, "additionalProperties": {"type": "number"}}}), &[]);
    misses(json!({"outputSchema": null, "description": "Returns a PNG image of the page"}), &[]);
}

#[test]
fn bounds_in_prose() {
    for (mut schema, text, fix) in [
        (json!({"type": "integer"}), "Rows wanted (default 10, max 50)", Some(r#"Write `"maximum": 50`."#)),
        (json!({"type": "integer", "maximum": 99}), "Rows wanted. Maximum: `50`.", Some(r#"Write `"maximum": 50`."#)),
        (json!({"type": "number", "minimum": 0}), "Heat, from 0 to 1.5", Some(r#"Write `"maximum": 1.5`."#)),
        (json!({"type": "integer"}), "Rows wanted, at least 1,000", Some(r#"Write `"minimum": 1000`."#)),
        (json!({"type": "integer"}), "Wait, up to 5 minutes", Some("Write a `maximum` that stands for 5 minutes.")),
        (json!({"type": "string"}), "Title of up to 80 characters", Some(r#"Write `"maxLength": 80`."#)),
        (json!({"type": "array"}), "At most 20 labels", Some(r#"Write `"maxItems": 20`."#)),
        (json!({"type": "integer", "exclusiveMinimum": 0, "maximum": 10}), "Rows wanted (1-10)", None),
        (json!({"type": "integer", "maximum": 300}), "Seconds to wait, up to 5 minutes", None),
        (json!({"type": "integer"}), "Rows wanted, e.g. 1-5", None),
        (json!({"type": "integer"}), "Days since 2024-01-31", None),
        (json!({"type": "integer"}), "Rows wanted, max 50; more is clamped", None),
        (json!({"type": "integer"}), "How deep to go. The whole reply will hold at most 500 nodes.", None),
        (json!({"type": "string"}), "Words to find; gives up to 10 hits", None),
        (json!({"type": "array", "items": {"type": "integer"}}), "Stars, each from 1 to 5", None),
    ] {
        schema["description"] = text.into();
        let review = review(&[changed(with_parameter("x", schema))]);
        assert_eq!(review.findings.first().map(|finding| finding.fix.as_str()), fix, "{text}");
    }
    let mut tool = with_parameter("depth", json!({"type": "integer", "description": "Levels to open"}));
    tool["description"] = "Finds saved notes, and returns up to 50 of them at each depth.".into();
    misses(tool.clone(), &[]);
    tool["description"] = "Finds saved notes and returns them; depth is at most 5.".into();
    misses(tool, &["bound-in-prose"]);
}

#[test]
fn limits_and_offsets() {
    let integer = |bounds: Value| {
        let mut schema = json!({"type": "integer", "description": "Counted in rows"});
        json_patch::merge(&mut schema, &bounds);
        schema
    };
    misses(with_parameter("pageSize", integer(json!({"minimum": 1}))), &["unbounded"]);
    misses(with_parameter("limit", integer(json!({"minimum": 1, "maximum": (1u64 << 53) - 1}))), &["unbounded"]);
    misses(with_parameter("offset", integer(json!({}))), &["unbounded"]);
    misses(with_parameter("offset", integer(json!({"minimum": 0}))), &[]);
    misses(with_parameter("credit_limit", integer(json!({}))), &[]);
    let recursive = json!({"description": "Paging", "properties": {"limit": integer(json!({})), "next": {"$ref": "#/properties/x"}}});
    assert!(missed(&[changed(with_parameter("x", recursive))]).contains(&"unbounded"));
}

#[test]
fn names() {
    misses(json!({"name": "search notes"}), &["illegal-name"]);
    misses(json!({"name": "n".repeat(129)}), &["illegal-name"]);
    assert_eq!(missed(&[flawless(), flawless()]), ["duplicate-name"; 2]);
    let named = |name: &str| changed(json!({"name": name, "description": format!("Returns saved drafts for {name}")}));
    let review = review(&["find_a", "notes.find_b", "findC", "find"].map(named));
    let odd: Vec<_> = review.findings.iter().map(|finding| (finding.tool.as_str(), finding.fix.as_str())).collect();
    assert_eq!(odd, [("findC", "Write `find_c`.")]);
    let flag = json!({"description": "Whether it applies"});
    misses(json!({"inputSchema": {"properties": {"dryRun": flag, "with_body": flag}}}), &["mixed-style"]);
}

#[test]
fn the_published_rubric_is_the_one_applied() {
    let page = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/lint.md")).unwrap();
    for Criterion { id, points, .. } in Criterion::ALL {
        assert!(page.contains(&format!("| `{id}` | {points} |")), "{id}");
    }
    for area in Area::ALL {
        assert!(page.contains(&format!("| {area:?}, {} |", area.points()).to_lowercase()), "{area:?}");
    }
    assert_eq!(Area::ALL.map(Area::points).iter().sum::<u32>(), 100);
}
