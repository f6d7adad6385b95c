//! The planner of `gatevet check`: every scenario on every subject.

mod action;
mod caller;
mod case;
mod clearance;
mod definitions;
mod draws;
mod schedule;
mod trial;
mod unit;

use case::{Case, Phase};

use super::session::Session;
use super::verdict::Halt;
use super::{Event, fuzz};
use crate::rule::Steps;
use crate::rule::cel::Scope;
use unit::{Lane, Unit};

pub async fn run(session: &Session<'_>) {
    futures::future::join(definitions::judge(session), scenarios(session)).await;
}

async fn scenarios(session: &Session<'_>) {
    let selection = &session.run.selection;
    let plan = |rules: &[_]| unit::plan(session, rules);
    let mut units = plan(&selection.rules);
    // What was not asked for must not write or disrupt.
    units.extend(plan(&selection.traffic).into_iter().filter(|unit| unit.lane <= Lane::Alone));
    // A backoff after failed logins would spoil the sessions to come.
    units.retain(|unit| unit.lane != Lane::Disruptive || session.is_last);
    session.emit(Event::Planned(units.len() as u64));
    let lane = |lane| units.iter().filter(move |unit: &&Unit| unit.lane == lane);
    schedule::together(session, lane(Lane::Shared).collect()).await;
    for unit in [Lane::Alone, Lane::Writes].into_iter().flat_map(lane) {
        schedule::alone(session, unit).await;
    }
    fuzz::sample(session).await;
    for unit in lane(Lane::Disruptive) {
        schedule::alone(session, unit).await;
    }
}

/// Runs a profile's required steps. Gives the session's variables with those that they saved, or why they failed.
pub async fn prelude(session: &Session<'_>, steps: &Steps) -> Result<Scope, String> {
    let mut scope = Scope::inside(&session.scope);
    scope.set("unique", case::scratch_name());
    let case = Case::new(session, None);
    let ran = case.run(steps, Phase::Setup, &mut scope).await;
    case.finish().await;
    match ran {
        Ok(()) => Ok(scope),
        Err(Halt::Decided(verdict) | Halt::Discard(verdict)) => Err(verdict.into_message()),
        Err(Halt::Died(death)) => Err(death.how),
        Err(Halt::Stopped) => Err("interrupted".into()),
    }
}
