//! The arguments that could take a handle, and the handles on offer.

use indexmap::IndexMap;
use serde_json::Value;

use crate::generate::{Edge, EdgeKind};
use crate::run::fuzz::handles::{Fit, Naming};
use crate::run::fuzz::pointer;
use crate::run::fuzz::sequence::fitted;
use crate::run::fuzz::subject::Subject;

const MOST_SLOTS: usize = 24;
/// A text that no pattern or format of a handle allows.
const SHAPELESS: &str = "? ?";

pub struct Slot {
    pub place: String,
    pub naming: Naming,
    /// Valid arguments that have the place.
    pub args: Value,
    /// The tool's likeliest arguments have it.
    pub is_usual: bool,
    demands_shape: bool,
    /// The values that the schema lists for it, which need no source.
    listed: Vec<Value>,
}

/// A value in the result of a recipe.
pub struct Source {
    pub recipe: usize,
    pub place: String,
    pub value: Value,
    pub naming: Naming,
}

/// Each string and integer that the arguments can have.
pub fn slots(subject: &Subject, base: &Value, edges: &[Edge]) -> Vec<Slot> {
    let mut found = IndexMap::new();
    let plain = edges.iter().map(|edge| &edge.value);
    for (index, args) in [base].into_iter().chain(plain).enumerate() {
        for (place, value) in pointer::places(args, 1) {
            if (value.is_string() || value.is_i64()) && found.len() < MOST_SLOTS {
                found.entry(pointer::any_position(&place)).or_insert((place, args, index == 0));
            }
        }
    }
    let slot = |(place, args, is_usual): (String, &Value, bool)| {
        let choices = edges.iter().filter(|edge| edge.kind == EdgeKind::Choice && edge.pointer == place);
        let shapeless = pointer::replaced(args, &place, SHAPELESS.into());
        Slot {
            naming: Naming::new(&subject.name, &place),
            demands_shape: args.pointer(&place).is_some_and(Value::is_string)
                && !shapeless.is_some_and(|args| subject.generator.is_valid(&args)),
            listed: choices.filter_map(|edge| edge.value.pointer(&place).cloned()).collect(),
            args: args.clone(),
            place,
            is_usual,
        }
    };
    found.into_values().map(slot).collect()
}

impl Slot {
    pub fn fit(&self, source: &Source) -> Fit {
        source.naming.fit(&source.value, &self.naming, self.demands_shape)
    }

    /// Whether the schema allows the value here, and does not already name it.
    pub fn admits(&self, subject: &Subject, source: &Source) -> bool {
        let value = self.args.pointer(&self.place).and_then(|present| fitted(&source.value, present));
        let args =
            value.filter(|it| !self.listed.contains(it)).and_then(|it| pointer::replaced(&self.args, &self.place, it));
        args.is_some_and(|args| subject.generator.is_valid(&args))
    }
}
