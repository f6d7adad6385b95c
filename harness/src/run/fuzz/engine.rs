//! Keeps calls in flight, and has every reply judged in the order in which the calls were planned.

use std::collections::{HashMap, HashSet};
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use futures::stream::FuturesOrdered;

use super::coverage::Coverage;
use super::history::History;
use super::play::{Played, Player};
use super::sequence::{Sequence, Step};
use super::sighting::{Sighting, Sightings, Symptom};
use super::subject::{Subject, Subjects};
use super::window::Window;
use crate::client::{Exchange, Unsent};
use crate::run::session::Session;

/// Calls in flight to a server on this machine, unless `--concurrency` says otherwise. Over HTTP each holds a
/// connection, and more of them cost memory and gain no speed.
const STDIO_CONCURRENCY: usize = 64;
const LOOPBACK_CONCURRENCY: usize = 32;
/// How often one tool may end the server before it gets no further call.
const MOST_EXITS: u32 = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// Only what fails a `must` is shrunk, and a stall is not.
    Quick,
    Thorough,
}

pub struct Engine<'s> {
    pub session: &'s Session<'s>,
    pub player: Player<'s>,
    pub depth: Depth,
    pub history: History,
    pub sightings: Sightings,
    /// The longest that an answered call took.
    pub slowest: Duration,
    pub seen: Seen,
    lanes: Vec<Option<Lane<'s>>>,
}

/// What one unit of work has met. Units share none of it, so that each does the same in any shard.
#[derive(Default)]
pub struct Seen {
    pub symptoms: HashSet<Symptom>,
    pub exits: HashMap<Arc<str>, u32>,
}

struct Lane<'s> {
    window: Window,
    coverage: Coverage<'s>,
}

impl<'s> Engine<'s> {
    pub fn new(session: &'s Session<'s>, subjects: &'s Subjects, depth: Depth) -> Self {
        Self {
            session,
            player: Player { session, subjects, patience: session.client.target().timeout() },
            depth,
            history: History::default(),
            sightings: Sightings::default(),
            slowest: Duration::ZERO,
            seen: Seen::default(),
            lanes: subjects.values().map(|_| None).collect(),
        }
    }

    fn lane(&mut self, tool: &str) -> Option<&mut Lane<'s>> {
        let (index, _, subject) = self.player.subjects.get_full(tool)?;
        Some(self.lanes[index].get_or_insert_with(|| {
            let target = self.session.client.target();
            let usual = match (&target.url, self.depth) {
                (None, Depth::Thorough) => STDIO_CONCURRENCY,
                (Some(url), Depth::Thorough) if url.is_loopback() => LOOPBACK_CONCURRENCY,
                _ => self.session.concurrency(),
            };
            let window = Window::new(target.concurrency.map_or(usual, NonZeroUsize::get), target.timeout());
            Lane { window, coverage: Coverage::new(&subject.generator) }
        }))
    }

    pub fn calls_to(&mut self, subject: &Subject) -> u64 {
        self.lane(&subject.name).map_or(0, |lane| lane.coverage.calls())
    }

    pub fn back_off(&mut self, tool: &str) {
        self.lane(tool).into_iter().for_each(|lane| lane.window.back_off());
    }

    /// Whether the tool gets no further call.
    pub fn is_closed(&self, tool: &str) -> bool {
        self.session.is_stopped()
            || self.seen.exits.get(tool).is_some_and(|exits| *exits >= MOST_EXITS)
            || self.session.spared(tool).is_some()
    }

    /// Sends single calls to one tool, several at a time. `heard` gets each answered one with its position.
    pub async fn send(
        &mut self,
        subject: &Subject,
        steps: impl IntoIterator<Item = Step>,
        mut heard: impl FnMut(usize, &Exchange),
    ) {
        let (mut steps, player) = (steps.into_iter().enumerate().peekable(), self.player);
        let mut hear = |index, played: &Played| played.last().into_iter().for_each(|it| heard(index, it));
        while !self.is_closed(&subject.name) && steps.peek().is_some() {
            let (mut flying, mut cut_off) = (FuturesOrdered::new(), Vec::new());
            loop {
                let is_calm = cut_off.is_empty() && self.sightings.pending.is_empty() && !self.session.is_stopped();
                let width = self.lane(&subject.name).filter(|_| is_calm).map_or(0, |lane| lane.window.size());
                for (index, step) in steps.by_ref().take(width.saturating_sub(flying.len())) {
                    flying.push_back(async move { (index, player.in_order(vec![step]).await) });
                }
                let Some((index, played)) = flying.next().await else { break };
                if played.lost().is_some() {
                    cut_off.push((index, played));
                } else {
                    self.absorb(&played);
                    hear(index, &played);
                }
            }
            for (index, played) in Box::pin(self.recover(cut_off)).await {
                hear(index, &played);
            }
            Box::pin(self.investigate_pending()).await;
        }
    }

    /// Sends a sequence with nothing else in flight. None if it could not be played.
    pub async fn play(&mut self, steps: Sequence) -> Option<Played> {
        if steps.iter().any(|step| self.is_closed(&step.call)) {
            return None;
        }
        let played = self.player.in_order(steps).await;
        let played = if played.lost().is_some() {
            Box::pin(self.recover(vec![(0, played)])).await.pop()?.1
        } else {
            self.absorb(&played);
            played
        };
        Box::pin(self.investigate_pending()).await;
        Some(played)
    }

    /// Counts and judges the calls of a sequence. A failure that is new waits to be shrunk.
    pub fn absorb(&mut self, played: &Played) {
        self.count(played);
        for (position, (step, exchange)) in played.steps.iter().zip(&played.exchanges).enumerate() {
            self.slowest = self.slowest.max(exchange.elapsed);
            for finding in self.session.judge(exchange, step.input()) {
                let symptom = Symptom::of(&finding);
                if self.seen.symptoms.insert(symptom.clone()) {
                    self.sightings.pending.push(Sighting::new(symptom, Some(finding), played, position, false));
                }
            }
        }
        if let Some(Unsent::Failed(why)) = &played.unsent {
            self.session.cut_short(why.clone());
        }
    }

    pub fn count(&mut self, played: &Played) {
        self.remember(played);
        for (step, exchange) in played.steps.iter().zip(&played.exchanges) {
            if let Some(Lane { window, coverage }) = self.lane(&step.call) {
                window.observe(exchange.elapsed);
                coverage.add(step, exchange);
            }
        }
    }

    pub fn remember(&mut self, played: &Played) {
        for (step, exchange) in played.steps.iter().zip(&played.exchanges) {
            let writes = self.player.subjects.get(&step.call).is_some_and(|subject| subject.writes);
            self.history.add(step, exchange, writes);
        }
    }

    /// Hands the findings and the coverage to the session. With a folder, the findings are saved there as cases.
    pub fn finish(self, folder: Option<&Path>) {
        self.sightings.record(self.session, folder);
        let lanes = self.player.subjects.keys().zip(self.lanes);
        let coverage = lanes.filter_map(|(tool, lane)| Some(lane?.coverage.summary(tool)));
        self.session.coverage.lock().extend(coverage);
    }
}
