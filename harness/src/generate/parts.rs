//! The parts of a schema that a value can reach.

use indexmap::IndexMap;
use serde_json::Value;

use super::schema::{Body, Term};
use super::{Generator, json};

/// A longer enum counts as one part.
const MAX_LISTED: usize = 50;

/// A named part of a schema: a place such as `/edits/*/text`, or a choice there.
#[derive(Clone, Debug)]
pub struct Part {
    pub name: String,
    route: Vec<String>,
    test: Test,
}

#[derive(Clone, Debug)]
enum Test {
    Present,
    Equals(Value),
    Fits(Term, usize),
}

impl Generator {
    /// Each member and item at any depth, each enum value and boolean, and each branch or type of a union.
    pub fn parts(&self) -> &[Part] {
        self.found.parts.get_or_init(|| {
            let mut parts = IndexMap::new();
            for site in self.sites(&self.minimal).iter().filter(|site| !site.is_recurrence) {
                let route: Vec<_> = site.route.split('/').skip(1).map(json::unescape).collect();
                let mut add = |label: String, test| {
                    let name = format!("{} {label}", site.route).trim().to_owned();
                    parts.entry(name.clone()).or_insert(Part { name, route: route.clone(), test });
                };
                if !route.is_empty() {
                    add(String::new(), Test::Present);
                }
                let forms = self.space.meant(site.term);
                match &site.form.body {
                    _ if site.term == Term::ANYTHING => {}
                    Body::Listed(values) if values.len() <= MAX_LISTED => {
                        values.iter().for_each(|value| add(format!("= {value}"), Test::Equals(value.clone())));
                    }
                    _ if forms.len() > 1 => {
                        let kind = json::type_name(site.value());
                        let kin = forms.iter().enumerate().filter(|(_, form)| form.body.is_like(&site.form.body));
                        let kin: Vec<_> = kin.map(|(branch, _)| branch).collect();
                        let number = kin.iter().position(|branch| *branch == site.branch).filter(|_| kin.len() > 1);
                        let label = number.map_or_else(|| format!("as {kind}"), |n| format!("as {kind} {}", n + 1));
                        add(label, Test::Fits(site.term, site.branch));
                    }
                    _ => {}
                }
            }
            parts.into_values().collect()
        })
    }

    pub fn reaches(&self, part: &Part, value: &Value) -> bool {
        self.reaches_along(&part.route, &part.test, value)
    }

    fn reaches_along(&self, route: &[String], test: &Test, value: &Value) -> bool {
        let Some((key, rest)) = route.split_first() else {
            return match test {
                Test::Present => true,
                Test::Equals(wanted) => json::same(wanted, value),
                Test::Fits(term, branch) => {
                    self.space.forms(*term).get(*branch).is_some_and(|form| self.space.fits(form, value))
                }
            };
        };
        let reaches = |inner| self.reaches_along(rest, test, inner);
        match value {
            Value::Array(items) if key == "*" => items.iter().any(reaches),
            Value::Object(members) if key == "*" => members.values().any(reaches),
            Value::Array(items) => key.parse().ok().and_then(|index: usize| items.get(index)).is_some_and(reaches),
            _ => value.get(key).is_some_and(reaches),
        }
    }
}
