//! Values that break exactly one constraint. The validator says which, so a wrong guess is dropped and never mislabelled.

use std::collections::HashSet;
use std::sync::Arc;

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind as Kind;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::Value;

use super::breach::{misshapen, mistyped};
use super::draw::{Draw, Style};
use super::scalar::is_clear_of;
use super::schema::Term;
use super::sites::{Site, spots};
use super::{Generator, Rng, json};

const MAX_VIOLATIONS: usize = 2000;
/// The size of all the values that are tried for one base.
const MAX_SIZE: usize = 2_000_000;
const ATTEMPTS: usize = 12;
/// A text that fits no format.
const NO_FORMAT: &str = "({ qz";

/// A value that breaks exactly one constraint.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Violation {
    pub value: Value,
    /// Where in the value. For a missing or unexpected member, that member.
    pub pointer: String,
    pub keyword: String,
    /// The subschema that holds the keyword.
    pub schema: Arc<Value>,
    /// What stands at the pointer, unless it is missing.
    pub offending: Option<Value>,
}

impl Generator {
    /// Each constraint of each place broken in turn, whether `base` has the place or not. Every constraint comes once
    /// before any comes again.
    pub fn violations(&self, base: &Value) -> Vec<Violation> {
        let rng = &mut Rng::seed_from_u64(0);
        let (mut firsts, mut others, mut size) = (Vec::new(), Vec::new(), 0);
        let (mut tried, mut constraints) = (HashSet::new(), HashSet::new());
        let sites = self.sites(base);
        for site in sites.iter().filter(|site| site.term != Term::ANYTHING) {
            let site_size = json::weight(&site.whole).size();
            for change in misshapen(&self.space, site.form, site.value(), rng).into_iter().chain(mistyped(site.value()))
            {
                if size > MAX_SIZE || !tried.insert((&site.pointer, site.term, json::digest(&change))) {
                    continue;
                }
                size += site_size + json::weight(&change).size();
                if let Some(violation) = self.violation(site.with(change)) {
                    let constraint =
                        (violation.pointer.clone(), violation.keyword.clone(), Arc::as_ptr(&violation.schema));
                    if constraints.insert(constraint) { firsts.push(violation) } else { others.push(violation) }
                }
            }
        }
        firsts.into_iter().chain(others).take(MAX_VIOLATIONS).collect()
    }

    /// Each `format` broken in turn. These are valid to a validator that takes `format` as an annotation.
    pub fn format_violations(&self, base: &Value) -> Vec<Violation> {
        let violation = |site: Site| {
            let value = site.value().is_string().then(|| site.with(NO_FORMAT.into()))?;
            let error =
                self.judge.validator.validate(&value).err().filter(|_| self.judge.lenient().is_valid(&value))?;
            let schema = self.subschema(error.schema_path().as_str().rsplit_once('/').unwrap_or_default().0);
            drop(error);
            let offending = Some(NO_FORMAT.into());
            Some(Violation { value, pointer: site.pointer, keyword: "format".into(), schema, offending })
        };
        let has_formats = self.judge.lenient.is_some();
        has_formats.then(|| self.sites(base)).into_iter().flatten().filter_map(violation).collect()
    }

    /// A random one. `None` if the schema has no constraint that can be broken alone.
    pub fn violate(&self, rng: &mut Rng) -> Option<Violation> {
        if let Some(None) = self.found.violation.get() {
            return None;
        }
        let found = (0..ATTEMPTS).find_map(|_| {
            let valid = self.sample(rng);
            let mut spots = spots(&self.space, &valid);
            spots.retain(|spot| spot.term != Term::ANYTHING);
            (0..4).find_map(|_| {
                let spot = spots.choose(rng)?;
                let change = match spot.form.filter(|_| rng.random_ratio(2, 3)) {
                    Some(form) => misshapen(&self.space, form, spot.value, rng).choose(rng)?.clone(),
                    None if rng.random() => mistyped(spot.value).choose(rng)?.clone(),
                    None => Draw::new(&self.space, rng, Style::Random).at_depth(1).value(Term::ANYTHING)?,
                };
                self.violation(json::replaced(&valid, &spot.pointer, change))
            })
        });
        found.or_else(|| self.found.violation.get_or_init(|| self.violations(&self.minimal).into_iter().next()).clone())
    }

    /// The one constraint that a value breaks, if it is one.
    pub(super) fn violation(&self, value: Value) -> Option<Violation> {
        if self.space.is_for_arguments && !value.is_object() || !self.judge.refuses(&value) {
            return None;
        }
        let errors: Vec<_> = self.judge.lenient().iter_errors(&value).take(2).collect();
        let error = sole(&errors).filter(|error| is_beyond_doubt(error))?;
        let place = error.instance_path().as_str();
        let pointer = match error.kind() {
            Kind::Required { property } => json::child(place, property.as_str()?),
            Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
                json::child(place, unexpected.first().filter(|_| unexpected.len() == 1)?)
            }
            _ => place.to_owned(),
        };
        let (holder, last) = error.schema_path().as_str().rsplit_once('/').unwrap_or_default();
        let is_named_in_path = matches!(error.kind(), Kind::FalseSchema | Kind::Required { .. })
            && ["additional", "unevaluated", "depend", "items", "propertyNames"]
                .iter()
                .any(|start| last.starts_with(start));
        let keyword = if is_named_in_path { last } else { error.kind().keyword() }.to_owned();
        let (schema, offending) = (self.subschema(holder), value.pointer(&pointer).cloned());
        drop(errors);
        Some(Violation { value, pointer, keyword, schema, offending })
    }

    fn subschema(&self, pointer: &str) -> Arc<Value> {
        let Some(subschema) = self.judge.schema.pointer(pointer).filter(|_| !pointer.is_empty()) else {
            return self.judge.schema.clone();
        };
        self.found.subschemas.lock().entry(pointer.into()).or_insert_with(|| Arc::new(subschema.clone())).clone()
    }
}

/// The error, if there is just one. In a union it is that of the branch which the value misses by one constraint.
fn sole<'e, 'v>(errors: &'e [ValidationError<'v>]) -> Option<&'e ValidationError<'v>> {
    let [error] = errors else { return None };
    match error.kind() {
        Kind::AnyOf { context } | Kind::OneOfNotValid { context } => {
            // A branch of another type, or with another tag, is not the one that was meant.
            let is_meant = |error: &ValidationError| {
                !matches!(error.kind(), Kind::Type { .. } | Kind::Constant { .. } | Kind::Enum { .. })
            };
            let near = context.iter().rev().filter_map(|branch| sole(branch));
            near.max_by_key(|error| (is_meant(error), error.instance_path().iter().count()))
        }
        _ => Some(error),
    }
}

/// False where a validator that computes in doubles, or has more patience with a pattern, could see no error.
fn is_beyond_doubt(error: &ValidationError) -> bool {
    let number = error.instance().as_f64();
    match error.kind() {
        Kind::BacktrackLimitExceeded { .. } => false,
        Kind::MultipleOf { multiple_of } => number.is_some_and(|number| is_clear_of(number, *multiple_of)),
        Kind::Minimum { limit } | Kind::Maximum { limit } => number != limit.as_f64(),
        Kind::Constant { expected_value } => !json::same(expected_value, error.instance()),
        Kind::Enum { options } => {
            !options.as_array().into_iter().flatten().any(|option| json::same(option, error.instance()))
        }
        _ => true,
    }
}
