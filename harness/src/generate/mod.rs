//! JSON Schema in, values out. Values are constructed, and a validator then has the last word on each.

mod breach;
mod draw;
mod edges;
mod json;
mod moves;
mod nest;
mod pairs;
mod parts;
mod scalar;
mod schema;
mod shrink;
mod sites;
mod strategy;
#[cfg(test)]
mod tests;
mod validate;
mod violate;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use draw::{Draw, Style};
pub use edges::{Edge, EdgeKind};

use parking_lot::Mutex;
pub use parts::Part;
use proptest::strategy::ValueTree;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use schema::{Body, Formats, Space};
use serde_json::Value;
use sha2::{Digest, Sha256};
use shrink::Tree;
use validate::Judge;
pub use validate::{Checker, SchemaError, validator};
pub use violate::Violation;

/// Values built in search of a first valid one, and of each later one.
const FIRST_ATTEMPTS: usize = 400;
const ATTEMPTS: usize = 24;
const MOST_FILLED: usize = 64;

/// The same stream on every platform.
pub type Rng = rand::rngs::Xoshiro256PlusPlus;

/// A stream of its own for each seed and list of labels.
pub fn rng(seed: u64, labels: &[&str]) -> Rng {
    let mut hash = Sha256::new_with_prefix(seed.to_le_bytes());
    for label in labels {
        hash.update((label.len() as u64).to_le_bytes());
        hash.update(label);
    }
    Rng::from_seed(hash.finalize().into())
}

/// Makes values for one schema. Cloning it is cheap.
#[derive(Clone)]
pub struct Generator {
    space: Arc<Space>,
    judge: Arc<Judge>,
    minimal: Arc<Value>,
    found: Arc<Found>,
}

/// What is worked out when it is first needed.
#[derive(Default)]
struct Found {
    parts: OnceLock<Vec<Part>>,
    violation: OnceLock<Option<Violation>>,
    subschemas: Mutex<HashMap<String, Arc<Value>>>,
}

impl Generator {
    pub fn new(schema: &Value) -> Result<Self, SchemaError> {
        Self::build(schema, false)
    }

    /// For a tool's `inputSchema`: every value, valid or not, is an object.
    pub fn for_arguments(schema: &Value) -> Result<Self, SchemaError> {
        Self::build(schema, true)
    }

    fn build(schema: &Value, is_for_arguments: bool) -> Result<Self, SchemaError> {
        let build = |formats| {
            let validate::Prepared { mut graph, root, validator } = validate::prepare(schema, formats)?;
            let has_formats = graph.has_formats;
            let lenient = (has_formats && formats != Formats::Ignored).then(OnceLock::new);
            let needs_both = formats == Formats::EitherWay && has_formats && graph.has_negations;
            let space = Arc::new(Space::new(&mut graph, root, is_for_arguments)?);
            let judge =
                Arc::new(Judge { schema: Arc::new(schema.clone()), graph, root, validator, lenient, needs_both });
            Self { space, judge, minimal: Arc::default(), found: Arc::default() }.with_minimal()
        };
        match build(Formats::EitherWay) {
            Err(SchemaError::Unsatisfiable(_)) if schema.to_string().contains("\"format\":") => {
                build(Formats::Asserted).or_else(|_| build(Formats::Ignored))
            }
            built => built,
        }
    }

    fn with_minimal(self) -> Result<Self, SchemaError> {
        let rng = &mut Rng::seed_from_u64(0);
        let least = Draw::new(&self.space, rng, Style::Least).value(self.space.root);
        if least.as_ref().is_some_and(|least| !self.judge.is_affordable(least)) {
            return Err(SchemaError::TooLarge("the work of validating it multiplies with each level".into()));
        }
        let searched = || {
            let size = self.space.cost(self.space.root) as usize;
            let mut tree = self.shrink(self.search(rng, FIRST_ATTEMPTS.min(1 + 1_000_000 / size))?);
            while tree.simplify() {}
            Some(tree.current())
        };
        match least.filter(|least| self.is_valid(least)).or_else(searched) {
            Some(minimal) => Ok(Self { minimal: Arc::new(minimal), ..self }),
            None => Err(SchemaError::Unsatisfiable("no value was found that meets every constraint".into())),
        }
    }

    /// The longer it takes, the likelier are types that no keyword is about.
    fn search(&self, rng: &mut Rng, attempts: usize) -> Option<Value> {
        (0..attempts).find_map(|attempt| {
            let mut draw = Draw::new(&self.space, rng, Style::Random);
            draw.stray += attempt.min(32) as u32 / 4;
            draw.value(self.space.root).filter(|value| self.is_valid(value))
        })
    }

    /// Whether a value is valid, its formats included.
    pub fn is_valid(&self, value: &Value) -> bool {
        (value.is_object() || !self.space.is_for_arguments) && self.judge.accepts(value)
    }

    /// The simplest valid value.
    pub fn minimal(&self) -> Value {
        Value::clone(&self.minimal)
    }

    /// Values that a server is likely to take, the likeliest first: the valid ones among `examples` and the schema's
    /// own, a typical value with only the required members, and that with every member that has a default or example.
    pub fn seeds(&self, examples: &[Value]) -> Vec<Value> {
        let rng = &mut Rng::seed_from_u64(0);
        let forms = self.space.meant(self.space.root);
        let typical = Draw::new(&self.space, rng, Style::Typical).value(self.space.root);
        let typical = typical.filter(|typical| self.is_valid(typical)).unwrap_or_else(|| self.minimal());
        let mut full = typical.clone();
        if let Some(Body::Object(members)) = self.space.form_of(self.space.root, &typical).map(|form| &form.body) {
            for (key, member) in &members.named {
                let forms = self.space.forms(member.term).iter();
                let seed = forms.flat_map(|form| &form.seeds).find(|seed| self.space.allows(member.term, seed));
                full = self.with_if_valid(full, key, seed.cloned());
            }
        }
        let given = examples.iter().chain(forms.iter().flat_map(|form| &form.seeds)).cloned();
        distinct(given.chain([typical, full]).filter(|seed| self.is_valid(seed)))
    }

    /// `base` with a typical value for each member that it lacks and may have. None if there is no such member.
    pub fn fullest(&self, base: &Value) -> Option<Value> {
        let Body::Object(members) = &self.space.form_of(self.space.root, base)?.body else { return None };
        let (rng, mut full) = (&mut Rng::seed_from_u64(0), base.clone());
        for key in members.named.keys().filter(|key| base.get(key).is_none()).take(MOST_FILLED) {
            let member = Draw::new(&self.space, rng, Style::Typical).member(members, key);
            full = self.with_if_valid(full, key, member);
        }
        (full != *base).then_some(full)
    }

    fn with_if_valid(&self, object: Value, key: &str, member: Option<Value>) -> Value {
        let with = member.map(|member| json::with_member(&object, key, Some(member)));
        with.filter(|with| self.is_valid(with)).unwrap_or(object)
    }

    /// The minimal value, and then each edge alone.
    pub fn boundaries(&self) -> Vec<Value> {
        let edges = self.edges(&self.minimal).into_iter().map(|edge| edge.value);
        distinct([self.minimal()].into_iter().chain(edges))
    }

    /// `base`, the minimal value, each choice and bound alone, and then [`Self::pairs`] of all edges.
    pub fn systematic(&self, base: &Value) -> Vec<Value> {
        let base = if self.is_valid(base) { base } else { &self.minimal };
        let edges = self.edges(base);
        let alone = edges.iter().filter(|edge| edge.kind != EdgeKind::Awkward).map(|edge| edge.value.clone());
        distinct([base.clone(), self.minimal()].into_iter().chain(alone).chain(self.pairs(base, &edges)))
    }

    /// A random valid value.
    pub fn sample(&self, rng: &mut Rng) -> Value {
        self.search(rng, ATTEMPTS).unwrap_or_else(|| self.minimal())
    }

    /// A valid value that differs from `seed` in one place, so that what made the server take `seed` is likely kept.
    pub fn mutate(&self, seed: &Value, rng: &mut Rng) -> Value {
        let spots = sites::spots(&self.space, seed);
        let mutated = (0..ATTEMPTS / 2).find_map(|_| {
            let spot = if rng.random_ratio(1, 3) { spots.first() } else { spots.choose(rng) }?;
            let changed = match spot.form.map(|form| &form.body) {
                Some(Body::Object(members)) if !members.named.is_empty() => {
                    let key = members.named.keys().nth(rng.random_range(0..members.named.len()))?;
                    let is_dropped = spot.value.get(key).is_some() && rng.random_ratio(1, 4);
                    let member = Draw::new(&self.space, rng, Style::Random).member(members, key);
                    json::with_member(spot.value, key, member.filter(|_| !is_dropped))
                }
                _ => Draw::new(&self.space, rng, Style::Random).at_depth(spot.pointer.len()).value(spot.term)?,
            };
            (changed != *spot.value)
                .then(|| json::replaced(seed, &spot.pointer, changed))
                .filter(|value| self.is_valid(value))
        });
        mutated.unwrap_or_else(|| self.sample(rng))
    }

    /// Ever simpler values, all valid if `value` is. As proptest asks, test `current` after each `simplify` or
    /// `complicate` that returns true.
    pub fn shrink(&self, value: Value) -> impl ValueTree<Value = Value> + Send + use<> {
        let was_valid = self.is_valid(&value);
        Tree::new(self, value.clone(), value, move |generator: &Self, value: &Value| {
            let is_fit = if was_valid {
                generator.is_valid(value)
            } else {
                value.is_object() || !generator.space.is_for_arguments
            };
            is_fit.then(|| value.clone())
        })
    }

    /// Ever simpler values that break the same constraint, and no other.
    pub fn shrink_violation(&self, violation: Violation) -> impl ValueTree<Value = Violation> + Send + use<> {
        let last = |pointer: &str| pointer.rsplit('/').next().map(str::to_owned);
        let missing = move |found: &Violation| found.offending.is_none().then(|| last(&found.pointer));
        let wanted = (violation.keyword.clone(), violation.schema.clone(), missing(&violation));
        Tree::new(self, violation.value.clone(), violation, move |generator: &Self, value: &Value| {
            let found = generator.violation(value.clone())?;
            (found.keyword == wanted.0 && found.schema == wanted.1 && missing(&found) == wanted.2).then_some(found)
        })
    }
}

fn distinct(values: impl Iterator<Item = Value>) -> Vec<Value> {
    let mut seen = HashSet::new();
    values.filter(|value| seen.insert(json::digest(value))).collect()
}
