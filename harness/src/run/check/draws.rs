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
const LARGEST_EXACT: f64 = (1u64 << 53) as f64;

pub type Drawn = BTreeMap<String, Value>;

pub struct Draws {
    sources: BTreeMap<String, (Generator, Vec<Value>)>,
    rng: Rng,
    /// How many of the values in `first` are still to come. They do not count as cases.
    given: usize,
    cases: usize,
    made: usize,
    next_bound: usize,
    seen: HashSet<Drawn>,
}

impl Draws {
    pub fn new(unit: &Unit, scope: &Scope, seed: u64) -> Result<Self, Verdict> {
        let unworkable = |error| Verdict::unworkable(&error, scope, Verdict::Error);
        let (mut sources, mut given) = (BTreeMap::new(), 0);
        for (name, draw) in &unit.rule.draw {
            let generator = Generator::new(&draw.schema.json(scope).map_err(unworkable)?)
                .map_err(|error| Verdict::Untested(format!("no `{name}` can be drawn: {error}")))?;
            let first = draw.first.as_ref().map(|first| first.json(scope)).transpose().map_err(unworkable)?;
            let mut bounds: Vec<_> = first
                .map_or(Ok(Vec::new()), serde_json::from_value)
                .map_err(|_| Verdict::error(format!("`first` gives no list for `{name}`")))?;
            given = given.max(bounds.len());
            bounds.extend(generator.boundaries());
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
        Ok(Self { sources, rng, given, cases, made: 0, next_bound: 0, seen: HashSet::new() })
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
            self.made += usize::from(self.given == 0);
            self.given = self.given.saturating_sub(1);
            let drawn = self.sources.iter().map(|(name, (generator, bounds))| {
                let value = bound.and_then(|index| bounds.get(index).cloned());
                (name.clone(), with_integers(value.unwrap_or_else(|| generator.sample(&mut self.rng))))
            });
            let drawn: Drawn = drawn.collect();
            if self.seen.insert(drawn.clone()) {
                return Some(drawn);
            }
        }
        None
    }
}

/// To JSON Schema 1.0 is an integer, and to CEL it is not.
pub fn with_integers(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(with_integers).collect(),
        Value::Object(members) => members.into_iter().map(|(name, member)| (name, with_integers(member))).collect(),
        other => match other.as_f64().filter(|number| other.is_f64() && number.fract() == 0.0) {
            Some(whole) if whole.abs() <= LARGEST_EXACT => (whole as i64).into(),
            _ => other,
        },
    }
}
