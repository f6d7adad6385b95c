//! JSON Schema in, values out.

mod validate;

use std::sync::Arc;

use proptest::strategy::{Just, ValueTree};
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
pub use validate::{SchemaError, validator};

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

/// A value that breaks exactly one constraint.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Violation {
    pub value: Value,
    pub pointer: String,
    pub keyword: String,
    pub schema: Arc<Value>,
    pub offending: Option<Value>,
}

/// A named part of a schema.
#[derive(Clone, Debug)]
pub struct Part {
    pub name: String,
}

/// Makes values for one schema. So far it reads only types, lower bounds and required properties.
#[derive(Clone)]
pub struct Generator {
    schema: Arc<Value>,
    validator: Arc<jsonschema::Validator>,
}

fn plain(schema: &Value, extra: u64) -> Value {
    let least = |key: &str| schema[key].as_u64().unwrap_or(0).min(1000);
    let named = [schema.get("const"), schema["enum"].get(0)];
    named.into_iter().flatten().next().cloned().unwrap_or_else(|| match schema["type"].as_str() {
        Some("object") => {
            let names = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
            names.map(|name| (name, plain(&schema["properties"][name], extra))).collect()
        }
        Some("array") => (0..least("minItems")).map(|_| plain(&schema["items"], extra)).collect(),
        Some("string") => json!("a".repeat((least("minLength") + extra) as usize)),
        Some("integer" | "number") => json!(least("minimum") + extra),
        Some("boolean") => json!(extra % 2 == 1),
        _ => Value::Null,
    })
}

impl Generator {
    pub fn new(schema: &Value) -> Result<Self, SchemaError> {
        Ok(Self { schema: Arc::new(schema.clone()), validator: Arc::new(validator(schema)?) })
    }

    pub fn for_arguments(schema: &Value) -> Result<Self, SchemaError> {
        Self::new(schema)
    }

    pub fn is_valid(&self, value: &Value) -> bool {
        self.validator.is_valid(value)
    }

    pub fn minimal(&self) -> Value {
        plain(&self.schema, 0)
    }

    pub fn seeds(&self, examples: &[Value]) -> Vec<Value> {
        examples.iter().cloned().chain([plain(&self.schema, 1)]).filter(|seed| self.is_valid(seed)).collect()
    }

    pub fn boundaries(&self) -> Vec<Value> {
        vec![self.minimal()]
    }

    pub fn systematic(&self, base: &Value) -> Vec<Value> {
        vec![base.clone(), self.minimal()]
    }

    pub fn sample(&self, rng: &mut Rng) -> Value {
        Some(plain(&self.schema, rng.random_range(0..20)))
            .filter(|v| self.is_valid(v))
            .unwrap_or_else(|| self.minimal())
    }

    pub fn mutate(&self, _seed: &Value, rng: &mut Rng) -> Value {
        self.sample(rng)
    }

    pub fn parts(&self) -> &[Part] {
        &[]
    }

    pub fn reaches(&self, part: &Part, value: &Value) -> bool {
        value.pointer(&part.name).is_some()
    }

    pub fn violations(&self, base: &Value) -> Vec<Violation> {
        let names = self.schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let without = |name: &str| {
            let mut value = base.clone();
            value.as_object_mut()?.remove(name)?;
            let (pointer, keyword) = (format!("/{name}"), "required".to_owned());
            Some(Violation { value, pointer, keyword, schema: self.schema.clone(), offending: None })
        };
        names.filter_map(without).collect()
    }

    pub fn violate(&self, rng: &mut Rng) -> Option<Violation> {
        self.violations(&self.sample(rng)).pop()
    }

    pub fn shrink(&self, value: Value) -> impl ValueTree<Value = Value> + Send + use<> {
        Just(value)
    }

    pub fn shrink_violation(&self, violation: Violation) -> impl ValueTree<Value = Violation> + Send + use<> {
        Just(violation)
    }
}
