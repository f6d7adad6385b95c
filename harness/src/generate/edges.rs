//! The values at which code is likeliest to go wrong, one place at a time.

use std::collections::HashSet;

use rand::SeedableRng;
use serde_json::Value;

use super::draw::{Draw, MAX_COUNT, Style, edges_of};
use super::nest::Nest;
use super::scalar::{Scalar, awkward};
use super::schema::{Body, Items, Members, Space, Term};
use super::sites::Site;
use super::{Generator, Rng, json};

const MAX_EDGES: usize = 2000;
/// The size of all the edges' values together.
const MAX_SIZE: usize = 1_000_000;
/// The size of a long list or a large object.
const MAX_BULK: u64 = 30_000;
/// Levels of nesting. JSON parsers commonly stop at 128.
const DEPTHS: [usize; 3] = [7, 20, 70];
/// The longest string, which only arguments at the top get.
const HUGE_TEXT: usize = 65_537;
/// Only this many sites get long text, long lists and deep nesting.
const MAX_BULKY_SITES: usize = 40;
/// Of the sites where any value may stand, six to a place, only this many get awkward values.
const MAX_FREE_SITES: usize = 18;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum EdgeKind {
    /// A branch, an enum value, a boolean, null, or the absence of an optional member.
    Choice,
    /// A bound or its neighbour, zero, something empty, a default, or the edge of a format.
    Bound,
    /// Something valid that real code trips on.
    Awkward,
}

/// A valid value that differs from a base in one place, and in what that place needs around it.
#[derive(Clone, Debug)]
pub struct Edge {
    pub pointer: String,
    pub kind: EdgeKind,
    pub value: Value,
}

impl Generator {
    /// The edges of every place, whether `base` has the place or not: choices, then bounds, then awkward values.
    pub fn edges(&self, base: &Value) -> Vec<Edge> {
        self.edges_up_to(base, EdgeKind::Awkward, MAX_EDGES)
    }

    /// The first few choices and bounds.
    pub fn plain_edges(&self, base: &Value, most: usize) -> Vec<Edge> {
        self.edges_up_to(base, EdgeKind::Bound, most)
    }

    fn edges_up_to(&self, base: &Value, last: EdgeKind, most: usize) -> Vec<Edge> {
        let (sites, rng) = (self.sites(base), &mut Rng::seed_from_u64(0));
        let (mut found, mut free_sites) = (Vec::new(), 0);
        for (index, site) in sites.iter().enumerate() {
            let mut finder = Finder { space: &self.space, site, rng, found: Vec::new() };
            free_sites += usize::from(site.term == Term::ANYTHING);
            let is_repeat = site.is_recurrence || site.term == Term::ANYTHING && free_sites > MAX_FREE_SITES;
            finder.find(is_repeat, !is_repeat && index < MAX_BULKY_SITES && last == EdgeKind::Awkward);
            finder.found.retain(|(kind, ..)| *kind <= last);
            // If there are too many, each site keeps its first few of each kind.
            found.extend(
                finder.found.into_iter().enumerate().map(|(turn, (kind, key, value))| (kind, turn, site, key, value)),
            );
        }
        found.sort_by_key(|(kind, turn, ..)| (*kind, if *kind == EdgeKind::Awkward { *turn } else { 0 }));
        let (mut edges, mut seen, mut size) = (Vec::new(), HashSet::new(), 0);
        for (kind, _, site, key, value) in found {
            let pointer = key.map_or_else(|| site.pointer.clone(), |key| json::child(&site.pointer, &key));
            let value = site.with(value);
            if seen.insert((pointer.clone(), value.pointer(&pointer).map(json::digest), site.term))
                && self.is_valid(&value)
            {
                size += json::weight(&value).size();
                edges.push(Edge { pointer, kind, value });
            }
            if edges.len() == most || size > MAX_SIZE {
                break;
            }
        }
        edges
    }
}

struct Finder<'a> {
    space: &'a Space,
    site: &'a Site<'a>,
    rng: &'a mut Rng,
    /// Values for the site. A key says that the edge is about that member alone.
    found: Vec<(EdgeKind, Option<String>, Value)>,
}

impl Finder<'_> {
    fn add(&mut self, kind: EdgeKind, values: impl IntoIterator<Item = impl Into<Value>>) {
        self.found.extend(values.into_iter().map(|value| (kind, None, value.into())));
    }

    fn draw(&mut self, style: Style) -> Draw<'_> {
        Draw::new(self.space, self.rng, style).at_depth(self.site.pointer.len())
    }

    /// A site that repeats what earlier ones had gets nothing awkward.
    fn find(&mut self, is_repeat: bool, is_bulky: bool) {
        let Site { form, term, pointer, .. } = self.site;
        if !matches!(form.body, Body::Listed(_)) {
            let kind = if self.space.meant(*term).len() > 1 { EdgeKind::Choice } else { EdgeKind::Bound };
            self.add(kind, [self.site.value().clone()]);
        }
        match &form.body {
            Body::Listed(values) => self.add(EdgeKind::Choice, values.iter().take(MAX_EDGES).cloned()),
            Body::Scalar { scalar, .. } => {
                let edges = edges_of(form).iter().filter(|(kind, _)| !is_repeat || *kind != EdgeKind::Awkward);
                let is_long = |value: &Value| value.as_str().is_some_and(|text| text.len() > 1000);
                let edges = edges.filter(|(kind, value)| is_bulky || *kind != EdgeKind::Awkward || !is_long(value));
                self.found.extend(edges.map(|(kind, value)| (*kind, None, value.clone())));
                if let Scalar::Text(texts) = scalar
                    && is_bulky
                    && pointer.matches('/').count() <= 1
                    && texts.length.has(HUGE_TEXT)
                {
                    self.add(EdgeKind::Awkward, texts.exactly(HUGE_TEXT));
                }
            }
            Body::List(items) => self.list(items, is_bulky),
            Body::Object(members) => self.object(members, is_bulky),
        }
        self.add(EdgeKind::Bound, form.seeds.iter().filter(|seed| self.space.fits(form, seed)).cloned());
        if is_bulky && let Some(nest) = Nest::new(self.space, self.site) {
            for levels in DEPTHS {
                let nested = nest.value(levels, self.rng);
                self.add(EdgeKind::Awkward, nested);
            }
        }
    }

    fn is_bearable(&self, count: usize, term: Term) -> bool {
        count <= MAX_COUNT && (count <= 2 || self.space.cost(term).saturating_mul(count as u64) <= MAX_BULK)
    }

    fn list(&mut self, items: &Items, is_bulky: bool) {
        let tuple = [items.prefix.len(), 2].into_iter().filter(|length| items.count.has(*length));
        let long = awkward::LIST_LENGTHS.iter().filter(|length| is_bulky && items.count.has(**length));
        let bounds = items.count.ends().chain(tuple).map(|length| (EdgeKind::Bound, length));
        for (kind, length) in bounds.chain(long.map(|length| (EdgeKind::Awkward, *length))) {
            if length <= items.prefix.len() || self.is_bearable(length, items.rest) {
                let list = self.draw(Style::Typical).list(items, length);
                self.add(kind, list);
            }
        }
        // Typical items are all equal. These differ, in both orders.
        let distinct = Items { unique: Some(true), ..items.clone() };
        for length in [2, 5].map(|length| items.count.nearest(length)) {
            let list = self.is_bearable(length, items.rest).then(|| self.draw(Style::Typical).list(&distinct, length));
            let reversed = list.iter().flatten().map(|list| list.iter().rev().cloned().collect::<Vec<_>>());
            self.add(EdgeKind::Awkward, reversed.chain(list.clone().flatten()));
        }
    }

    fn object(&mut self, members: &Members, is_bulky: bool) {
        let (form, value) = (self.site.form, self.site.value());
        let optional =
            members.named.iter().filter(|(_, member)| !member.required && self.space.is_possible(member.term));
        for (key, _) in optional.take(json::copies(value)) {
            self.found.push((EdgeKind::Choice, Some(key.clone()), json::with_member(value, key, None)));
        }
        let Some(Value::Object(least)) = self.draw(Style::Least).of(form) else { return };
        let is_open = self.draw(Style::Least).is_open(members);
        let named = members.named.values().filter(|member| self.space.is_possible(member.term)).count();
        let large = (is_open && is_bulky).then_some((EdgeKind::Awkward, 101));
        let ends = members.count.ends().filter(|size| is_open || *size <= named).chain([least.len(), named]);
        for (kind, size) in ends.map(|size| (EdgeKind::Bound, size)).chain(large) {
            if size <= named || self.is_bearable(size, members.rest) {
                let mut object = least.clone();
                self.draw(Style::Typical).fill(members, &mut object, members.count.nearest(size), true);
                self.add(kind, [object]);
            }
        }
        for key in awkward::KEYS.iter().filter(|_| is_open && is_bulky) {
            let member = self.draw(Style::Typical).member(members, key);
            self.add(EdgeKind::Awkward, member.map(|member| json::with_member(value, key, Some(member))));
        }
    }
}
