//! Joins the shards of a run, and runs against one target, into one report.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::{Command, Error, NO_SUBJECT, Report, RuleResult, Server, Status, ToolCoverage};

/// A report, and what to call it in a message.
#[derive(Clone, Debug)]
pub struct Part {
    pub name: String,
    pub report: Report,
}

/// One report from the parts, whatever their order.
///
/// Refuses parts from different targets, a run given twice, and a set of shards that is not exactly one whole run.
pub fn merge(mut parts: Vec<Part>) -> Result<Report, Error> {
    parts.sort_by_key(|Part { report, .. }| {
        (report.command as u8, report.shard.map(|shard| shard.index), report.started_at.clone())
    });
    ensure_one_target(&parts)?;
    let mut runs = Vec::new();
    for of_one_command in parts.chunk_by(|a, b| a.report.command == b.report.command) {
        if of_one_command.iter().any(|part| part.report.shard.is_some()) {
            runs.push(join_shards(of_one_command)?);
        } else {
            ensure_distinct(of_one_command)?;
            runs.extend(of_one_command.iter().map(|part| part.report.clone()));
        }
    }
    runs.into_iter().reduce(join_runs).ok_or_else(|| Error::Merge("no report was given".into()))
}

fn ensure_one_target(parts: &[Part]) -> Result<(), Error> {
    const ADVICE: &str = "To compare gateways, give --side-by-side";
    // A run that was cut short may not have learnt who its server is, or have reached every one.
    let (cut_short, ended): (Vec<_>, Vec<_>) = parts.iter().partition(|part| part.report.cut_short.is_some());
    let identity = |server: &Server| format!("{} ({} {})", server.target, server.name, server.version);
    ensure_same(&ended, "target", ADVICE, |report| listed(report.servers.iter().map(identity)))?;
    let Some(reference) = ended.first().or(cut_short.first()) else { return Ok(()) };
    let known = |server: &Server| reference.report.servers.iter().any(|other| other.target == server.target);
    match cut_short.iter().find(|part| !reference.report.servers.is_empty() && !part.report.servers.iter().all(known)) {
        Some(part) => Err(Error::Merge(format!("{} has another target than {}. {ADVICE}", part.name, reference.name))),
        None => Ok(()),
    }
}

fn ensure_distinct(parts: &[Part]) -> Result<(), Error> {
    match parts.windows(2).find(|pair| pair[0].report == pair[1].report) {
        Some([first, second]) => Err(Error::Merge(format!("{} and {} are the same run", first.name, second.name))),
        _ => Ok(()),
    }
}

fn ensure_same(parts: &[&Part], what: &str, advice: &str, of: impl Fn(&Report) -> String) -> Result<(), Error> {
    let mut values = parts.iter().map(|part| (&part.name, of(&part.report)));
    let Some((first, expected)) = values.next() else { return Ok(()) };
    match values.find(|(_, value)| *value != expected) {
        Some((other, found)) => {
            Err(Error::Merge(format!("the {what} differs: {first} has {expected}, and {other} has {found}. {advice}")))
        }
        None => Ok(()),
    }
}

fn listed(items: impl Iterator<Item = String>) -> String {
    let items: Vec<_> = items.collect::<BTreeSet<_>>().into_iter().collect();
    if items.is_empty() { "none".into() } else { items.join(", ") }
}

/// `parts` is sorted by shard.
fn join_shards(parts: &[Part]) -> Result<Report, Error> {
    ensure_one_run(parts)?;
    ensure_each_shard_once(parts)?;
    let mut whole = parts[0].report.clone();
    for Part { report, .. } in &parts[1..] {
        // Shards run side by side.
        whole.duration_ms = whole.duration_ms.max(report.duration_ms);
        absorb(&mut whole, report.clone());
    }
    whole.shard = None;
    whole.conclude();
    Ok(whole)
}

fn ensure_one_run(parts: &[Part]) -> Result<(), Error> {
    const ADVICE: &str = "Run every shard with the same options";
    let all: Vec<_> = parts.iter().collect();
    let count = |report: &Report| report.shard.map_or("none".into(), |shard| shard.count.to_string());
    ensure_same(&all, "number of shards", ADVICE, count)?;
    ensure_same(&all, "seed", "Give every shard the same --seed", |report| report.seed.to_string())?;
    ensure_same(&all, "version of gatevet", "Run every shard with one version", |report| report.gatevet.clone())?;

    let ended: Vec<_> = parts.iter().filter(|part| part.report.cut_short.is_none()).collect();
    ensure_same(&ended, "choice of work", ADVICE, |report| listed(report.selection.iter().cloned()))?;
    ensure_same(&ended, "choice of profiles", ADVICE, |report| listed(report.requested_profiles.iter().cloned()))?;
    ensure_same(&ended, "revision", ADVICE, |report| listed(report.servers.iter().map(|s| s.revision.clone())))?;
    // Work is dealt out by tool, so shards that saw different lists may each have left a tool to the other.
    let everywhere = ended.iter().map(|part| part.report.tool_names()).reduce(|a, b| &a & &b).unwrap_or_default();
    ensure_same(&ended, "tool list", "The target changed between the shards", |report| {
        listed(report.tool_names().difference(&everywhere).map(|tool| format!("`{tool}`")))
    })
}

fn ensure_each_shard_once(parts: &[Part]) -> Result<(), Error> {
    let mut given = BTreeMap::new();
    let mut count = 0;
    for (name, shard) in parts.iter().filter_map(|part| Some((&part.name, part.report.shard?))) {
        if !(1..=shard.count).contains(&shard.index) {
            return Err(Error::Merge(format!("{name} says it is shard {shard}, which cannot be")));
        }
        if let Some(earlier) = given.insert(shard.index, name) {
            return Err(Error::Merge(format!("shard {shard} is given twice: {earlier} and {name}")));
        }
        count = shard.count;
    }
    let mut missing = (1..=count).filter(|index| !given.contains_key(index)).map(|index| format!("{index}/{count}"));
    let named = missing.by_ref().take(10).collect::<Vec<_>>().join(", ");
    let more = if missing.next().is_some() { " and more" } else { "" };
    if named.is_empty() { Ok(()) } else { Err(Error::Merge(format!("missing shard {named}{more}"))) }
}

fn join_runs(mut whole: Report, mut run: Report) -> Report {
    // One run's results must not make up for another that tested nothing.
    for report in [&mut whole, &mut run] {
        report.cut_short = report.cut_short.take().or_else(|| report.untried().into_iter().next());
    }
    if whole.command != run.command {
        whole.command = Command::Merged;
    }
    whole.duration_ms = whole.duration_ms.saturating_add(run.duration_ms);
    absorb(&mut whole, run);
    whole.conclude();
    whole
}

fn absorb(whole: &mut Report, part: Report) {
    whole.cut_short = whole.cut_short.take().or(part.cut_short);
    whole.fail_on = whole.fail_on.max(part.fail_on);
    let starts = [part.started_at, std::mem::take(&mut whole.started_at)];
    whole.started_at = starts.into_iter().filter(|start| !start.is_empty()).min().unwrap_or_default();
    whole.rules.extend(part.rules);
    unite(&mut whole.selection, part.selection, String::clone, |_, _| ());
    unite(&mut whole.requested_profiles, part.requested_profiles, String::clone, |_, _| ());
    unite(&mut whole.servers, part.servers, |s| (s.target.clone(), s.revision.clone()), add_server);
    unite(&mut whole.results, part.results, |r| (r.rule.clone(), r.subject.clone(), r.server.clone()), add_result);
    drop_placeholders(&mut whole.results);
    unite(&mut whole.coverage, part.coverage, |c| (c.server.clone(), c.tool.clone()), add_coverage);
}

/// A rule that matched nothing in one part may have matched in another.
fn drop_placeholders(results: &mut Vec<RuleResult>) {
    let is_placeholder = |result: &RuleResult| result.subject == NO_SUBJECT && result.status < Status::Pass;
    let key = |result: &RuleResult| (result.rule.clone(), result.server.clone());
    let matched: BTreeSet<_> = results.iter().filter(|result| !is_placeholder(result)).map(key).collect();
    results.retain(|result| !(is_placeholder(result) && matched.contains(&key(result))));
}

/// Appends the items whose key is new, and adds each other one to its twin.
fn unite<T, K: Ord>(all: &mut Vec<T>, more: Vec<T>, key: impl Fn(&T) -> K, add: impl Fn(&mut T, T)) {
    let places: BTreeMap<K, usize> = all.iter().map(&key).zip(0..).collect();
    for item in more {
        match places.get(&key(&item)) {
            Some(&place) => add(&mut all[place], item),
            None => all.push(item),
        }
    }
}

fn add_server(server: &mut Server, other: Server) {
    server.tool_calls = server.tool_calls.saturating_add(other.tool_calls);
    if server.tools.is_empty() {
        server.tools = other.tools;
    }
}

/// The status that outranks the other stays; of two failures, the one with the shorter proof.
fn add_result(result: &mut RuleResult, mut other: RuleResult) {
    let rank = |result: &RuleResult| {
        let exchanges = result.evidence.as_ref().map(|evidence| evidence.exchanges.len());
        let arguments = result.arguments.as_ref().map(ToString::to_string).map(|text| (text.len(), text));
        (result.status, Reverse((exchanges, arguments)))
    };
    if rank(&other) > rank(result) {
        std::mem::swap(result, &mut other);
    }
    result.cases = result.cases.saturating_add(other.cases);
    other.notes.append(&mut result.notes);
    result.notes = other.notes;
    result.baseline = [other.baseline, result.baseline.take()].into_iter().flatten().max_by_key(|entry| entry.expected);
}

fn add_coverage(tool: &mut ToolCoverage, other: ToolCoverage) {
    tool.latency.resize(tool.latency.len().max(other.latency.len()), 0);
    let counts = [
        (&mut tool.valid_calls, other.valid_calls),
        (&mut tool.valid_accepted, other.valid_accepted),
        (&mut tool.invalid_calls, other.invalid_calls),
        (&mut tool.invalid_refused, other.invalid_refused),
    ];
    for (count, more) in counts.into_iter().chain(tool.latency.iter_mut().zip(other.latency)) {
        *count = count.saturating_add(more);
    }
    let reached: BTreeSet<_> = tool.reached.drain(..).chain(other.reached).collect();
    let missed: BTreeSet<_> = tool.missed.drain(..).chain(other.missed).collect();
    tool.missed = missed.difference(&reached).cloned().collect();
    tool.reached = reached.into_iter().collect();
}

impl Report {
    /// The name of each tool of each server.
    pub(crate) fn tool_names(&self) -> BTreeSet<&str> {
        self.servers.iter().flat_map(|server| &server.tools).filter_map(|tool| tool.get("name")?.as_str()).collect()
    }
}
