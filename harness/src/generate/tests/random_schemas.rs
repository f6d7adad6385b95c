//! Keywords in combinations that nobody would write by hand.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use super::{Generator, rng};

fn keyword() -> impl Strategy<Value = Value> {
    let counts = ["minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties", "maxContains"];
    let bounds = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"];
    let types = ["null", "boolean", "integer", "number", "string", "array", "object"];
    prop_oneof![
        (select(counts.to_vec()), 0..4).prop_map(|(keyword, count)| json!({keyword: count})),
        (select(bounds.to_vec()), -6..6).prop_map(|(keyword, halves)| json!({keyword: f64::from(halves) / 2.0})),
        select(types.to_vec()).prop_map(|name| json!({"type": name})),
        select(vec![
            json!({"multipleOf": 0.5}),
            json!({"multipleOf": 3}),
            json!({"pattern": "^a"}),
            json!({"pattern": "b$"}),
            json!({"enum": [1, "a", null, [1], {"a": 1}]}),
            json!({"const": "ab"}),
            json!({"uniqueItems": true}),
            json!({"required": ["a"]}),
            json!({"required": ["b"]}),
            json!({"dependentRequired": {"a": ["b"]}}),
            json!({"additionalProperties": false}),
            json!({"unevaluatedProperties": false}),
        ]),
    ]
}

fn schema() -> impl Strategy<Value = Value> {
    keyword().prop_recursive(4, 24, 3, |inner| {
        let single = ["not", "items", "contains", "additionalProperties", "propertyNames", "unevaluatedItems"];
        let several = || prop::collection::vec(inner.clone(), 2..4);
        prop_oneof![
            3 => several().prop_map(|all| all.iter().flat_map(|part| part.as_object().unwrap().clone()).collect()),
            3 => (select(vec!["allOf", "anyOf", "oneOf", "prefixItems"]), several()).prop_map(|(name, all)| json!({name: all})),
            3 => (select(single.to_vec()), inner.clone()).prop_map(|(name, one)| json!({name: one})),
            1 => several().prop_map(|all| json!({"properties": {"a": all[0], "b": all[1]}})),
            1 => several().prop_map(|all| json!({"patternProperties": {"^a": all[0]}, "dependentSchemas": {"b": all[1]}})),
            1 => several().prop_map(|all| json!({"if": all[0], "then": all[1], "else": all.get(2).unwrap_or(&json!(true))})),
        ]
    })
}

/// Small values of each type. If one of them is valid, the generator has to find some value too.
fn probes() -> Vec<Value> {
    let scalars = json!([null, true, 0, 1, -3, 3, 0.5, 2.25, "", "a", "b", "ab", "cccc", [], {}]);
    let wrapped = |value: &Value| {
        [
            value.clone(),
            json!([value]),
            json!([value, value]),
            json!([value, 1, "a"]),
            json!({"a": value}),
            json!({"b": value}),
            json!({"a": value, "b": value}),
        ]
    };
    scalars.as_array().unwrap().iter().flat_map(wrapped).collect()
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_satisfiable_schema_gets_valid_values(
        mut schema in schema(),
        kind in select(vec!["number", "string", "array", "object"]),
    ) {
        // Without a type, nearly every schema is satisfied by a value that its keywords are not about.
        schema["type"] = kind.into();
        let judge = jsonschema::validator_for(&schema).unwrap();
        match Generator::new(&schema) {
            Ok(generator) => {
                let rng = &mut rng(1, &[]);
                prop_assert!((0..10).all(|_| judge.is_valid(&generator.sample(rng))));
            }
            Err(error) => prop_assert_eq!(probes().into_iter().find(|probe| judge.is_valid(probe)), None, "{} {}", schema, error),
        }
    }
}
