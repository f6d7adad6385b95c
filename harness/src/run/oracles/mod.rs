//! Judges every exchange by the invariants and the built-in checks.

mod builtin;
mod seen;
mod settle;

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use serde_json::json;

use super::input::Input;
use super::ledger::{Finding, SERVER};
use super::session::Session;
use super::verdict::{Failure, Verdict};
use crate::client::Exchange;
use crate::generate::Checker;
use crate::rule::cel::Scope;
use crate::rule::{Builtin, On, Rule, Validity};
use crate::wire::{Flaw, FlawKind};

const FLAWS: [(FlawKind, Builtin); 8] = [
    (FlawKind::StdoutNoise, Builtin::StdoutNoise),
    (FlawKind::StrictJson, Builtin::StrictJson),
    (FlawKind::DuplicateKeys, Builtin::DuplicateKeys),
    (FlawKind::Envelope, Builtin::Envelope),
    (FlawKind::IdEcho, Builtin::IdEcho),
    (FlawKind::Unsolicited, Builtin::Unsolicited),
    (FlawKind::ContentType, Builtin::ContentType),
    (FlawKind::EndlessPaging, Builtin::PagingEnds),
];

#[derive(Default)]
pub struct Oracles {
    rules: Vec<Arc<Rule>>,
    tools: Mutex<HashMap<String, Arc<Watch>>>,
    methods: Mutex<HashMap<String, Arc<Watch>>>,
    exchanges: AtomicU64,
}

/// The invariants about one tool or method. Passes are only counted, as there may be millions.
struct Watch {
    subject: String,
    is_tool: bool,
    tallies: Vec<Tally>,
    answered: AtomicU64,
    input_schema: OnceLock<Option<Checker>>,
    output_schema: OnceLock<Option<Checker>>,
}

struct Tally {
    rule: Arc<Rule>,
    passes: AtomicU64,
    was_skipped: AtomicBool,
}

impl Oracles {
    pub fn new(rules: Vec<Arc<Rule>>) -> Self {
        Self { rules, ..Self::default() }
    }

    pub fn builtin(&self, builtin: Builtin) -> Option<&Arc<Rule>> {
        self.rules.iter().find(|rule| rule.builtin == Some(builtin))
    }

    /// The rule that a flaw breaks.
    pub fn about(&self, flaw: &Flaw) -> Option<&Arc<Rule>> {
        self.builtin(FLAWS.into_iter().find(|(kind, _)| *kind == flaw.kind)?.1)
    }

    /// The rules that only calls to this tool can exercise.
    pub fn about_calls_to(&self, logical: &str) -> impl Iterator<Item = &Arc<Rule>> {
        let is_about = move |on: &On| on.admits_tool(logical) && (on.tool.is_some() || on.input.is_some());
        self.rules
            .iter()
            .filter(move |rule| rule.builtin == Some(Builtin::SurvivesCall) || rule.on.as_ref().is_some_and(is_about))
    }

    fn of_flaw(&self, flaw: &Flaw, exchange: Option<&Arc<Exchange>>) -> Option<Finding> {
        let failure = match (Failure::saying(&flaw.message), exchange) {
            (failure, Some(exchange)) => failure.shown_by(exchange),
            (failure, None) => Failure { values: vec![("received".into(), flaw.text.clone())], ..failure },
        };
        Some(Finding::new(self.about(flaw)?, SERVER, Verdict::Fail(failure.into())))
    }
}

impl Session<'_> {
    /// What is wrong with an exchange. Nothing is recorded but the passes.
    pub fn judge(&self, exchange: &Arc<Exchange>, input: Input) -> Vec<Finding> {
        self.oracles.exchanges.fetch_add(1, Relaxed);
        let flaws = exchange.reply.flaws.iter().filter_map(|flaw| self.oracles.of_flaw(flaw, Some(exchange)));
        let mut findings: Vec<_> = flaws.collect();
        if exchange.request.is_deliberate() || exchange.is_unanswered() {
            return findings;
        }
        let watch = self.watch(exchange);
        let validity = match input {
            Input::Written => self.is_valid_call(exchange).then_some(Validity::Valid),
            Input::Valid => Some(Validity::Valid),
            Input::Broken(_) => Some(Validity::Invalid),
        };
        watch.answered.fetch_add(u64::from(validity == Some(Validity::Valid)), Relaxed);
        let admits = |on: &On| on.admits_outcome(exchange.outcome) && on.input.is_none_or(|it| Some(it) == validity);
        let mut generic = None;
        for Tally { rule, passes, was_skipped } in
            watch.tallies.iter().filter(|it| it.rule.on.as_ref().is_some_and(admits))
        {
            let mut verdict = if rule.on.as_ref().is_some_and(|on| on.tool.is_some()) {
                self.judge_in_logical_names(rule, &watch, exchange, input)
            } else {
                let scope = || self.exchange_scope(exchange, input, None, None);
                self.judge_one(rule, &watch, exchange, || generic.get_or_insert_with(|| Arc::new(scope())).clone())
            };
            verdict.failure_mut().into_iter().for_each(|failure| *failure = std::mem::take(failure).shown_by(exchange));
            match verdict {
                Verdict::Pass if matches!(input, Input::Broken(breach) if breach.proves_nothing) => {}
                Verdict::Pass => drop(passes.fetch_add(1, Relaxed)),
                Verdict::NotApplicable(_) => was_skipped.store(true, Relaxed),
                verdict => findings.push(Finding::new(rule, &watch.subject, verdict)),
            }
        }
        findings
    }

    /// Judges and records the handshakes and pages that the client asked for by itself.
    pub fn judge_own_exchanges(&self) {
        let exchanges = self.client.take_own_exchanges();
        exchanges.iter().flat_map(|exchange| self.judge(exchange, Input::Written)).for_each(|it| self.record(it));
    }

    /// Whether it calls a listed tool with arguments that its schema does not refuse.
    pub fn is_valid_call(&self, exchange: &Exchange) -> bool {
        let Some(tool) = exchange.tool().and_then(|name| self.tools.get(name)) else { return false };
        let (watch, none) = (self.watch(exchange), json!({}));
        let schema = watch.input_schema.get_or_init(|| Checker::new(&tool.definition["inputSchema"]).ok());
        let arguments = exchange.request.params.get("arguments").unwrap_or(&none);
        arguments.is_object()
            && schema.as_ref().and_then(|schema| schema.problems(arguments)).is_none_or(|it| it.is_empty())
    }

    fn watch(&self, exchange: &Exchange) -> Arc<Watch> {
        let (method, tool) = (&*exchange.request.method, exchange.tool().filter(|name| self.tools.contains_key(*name)));
        let mut watches = if tool.is_some() { self.oracles.tools.lock() } else { self.oracles.methods.lock() };
        let subject = tool.unwrap_or(method);
        if let Some(known) = watches.get(subject) {
            return Arc::clone(known);
        }
        let applies = |rule: &&Arc<Rule>| {
            let is_about = |on: &On| match tool {
                Some(tool) => on.admits_tool(self.client.guard.bindings.logical(tool)),
                None => on.tool.is_none() && !rule.reads("tool") && (on.method.is_some() || rule.builtin.is_some()),
            };
            rule.on.as_ref().is_some_and(|on| on.admits_method(method) && is_about(on))
        };
        let tally = |rule: &Arc<Rule>| Tally { rule: Arc::clone(rule), passes: 0.into(), was_skipped: false.into() };
        let watch = Watch {
            subject: subject.to_owned(),
            is_tool: tool.is_some(),
            tallies: self.oracles.rules.iter().filter(applies).map(tally).collect(),
            answered: 0.into(),
            input_schema: OnceLock::new(),
            output_schema: OnceLock::new(),
        };
        Arc::clone(watches.entry(subject.to_owned()).or_insert(Arc::new(watch)))
    }

    fn judge_in_logical_names(&self, rule: &Rule, watch: &Watch, exchange: &Arc<Exchange>, input: Input) -> Verdict {
        let bindings = &self.client.guard.bindings;
        let logical = bindings.logical(&watch.subject);
        let (data, doubts) = self.matched.read(bindings, logical, exchange);
        let arguments = bindings.of(logical).logical_arguments(exchange.arguments().clone());
        let scope = || Arc::new(self.exchange_scope(exchange, input, data, Some(arguments)));
        let mut verdict = self.judge_one(rule, watch, exchange, scope);
        verdict.failure_mut().into_iter().for_each(|failure| failure.doubts.clone_from(&doubts));
        verdict
    }

    fn judge_one(
        &self,
        rule: &Rule,
        watch: &Watch,
        exchange: &Exchange,
        scope: impl FnOnce() -> Arc<Scope>,
    ) -> Verdict {
        if rule.when.is_some() || rule.builtin.is_none() {
            let mut scope = Scope::inside(&scope());
            match rule.when.as_ref().map(|when| when.holds(&scope)) {
                Some(Ok(false)) => return Verdict::NotApplicable(String::new()),
                Some(Err(error)) => return Verdict::unworkable(&error, &scope, Verdict::Error),
                _ => {}
            }
            for (name, value) in &rule.lets {
                match value.datum(&scope) {
                    Ok(value) => scope.set(name.clone(), value),
                    Err(error) => return Verdict::unworkable(&error, &scope, Verdict::Fail),
                }
            }
            if rule.builtin.is_none() {
                return Verdict::of_checks(&rule.expect, &scope);
            }
        }
        let judged = match rule.builtin {
            Some(Builtin::Shape) => builtin::shape(exchange),
            _ => self.output_schema(watch, exchange).and_then(|schema| builtin::output(schema, exchange)),
        };
        judged.unwrap_or(Verdict::NotApplicable(String::new()))
    }

    fn output_schema<'w>(&self, watch: &'w Watch, exchange: &Exchange) -> Option<&'w Checker> {
        let declared = || self.tools.get(exchange.tool()?)?.definition.get("outputSchema").filter(|it| it.is_object());
        watch.output_schema.get_or_init(|| Checker::new(declared()?).ok()).as_ref()
    }
}
