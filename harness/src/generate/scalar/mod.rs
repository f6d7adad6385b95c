//! Numbers and strings.

pub mod awkward;
mod format;
mod number;
mod pattern;
mod piece;
mod text;

pub use format::Format;
pub use number::{Limit, Line, Numbers, is_clear_of};
pub use pattern::Pattern;
use serde_json::Value;
pub use text::{MAX_LENGTH, Texts, word};

use super::json::same;
use super::{EdgeKind, Rng};

pub enum Scalar {
    Number(Line),
    Text(Texts),
}

impl Scalar {
    pub fn number(numbers: &Numbers, integers: bool, fractions: bool) -> Self {
        Self::Number(Line::new(numbers.clone(), integers, fractions))
    }

    pub fn text(texts: &Texts) -> Self {
        Self::Text(texts.clone().settled())
    }

    pub fn allows(&self, value: &Value) -> bool {
        match (self, value) {
            (Self::Number(line), Value::Number(number)) => line.allows(number),
            (Self::Text(texts), Value::String(_)) => texts.allows(value),
            _ => false,
        }
    }

    pub fn least_length(&self) -> usize {
        match self {
            Self::Number(_) => 0,
            Self::Text(texts) => texts.length.min,
        }
    }

    /// The simplest value, and one that a server is likelier to take. `None` if no value is found.
    pub fn examples(&self, excluded: &[Value]) -> Option<(Value, Value)> {
        let is_free = |value: &Value| !excluded.iter().any(|other| same(value, other));
        let example = |size: u8| match self {
            Self::Number(line) => line.around(&size.into()).find(is_free),
            Self::Text(texts) => texts.around(usize::from(size) * 4).find(is_free),
        };
        let least = example(0)?;
        Some((least.clone(), example(1).unwrap_or(least)))
    }

    pub fn random(&self, rng: &mut Rng) -> Option<Value> {
        match self {
            Self::Number(line) => line.random(rng),
            Self::Text(texts) => texts.random(rng),
        }
    }

    /// The allowed values at which code is likeliest to go wrong.
    pub fn edges(&self) -> Vec<(EdgeKind, Value)> {
        let (bounds, awkward) = match self {
            Self::Number(line) => (line.bounds(), line.awkward()),
            Self::Text(texts) => (texts.bounds(), texts.awkward()),
        };
        let bounds = bounds.into_iter().map(|value| (EdgeKind::Bound, value));
        bounds.chain(awkward.into_iter().map(|value| (EdgeKind::Awkward, value))).collect()
    }

    /// Values of the right type that are likely to break one constraint.
    pub fn beyond(&self, valid: &Value, rng: &mut Rng) -> Vec<Value> {
        match self {
            Self::Number(line) => line.beyond(valid, rng),
            Self::Text(texts) => texts.beyond(valid.as_str().unwrap_or_default(), rng),
        }
    }
}
