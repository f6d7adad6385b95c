//! Expands scenarios into units: one rule on one subject.

use std::sync::Arc;

use gatevet_reports::NO_SUBJECT;
use parking_lot::Mutex;
use serde_json::Value;

use super::clearance;
use crate::rule::Rule;
use crate::rule::cel::{Datum, Scope};
use crate::run::ledger::{Finding, SERVER};
use crate::run::session::Session;
use crate::run::variables::Tool;
use crate::run::verdict::Verdict;

pub struct Unit<'s> {
    pub rule: Arc<Rule>,
    pub subject: String,
    /// The entry of `each`, if it is a tool.
    pub tool: Option<&'s Tool>,
    pub scope: Arc<Scope>,
    pub lane: Lane,
    /// The variables of a case that the server's death kept from cleaning up.
    pub unfinished: Mutex<Option<Scope>>,
}

/// When a unit runs. All but the first run one at a time, in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lane {
    Shared,
    Alone,
    /// It writes, restarts or configures.
    Writes,
    /// Last, as what it leaves behind, such as a login backoff, would spoil whatever came after.
    Disruptive,
}

/// The units that may run. Those that may not are recorded with the reason.
pub fn plan<'s>(session: &'s Session, rules: &[Arc<Rule>]) -> Vec<Unit<'s>> {
    let mut units = Vec::new();
    for rule in rules.iter().filter(|rule| rule.is_scenario() && session.admit(rule)) {
        let entries = entries(session, rule).unwrap_or_else(|verdict| {
            session.record(Finding::new(rule, NO_SUBJECT, verdict));
            Vec::new()
        });
        let mut inapplicable = None;
        let before = units.len();
        for entry in entries {
            match unit(session, rule, entry) {
                Ok(unit) => units.extend(unit),
                Err(finding) if matches!(finding.verdict, Verdict::NotApplicable(_)) => {
                    inapplicable = Some(finding.verdict)
                }
                Err(finding) => session.record(*finding),
            }
        }
        if let Some(verdict) = inapplicable.filter(|_| units.len() == before && !session.has_result(rule)) {
            session.record(Finding::new(rule, NO_SUBJECT, verdict));
        }
    }
    units
}

fn entries(session: &Session, rule: &Rule) -> Result<Vec<Option<Datum>>, Verdict> {
    let Some(each) = &rule.each else { return Ok(vec![None]) };
    let list = match session.scope.get("tools").filter(|_| rule.is_for_each_tool()) {
        Some(tools) => tools.clone(),
        None => {
            each.datum(&session.scope).map_err(|error| Verdict::unworkable(&error, &session.scope, Verdict::Error))?
        }
    };
    match list.items() {
        None => Err(Verdict::error("`each` gives no list")),
        Some(entries) if entries.is_empty() => Err(Verdict::Untested("there is nothing to run it on".into())),
        Some(entries) => Ok(entries.into_iter().map(Some).collect()),
    }
}

/// None for a unit that `--tool` or `--shard` leaves out.
fn unit<'s>(session: &'s Session, rule: &Arc<Rule>, entry: Option<Datum>) -> Result<Option<Unit<'s>>, Box<Finding>> {
    let mut scope = Scope::inside(&session.scope);
    let name = entry.as_ref().and_then(|entry| entry.get("name").or(Some(entry.clone()))?.json().ok());
    let name = name.filter(|name| !name.is_object()).map(|name| name.as_str().map_or(name.to_string(), str::to_owned));
    let is_tool = entry.as_ref().is_some_and(|entry| entry.get("effect").is_some());
    let tool = name.as_ref().filter(|_| is_tool).and_then(|name| session.tools.get(name));
    if let Some(entry) = entry {
        if is_tool {
            scope.set("tool", entry.clone());
        }
        scope.set("item", entry);
    }
    let called = clearance::named_tools(session, rule);
    let mut subject = name.or_else(|| called.first().cloned()).unwrap_or(SERVER.into());
    let halted = |subject: &str, verdict| Box::new(Finding::new(rule, subject, verdict));
    if let Some(verdict) = Verdict::unless_applies(rule, &scope) {
        return Err(halted(&subject, verdict));
    }
    if let Some(given) = &rule.subject {
        subject = given
            .text(&scope)
            .map_err(|error| halted(&subject, Verdict::unworkable(&error, &scope, Verdict::Error)))?;
    }
    let is_chosen = match tool {
        Some(tool) => session.is_chosen(&tool.name),
        None => called.is_empty() || called.iter().any(|tool| session.is_chosen(tool)),
    };
    if !is_chosen || !session.run.takes(&[rule.id(), &subject]) {
        return Ok(None);
    }
    let mut unit = Unit {
        rule: Arc::clone(rule),
        subject,
        tool,
        scope: Arc::new(scope),
        lane: Lane::Shared,
        unfinished: Mutex::default(),
    };
    unit.lane = clearance::lane(session, &unit).map_err(|verdict| halted(&unit.subject, verdict))?;
    Ok(Some(unit))
}

impl Unit<'_> {
    /// Tells units of one subject apart, for their random streams.
    pub fn entry(&self) -> String {
        let entry = self.scope.get("item").filter(|_| self.tool.is_none()).and_then(|item| item.json().ok());
        entry.as_ref().filter(|entry| !entry.is_object()).map(Value::to_string).unwrap_or_default()
    }
}
