//! The values of a unit's cases: bounds first, then seeded random ones.

use std::collections::{BTreeMap, HashSet};

use serde_json::Value;

use super::unit::Unit;
use crate::generate::{self, Generator, Rng};
use crate::rule::cel::Scope;
use crate::run::verdict::Verdict;

const DEFAULT_CASES: usize = 25;
const MOST_CASES: usize = 100_000;
/// How many times more draws may follow while `cover` is not met.
const OVERTIME: usize = 8;

pub type Drawn = BTreeMap<String, Value>;

pub struct Draws {
    sources: BTreeMap<String, (Generator, Vec<Value>)>,
    rng: Rng,
    cases: usize,
    made: usize,
    next_bound: usize,
    seen: HashSet<Drawn>,
}

impl Draws {
    pub fn new(unit: &Unit, scope: &Scope, seed: u64) -> Result<Self, Verdict> {
        let unworkable = |error| Verdict::unworkable(&error, scope, Verdict::Error);
        let mut sources = BTreeMap::new();
        for (name, draw) in &unit.rule.draw {
            let generator = Generator::new(&draw.schema.json(scope).map_err(unworkable)?)
                .map_err(|error| Verdict::Untested(format!("no `{name}` can be drawn: {error}")))?;
            let bounds = generator.boundaries();
            sources.insert(name.clone(), (generator, bounds));
        }
        let cases = match &unit.rule.cases {
            None => DEFAULT_CASES,
            Some(given) => serde_json::from_value(given.json(scope).map_err(unworkable)?)
                .ok()
                .filter(|cases| (1..=MOST_CASES).contains(cases))
                .ok_or_else(|| Verdict::error(format!("`cases` is a number from 1 to {MOST_CASES}")))?,
        };
        let rng = generate::rng(seed, &[unit.rule.id(), &unit.subject, &unit.entry()]);
        Ok(Self { sources, rng, cases, made: 0, next_bound: 0, seen: HashSet::new() })
    }

    pub fn generator(&self, name: &str) -> Option<&Generator> {
        self.sources.get(name).map(|(generator, _)| generator)
    }

    /// The next values that have not been tried.
    pub fn next(&mut self, is_covered: bool) -> Option<Drawn> {
        while self.made < if is_covered { self.cases } else { self.cases * OVERTIME } {
            // A third of the cases are random, however many bounds there are.
            let is_bounds_turn = self.made * 3 < self.cases * 2 || self.made >= self.cases;
            let bound = is_bounds_turn.then_some(self.next_bound);
            self.next_bound += usize::from(is_bounds_turn);
            self.made += 1;
            let drawn = self.sources.iter().map(|(name, (generator, bounds))| {
                let value = bound.and_then(|index| bounds.get(index).cloned());
                (name.clone(), value.unwrap_or_else(|| generator.sample(&mut self.rng)))
            });
            let drawn: Drawn = drawn.collect();
            if self.seen.insert(drawn.clone()) {
                return Some(drawn);
            }
        }
        None
    }
}
