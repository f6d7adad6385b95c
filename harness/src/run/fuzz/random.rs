//! The second phase: random arguments, and random changes to those that a tool accepted.

use rand::RngExt;
use rand::seq::IndexedRandom;
use serde_json::Value;

use super::Mode;
use super::engine::Engine;
use super::sequence::Step;
use super::subject::Subject;
use crate::client::Exchange;
use crate::generate::Rng;

const MOST_KEPT: usize = 32;
const MOST_KEPT_BYTES: usize = 1024;

/// A sample of the arguments that a tool accepted.
#[derive(Default)]
pub struct Corpus {
    kept: Vec<Value>,
    accepted: usize,
    refused: usize,
    /// It was given valid calls, and accepted none.
    pub refuses_all: bool,
}

impl Corpus {
    /// The first that it accepted.
    pub fn base(&self) -> Option<&Value> {
        self.kept.first()
    }

    pub fn learn(&mut self, exchange: &Exchange) {
        if !exchange.is_ok() {
            self.refused += 1;
            return;
        }
        self.accepted += 1;
        if self.kept.is_empty() || exchange.sent.len() <= MOST_KEPT_BYTES && self.kept.len() < MOST_KEPT {
            self.kept.push(exchange.arguments().clone());
        } else if exchange.sent.len() <= MOST_KEPT_BYTES && self.accepted.is_multiple_of(16) {
            self.kept[1 + self.accepted / 16 % (MOST_KEPT - 1)] = exchange.arguments().clone();
        }
    }

    /// A tool that refuses much needs most of a good call left as it is.
    fn next(&self, subject: &Subject, mode: Mode, rng: &mut Rng) -> Option<Step> {
        let generator = &subject.generator;
        if mode == Mode::Invalid || mode == Mode::All && rng.random_ratio(1, 8) {
            let violation = generator.violate(rng);
            if violation.is_some() || mode == Mode::Invalid {
                return Some(subject.step(Value::Null).breaking(violation?, self.refuses_all));
            }
        }
        let eighths = if self.refused * 8 > self.accepted { 6 } else { 1 };
        let seed = self.kept.choose(rng).filter(|_| rng.random_ratio(eighths, 8));
        Some(subject.step(match seed {
            Some(seed) => generator.mutate(seed, rng),
            None => generator.sample(rng),
        }))
    }
}

/// One tool's stream of random calls. The seed fixes it, however it is cut into turns.
pub struct Stream<'s> {
    pub subject: &'s Subject,
    pub corpus: Corpus,
    pub rng: Rng,
}

impl Stream<'_> {
    /// Makes a call for each of the `turns`.
    pub async fn run(&mut self, engine: &mut Engine<'_>, mode: Mode, turns: impl Iterator) {
        let Self { subject, corpus, rng } = self;
        engine.send(subject, turns.map_while(|_| corpus.next(subject, mode, rng)), |_, _| ()).await;
    }
}
