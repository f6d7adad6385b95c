//! Shows that a receiver's schema takes every value of a sender's, or finds values that it does not.

use std::collections::BTreeMap;
use std::iter::{once, once_with, repeat_with};

use jsonschema::canonical::{self, CanonicalSchema, Containment};
use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::paths::LocationSegment;
use jsonschema::{ValidationError, Validator};
use proptest::strategy::ValueTree;
use serde_json::Value;

use super::place::Place;
use crate::generate::{self, Generator, SchemaError};

const SAMPLES: usize = 200;
/// How many of the samples each of the receiver's constraints is broken in.
const BASES: usize = 8;
const MOST_WITNESSES: usize = 20;
const MOST_SHRINKS: usize = 500;

/// A value that the sender's schema allows and the receiver's refuses.
pub struct Witness {
    pub value: Value,
    /// The validator's words.
    pub refusal: String,
}

/// True only if it is proved that `receiver` takes all that `sender` allows.
pub fn covers(receiver: &Value, sender: &Value) -> bool {
    let proof = || canonical(receiver)?.covers(&canonical(sender)?).ok();
    proof() == Some(Containment::Yes)
}

fn canonical(schema: &Value) -> Option<CanonicalSchema> {
    canonical::options().offline().should_validate_formats(false).canonicalize(schema).ok()
}

/// A small witness for each place at which one was found. `met` is the receiver's schema as real values meet it.
/// The search ends early once all the `suspects` have one.
pub fn witnesses(
    sender: &Value,
    receiver: &Value,
    met: &Value,
    suspects: &[&Place],
) -> Result<BTreeMap<Place, Witness>, SchemaError> {
    let maker = Generator::new(sender)?;
    let (allows, receives, judge) =
        (generate::validator(sender)?, generate::validator(receiver)?, generate::validator(met)?);
    let refusals = |value: &Value| {
        if allows.is_valid(value) && !receives.is_valid(value) { refusals(&judge, value) } else { BTreeMap::new() }
    };
    let mut found = BTreeMap::new();
    for candidate in candidates(&maker, sender, met) {
        for (place, refusal) in refusals(&candidate) {
            if found.len() < MOST_WITNESSES && !found.contains_key(&place) {
                let witness = Witness { value: candidate.clone(), refusal };
                found.insert(place.clone(), shrunk(&maker, witness, |value| refusals(value).remove(&place)));
            }
        }
        if found.len() == MOST_WITNESSES || !found.is_empty() && suspects.iter().all(|it| found.contains_key(it)) {
            break;
        }
    }
    Ok(found)
}

/// The likeliest first: the edges of what is sent, then just past the edges of what is received. Each kind is made
/// only when those before it have not been enough.
fn candidates<'a>(maker: &'a Generator, sender: &'a Value, receiver: &'a Value) -> impl Iterator<Item = Value> + 'a {
    let samples = move || {
        let mut rng = generate::rng(0, &["diff"]);
        repeat_with(move || maker.sample(&mut rng)).take(SAMPLES)
    };
    let past_edges = once_with(|| Generator::new(receiver).ok()).flatten().flat_map(move |breaker| {
        let bases = once(maker.minimal()).chain(samples());
        let violations = move |base| breaker.is_valid(&base).then(|| breaker.violations(&base));
        bases.filter_map(violations).take(BASES).flatten().map(|violation| violation.value)
    });
    let difference = || Generator::new(&canonical(sender)?.subtract(&canonical(receiver)?).ok()?.to_json_schema()).ok();
    let in_difference = once_with(difference).flatten().flat_map(|only| only.boundaries());
    maker.boundaries().into_iter().chain(past_edges).chain(in_difference).chain(samples())
}

fn refusals(judge: &Validator, value: &Value) -> BTreeMap<Place, String> {
    let described = |error: ValidationError| (place_of(&error, value), error.masked_with("it").to_string());
    judge.iter_errors(value).map(described).collect()
}

fn place_of(error: &ValidationError, mut value: &Value) -> Place {
    let mut place = Place::default();
    // A pointer does not tell an index from a key made of digits; the value does.
    for segment in error.instance_path().iter() {
        let name = segment.to_string();
        (place, value) = match (segment, value) {
            (LocationSegment::Index(index), Value::Array(_)) => (place.child(None), &value[index]),
            _ => (place.child(Some(&name)), &value[&name]),
        };
    }
    match error.kind() {
        Kind::Required { property } => place.child(property.as_str()),
        Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
            place.child(unexpected.first().map(String::as_str))
        }
        _ => place,
    }
}

fn shrunk(maker: &Generator, mut best: Witness, refusal: impl Fn(&Value) -> Option<String>) -> Witness {
    let mut tree = maker.shrink(best.value.clone());
    let mut moved = tree.simplify();
    for _ in 0..MOST_SHRINKS {
        if !moved {
            break;
        }
        let value = tree.current();
        moved = match refusal(&value) {
            Some(refusal) => {
                best = Witness { value, refusal };
                tree.simplify()
            }
            None => tree.complicate(),
        };
    }
    best
}
