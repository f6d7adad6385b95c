mod faults;
mod random_schemas;

use proptest::strategy::ValueTree;
use proptest::test_runner::{TestCaseError, TestError, TestRunner};
use serde_json::{Value, json};

use super::*;

/// The simplest value of a tree that still fails, and how many values were tested.
fn shrunk<T: ValueTree>(mut tree: T, fails: impl Fn(&T::Value) -> bool) -> (T::Value, usize) {
    let (mut moved, mut tests) = (tree.simplify(), 0);
    while moved {
        moved = if fails(&tree.current()) { tree.simplify() } else { tree.complicate() };
        tests += 1;
    }
    (tree.current(), tests)
}

fn order() -> Generator {
    let line = |kind: &str, field: &str| {
        json!({"type": "object", "properties": {"kind": {"const": kind}, field: {"type": "integer", "minimum": 1}},
               "required": ["kind", field], "additionalProperties": false})
    };
    let schema = json!({
        "type": "object",
        "properties": {
            "lines": {"type": "array", "maxItems": 3, "items": {"oneOf": [line("goods", "count"), line("work", "hours")]}},
            "note": {"type": ["string", "null"], "maxLength": 5, "default": "none"},
            "speed": {"enum": ["slow", "fast"]},
        },
        "required": ["speed"],
    });
    Generator::for_arguments(&schema).unwrap()
}

#[test]
fn parts_name_each_place_and_choice_and_the_systematic_values_reach_them_all() {
    let generator = order();
    let names: Vec<_> = generator.parts().iter().map(|part| part.name.as_str()).collect();
    for name in ["/note = null", "/note as string", "/speed = \"fast\"", "/lines/* as object 2", "/lines/*/hours"] {
        assert!(names.contains(&name), "no {name} in {names:?}");
    }
    let values = generator.systematic(&generator.minimal());
    assert!(generator.parts().iter().all(|part| values.iter().any(|value| generator.reaches(part, value))));
    let reached =
        generator.parts().iter().filter(|part| generator.reaches(part, &json!({"speed": "slow", "note": null})));
    let reached: Vec<_> = reached.map(|part| part.name.as_str()).collect();
    assert_eq!(reached, ["/note", "/note = null", "/speed", "/speed = \"slow\""]);
}

#[test]
fn violations_reach_places_that_the_base_lacks_and_name_the_branch_that_was_meant() {
    let violations = order().violations(&json!({"speed": "slow"}));
    let find =
        |pointer, keyword| violations.iter().find(|each| each.pointer == pointer && each.keyword == keyword).unwrap();
    let hours = find("/lines/0/hours", "minimum");
    assert_eq!((&hours.offending, &hours.schema["minimum"]), (&Some(json!(0)), &json!(1)));
    assert_eq!(find("/lines/0/count", "required").offending, None);
    assert_eq!(find("/note", "maxLength").value, json!({"speed": "slow", "note": "aaaaaa"}));
    assert_eq!(find("/lines", "maxItems").value["lines"].as_array().unwrap().len(), 4);
    assert!(violations.iter().all(|violation| violation.value.is_object()));
}

#[test]
fn a_violation_shrinks_to_the_least_that_breaks_the_same_constraint() {
    let generator = order();
    let lines = json!([{"kind": "goods", "count": 7}, {"kind": "work", "hours": -40}]);
    let violation = generator.violation(json!({"speed": "slow", "note": "abc", "lines": lines})).unwrap();
    let (least, _) = shrunk(generator.shrink_violation(violation), |_| true);
    assert_eq!(least.value["lines"], json!([{"kind": "work", "hours": 0}]));
    assert_eq!((least.pointer.as_str(), least.value.get("note")), ("/lines/0/hours", None));
}

#[test]
fn seeds_are_the_valid_examples_and_then_the_defaults() {
    let seeds = order().seeds(&[json!({"speed": 1}), json!({"speed": "fast"})]);
    assert_eq!(seeds, [json!({"speed": "fast"}), json!({"speed": "slow"}), json!({"speed": "slow", "note": "none"})]);
}

#[test]
fn a_mutation_changes_one_argument_of_its_seed() {
    let (generator, rng) = (order(), &mut rng(1, &[]));
    let seed = json!({"speed": "fast", "note": "abc"});
    for _ in 0..100 {
        let value = generator.mutate(&seed, rng);
        assert!(generator.is_valid(&value));
        assert_eq!(
            ["speed", "note", "lines"].iter().filter(|key| value.get(key) != seed.get(key)).count(),
            1,
            "{value}"
        );
    }
}

#[test]
fn every_pair_that_the_schema_allows_meets_in_few_values() {
    let choice = json!({"enum": [1, 2, 3, 4]});
    let generator = Generator::for_arguments(&json!({
        "properties": {"a": choice, "b": choice, "c": choice, "deep": {"properties": {"d": choice, "e": choice}}},
        "not": {"properties": {"a": {"const": 1}, "b": {"const": 1}}, "required": ["a", "b"]},
    }))
    .unwrap();
    let mut edges = generator.edges(&json!({}));
    let mut seen = HashSet::new();
    edges.retain(|edge| {
        edge.value
            .pointer(&edge.pointer)
            .and_then(Value::as_u64)
            .is_some_and(|n| seen.insert((edge.pointer.clone(), n)))
    });
    let rows: Vec<_> = generator.pairs(&json!({}), &edges).collect();
    let places = ["/a", "/b", "/c", "/deep/d", "/deep/e"];
    let mut met = HashSet::new();
    for row in &rows {
        let held: Vec<_> = places.iter().filter_map(|place| Some((place, row.pointer(place)?.as_u64()?))).collect();
        met.extend(held.iter().flat_map(|a| held.iter().filter(move |b| a.0 < b.0).map(move |b| (*a, *b))));
    }
    assert_eq!(met.len(), 10 * 16 - 1);
    assert!(rows.len() < 36 && rows.iter().all(|row| generator.is_valid(row)), "{} rows", rows.len());
}

#[test]
fn a_path_or_a_statement_is_never_cut_short() {
    let generator = Generator::new(&json!({"type": "string"})).unwrap();
    for given in ["/srv/scratch/a", "host.example.invalid", "DELETE FROM notes WHERE id = 7"] {
        let (least, _) = shrunk(generator.shrink(given.into()), |value| {
            let text = value.as_str().unwrap();
            assert!(text.len() < 2 || text.bytes().all(|byte| byte == b'a'), "{text}");
            false
        });
        assert_eq!(least, given);
    }
}

#[test]
fn proptest_can_run_and_shrink_a_generator() {
    let generator = Generator::new(&json!({"type": "array", "items": {"type": "integer", "multipleOf": 5}})).unwrap();
    let outcome = TestRunner::deterministic().run(&generator, |list| {
        let is_large = |item: &Value| item.as_f64() > Some(1234.0);
        if list.as_array().unwrap().iter().any(is_large) { Err(TestCaseError::fail("large")) } else { Ok(()) }
    });
    assert_eq!(outcome, Err(TestError::Fail("large".into(), json!([1235]))));
}
