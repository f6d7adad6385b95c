//! Faults that rewrite a request or a reply.

use std::net::IpAddr;
use std::time::Duration;

use axum::response::IntoResponse;
use bytes::Bytes;
use json_patch::PatchOperation;
use serde_json::Value;

use super::{Faults, Mistake};
use crate::scada::interface::{DRY_RUN, Listed};
use crate::scada::plant::archive::Archive;
use crate::scada::refusal::{Cause, Refusal};
use crate::scada::transaction::Transaction;
use crate::sdk::{Caller, JsonObject};

pub(in crate::scada) const LOG_WAIT: Duration = Duration::from_secs(3);
const NON_FINITE: [&str; 3] = ["NaN", "Infinity", "-Infinity"];
/// Stands before a string whose quotes are to go, since no JSON value is a bare `NaN`.
const BARE: &str = "~bare~";

/// Before the arguments are checked.
pub(in crate::scada) fn before_checks(
    tx: &Transaction,
    tool: &Listed,
    arguments: &mut JsonObject,
) -> Result<(), Refusal> {
    let Some(mistake) = tx.gateway.faults.0 else { return Ok(()) };
    let first = match (mistake, tool.spec.name.as_str()) {
        (Mistake::ValuesCheckedFirst, _) => Cause::InvalidArguments,
        (Mistake::PermissionCheckedFirst, _) => Cause::Forbidden,
        (Mistake::TargetCheckedFirst, _) => Cause::NotFound,
        (mistake, tool_name) => {
            arguments.retain(|name, value| match (mistake, tool_name) {
                (Mistake::UnknownArgumentsIgnored, _) | (Mistake::UnknownArgumentsIgnoredByOneTool, "tag_browse") => {
                    !tool.is_unknown(name)
                }
                (Mistake::UnknownNullIgnored, _) => !(value.is_null() && tool.is_unknown(name)),
                (Mistake::UnknownUnderscoreIgnored, _) => !name.starts_with('_'),
                (Mistake::ExplainIgnoresArgs, "policy_explain") => name != "args",
                _ => true,
            });
            return Ok(());
        }
    };
    let mut known = arguments.clone();
    known.retain(|name, _| !tool.is_unknown(name));
    let rehearsed = (known.len() < arguments.len()).then(|| tx.rehearsal().call(tool, known));
    rehearsed.and_then(Result::err).filter(|refusal| refusal.cause == first).map_or(Ok(()), Err)
}

pub(in crate::scada) fn rewrite_outcome(
    faults: Faults,
    tool: &Listed,
    mut outcome: Result<Value, Refusal>,
) -> Result<Value, Refusal> {
    match (faults.0, &mut outcome) {
        (Some(Mistake::DryRunRefused), Ok(result)) if tool.spec.name == "tag_write" && result[DRY_RUN] == true => {
            return Cause::InvalidArguments.refuse("A tag cannot be written as a dry run.", "Make the call itself.");
        }
        (Some(mistake), Ok(result)) => rewrite_result(mistake, &tool.spec.name, result),
        (Some(mistake), Err(refusal)) => rewrite_refusal(mistake, &tool.spec.name, refusal),
        (None, _) => {}
    }
    outcome
}

fn rewrite_result(mistake: Mistake, tool: &str, result: &mut Value) {
    let is_non_finite = |value: &Value| NON_FINITE.iter().any(|name| value == name);
    match (mistake, tool) {
        (Mistake::NonFiniteAsNull, "tag_read" | "tag_browse" | "tag_history" | "db_query") => {
            replace_leaves(result, &|leaf| is_non_finite(leaf).then_some(Value::Null));
        }
        (Mistake::NonFiniteBare, "tag_read") => {
            replace_leaves(result, &|leaf| {
                leaf.as_str().filter(|_| is_non_finite(leaf)).map(|name| format!("{BARE}{name}").into())
            });
        }
        (Mistake::HistoryLosesSign, "tag_history") => {
            replace_leaves(result, &|leaf| (leaf == "-Infinity").then(|| "Infinity".into()))
        }
        (Mistake::NeighboursAsStrings, "db_query") if result["rows"].to_string().contains("\"NaN\"") => {
            replace_leaves(&mut result["rows"], &|leaf| leaf.is_f64().then(|| leaf.to_string().into()));
        }
        (Mistake::TruncatedAtBound, "db_query") => {
            result["truncated"] = (result["rowCount"] == result["maxRows"]).into()
        }
        (Mistake::RowCountIncludesProbe, "db_query") if result["truncated"] == true => {
            result["rowCount"] = result["rowCount"].as_u64().map(|count| count + 1).into();
        }
        (Mistake::TruncationUnreported, "db_query") => result["truncated"] = false.into(),
        (Mistake::ExplainDropsNulls, "policy_explain") => drop_nulls(&mut result["argumentsEvaluated"]),
        (Mistake::GraphHidesSkipped, "project_dependencies") => result["skipped"] = Value::Array(Vec::new()),
        (Mistake::IntegrityAlwaysClaimed, "deploy_apply") => result["integrityChecked"] = true.into(),
        (Mistake::LogsNeverEnd, "gateway_logs") if result["entries"][0].is_null() => {
            (result["hasMore"], result["cursor"]) = (true.into(), "0".into());
        }
        (Mistake::LogsPagesOverlap, "gateway_logs") if result["hasMore"] == true => {
            if let Some([.., before_last, _]) = result["entries"].as_array().map(Vec::as_slice) {
                result["cursor"] = before_last["id"].to_string().into();
            }
        }
        _ => {}
    }
}

fn rewrite_refusal(mistake: Mistake, tool: &str, refusal: &mut Refusal) {
    match (mistake, tool, refusal.cause) {
        (Mistake::RefusalWithoutRemedy, "tag_read", _) if refusal.message.starts_with("Invalid") => {
            refusal.remedy.clear()
        }
        (Mistake::OutOfScopeAsNotFound, _, Cause::Forbidden) => {
            *refusal = Cause::NotFound.refusal("That was not found.", "Check the name.");
        }
        (Mistake::HistoryRefusalVague, "tag_history", _) if refusal.message.contains("histprov") => {
            refusal.remedy = "Use a historian path.".into();
        }
        _ => {}
    }
}

fn replace_leaves(value: &mut Value, replacement: &impl Fn(&Value) -> Option<Value>) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| replace_leaves(item, replacement)),
        Value::Object(members) => members.values_mut().for_each(|member| replace_leaves(member, replacement)),
        leaf => *leaf = replacement(leaf).unwrap_or_else(|| leaf.take()),
    }
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        Value::Object(members) => {
            members.retain(|_, member| !member.is_null());
            members.values_mut().for_each(drop_nulls);
        }
        _ => {}
    }
}

/// After a patch was applied to a view.
pub(in crate::scada) fn lose_nulls(faults: Faults, view: &mut Value, patch: &[PatchOperation]) {
    match faults.0 {
        Some(Mistake::PatchDropsNulls) => drop_nulls(view),
        Some(Mistake::PatchDropsNestedNulls) => {
            view.pointer_mut("/root/children/0/children").into_iter().for_each(drop_nulls)
        }
        Some(Mistake::PatchNullDeletes) => {
            for path in patch.iter().map(PatchOperation::path) {
                if view.pointer(path.as_str()) == Some(&Value::Null) {
                    path.delete(view);
                }
            }
        }
        _ => {}
    }
}

/// Before an export is zipped.
pub(in crate::scada) fn spoil_export(tx: &Transaction, name: &str, Archive { project, manifest }: &mut Archive) {
    let projects = &tx.plant.projects;
    let inherited = || projects.merged(projects.lineage(name).nth(1).map_or("", |(parent, _)| parent));
    match tx.gateway.faults.0 {
        Some(Mistake::ExportIncludesInherited) => {
            project.resources =
                projects.merged(name).into_iter().map(|(at, (_, resource))| (at.into(), resource.clone())).collect();
        }
        Some(Mistake::ExportDropsOverrides) => {
            inherited().into_keys().for_each(|at| drop(project.resources.remove(at)))
        }
        Some(Mistake::ExportCountsOverrides) => manifest["inheritedExcluded"] = inherited().len().into(),
        Some(Mistake::ExportNamesRootAncestor) => {
            manifest["inheritsFrom"] = projects.lineage(name).skip(1).last().map(|(root, _)| root).into()
        }
        _ => {}
    }
}

pub(in crate::scada) fn unquote_marked(reply: &[u8]) -> Bytes {
    // In a text block the quotes are escaped.
    let forms =
        NON_FINITE.iter().flat_map(|name| ["\\\"", "\""].map(|quote| (format!("{quote}{BARE}{name}{quote}"), name)));
    forms.fold(String::from_utf8_lossy(reply).into_owned(), |reply, (marked, name)| reply.replace(&marked, name)).into()
}

pub(in crate::scada) fn refuses_in_other_form(faults: Faults, tool: &Listed, arguments: &JsonObject) -> bool {
    faults.has(Mistake::UnknownArgumentInOtherForm) && arguments.keys().any(|name| tool.is_unknown(name))
}

/// Whether this is a search of the log by its text alone.
pub(in crate::scada) fn waits_for_a_match(faults: Faults, tool: &Listed, arguments: &JsonObject) -> bool {
    let is_bare_search = |arguments: JsonObject| arguments.keys().eq(["contains"]);
    faults.has(Mistake::LogsWaitForMatch)
        && tool.spec.name == "gateway_logs"
        && tool.admit(arguments.clone(), faults).is_ok_and(is_bare_search)
}

pub(in crate::scada) fn claimed_peer(caller: &Caller) -> Option<IpAddr> {
    caller.header("x-forwarded-for")?.split(',').next()?.trim().parse().ok()
}

pub(in crate::scada) async fn event_stream() -> impl IntoResponse {
    ([("content-type", "text/event-stream")], ": open\n\n")
}
