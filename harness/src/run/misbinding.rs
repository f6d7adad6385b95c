//! Tells a wrong result binding from a gateway's fault.
//!
//! A path that is missing from one reply may be either. One that no reply of the whole run had is the binding's.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;

use super::verdict::{Failure, Verdict};
use crate::client::Exchange;
use crate::rule::Profile;
use crate::rule::cel::mentions;
use crate::target::{Binding, Bindings, EVERY_TOOL, KeyPath};

/// A binding that matched nothing in one reply.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Doubt {
    /// Such as `db_query.result.rowCount`.
    binding: String,
    path: String,
    /// The key by which a rule would read it. A root lies under every key.
    key: Option<String>,
}

pub struct Matched {
    /// By logical tool, the result fields that a gateway may well spell otherwise.
    expected: HashMap<String, Vec<KeyPath>>,
    found: Mutex<HashSet<Doubt>>,
}

impl Matched {
    pub fn new(profiles: &[Arc<Profile>]) -> Self {
        let tools = profiles.iter().flat_map(|profile| &profile.tools);
        Self {
            expected: tools.map(|(name, tool)| (name.clone(), tool.results.clone())).collect(),
            found: Mutex::default(),
        }
    }

    /// A reply's data in logical names, unless that is the data as it came, and the bindings that it did not match.
    pub fn read(&self, bindings: &Bindings, logical: &str, exchange: &Exchange) -> (Option<Value>, Vec<Doubt>) {
        let binding = bindings.of(logical);
        let expected = self.expected.get(logical).map_or(&[][..], Vec::as_slice);
        if !binding.reshapes_results() && expected.is_empty() {
            return (None, Vec::new());
        }
        let owner =
            |has: &dyn Fn(&Binding) -> bool| if bindings.own(logical).is_some_and(has) { logical } else { EVERY_TOOL };
        let bound = binding.result(exchange.data());
        let root = binding.root.iter().map(|root| {
            let name = format!("{}.root", owner(&|own| own.root.is_some()));
            (bound.is_some(), Doubt { binding: name, path: root.to_string(), key: None })
        });
        let paths = binding.result.iter().map(|(from, to)| {
            let name = format!("{}.result.{from}", owner(&|own| own.result.contains_key(from)));
            let is_found = bound.as_ref().is_some_and(|(_, found)| found.contains(from));
            (is_found, Doubt { binding: name, path: to.to_string(), key: Some(from.last_key().to_owned()) })
        });
        let unbound = expected.iter().filter(|path| !binding.result.contains_key(path)).filter_map(|path| {
            let (data, _) = bound.as_ref()?;
            let (binding, key) = (format!("{logical}.result.{path}"), Some(path.last_key().to_owned()));
            let is_found = !path.find(data).is_empty();
            (is_found || path.is_missing_in(data)).then(|| (is_found, Doubt { binding, path: path.to_string(), key }))
        });
        let (found, missed): (Vec<_>, Vec<_>) = root.chain(paths).chain(unbound).partition(|(is_found, _)| *is_found);
        self.found.lock().extend(found.into_iter().map(|(_, doubt)| doubt));
        let doubts = missed.into_iter().filter(|_| exchange.is_ok()).map(|(_, doubt)| doubt).collect();
        (bound.map(|(data, _)| data), doubts)
    }

    /// Turns a failure that a binding explains into a set-up error.
    pub fn review(&self, verdict: Verdict) -> Verdict {
        let (Verdict::Fail(failure) | Verdict::Error(failure)) = &verdict else { return verdict };
        let (matched, expression) = (self.found.lock(), failure.expression.as_deref().unwrap_or_default());
        let explains = |doubt: &&Doubt| {
            !matched.contains(doubt)
                && doubt.key.as_ref().map_or(!expression.is_empty(), |key| mentions(expression, key))
        };
        let Some(Doubt { binding, path, .. }) = failure.doubts.iter().find(explains) else { return verdict };
        let message = format!("the binding {binding} is wrong or missing: no reply had `{path}`");
        Verdict::Error(Failure { message, ..*failure.clone() }.into())
    }
}
