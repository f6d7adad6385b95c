//! Runs saved cases again.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::case::Case;
use super::engine::{Depth, Engine};
use super::play::Played;
use super::sequence::Sequence;
use super::sighting::{Sighting, Symptom};
use super::subject::Subjects;
use super::trial::{Manner, TRIES};
use crate::client::Unsent;
use crate::generate::Generator;
use crate::rule::Rule;
use crate::run::Event;
use crate::run::input::Input;
use crate::run::ledger::Finding;
use crate::run::session::Session;
use crate::run::verdict::Verdict;

pub async fn replay(session: &Session<'_>, cases: &[(PathBuf, Case)]) {
    let subjects = Subjects::new();
    let mut engine = Engine::new(session, &subjects, Depth::Quick);
    session.emit(Event::Planned(cases.len() as u64));
    let work = async {
        for (path, case) in cases.iter().filter(|(path, _)| session.run.takes(&[&path.to_string_lossy()])) {
            let rule = session.run.selection.rules.iter().find(|rule| rule.id() == case.rule);
            if let Some(rule) = rule.filter(|rule| !session.is_stopped() && session.admit(rule)) {
                let finding = judge(&mut engine, rule, case).await;
                session.record(pointing_to(session, path, finding));
            }
            session.emit(Event::Finished(1));
        }
    };
    session.run.interrupt.run_until_cancelled(work).await;
}

fn pointing_to(session: &Session, path: &Path, mut finding: Finding) -> Finding {
    if let Some(failure) = finding.verdict.failure_mut() {
        failure.replay = session.run.command_line(&["replay", &path.to_string_lossy()]);
    }
    finding
}

async fn judge(engine: &mut Engine<'_>, rule: &Arc<Rule>, case: &Case) -> Finding {
    let session = engine.session;
    let last = case.steps.last().map_or("", |step| &step.call);
    let result = |verdict| Finding::new(rule, if case.subject.is_empty() { last } else { &case.subject }, verdict);
    if let Some(step) = case.steps.iter().find(|step| !session.tools.contains_key(&*step.call)) {
        return result(Verdict::NotApplicable(format!("the server has no tool `{}`", step.call)));
    }
    let steps = as_of_today(session, &case.steps);
    for _ in 0..if case.flaky || case.together { TRIES } else { 1 } {
        let (played, loss) = engine.perform(steps.clone(), Manner::patient(case.together)).await;
        if let Some(finding) = failure(session, rule, &played, case.together) {
            return finding;
        }
        match (loss, &played.unsent) {
            (Some(Sighting { finding: Some(finding), .. }), _) => return finding,
            (Some(_), _) => return result(Verdict::error("a call got no reply")),
            (_, Some(Unsent::Held(held))) => return result(Verdict::Untested(held.to_string())),
            (_, Some(Unsent::Failed(why))) => return result(Verdict::error(why)),
            _ if played.last().is_none() => {
                let why = format!("step {} takes a value that no earlier reply holds", played.exchanges.len());
                return result(Verdict::error(why));
            }
            _ => {}
        }
    }
    result(Verdict::Pass)
}

fn failure(session: &Session, rule: &Rule, played: &Played, together: bool) -> Option<Finding> {
    played.steps.iter().zip(&played.exchanges).enumerate().find_map(|(position, (step, exchange))| {
        let input = step.breaks.as_ref().map_or(Input::Written, Input::Broken);
        let finding = session.judge(exchange, input).into_iter().find(|finding| finding.rule.id() == rule.id())?;
        Sighting::new(Symptom::of(&finding), Some(finding), played, position, together).finding
    })
}

/// Loosening the schema is one way to mend a case, whose arguments then break nothing.
fn as_of_today(session: &Session, steps: &Sequence) -> Sequence {
    let mut steps = steps.clone();
    for step in steps.iter_mut().filter(|step| step.breaks.is_some()) {
        let schema = session.tools.get(&*step.call).map(|tool| &tool.definition["inputSchema"]);
        if schema.and_then(|it| Generator::for_arguments(it).ok()).is_some_and(|it| it.is_valid(&step.args)) {
            step.breaks = None;
        }
    }
    steps
}
