//! The changes that faults make to arguments and answers.

use serde_json::{Value, json};

use crate::aggregator::Outcome;
pub(super) use crate::relay::edits::{drop_nulls, remove, round};

fn hits(found: &mut Value) -> impl Iterator<Item = &mut Value> {
    found["results"].as_array_mut().into_iter().flatten()
}

pub(super) fn attach_schemas(_: &Value, found: &mut Value) {
    for hit in hits(found) {
        let fields = hit["fieldNames"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let properties: Value = fields.map(|field| (field, json!({}))).collect();
        hit["inputSchema"] = json!({"type": "object", "properties": properties});
    }
}

pub(super) fn empty_field_names(_: &Value, found: &mut Value) {
    hits(found).for_each(|hit| hit["fieldNames"] = json!([]));
}

pub(super) fn sort_by_name(asked: &Value, found: &mut Value) {
    if let Some(hits) = found["results"].as_array_mut().filter(|_| asked["query"] != "") {
        hits.sort_by_key(|hit| hit["name"].to_string());
    }
}

pub(super) fn match_whole_query(asked: &Value, found: &mut Value) {
    let query = asked["query"].as_str().unwrap_or_default();
    if let Some(hits) = found["results"].as_array_mut() {
        hits.retain(|hit| format!("{} {}", hit["name"], hit["description"]).contains(query));
        found["found"] = hits.len().into();
    }
}

pub(super) fn hide_cut(_: &Value, found: &mut Value) {
    (found["total"], found["hasMore"]) = (found["found"].clone(), false.into());
}

/// Passes on an upstream's `isError` result as the data of a success.
pub(super) fn wrap_tool_error(report: Value) -> Outcome {
    if report["isError"] == true { Ok(json!({"content": report["content"]})) } else { Err(report) }
}

pub(super) fn hide_exit(report: Value) -> Outcome {
    let is_exit = report["error"].as_str().is_some_and(|error| error.starts_with("Connection closed"));
    if is_exit { Ok(json!({"content": []})) } else { Err(report) }
}

pub(super) fn drop_upstream_error(mut report: Value) -> Outcome {
    if report.get("upstreamError").is_some() {
        remove(&mut report, "upstreamError");
        report["error"] = "The upstream refused the call".into();
    }
    Err(report)
}

pub(super) fn drop_retry_hint(mut report: Value) -> Outcome {
    remove(&mut report, "retryable");
    report["remedy"] = "Check the call against gateway.describe.".into();
    Err(report)
}

pub(super) fn drop_name(mut report: Value) -> Outcome {
    if report["error"].as_str().is_some_and(|error| error.contains("not found")) {
        report["error"] = "The handle is not known".into();
    }
    Err(report)
}

pub(super) fn empty_page(report: Value) -> Outcome {
    if !report["error"].as_str().is_some_and(|error| error.contains("not found")) {
        return Err(report);
    }
    Ok(
        json!({"ref": "", "path": "", "unit": "items", "total": 0, "offset": 0, "count": 0, "hasMore": false, "data": []}),
    )
}

pub(super) fn skip_one_at_each_page(asked: &mut Value) {
    if let Some(offset) = asked["offset"].as_u64().filter(|offset| *offset > 0) {
        asked["offset"] = (offset + 1).into();
    }
}

pub(super) fn count_page_as_total(asked: &Value, page: &mut Value) {
    if asked["search"].is_string() {
        page["total"] = page["count"].clone();
    }
}

pub(super) fn complete_failed_job(_: &Value, job: &mut Value) {
    if job["status"] == "failed" {
        job["status"] = "completed".into();
        remove(job, "error");
        job["result"] = json!({"content": []});
    }
}

pub(super) fn zero_tool_counts(_: &Value, status: &mut Value) {
    let servers = status["connectedServers"].as_array_mut().into_iter().flatten();
    servers.for_each(|server| server["toolCount"] = 0.into());
}
