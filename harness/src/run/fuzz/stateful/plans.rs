//! The sequences that are tried on a family.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::family::{Family, User};
use crate::generate::Rng;
use crate::run::fuzz::Mode;
use crate::run::fuzz::sequence::{Sequence, Step, append};
use crate::run::fuzz::subject::Subject;

const MOST_EDGES: usize = 160;
const MOST_ROWS: usize = 60;
const MOST_VIOLATIONS: usize = 16;
/// For a write that shares no handle. Its other edges were sent in the first phase, and what they stored is still there.
const MOST_UNLINKED_EDGES: usize = 12;
/// Tools that look at what a write did.
const MOST_OBSERVERS: usize = 6;
/// Reads that share one prefix.
const READS_AT_A_TIME: usize = 16;
const REPEATS: usize = 33;
const MOST_PAGES: usize = 50;
const LONGEST_WALK: usize = 10;

pub fn all<'f>(family: &'f Family, mode: Mode) -> impl Iterator<Item = Sequence> + Send + 'f {
    let users = || family.users.iter().filter(|user| user.is_varied);
    let repeated = users().filter(|user| family.is_linked() || user.subject.writes).map(|user| repeated(family, user));
    let paged = users().flat_map(|user| paged(family, user));
    repeated.chain(paged).chain(users().flat_map(move |user| varied(family, user, mode))).chain(made_otherwise(family))
}

/// Valid variants of a call that keep its handles: each edge alone, then pairs of them.
fn variants(subject: &Subject, call: &Step) -> Vec<Step> {
    let mut edges = subject.generator.edges(&call.args);
    edges.retain(|edge| {
        call.take.iter().all(|take| take.into != edge.pointer && edge.value.pointer(&take.into).is_some())
    });
    edges.truncate(MOST_EDGES);
    let rows: Vec<_> = subject.generator.pairs(&call.args, &edges).take(MOST_ROWS).collect();
    edges.into_iter().map(|edge| edge.value).chain(rows).map(|args| call.with(args)).collect()
}

/// Variants at the choices and bounds alone.
fn plain_variants(User { subject, call, .. }: &User) -> Vec<Step> {
    let edges = subject.generator.plain_edges(&call.args, MOST_EDGES).into_iter();
    let plain = edges.filter(|edge| call.take.iter().all(|it| it.into != edge.pointer));
    plain.take(MOST_UNLINKED_EDGES).map(|edge| call.with(edge.value)).collect()
}

/// Adds the calls that would meet what the last one stored: writes, then reads, then whatever ends the thing.
fn observed(family: &Family, mut steps: Sequence, actor: Option<&User>) -> Sequence {
    let is_other = |user: &&User| actor.is_none_or(|actor| actor.subject.name != user.subject.name);
    let mut observers: Vec<_> = family.users.iter().filter(is_other).collect();
    observers.retain(|user| family.is_linked() || !user.subject.writes);
    observers.sort_by_key(|user| user.subject.writes);
    observers.truncate(MOST_OBSERVERS);
    observers.sort_by_key(|user| (user.is_final, !user.subject.writes));
    observers.into_iter().for_each(|user| user.follow(&mut steps, 0, user.call.clone()));
    steps
}

/// One call many times, for what fills up or runs out.
fn repeated(family: &Family, user: &User) -> Sequence {
    observed(family, family.sequence(std::iter::repeat_n(user, REPEATS)), Some(user))
}

/// A tool that takes from its own result is followed to its last page.
fn paged(family: &Family, user: &User) -> Vec<Sequence> {
    let (last, is_own) = (family.prefix.len().wrapping_sub(1), |maker: &Subject| maker.name == user.subject.name);
    if !family.maker.is_some_and(is_own) || !user.lead_in.is_empty() {
        return Vec::new();
    }
    let pages = |call: Step| {
        let mut steps = family.prefix.clone();
        for _ in 0..MOST_PAGES {
            let mut page = call.clone();
            page.take.iter_mut().filter(|take| take.step == last).for_each(|take| take.step = steps.len() - 1);
            steps.push(page);
        }
        steps
    };
    let calls = [user.call.clone()].into_iter().chain(plain_variants(user));
    calls.filter(|call| call.take.len() == user.call.take.len()).map(pages).collect()
}

/// A user's edges and broken constraints, now that a live handle takes them past the look-up.
fn varied(family: &Family, user: &User, mode: Mode) -> Vec<Sequence> {
    let User { subject, call, .. } = user;
    let mut calls = match (family.is_linked(), subject.writes) {
        (true, _) => variants(subject, call),
        (false, true) => plain_variants(user),
        (false, false) => Vec::new(),
    };
    if mode == Mode::All && family.is_linked() {
        let broken = subject.generator.violations(&call.args).into_iter().map(|it| call.breaking(it, false));
        calls.extend(broken.filter(|broken| broken.take.len() == call.take.len()).take(MOST_VIOLATIONS));
    }
    let sequence = |calls: &[Step]| {
        let mut steps = family.prefix.clone();
        calls.iter().for_each(|call| user.follow(&mut steps, 0, call.clone()));
        if subject.writes { observed(family, steps, Some(user)) } else { steps }
    };
    calls.chunks(if subject.writes { 1 } else { READS_AT_A_TIME }).map(sequence).collect()
}

/// The thing is made with each edge, and then used.
fn made_otherwise<'f>(family: &'f Family) -> impl Iterator<Item = Sequence> + Send + 'f {
    let making = family.maker.filter(|maker| maker.writes).zip(family.prefix.split_last());
    making.into_iter().flat_map(move |(maker, (call, before))| {
        variants(maker, call).into_iter().map(move |call| observed(family, [before, &[call]].concat(), None))
    })
}

/// One or two things are made, and used in any order with changed arguments.
pub fn random(family: &Family, rng: &mut Rng) -> Sequence {
    let vary = |subject: &Subject, call: &Step, rng: &mut Rng| match rng.random_ratio(1, 2) {
        true => call.with(subject.generator.mutate(&call.args, rng)),
        false => call.clone(),
    };
    let (mut steps, things) = (Vec::new(), if rng.random_ratio(1, 4) { 2 } else { 1 });
    for _ in 0..things {
        append(&mut steps, &family.prefix, 0, 0);
        if let Some((maker, call)) = family.maker.zip(steps.last_mut()) {
            *call = vary(maker, call, rng);
        }
    }
    for _ in 0..rng.random_range(2..=LONGEST_WALK) {
        // What ends the thing would leave most of a walk with nothing to work on.
        let Ok(user) = family.users.choose_weighted(rng, |user| if user.is_final { 1 } else { 4 }) else { break };
        let start = rng.random_range(0..things) * family.prefix.len();
        user.follow(&mut steps, start, vary(user.subject, &user.call, rng));
    }
    steps
}
