//! Turns what the oracles have counted into results, at the end of a session.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use gatevet_reports::NO_SUBJECT;

use super::FLAWS;
use crate::rule::{Builtin, Rule};
use crate::run::ledger::{Finding, SERVER};
use crate::run::session::Session;
use crate::run::verdict::Verdict;

impl Session<'_> {
    /// Records what was only counted, and what belongs to no one exchange.
    pub fn settle_oracles(&self) {
        let oracles = &self.oracles;
        let pass = |rule: Option<&Arc<Rule>>, subject: &str, cases: u64| {
            if let Some(rule) = rule.filter(|_| cases > 0) {
                self.record(Finding { cases, ..Finding::new(rule, subject, Verdict::Pass) });
            }
        };
        self.client.strays().iter().filter_map(|flaw| oracles.of_flaw(flaw, None)).for_each(|it| self.record(it));
        let general =
            FLAWS.map(|(_, builtin)| builtin).into_iter().chain([Builtin::SurvivesMessage, Builtin::AnswersMessage]);
        general.for_each(|builtin| pass(oracles.builtin(builtin), SERVER, oracles.exchanges.load(Relaxed)));
        let watches: Vec<_> = oracles.tools.lock().values().chain(oracles.methods.lock().values()).cloned().collect();
        for watch in &watches {
            watch.tallies.iter().for_each(|it| pass(Some(&it.rule), &watch.subject, it.passes.load(Relaxed)));
            for builtin in [Builtin::SurvivesCall, Builtin::AnswersCall].into_iter().filter(|_| watch.is_tool) {
                pass(oracles.builtin(builtin), &watch.subject, watch.answered.load(Relaxed));
            }
        }
        for rule in oracles.rules.iter().filter(|rule| !self.has_result(rule) && !self.is_stopped()) {
            let mut tallies = watches.iter().flat_map(|watch| &watch.tallies);
            let was_skipped = tallies.any(|it| Arc::ptr_eq(&it.rule, rule) && it.was_skipped.load(Relaxed));
            self.record(Finding::new(rule, NO_SUBJECT, self.unexercised(rule, was_skipped)));
        }
    }

    fn unexercised(&self, rule: &Rule, was_skipped: bool) -> Verdict {
        let is_about_calls = rule.on.as_ref().is_none_or(|on| on.method.is_none());
        let has_output_schema = self.client.tools.iter().any(|tool| tool["outputSchema"].is_object());
        if is_about_calls && self.tools.is_empty() {
            Verdict::NotApplicable("the server has no tools".into())
        } else if rule.builtin == Some(Builtin::OutputSchema) && !has_output_schema {
            Verdict::NotApplicable("no tool has an output schema".into())
        } else if was_skipped {
            Verdict::NotApplicable("it applied to no exchange".into())
        } else if is_about_calls {
            Verdict::Untested(
                "no call of its kind was made: give `examples` in the target file, or pass --allow-tool".into(),
            )
        } else {
            Verdict::Untested("no exchange of its kind took place".into())
        }
    }
}
