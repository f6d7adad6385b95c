//! Runs steps: their loops, groups, saved values and checks.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use futures::future::{FutureExt, LocalBoxFuture, join_all};
use indexmap::IndexMap;
use rand::distr::{Alphanumeric, SampleString};
use serde_json::Value;

use super::unit::Unit;
use crate::client::{Connection, Exchange, Outcome};
use crate::files::Located;
use crate::rule::cel::{Datum, EvalError, Scope};
use crate::rule::{Action, Step, Steps, Template};
use crate::run::ledger::add_notes;
use crate::run::misbinding::Doubt;
use crate::run::session::Session;
use crate::run::verdict::{Failure, Halt, Verdict};

const DEFAULT_REPEATS: u32 = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Setup,
    Test,
    Cleanup,
}

/// One run of a rule's steps.
pub struct Case<'a> {
    pub session: &'a Session<'a>,
    pub unit: Option<&'a Unit<'a>>,
    pub trace: RefCell<Trace>,
    /// By the name that `connect` gave.
    pub connections: RefCell<HashMap<String, Arc<Connection>>>,
    /// Those that nothing can name, to be closed too.
    pub nameless: RefCell<Vec<Arc<Connection>>>,
    pub configured: Cell<bool>,
    pub restarted: Cell<bool>,
}

#[derive(Default)]
pub struct Trace {
    pub exchanges: Vec<Arc<Exchange>>,
    /// How many checks of `expect` held.
    pub judged: usize,
    pub notes: BTreeMap<String, Value>,
    pub doubts: Vec<Doubt>,
}

/// Not seeded, so that what an earlier run left behind is never in the way.
pub fn scratch_name() -> String {
    format!("gv{}", Alphanumeric.sample_string(&mut rand::rng(), 10).to_lowercase())
}

impl<'a> Case<'a> {
    pub fn new(session: &'a Session, unit: Option<&'a Unit>) -> Self {
        let (trace, connections, nameless, configured, restarted) = Default::default();
        Self { session, unit, trace, connections, nameless, configured, restarted }
    }

    pub fn take_trace(&self) -> Trace {
        self.trace.take()
    }

    pub fn run<'f>(
        &'f self,
        steps: &'f Steps,
        phase: Phase,
        scope: &'f mut Scope,
    ) -> LocalBoxFuture<'f, Result<(), Halt>> {
        async move {
            for step in steps {
                match self.step(step, phase, scope).await {
                    Err(Halt::Decided(Verdict::Error(_) | Verdict::Untested(_))) if phase == Phase::Cleanup => {}
                    other => other?,
                }
            }
            Ok(())
        }
        .boxed_local()
    }

    /// Runs every step of the clean-up. Gives the first thing that went wrong with one that has checks.
    pub async fn clean_up(&self, scope: &mut Scope) -> Option<Halt> {
        let mut first = None;
        for step in &self.unit?.rule.cleanup {
            match self.step(step, Phase::Cleanup, scope).await {
                Err(death @ Halt::Died(_)) => return Some(death),
                Err(halt) if !step.value.expect.is_empty() => first = first.or(Some(halt)),
                _ => {}
            }
        }
        first
    }

    async fn step(&self, step: &Located<Step>, phase: Phase, scope: &mut Scope) -> Result<(), Halt> {
        let Some((name, entries)) = self.entries(&step.value, phase, scope)? else {
            return self.turn(step, phase, scope).await.map(drop);
        };
        let mut results = Vec::new();
        for entry in entries {
            scope.set(name.clone(), entry);
            if self.turn(step, phase, scope).await? {
                results.extend(scope.get("res").cloned());
            }
        }
        scope.set("results", results.into_iter().collect::<Datum>());
        Ok(())
    }

    /// The name and entries of a step's `for`.
    fn entries(&self, step: &Step, phase: Phase, scope: &Scope) -> Result<Option<(String, Vec<Datum>)>, Halt> {
        let Some((name, list)) = step.loops.first() else { return Ok(None) };
        let unworkable = |error| self.unworkable(&error, phase, scope);
        // A condition that does not depend on the entry may be what makes the list safe to work out.
        let outer = step.condition.as_ref().filter(|condition| condition.variables().all(|variable| variable != *name));
        if !outer.map_or(Ok(true), |condition| condition.holds(scope)).map_err(unworkable)? {
            return Ok(Some((name.clone(), Vec::new())));
        }
        let entries = list.datum(scope).map_err(unworkable)?.items();
        Ok(Some((name.clone(), entries.ok_or_else(|| Halt::error(format!("`for` gives no list for `{name}`")))?)))
    }

    /// Runs a step for one entry. Says whether its condition let it.
    async fn turn(&self, located: &Located<Step>, phase: Phase, scope: &mut Scope) -> Result<bool, Halt> {
        let step = &located.value;
        let holds = step.condition.as_ref().map_or(Ok(true), |condition| condition.holds(scope));
        if !holds.map_err(|error| self.unworkable(&error, phase, scope))? {
            return Ok(false);
        }
        let Some(repeat) = &step.repeat else { return self.once(located, phase, scope).await.map(|()| true) };
        let most = repeat.max.unwrap_or(DEFAULT_REPEATS);
        for _ in 0..most {
            self.once(located, phase, scope).await?;
            if repeat.until.holds(scope).map_err(|error| self.unworkable(&error, phase, scope))? {
                return Ok(true);
            }
            if let Some(pause) = repeat.every {
                tokio::time::sleep(pause.0).await;
            }
        }
        let until = &repeat.until;
        let failure = Failure::saying(format!("after {most} times it still does not hold that {}", until.source));
        let (line, expression, values) = (until.line, Some(Arc::clone(&until.source)), until.explain(scope));
        Err(phase.halt(Verdict::Fail(Failure { line, expression, values, ..failure }.into())))
    }

    async fn once(&self, located: &Located<Step>, phase: Phase, scope: &mut Scope) -> Result<(), Halt> {
        if phase != Phase::Cleanup && self.session.is_stopped() {
            return Err(Halt::Stopped);
        }
        let step = &located.value;
        let exchange = match step.action() {
            None => None,
            Some(Action::Group(steps)) => self.run(steps, phase, scope).await.map(|()| None)?,
            Some(Action::Together(members)) => Box::pin(self.together(members, phase, scope)).await.map(|()| None)?,
            Some(action) => Box::pin(self.act(step, action, phase, scope)).await?,
        };
        if let Some(exchange) = exchange.filter(|_| phase == Phase::Setup && !step.has_checks())
            && matches!(exchange.outcome, Outcome::Refused | Outcome::Broken)
        {
            let failure =
                Failure { line: located.line, ..Failure::saying(format!("set-up failed: {}", exchange.message())) };
            return Err(Halt::Decided(Verdict::Error(failure.into())));
        }
        self.conclude(step, phase, scope)
    }

    async fn together(&self, members: &Steps, phase: Phase, scope: &mut Scope) -> Result<(), Halt> {
        let outer = Arc::new(scope.clone());
        let mut turns = Vec::new();
        for member in members {
            let Some((name, entries)) = self.entries(&member.value, phase, scope)? else {
                turns.push((member, Scope::inside(&outer)));
                continue;
            };
            for entry in entries {
                let mut own = Scope::inside(&outer);
                own.set(name.clone(), entry);
                turns.push((member, own));
            }
        }
        let outcomes = join_all(turns.iter_mut().map(|(member, own)| self.turn(member, phase, own))).await;
        let mut results = Vec::new();
        for ((_, own), outcome) in turns.into_iter().zip(&outcomes) {
            results.extend(own.get("res").filter(|_| matches!(outcome, Ok(true))).cloned());
            scope.absorb(own);
        }
        scope.set("results", results.into_iter().collect::<Datum>());
        let halts = outcomes.into_iter().filter_map(Result::err);
        halts.min_by_key(|halt| !matches!(halt, Halt::Died(_))).map_or(Ok(()), Err)
    }

    pub fn save(&self, values: &IndexMap<String, Template>, phase: Phase, scope: &mut Scope) -> Result<(), Halt> {
        for (name, value) in values {
            let value = value.datum(scope).map_err(|error| self.unworkable(&error, phase, scope))?;
            scope.set(name.clone(), value);
        }
        Ok(())
    }

    /// What follows the action.
    fn conclude(&self, step: &Step, phase: Phase, scope: &mut Scope) -> Result<(), Halt> {
        let saved = self.save(&step.save, phase, scope);
        // A value that cannot be saved is often a symptom, and a check that does without it names the cause.
        let usable = |checks: &[crate::rule::Check]| {
            let is_unsaved = |name: String| saved.is_err() && step.save.contains_key(&name);
            checks.iter().take_while(|check| !check.that.variables().any(is_unsaved)).count()
        };
        let judge =
            |checks: &[_]| Verdict::of_checks(if saved.is_ok() { checks } else { &checks[..usable(checks)] }, scope);
        for (name, note) in step.note.iter().filter(|_| saved.is_ok()) {
            let note = note.json(scope).map_err(|error| self.unworkable(&error, phase, scope))?;
            add_notes(&mut self.trace.borrow_mut().notes, [(name.clone(), note)]);
        }
        let not_applicable: fn(String) -> Verdict = Verdict::NotApplicable;
        for (checks, otherwise) in [(&step.applies, not_applicable), (&step.require, Verdict::Untested)] {
            match judge(checks) {
                Verdict::Pass => {}
                Verdict::Fail(failure) => return Err(Halt::Discard(otherwise(failure.message))),
                other => return Err(Halt::Decided(other)),
            }
        }
        match judge(&step.expect) {
            Verdict::Pass => saved?,
            other => return Err(phase.halt(other)),
        }
        self.trace.borrow_mut().judged += if phase == Phase::Test { step.expect.len() } else { 0 };
        Ok(())
    }

    /// Once the gateway has said something, a value that cannot be worked out is its fault.
    pub fn unworkable(&self, error: &EvalError, phase: Phase, scope: &Scope) -> Halt {
        let has_replied = !self.trace.borrow().exchanges.is_empty();
        phase.halt(Verdict::unworkable(error, scope, if has_replied { Verdict::Fail } else { Verdict::Error }))
    }
}

impl Phase {
    /// Only the test itself can fail a rule.
    fn halt(self, verdict: Verdict) -> Halt {
        Halt::Decided(match verdict {
            Verdict::Fail(mut failure) if self != Self::Test => {
                let phase = if self == Self::Setup { "set-up" } else { "clean-up" };
                failure.message = format!("{phase} failed: {}", failure.message);
                Verdict::Error(failure)
            }
            other => other,
        })
    }
}
