//! The gateway's status, log and database.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Effect, Nothing, Spec, number, tool};
use crate::scada::config::{Activity, Role};
use crate::scada::faults::Mistake;
use crate::scada::log::{Entry, Level};
use crate::scada::plant::Reading;
use crate::scada::refusal::{Cause, Refusal, quoted};
use crate::scada::transaction::Transaction;

pub(super) fn tools() -> Vec<Spec> {
    vec![
        tool(
            "gateway_status",
            Effect::Reads,
            "Returns this node's name, its redundancy role and its partner. Use it before a change, to learn whether this node takes any.",
            status,
        ),
        tool(
            "gateway_logs",
            Effect::Reads,
            "Returns one page of the log, oldest first, with cookies and keys masked. Use it to find out why something failed. It answers at once and never waits for new lines.",
            logs,
        ),
        tool(
            "db_query",
            Effect::Reads,
            "Runs one SELECT on the plant's SQLite database. Use it for batches and lab results. Returns the rows, and says whether there were more than `maxRows`.",
            query,
        ),
    ]
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Status {
    name: String,
    role: Role,
    activity: Activity,
    partner: String,
    takes_changes: bool,
}

fn status(tx: &mut Transaction, _: Nothing) -> Result<Status, Refusal> {
    let (name, pair) = (tx.setup.config.name.clone(), &tx.setup.config.redundancy);
    let (role, activity, partner) = (pair.role, pair.activity, pair.partner.clone());
    let takes_changes = !tx.standby;
    Ok(match (tx.relayed, role) {
        (false, _) => Status { name, role, activity, partner, takes_changes },
        (true, _) if takes_changes => {
            Status { name: partner, role: Role::Master, activity: Activity::Active, partner: name, takes_changes }
        }
        (true, _) => {
            Status { name: partner, role: Role::Backup, activity: Activity::Warm, partner: name, takes_changes }
        }
    })
}

#[derive(Deserialize, JsonSchema)]
struct LogQuery {
    /// Keep only entries whose message has this text, in any letter case.
    #[serde(default)]
    #[schemars(length(max = 200))]
    contains: String,
    /// Keep only entries of this level or a graver one.
    #[serde(default)]
    level: Level,
    /// The most entries on the page.
    #[serde(default = "number::<50>")]
    #[schemars(range(min = 1, max = 500))]
    limit: usize,
    /// Where to go on, as the page before gave it. Leave it out for the first page.
    #[schemars(length(max = 20))]
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct LogPage {
    entries: Vec<Entry>,
    has_more: bool,
    /// There whenever there is more.
    #[serde(skip_serializing_if = "Option::is_none")]
    cursor: Option<String>,
}

fn logs(tx: &mut Transaction, query: LogQuery) -> Result<LogPage, Refusal> {
    let cursor = query.cursor.as_deref().unwrap_or("0");
    let after = cursor.parse().map_err(|_| {
        let remedy = "Pass the `cursor` of the page before, or leave it out.";
        Cause::InvalidArguments.refusal(format!("{} is not a `cursor` of this log.", quoted(cursor)), remedy)
    })?;
    let is_dropped = query.cursor.is_some() && tx.makes(Mistake::LogsCursorDropsFilter);
    let needle = if is_dropped { String::new() } else { query.contains.to_lowercase() };
    let log = tx.gateway.log.lock();
    let mut matches =
        log.after(after).filter(|entry| entry.level >= query.level && entry.message.to_lowercase().contains(&needle));
    let entries: Vec<_> = matches.by_ref().take(query.limit).cloned().collect();
    let has_more = matches.nth(usize::from(tx.makes(Mistake::LogsLoseLastEntry))).is_some();
    let cursor = entries.last().filter(|_| has_more).map(|last| last.id.to_string());
    Ok(LogPage { entries, has_more, cursor })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Query {
    /// One SELECT statement, in SQLite's syntax.
    #[schemars(length(min = 1, max = 20000))]
    sql: String,
    /// The most rows to return.
    #[serde(default = "number::<100>")]
    #[schemars(range(min = 1, max = 1000))]
    max_rows: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Rows {
    columns: Vec<String>,
    rows: Vec<BTreeMap<String, Option<Reading>>>,
    /// How many rows are here.
    row_count: usize,
    /// Whether the query had more.
    truncated: bool,
    max_rows: usize,
}

fn query(tx: &mut Transaction, Query { sql, max_rows }: Query) -> Result<Rows, Refusal> {
    let mut table = tx.gateway.database.select(&sql, max_rows + 1)?;
    let truncated = table.rows.len() > max_rows;
    table.rows.truncate(max_rows);
    Ok(Rows { columns: table.columns, row_count: table.rows.len(), rows: table.rows, truncated, max_rows })
}
