//! Walks two schemas together, and says in words what differs at each place.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde_json::{Map, Value};

use super::place::{Place, View};
use super::proof::covers;

const MOST_PLACES: usize = 5000;
const DEEPEST: usize = 32;
const LONGEST_VALUE: usize = 60;
/// Keywords that only inform.
const PROSE: [&str; 4] = ["description", "title", "examples", "example"];
/// Keywords that no validator enforces, though a caller may depend on them.
const PROMISES: [&str; 5] = ["default", "format", "deprecated", "contentEncoding", "contentMediaType"];

/// Which way values travel. The schema of their sender must stay within that of their receiver.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    /// Callers go by the old schema, and the server by the new.
    Arguments,
    /// The server goes by the new schema, and callers by the old.
    Results,
}

impl Flow {
    /// The sender's and the receiver's.
    pub fn ends<T>(self, old: T, new: T) -> (T, T) {
        if self == Self::Arguments { (old, new) } else { (new, old) }
    }
}

/// What differs at one place.
#[derive(Default)]
pub struct Edit {
    pub phrases: Vec<String>,
    /// A sender's value might no longer pass here.
    pub may_narrow: bool,
    /// Something that callers rely on changed, and validation cannot show it.
    pub unenforced: bool,
}

pub struct Edits {
    flow: Flow,
    pub by_place: BTreeMap<Place, Edit>,
    /// The receiver's subschemas that no real value meets, though open schemas let one be made up.
    unmet: HashSet<*const Value>,
    visited: HashSet<[Vec<*const Map<String, Value>>; 2]>,
}

impl Edits {
    /// The edits, and the receiver's schema as real values meet it.
    ///
    /// A sender does not send a property that it has never heard of, and a caller passes over a new one in a result.
    /// Without that, every new optional argument would count as breaking.
    pub fn between(old: &Value, new: &Value, flow: Flow) -> (BTreeMap<Place, Edit>, Value) {
        let mut edits = Self { flow, by_place: BTreeMap::new(), unmet: HashSet::new(), visited: HashSet::new() };
        edits.walk(&Place::default(), &View::of(old), &View::of(new));
        let receiver = edits.without_unmet(flow.ends(old, new).1);
        (edits.by_place, receiver)
    }

    fn walk(&mut self, place: &Place, old: &View, new: &View) {
        self.compare_keywords(place, old, new);
        let in_bounds = place.0.len() < DEEPEST && self.visited.len() < MOST_PLACES;
        if !(in_bounds && self.visited.insert([old.identity(), new.identity()])) {
            return;
        }
        self.note_unmet(place, old, new);
        let (was, is) = (old.properties(), new.properties());
        let (was_required, is_required) = (old.required(), new.required());
        let names: BTreeSet<_> = was.keys().chain(is.keys()).chain(&was_required).chain(&is_required).collect();
        for name in names {
            let place = place.child(Some(name));
            let required = (was_required.contains(name), is_required.contains(name));
            let newly_needed = self.flow.ends(required.0, required.1) == (false, true);
            match (was.get(name), is.get(name)) {
                (None, Some(_)) => self.add(&place, if required.1 { "added, required" } else { "added" }, newly_needed),
                (Some(_), None) => {
                    self.add(&place, "removed", newly_needed);
                    self.by_place.entry(place).or_default().unenforced = true;
                }
                (was, is) => {
                    if required.0 != required.1 {
                        self.add(&place, if required.1 { "now required" } else { "no longer required" }, newly_needed);
                    }
                    if let Some((was, is)) = was.zip(is) {
                        self.walk(&place, &old.below(was), &new.below(is));
                    }
                }
            }
        }
        match (old.items(), new.items()) {
            (None, None) => {}
            (was, is) => self.walk(&place.child(None), &was.unwrap_or(old.below(&[])), &is.unwrap_or(new.below(&[]))),
        }
    }

    fn compare_keywords(&mut self, place: &Place, old: &View, new: &View) {
        let (was, is) = (old.keywords(), new.keywords());
        let keywords: BTreeSet<_> = was.keys().chain(is.keys()).copied().collect();
        for keyword in keywords.into_iter().filter(|keyword| !same(keyword, was.get(keyword), is.get(keyword))) {
            let (was, is) = (was.get(keyword), is.get(keyword));
            let alone = |value: Option<&Value>| value.into_iter().map(|value| (keyword, value.clone())).collect();
            let (sender, receiver) = self.flow.ends(alone(was), alone(is));
            self.add(place, &phrase(keyword, was, is), !PROSE.contains(&keyword) && !covers(&receiver, &sender));
            // A default that was only not stated before changes no call.
            if PROMISES.contains(&keyword) && (keyword != "default" || was.is_some()) {
                self.by_place.entry(place.clone()).or_default().unenforced = true;
            }
        }
    }

    fn note_unmet(&mut self, place: &Place, old: &View, new: &View) {
        let (sender, receiver) = self.flow.ends(old, new);
        // The keys of a map or a free-form object are the sender's own, so it may well use one that is now declared.
        let is_map = sender.has("patternProperties")
            || sender.values("additionalProperties").any(|rest| rest.as_object().is_some_and(|rest| !rest.is_empty()));
        if !is_map && (sender.has("properties") || place.0.is_empty()) {
            let (known, required) = (sender.properties(), sender.required());
            let is_known = |name: &str| known.contains_key(name) || required.contains(name);
            let unknown = receiver.properties().into_iter().filter(|(name, _)| !is_known(name));
            self.unmet.extend(unknown.flat_map(|(_, declarations)| declarations).map(std::ptr::from_ref));
        }
        if self.flow == Flow::Results {
            let closings = receiver.values("additionalProperties").filter(|rest| **rest == false);
            self.unmet.extend(closings.map(std::ptr::from_ref));
        }
    }

    fn add(&mut self, place: &Place, phrase: &str, may_narrow: bool) {
        let edit = self.by_place.entry(place.clone()).or_default();
        edit.phrases.push(phrase.into());
        edit.may_narrow |= may_narrow;
    }

    fn without_unmet(&self, schema: &Value) -> Value {
        match schema {
            _ if self.unmet.contains(&std::ptr::from_ref(schema)) => true.into(),
            Value::Object(members) => members.iter().map(|(key, value)| (key, self.without_unmet(value))).collect(),
            Value::Array(items) => items.iter().map(|item| self.without_unmet(item)).collect(),
            scalar => scalar.clone(),
        }
    }
}

/// The order of choices or types means nothing.
fn same(keyword: &str, old: Option<&Value>, new: Option<&Value>) -> bool {
    let members =
        |value: Option<&Value>| Some(value?.as_array()?.iter().map(Value::to_string).collect::<BTreeSet<_>>());
    old == new || matches!(keyword, "enum" | "type") && members(old).is_some() && members(old) == members(new)
}

fn phrase(keyword: &str, old: Option<&Value>, new: Option<&Value>) -> String {
    match (old, new) {
        _ if PROSE.contains(&keyword) => format!("{keyword} changed"),
        (Some(Value::Array(old)), Some(Value::Array(new))) if keyword == "enum" => {
            let only_in = |these: &[Value], those: &[Value], verb| {
                let those: HashSet<_> = those.iter().collect();
                let only: Vec<_> = these.iter().filter(|choice| !those.contains(choice)).cloned().collect();
                (!only.is_empty()).then(|| format!("{verb} {}", brief(&only.into())))
            };
            let parts: Vec<_> =
                [only_in(old, new, "lost"), only_in(new, old, "gained")].into_iter().flatten().collect();
            format!("enum {}", parts.join(" and "))
        }
        (Some(old), Some(new)) => format!("{keyword} was {}, is {}", brief(old), brief(new)),
        (Some(old), None) => format!("{keyword} {} dropped", brief(old)),
        (None, new) => format!("{keyword} {} added", brief(new.unwrap_or(&Value::Null))),
    }
}

fn brief(value: &Value) -> String {
    gatevet_reports::shortened(&value.to_string(), LONGEST_VALUE)
}
