//! One result per rule and subject.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;

use super::verdict::Verdict;
use crate::rule::Rule;

/// The subject of what concerns no one tool or method.
pub const SERVER: &str = "server";

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: Arc<Rule>,
    pub subject: String,
    pub verdict: Verdict,
    pub cases: u64,
    pub notes: BTreeMap<String, Value>,
}

impl Finding {
    pub fn new(rule: &Arc<Rule>, subject: &str, verdict: Verdict) -> Self {
        let cases = u64::from(matches!(verdict, Verdict::Pass | Verdict::Fail(_)));
        Self { rule: Arc::clone(rule), subject: subject.to_owned(), verdict, cases, notes: BTreeMap::new() }
    }

    fn join(&mut self, other: Self) {
        let outranks = match (&other.verdict, &self.verdict) {
            (Verdict::Fail(new), Verdict::Fail(old)) => new.plainness() < old.plainness(),
            (new, old) => new.status() > old.status(),
        };
        if outranks {
            self.verdict = other.verdict;
        }
        self.cases += other.cases;
        add_notes(&mut self.notes, other.notes);
    }
}

/// Objects under one name are laid over one another.
pub fn add_notes(notes: &mut BTreeMap<String, Value>, more: impl IntoIterator<Item = (String, Value)>) {
    fn overlay(under: &mut Value, over: Value) {
        match (under, over) {
            (Value::Object(under), Value::Object(over)) => {
                over.into_iter().for_each(|(key, item)| overlay(under.entry(key).or_insert(Value::Null), item));
            }
            (under, over) => *under = over,
        }
    }
    more.into_iter().for_each(|(name, note)| overlay(notes.entry(name).or_default(), note));
}

#[derive(Default)]
pub struct Ledger(Mutex<BTreeMap<String, BTreeMap<String, Finding>>>);

impl Ledger {
    /// Says whether this is the first failure of its rule and subject.
    pub fn add(&self, finding: Finding) -> bool {
        let fails = |finding: &Finding| matches!(finding.verdict, Verdict::Fail(_));
        let mut rules = self.0.lock();
        let subjects = rules.entry(finding.rule.id().to_owned()).or_default();
        let is_new = fails(&finding) && !subjects.get(&finding.subject).is_some_and(fails);
        match subjects.get_mut(&finding.subject) {
            Some(known) => known.join(finding),
            None => drop(subjects.insert(finding.subject.clone(), finding)),
        }
        is_new
    }

    pub fn knows(&self, rule: &Rule) -> bool {
        self.0.lock().contains_key(rule.id())
    }

    pub fn take(&self) -> impl Iterator<Item = Finding> + use<> {
        std::mem::take(&mut *self.0.lock()).into_values().flat_map(BTreeMap::into_values)
    }
}
