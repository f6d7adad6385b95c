//! The third phase: sequences in which values from results feed later calls.
//!
//! [`discovery`] finds out by trial which tool takes which other's handles. Each [`Family`] that it finds then gets
//! [`plans`] that are the same in every run, and random walks.

mod discovery;
mod family;
mod plans;
mod slots;

use std::collections::HashSet;

pub use discovery::discover;
use family::Family;
use rand::seq::IndexedRandom;

use super::Mode;
use super::engine::Engine;
use super::sequence::Sequence;
use crate::generate::Rng;

/// Sequences in a row that make no call, as their tools are closed, before the phase ends.
const MOST_IDLE: u32 = 100;

pub struct Walks<'f> {
    planned: Box<dyn Iterator<Item = Sequence> + Send + 'f>,
    /// The families that share a handle.
    linked: Vec<&'f Family<'f>>,
    rng: Rng,
}

impl<'f> Walks<'f> {
    pub fn new(families: &'f [Family<'f>], mode: Mode, rng: Rng) -> Self {
        let planned = Box::new(families.iter().flat_map(move |family| plans::all(family, mode)));
        Self { planned, linked: families.iter().filter(|family| family.is_linked()).collect(), rng }
    }

    pub fn linked_tools(&self) -> u64 {
        let users = self.linked.iter().flat_map(|family| &family.users);
        users.map(|user| &user.subject.name).collect::<HashSet<_>>().len() as u64
    }

    pub async fn run_planned(&mut self, engine: &mut Engine<'_>) {
        while let Some(steps) = self.planned.next().filter(|_| !engine.session.is_stopped()) {
            engine.play(steps).await;
        }
    }

    /// Goes on with what is planned, and then at random, while `has_budget` for the number of calls made.
    pub async fn run(&mut self, engine: &mut Engine<'_>, has_budget: impl Fn(u64) -> bool) {
        let (mut made, mut idle) = (0, 0);
        while has_budget(made) && idle < MOST_IDLE {
            let random = || Some(plans::random(self.linked.choose(&mut self.rng)?, &mut self.rng));
            let Some(steps) = self.planned.next().or_else(random) else { return };
            let calls = engine.play(steps).await.map_or(0, |played| played.exchanges.len() as u64);
            (made, idle) = (made + calls, if calls == 0 { idle + 1 } else { 0 });
        }
    }
}
