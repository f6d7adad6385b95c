//! What a run found. This is the stored JSON format, so fields are only ever added.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The `format` that this release writes.
pub const FORMAT: u32 = 1;

/// The subject of the one result of a rule that matched nothing.
pub const NO_SUBJECT: &str = "*";

/// The outcome of one run, or of several merged shards.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    #[schemars(range(min = 1, max = FORMAT))]
    pub format: u32,
    /// False when the run was cut short, a set-up failed, or nothing was tested.
    pub complete: bool,
    pub verdict: Verdict,
    pub seed: u64,
    /// The version of gatevet that wrote the report.
    #[serde(default)]
    pub gatevet: String,
    #[serde(default)]
    pub command: Command,
    #[serde(default)]
    pub fail_on: FailOn,
    /// Why the run ended early.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cut_short: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// The profiles named by the user. A run in which no rule of one of them ran has tested nothing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub requested_profiles: Vec<String>,
    /// The options that chose the work. Shards merge only if theirs are the same.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub selection: Vec<String>,
    /// RFC 3339.
    #[serde(default)]
    pub started_at: String,
    #[serde(default)]
    pub duration_ms: u64,
    #[serde(default)]
    pub servers: Vec<Server>,
    /// The verdict of each profile.
    #[serde(default)]
    pub profiles: BTreeMap<String, Verdict>,
    /// The text of each rule that has a result, by id.
    #[serde(default)]
    pub rules: BTreeMap<String, RuleText>,
    /// What generated calls reached, per tool.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub coverage: Vec<ToolCoverage>,
    pub results: Vec<RuleResult>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    #[default]
    Check,
    Fuzz,
    Lint,
    Replay,
    /// Runs of several commands, merged by `gatevet report`.
    Merged,
}

/// From best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Pass,
    /// Nothing failed, but something is untested.
    Partial,
    #[default]
    Incomplete,
    Fail,
}

/// What fails a run. Each step includes the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FailOn {
    #[default]
    Must,
    Should,
    Untested,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    #[default]
    Must,
    Should,
    May,
}

/// Of two results for one rule and subject, the later status here outranks the earlier.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// The server does not claim the capability, revision or transport.
    NotApplicable,
    /// It applies, but a permission, identity or fixture is missing.
    #[default]
    Untested,
    Pass,
    /// Set-up failed, so nothing is known.
    Error,
    /// It fails, and the baseline lists it.
    Known,
    Fail,
}

/// Part `index` of `count`, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Shard {
    pub index: u32,
    pub count: u32,
}

/// One server, as it presented itself under one protocol revision.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Server {
    /// The URL, the command line, or the name of a bundled gateway.
    pub target: String,
    pub transport: String,
    pub revision: String,
    pub name: String,
    pub version: String,
    /// Its `tools/list` entries, unchanged.
    pub tools: Vec<Value>,
    /// How many calls went to listed tools.
    pub tool_calls: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RuleText {
    pub title: String,
    pub why: String,
    pub fix: String,
    /// The part of a specification that the rule rests on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    pub file: String,
}

/// One rule, judged on one subject.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RuleResult {
    pub rule: String,
    pub profile: String,
    pub level: Level,
    /// A tool, an identity, a method, or `server`.
    pub subject: String,
    pub status: Status,
    pub message: String,
    /// Which server this is about, when a run covers several gateways or revisions.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub server: Option<String>,
    /// The shrunk failing input.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub arguments: Option<Value>,
    /// How many cases or exchanges were judged.
    #[serde(default)]
    pub cases: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Evidence>,
    /// Figures that the rule recorded, such as the cells of the policy grid.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub notes: BTreeMap<String, Value>,
    /// Present when the baseline lists this rule and subject.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Listing>,
}

/// What the baseline says of a result.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Listing {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The last day on which the entry holds, as YYYY-MM-DD.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires: Option<String>,
    /// The entry expects a failure from this run, so it is out of date if the rule holds.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub expected: bool,
    /// The expected failure is gone. That fails the run until the entry is removed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub stale: bool,
}

/// What proves a failure.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Evidence {
    /// The line of the rule file that did not hold.
    pub line: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expression: Option<String>,
    /// The actual values in the expression, or their differences by JSON pointer.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<Observed>,
    /// The rule's drawn values, shrunk.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub drawn: BTreeMap<String, Value>,
    /// The exchanges that lead to the failure. The last one shows it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exchanges: Vec<Exchange>,
    /// It did not fail again when repeated.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub flaky: bool,
    /// A shell command that runs it again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replay: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Observed {
    pub name: String,
    pub value: String,
}

/// A request and its reply as they were on the wire, less any secrets, and cut if very long.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Exchange {
    pub request: String,
    pub reply: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub http_status: Option<u16>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ToolCoverage {
    pub tool: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server: Option<String>,
    pub valid_calls: u64,
    pub valid_accepted: u64,
    pub invalid_calls: u64,
    pub invalid_refused: u64,
    /// Parts of the input schema that an accepted call used.
    pub reached: Vec<String>,
    /// Parts that none did.
    pub missed: Vec<String>,
    /// Calls by latency: entry `i` counts those under 2^i microseconds that no earlier entry counts.
    pub latency: Vec<u64>,
}
