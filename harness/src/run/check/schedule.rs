//! Runs units side by side or alone, and finds the one to blame when the server dies.

use std::collections::VecDeque;

use futures::StreamExt;
use futures::stream::FuturesUnordered;

use super::trial::{self, Trial};
use super::unit::{Lane, Unit};
use crate::run::Event;
use crate::run::ledger::Finding;
use crate::run::session::Session;
use crate::run::verdict::{Death, Failure, Verdict};

pub async fn together(session: &Session<'_>, mut waiting: VecDeque<&Unit<'_>>) {
    while !waiting.is_empty() && !session.is_stopped() {
        let (mut flying, mut cut_off) = (FuturesUnordered::new(), Vec::new());
        // A server may answer a call, and die of it a moment later.
        let mut latest = VecDeque::new();
        loop {
            while cut_off.is_empty() && flying.len() < session.concurrency() && !session.is_stopped() {
                let Some(unit) = waiting.pop_front() else { break };
                flying.push(async move { (unit, trial::run(session, unit).await) });
            }
            match flying.next().await {
                Some((unit, Err(death))) => cut_off.push((unit, death)),
                Some((unit, Ok(trial))) => {
                    latest.truncate(session.concurrency() - 1);
                    latest.push_front((unit, trial.last.clone()));
                    conclude(session, trial.finding);
                }
                None => break,
            }
        }
        // A server works in order, so the oldest request without a reply is the likeliest cause.
        cut_off.sort_by_key(|(_, death)| death.exchange.as_ref().and_then(|exchange| exchange.id.as_u64()));
        let death = match cut_off.first() {
            Some((_, death)) => Some(death.clone()),
            None if session.is_stopped() => None,
            None => session.ensure_alive(latest.front().and_then(|(_, last)| last.as_ref())).await.err(),
        };
        if let Some(death) = death {
            let (cut_off, latest) = (cut_off.iter().map(|it| it.0).collect(), latest.iter().map(|it| it.0).collect());
            investigate(session, death, cut_off, latest).await;
        }
    }
}

/// Runs each suspect again, alone.
async fn investigate(session: &Session<'_>, death: Death, cut_off: Vec<&Unit<'_>>, latest: Vec<&Unit<'_>>) {
    let during = cut_off.first().or(latest.first()).map(|unit| unit.rule.id().to_owned());
    if !session.revive(&death).await {
        let others = cut_off.len().saturating_sub(1);
        let doubt = format!(". {others} more were in flight; --concurrency 1 tells for sure which is to blame");
        session.blame(&death, Failure { during, ..Failure::saying(if others > 0 { &*doubt } else { "" }) });
        return;
    }
    let mut is_explained = false;
    for unit in cut_off {
        is_explained |= alone(session, unit).await;
    }
    for unit in latest {
        is_explained = is_explained || attempt(session, unit).await.1;
    }
    if !is_explained && !session.is_stopped() {
        let message = ". Several requests were in flight, and none of them does this alone";
        session.blame(&death, Failure { during, flaky: true, ..Failure::saying(message) });
    }
}

/// Says whether the server died of it.
pub async fn alone(session: &Session<'_>, unit: &Unit<'_>) -> bool {
    let (finding, died) = attempt(session, unit).await;
    conclude(session, finding);
    if unit.lane == Lane::Writes {
        session.reset().await;
    }
    died
}

async fn attempt(session: &Session<'_>, unit: &Unit<'_>) -> (Option<Finding>, bool) {
    if session.is_stopped() {
        return (None, false);
    }
    let (finding, death) = match trial::run(session, unit).await {
        Ok(Trial { finding, .. }) if session.is_stopped() => return (finding, false),
        Ok(Trial { finding, last }) => match session.ensure_alive(last.as_ref()).await {
            Ok(()) => return (finding, false),
            Err(death) => (finding, death),
        },
        Err(death) => (None, death),
    };
    let verdict = session.blame(&death, Failure { during: Some(unit.rule.id().to_owned()), ..Failure::default() });
    if session.revive(&death).await && unit.lane == Lane::Writes {
        trial::clean_up_after_death(session, unit).await;
    }
    let finding = finding.filter(|_| !matches!(verdict, Verdict::Error(_)));
    (finding.or_else(|| Some(Finding::new(&unit.rule, &unit.subject, verdict))), true)
}

fn conclude(session: &Session, finding: Option<Finding>) {
    finding.into_iter().for_each(|finding| session.record(finding));
    session.judge_own_exchanges();
    session.emit(Event::Finished(1));
}
