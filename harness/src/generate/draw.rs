//! Builds values of a term: the least, a typical one, or one at random.

use std::collections::HashSet;

use rand::RngExt;
use rand::seq::IndexedRandom;
use serde_json::{Map, Value};

use super::json;
use super::scalar::{Scalar, awkward, word};
use super::schema::{Body, Form, Items, Members, Space, Span, Term};
use super::{EdgeKind, Rng};

/// Below this level a random value only does what it must.
const MAX_FREE_DEPTH: usize = 10;
/// About the most optional members that a random object has.
const MAX_OPTIONAL: usize = 64;
/// The most items or members that are made to reach a bound.
pub const MAX_COUNT: usize = 10_001;
/// Values tried for one result, beyond what its size needs.
const MAX_STEPS: u64 = 60_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Least,
    /// What a caller would send first: no optional member, and nothing empty.
    Typical,
    Random,
}

pub struct Draw<'a> {
    pub space: &'a Space,
    pub rng: &'a mut Rng,
    style: Style,
    /// How many more values may be made freely.
    fuel: i32,
    steps: u64,
    depth: usize,
    /// The odds, in sixteenths, of an optional member, of an edge, and of a type that no keyword is about.
    optional: u32,
    edge: u32,
    pub stray: u32,
    /// The last number or string made. It comes again now and then, since code trips on equal arguments.
    echo: Option<Value>,
}

pub fn edges_of(form: &Form) -> &[(EdgeKind, Value)] {
    match &form.body {
        Body::Scalar { scalar, edges, .. } => edges.get_or_init(|| scalar.edges()),
        _ => &[],
    }
}

impl<'a> Draw<'a> {
    /// Each random value has odds of its own, so that some are sparse and plain, and some full and odd.
    pub fn new(space: &'a Space, rng: &'a mut Rng, style: Style) -> Self {
        let mut one_of = |odds: [u32; 4]| odds[rng.random_range(0..4)];
        let (optional, edge, fuel) = (one_of([4, 8, 12, 15]), one_of([0, 2, 5, 10]), one_of([12, 24, 24, 80]) as i32);
        let steps = MAX_STEPS + 4 * space.cost(space.root);
        Self { space, rng, style, fuel, steps, depth: 0, optional, edge, stray: 2, echo: None }
    }

    fn is_free(&self) -> bool {
        self.style == Style::Random && self.fuel > 0 && self.depth < MAX_FREE_DEPTH
    }

    fn chance(&mut self, sixteenths: u32) -> bool {
        self.rng.random::<u32>() % 16 < sixteenths
    }

    pub fn value(&mut self, term: Term) -> Option<Value> {
        let forms = self.space.forms(term);
        if let [form] = forms {
            return self.of(form);
        }
        let meant = self.space.meant(term);
        let form = if self.is_free() {
            let among = if self.chance(self.stray) { forms } else { meant };
            let first = among.choose(self.rng)?;
            if first.is_null() { among.choose(self.rng)? } else { first }
        } else if self.depth < MAX_FREE_DEPTH {
            meant.iter().min_by_key(|form| (form.is_null() != (self.style == Style::Least), form.cost))?
        } else {
            forms.iter().min_by_key(|form| form.cost)?
        };
        self.of(form)
    }

    pub fn of(&mut self, form: &Form) -> Option<Value> {
        self.steps = self.steps.checked_sub(1)?;
        self.fuel -= 1;
        let seeded =
            self.style == Style::Typical || self.style == Style::Random && !form.seeds.is_empty() && self.chance(2);
        if seeded && let Some(seed) = self.seed(form) {
            return Some(seed);
        }
        let value = match &form.body {
            Body::Listed(values) => match self.style {
                Style::Least => values.iter().reduce(|a, b| if json::weight(b) < json::weight(a) { b } else { a }),
                Style::Typical => values.iter().find(|value| !value.is_null()).or(values.first()),
                Style::Random => values.choose(self.rng),
            }
            .cloned(),
            Body::Scalar { scalar, least, typical, .. } => match self.style {
                Style::Least => Some(least.clone()),
                Style::Typical => Some(typical.clone()),
                Style::Random => self.scalar(form, scalar).or_else(|| Some(typical.clone())),
            },
            Body::List(items) => {
                let length = self.length(items.count, items.prefix.len().max(1));
                self.list(items, length).map(Value::Array)
            }
            Body::Object(members) => self.object(members).map(Value::Object),
        };
        value.filter(|value| !form.excludes(value))
    }

    fn seed(&mut self, form: &Form) -> Option<Value> {
        let seed = if self.style == Style::Random { form.seeds.choose(self.rng) } else { form.seeds.first() };
        seed.filter(|seed| self.space.fits(form, seed)).cloned()
    }

    fn scalar(&mut self, form: &Form, scalar: &Scalar) -> Option<Value> {
        let is_guided = matches!(scalar, Scalar::Text(texts) if texts.hint.is_some());
        if let Some(echo) = self.echo.take().filter(|echo| !is_guided && self.chance(2) && scalar.allows(echo)) {
            return Some(echo);
        }
        let value = if self.chance(self.edge) {
            // Of two edges the earlier is taken: bounds come first in the list, and the longest strings last.
            let edges = edges_of(form);
            let mut index = || self.rng.random_range(0..edges.len().max(1));
            edges.get(index().min(index())).map(|(_, edge)| edge.clone())
        } else {
            scalar.random(self.rng)
        };
        let value = value.filter(|value| !form.excludes(value))?;
        self.echo = self.chance(8).then(|| value.clone());
        Some(value)
    }

    fn length(&mut self, count: Span, typical: usize) -> usize {
        count.nearest(match self.style {
            Style::Typical if self.depth < 3 => typical,
            Style::Random if self.is_free() => {
                let spread = [2, 3, 3, 3, 4, 4, 6, 12][self.rng.random_range(0..8)];
                count.min + self.rng.random_range(0..spread + typical - 1)
            }
            _ => 0,
        })
    }

    fn inside(&mut self, term: Term) -> Option<Value> {
        self.depth += 1;
        let value = self.value(term);
        self.depth -= 1;
        value
    }

    /// A value inside the one being built that passes a test. Each further attempt is freer.
    fn inside_where(&mut self, term: Term, attempts: usize, test: impl Fn(&Value) -> bool) -> Option<Value> {
        let (style, fuel) = (self.style, self.fuel);
        let mut found = self.inside(term).filter(&test);
        for attempt in 1..attempts {
            if found.is_some() || self.steps == 0 || !self.space.is_possible(term) {
                break;
            }
            (self.style, self.fuel) = (Style::Random, 1 + attempt.min(8) as i32);
            let edge = std::mem::take(&mut self.edge);
            found = self.inside(term).filter(&test);
            (self.style, self.fuel, self.edge) = (style, fuel, edge);
        }
        found
    }

    /// A list of this length, or the longest that can be made if that is allowed.
    pub fn list(&mut self, items: &Items, length: usize) -> Option<Vec<Value>> {
        let mut list: Vec<Value> = Vec::with_capacity(length.min(MAX_COUNT));
        let mut hits = vec![0; items.contains.len()];
        let (is_unique, mut taken) = (items.unique == Some(true), HashSet::new());
        let space = self.space;
        while list.len() < length || items.contains.iter().zip(&hits).any(|(contains, hits)| *hits < contains.count.min)
        {
            let position = list.len().min(items.prefix.len());
            let owed = items.contains.iter().zip(&hits).filter(|(contains, hits)| **hits < contains.count.min);
            let wanted = owed.map(|(contains, _)| contains.hits[position]).find(|term| space.is_possible(*term));
            let is_welcome = |item: &Value| {
                let mut full = items.contains.iter().zip(&hits).filter(|(contains, hits)| **hits >= contains.count.max);
                !(is_unique && taken.contains(&json::fingerprint(item)))
                    && full.all(|(contains, _)| !space.allows(contains.term, item))
            };
            let attempts =
                if self.is_free() && list.len() >= items.count.min { 4 } else { 24 + 8 * list.len().min(500) };
            let Some(item) = self.inside_where(wanted.unwrap_or(items.at(list.len())), attempts, is_welcome) else {
                break;
            };
            for (contains, hits) in items.contains.iter().zip(&mut hits) {
                *hits += usize::from(space.allows(contains.term, &item));
            }
            taken.extend(is_unique.then(|| json::fingerprint(&item)));
            list.push(item);
        }
        if items.unique == Some(false) && list.len() > 1 {
            list[1] = list[0].clone();
        }
        (list.len() >= items.count.min.min(length) && space.contains_enough(items, &list)).then_some(list)
    }

    fn object(&mut self, members: &Members) -> Option<Map<String, Value>> {
        let mut object = Map::new();
        let mut room = members.count.max.saturating_sub(members.required().count());
        for (key, member) in &members.named {
            // The fuel is for depth. An argument does not lose its turn to a large one before it.
            if self.depth == 0 {
                self.fuel = self.fuel.max(4);
            }
            if member.required {
                object.insert(key.clone(), self.inside_where(member.term, 4, |_| true)?);
            } else if room > 0
                && self.is_free()
                && self.chance(self.optional)
                && (members.named.len() <= MAX_OPTIONAL || self.rng.random_range(0..members.named.len()) < MAX_OPTIONAL)
                && self.space.allows_key(members, key)
                && let Some(value) = self.inside(member.term)
            {
                object.insert(key.clone(), value);
                room -= 1;
            }
        }
        let invents = self.is_free() && self.is_open(members) && (self.is_map(members) || self.chance(4));
        let others = if invents { self.length(Span::default(), 1) } else { 0 };
        let size = members.count.nearest(object.len() + others);
        self.fill(members, &mut object, size, !invents);
        members.count.has(object.len()).then_some(object)
    }

    fn is_map(&self, members: &Members) -> bool {
        !members.named.values().any(|member| member.evaluated && self.space.is_possible(member.term))
    }

    /// Whether members that have no name in the schema are expected, and not merely tolerated.
    pub fn is_open(&self, members: &Members) -> bool {
        let is_bare_call = self.depth == 0 && self.space.is_for_arguments;
        !members.patterned.is_empty()
            || self.space.is_possible(members.rest) && (members.has_rest || self.is_map(members) && !is_bare_call)
    }

    /// Adds members until there are `size`, as far as it can.
    pub fn fill(&mut self, members: &Members, object: &mut Map<String, Value>, size: usize, named_first: bool) {
        let mut named = members.named.keys().filter(|_| named_first);
        let mut failures = 0;
        while object.len() < size && failures < 8 + members.named.len() + 4 * size.min(members.count.min) {
            let key = named.next().cloned().or_else(|| self.key(members, object.len() + failures));
            let key = key.filter(|key| !object.contains_key(key) && self.space.allows_key(members, key));
            match key.and_then(|key| Some((self.member(members, &key)?, key))) {
                Some((value, key)) => drop(object.insert(key, value)),
                None => failures += 1,
            }
        }
    }

    pub fn member(&mut self, members: &Members, key: &str) -> Option<Value> {
        let space = self.space;
        self.inside_where(members.at(key), 8, |value| members.matching(key).all(|term| space.allows(term, value)))
    }

    /// A name that the schema does not list. `number` tells the plain ones apart.
    pub fn key(&mut self, members: &Members, number: usize) -> Option<String> {
        let choices = members.patterned.len() + usize::from(self.space.is_possible(members.rest));
        let choice = if self.style == Style::Random {
            self.rng.random_range(0..choices.max(1))
        } else {
            number % choices.max(1)
        };
        let is_plain = self.style != Style::Random && number < choices;
        let key = match members.patterned.get(choice) {
            Some((pattern, _)) if is_plain => pattern.example()?,
            Some((pattern, _)) => pattern.random(self.rng)?,
            None if members.names != Term::ANYTHING => {
                let is_text = |form: &&Form| match &form.body {
                    Body::Listed(values) => values.iter().any(Value::is_string),
                    body => matches!(body, Body::Scalar { scalar: Scalar::Text(_), .. }),
                };
                let forms: Vec<_> = self.space.forms(members.names).iter().filter(is_text).collect();
                let style = if is_plain { Style::Typical } else { Style::Random };
                let form = forms.choose(self.rng)?;
                Draw::new(self.space, self.rng, style).of(form)?.as_str()?.into()
            }
            None if self.style != Style::Random => {
                if number == 0 {
                    "a".into()
                } else {
                    format!("a{number}")
                }
            }
            None if self.chance(self.edge) => awkward::KEYS.choose(self.rng)?.to_string(),
            None => word(self.rng.random_range(1..8), self.rng),
        };
        Some(key)
    }

    /// A value of a form that keeps as much of another value as it can.
    pub fn adapted(&mut self, form: &Form, value: &Value) -> Option<Value> {
        if self.space.fits(form, value) {
            return Some(value.clone());
        }
        let mut adapted = self.of(form)?;
        if let (Body::Object(members), Some(kept)) = (&form.body, value.as_object()) {
            for (key, member) in kept.iter().filter(|(key, _)| members.named.contains_key(*key)) {
                let with = json::with_member(&adapted, key, Some(member.clone()));
                adapted = if self.space.fits(form, &with) { with } else { adapted };
            }
        }
        Some(adapted)
    }

    /// For building values that lie this deep in another.
    pub fn at_depth(mut self, depth: usize) -> Self {
        self.depth = depth.min(1);
        self
    }
}
