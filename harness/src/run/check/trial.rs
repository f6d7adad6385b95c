//! Runs one unit: its cases, their cover, and the shrinking of a failure.

use std::collections::BTreeMap;
use std::sync::Arc;

use proptest::strategy::ValueTree;
use serde_json::Value;

use super::case::{Case, Phase, Trace, scratch_name};
use super::draws::{Drawn, Draws, with_integers};
use super::unit::{Lane, Unit};
use crate::client::Exchange;
use crate::rule::cel::Scope;
use crate::run::ledger::{Finding, add_notes};
use crate::run::session::Session;
use crate::run::verdict::{Death, Failure, Halt, Verdict};

const SHRINK_RUNS: usize = 300;
const SHOWN_EXCHANGES: usize = 4;

pub struct Trial {
    /// None if the run was stopped first.
    pub finding: Option<Finding>,
    pub last: Option<Arc<Exchange>>,
}

pub async fn run(session: &Session<'_>, unit: &Unit<'_>) -> Result<Trial, Death> {
    let (cases, notes, last, prepared) = Default::default();
    let mut runner = Runner { session, unit, scope: Arc::clone(&unit.scope), cases, notes, last, prepared };
    let outcome = if unit.lane <= Lane::Alone {
        // It leaves nothing to clean up, so it need not reach the end of its step.
        session.run.interrupt.run_until_cancelled(runner.all_cases()).await.unwrap_or(Err(Halt::Stopped))
    } else {
        runner.all_cases().await
    };
    let verdict = match outcome {
        Ok(()) => Some(Verdict::Pass),
        Err(Halt::Decided(verdict) | Halt::Discard(verdict)) => Some(verdict),
        Err(Halt::Died(death)) => return Err(death),
        Err(Halt::Stopped) => None,
    };
    let Runner { cases, notes, last, .. } = runner;
    Ok(Trial {
        finding: verdict.map(|it| Finding { cases, notes, ..Finding::new(&unit.rule, &unit.subject, it) }),
        last,
    })
}

/// Runs the clean-up that a dead server could not take.
pub async fn clean_up_after_death(session: &Session<'_>, unit: &Unit<'_>) {
    let unfinished = unit.unfinished.lock().take();
    if let Some(mut scope) = unfinished {
        let case = Case::new(session, Some(unit));
        case.clean_up(&mut scope).await;
        case.finish().await;
    }
}

struct Runner<'a> {
    session: &'a Session<'a>,
    unit: &'a Unit<'a>,
    scope: Arc<Scope>,
    cases: u64,
    notes: BTreeMap<String, Value>,
    last: Option<Arc<Exchange>>,
    /// The exchanges of `prepare`, which show the failure of a case that sent nothing itself.
    prepared: Vec<Arc<Exchange>>,
}

impl Runner<'_> {
    async fn all_cases(&mut self) -> Result<(), Halt> {
        let rule = &self.unit.rule;
        self.prepare().await?;
        let mut draws = Draws::new(self.unit, &self.scope, self.session.run.seed).map_err(Halt::Decided)?;
        let (mut uncovered, mut discarded): (Vec<_>, _) = (rule.cover.iter().collect(), None);
        while let Some(drawn) = draws.next(uncovered.is_empty()) {
            match self.one_case(&drawn).await {
                Ok(scope) => uncovered.retain(|(_, situation)| !situation.holds(&scope).unwrap_or(false)),
                Err(Halt::Discard(verdict)) => {
                    discarded = discarded.filter(|it: &Verdict| it.status() >= verdict.status()).or(Some(verdict));
                    continue;
                }
                Err(Halt::Decided(Verdict::Fail(failure))) => {
                    self.cases += 1;
                    return Err(Halt::Decided(Verdict::Fail(self.shrink(&draws, failure).await?)));
                }
                Err(halt) => return Err(halt),
            }
            self.cases += 1;
        }
        match (discarded, uncovered.first()) {
            (Some(verdict), _) if self.cases == 0 => Err(Halt::Decided(verdict)),
            (_, Some((name, _))) => Err(Halt::untested(format!("the situation `{name}` never came up"))),
            _ => Ok(()),
        }
    }

    /// Works out what every case shares.
    async fn prepare(&mut self) -> Result<(), Halt> {
        let (rule, mut scope) = (&self.unit.rule, Scope::inside(&self.scope));
        if let Some(tool) = self.unit.tool.filter(|_| rule.reads("example")) {
            scope.set("example", self.session.example(tool).await?);
        }
        let case = Case::new(self.session, Some(self.unit));
        let mut ran = case.run(&rule.prepare, Phase::Setup, &mut scope).await;
        let Trace { exchanges, doubts, .. } = case.take_trace();
        case.finish().await;
        if let Err(Halt::Decided(verdict)) = &mut ran
            && let Some(failure) = verdict.failure_mut()
        {
            failure.doubts = doubts;
            attach(failure, &self.unit.subject, &Drawn::new(), &exchanges);
        }
        (self.scope, self.last, self.prepared) = (Arc::new(scope), exchanges.last().cloned(), exchanges);
        ran
    }

    /// Gives the variables as the steps left them.
    async fn one_case(&mut self, drawn: &Drawn) -> Result<Scope, Halt> {
        let rule = &self.unit.rule;
        let mut scope = Scope::inside(&self.scope);
        drawn.iter().for_each(|(name, value)| scope.set(name.clone(), value));
        scope.set("unique", scratch_name());
        let case = Case::new(self.session, Some(self.unit));
        case.save(&rule.lets, Phase::Setup, &mut scope)?;
        let mut ran = case.run(&rule.setup, Phase::Setup, &mut scope).await;
        if ran.is_ok() {
            ran = case.run(&rule.steps, Phase::Test, &mut scope).await;
        }
        let Trace { exchanges, judged, notes, doubts } = case.take_trace();
        let cleaned = if matches!(ran, Err(Halt::Died(_))) {
            *self.unit.unfinished.lock() = Some(scope.clone());
            None
        } else {
            case.clean_up(&mut scope.clone()).await
        };
        case.finish().await;
        add_notes(&mut self.notes, notes);
        self.last = exchanges.last().cloned().or(self.last.take());
        match (ran, cleaned) {
            (Err(Halt::Decided(mut verdict)), _) => {
                if let Some(failure) = verdict.failure_mut() {
                    failure.doubts = doubts;
                    attach(
                        failure,
                        &self.unit.subject,
                        drawn,
                        if exchanges.is_empty() { &self.prepared } else { &exchanges },
                    );
                }
                Err(Halt::Decided(verdict))
            }
            (Err(halt), _) | (Ok(()), Some(halt)) => Err(halt),
            (Ok(()), None) if judged == 0 => Err(Halt::Discard(Verdict::Untested("no `expect` was reached".into()))),
            (Ok(()), None) => Ok(scope),
        }
    }

    /// The failure of these values, if it is at the same check.
    async fn fails_at(&mut self, line: u64, drawn: &Drawn) -> Result<Option<Box<Failure>>, Halt> {
        match self.one_case(drawn).await {
            Err(Halt::Decided(Verdict::Fail(failure))) if failure.line == line => Ok(Some(failure)),
            Err(death @ Halt::Died(_)) => Err(death),
            _ => Ok(None),
        }
    }

    async fn shrink(&mut self, draws: &Draws, mut least: Box<Failure>) -> Result<Box<Failure>, Halt> {
        if least.drawn.is_empty() || self.unit.lane == Lane::Disruptive {
            return Ok(least);
        }
        let (line, mut runs, mut was_repeated) = (least.line, 0, false);
        for (name, value) in least.drawn.clone() {
            let Some(generator) = draws.generator(&name).filter(|generator| generator.is_valid(&value)) else {
                continue;
            };
            let mut tree = generator.shrink(value);
            let mut has_candidate = tree.simplify();
            while has_candidate && runs < SHRINK_RUNS && !self.session.is_stopped() {
                runs += 1;
                let mut drawn = least.drawn.clone();
                drawn.insert(name.clone(), with_integers(tree.current()));
                let failure =
                    if drawn == least.drawn { Some(least.clone()) } else { self.fails_at(line, &drawn).await? };
                has_candidate = if failure.is_some() { tree.simplify() } else { tree.complicate() };
                was_repeated |= failure.as_ref().is_some_and(|failure| failure.drawn != least.drawn);
                least = failure.unwrap_or(least);
            }
        }
        least.flaky = !was_repeated && self.fails_at(line, &least.drawn).await?.is_none() && !self.session.is_stopped();
        Ok(least)
    }
}

/// Adds the input and the exchanges that a reader needs.
fn attach(failure: &mut Failure, subject: &str, drawn: &Drawn, exchanges: &[Arc<Exchange>]) {
    let carries_drawn = |exchange: &Arc<Exchange>| {
        exchange.tool().is_some() && drawn.values().any(|value| holds(exchange.arguments(), value))
    };
    let is_subject = |exchange: &Arc<Exchange>| exchange.tool() == Some(subject);
    let carrier = exchanges.iter().rposition(carries_drawn).or_else(|| exchanges.iter().rposition(is_subject));
    let input =
        carrier.map(|index| &exchanges[index]).or(exchanges.last()).filter(|exchange| exchange.tool().is_some());
    let recent = exchanges.len().saturating_sub(SHOWN_EXCHANGES);
    let earlier = carrier.filter(|index| *index < recent).map(|index| &exchanges[index]);
    failure.arguments =
        input.map(|call| call.arguments().clone()).or((!drawn.is_empty()).then(|| drawn.clone().into_iter().collect()));
    failure.exchanges = earlier.into_iter().chain(&exchanges[recent..]).cloned().collect();
    failure.drawn = drawn.clone();
}

fn holds(whole: &Value, part: &Value) -> bool {
    whole == part
        || match (whole, part) {
            (Value::String(whole), Value::String(part)) => !part.is_empty() && whole.contains(part),
            (Value::Array(items), _) => items.iter().any(|item| holds(item, part)),
            (Value::Object(members), _) => members.values().any(|member| holds(member, part)),
            _ => false,
        }
}
