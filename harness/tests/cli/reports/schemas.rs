use gatevet::files::parse_yaml;
use jsonschema::Validator;
use serde_json::{Value, json};

use super::shop::Shop;
use crate::support::{Scratch, repository};

fn schema(kind: &str) -> Value {
    serde_json::from_str(&Scratch::new().run(&["schema", kind]).exits(0).stdout).unwrap()
}

fn validator(kind: &str) -> Validator {
    jsonschema::validator_for(&schema(kind)).unwrap()
}

#[track_caller]
fn assert_fits(validator: &Validator, name: &str, yaml: &str) {
    for document in parse_yaml::<Value>(name, yaml).unwrap() {
        let errors: Vec<_> =
            validator.iter_errors(&document).map(|it| format!("{}: {it}", it.instance_path())).collect();
        assert!(errors.is_empty(), "{name}: {errors:#?}");
    }
}

#[test]
fn the_published_schema_is_current() {
    let published: Value = gatevet::files::read_json(&repository("reports/report.schema.json")).unwrap();
    assert!(published == schema("report"), "run `gatevet schema report > reports/report.schema.json`");
}

#[test]
fn reports_and_baselines_fit_their_schemas() {
    let shop = Shop::open(&["a", "b"], 1);
    shop.break_only(&["a"]);
    shop.check(&["--report", "run.json", "--write-baseline", "known.yaml"]).exits(1);
    assert_fits(&validator("report"), "run.json", &shop.scratch.read("run.json"));
    assert_fits(&validator("baseline"), "known.yaml", &shop.scratch.read("known.yaml"));
}

#[test]
fn every_shipped_rule_and_profile_fits_its_schema() {
    let (rule, profile) = (validator("rule"), validator("profile"));
    for (path, text) in gatevet_specs::files() {
        assert_fits(if path.ends_with("/profile.yaml") { &profile } else { &rule }, path, text);
    }
}

#[test]
fn the_target_file_of_every_bundled_gateway_fits_its_schema() {
    let target = validator("target");
    for persona in gatevet_mock::Persona::ALL {
        let scratch = Scratch::new();
        let _mock = scratch.mock(&[persona.name()]);
        assert_fits(&target, persona.name(), &scratch.read("gatevet.yaml"));
    }
}

#[test]
fn an_editor_is_told_of_mistakes() {
    let rule = |key: &str, value: Value| json!({"format": 1, "id": "a.b", "title": "c", key: value});
    for (kind, right, wrong) in [
        ("rule", rule("level", json!("should")), rule("level", json!("shall"))),
        ("rule", rule("steps", json!([{"call": "a"}])), rule("steps", json!([{"cal": "a"}]))),
        ("profile", json!({"format": 1, "reads": ["a"]}), json!({"format": 1, "read": ["a"]})),
        ("target", json!({"format": 1, "allow": {"writes": true}}), json!({"format": 1, "allow": {"writes": "yes"}})),
        ("target", json!({"format": 1}), json!({"format": 2})),
    ] {
        let validator = validator(kind);
        assert!(validator.is_valid(&right) && !validator.is_valid(&wrong), "{wrong}");
    }
}

#[test]
fn completions_know_the_options() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        Scratch::new().run(&["completions", shell]).exits(0).says("write-baseline");
    }
}
