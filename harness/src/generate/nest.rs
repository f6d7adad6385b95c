//! Deeply nested values of a recursive schema.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::draw::{Draw, Style};
use super::schema::{Body, Form, Space, Term};
use super::sites::{Site, openings};
use super::{Rng, json};

/// A validator may try every branch of a recursive union at every level. Nesting stops before it has this many to try.
const MAX_BRANCHES: usize = 1024;

pub struct Nest<'a> {
    space: &'a Space,
    site: &'a Site<'a>,
    /// How many levels below each term the site's term comes again.
    distances: IndexMap<Term, usize>,
}

impl<'a> Nest<'a> {
    /// `None` unless the site's form can hold another value of its own term.
    pub fn new(space: &'a Space, site: &'a Site<'a>) -> Option<Self> {
        let mut below: IndexSet<Term> = site.form.children().into_iter().collect();
        let mut parents: HashMap<Term, Vec<Term>> = HashMap::new();
        let mut next = 0;
        while let Some(parent) = below.get_index(next).copied() {
            for child in space.meant(parent).iter().flat_map(Form::children) {
                parents.entry(child).or_default().push(parent);
                below.insert(child);
            }
            next += 1;
        }
        below.get(&site.term)?;
        let (mut distances, mut next) = (IndexMap::from([(site.term, 0)]), 0);
        while let Some((&term, &distance)) = distances.get_index(next) {
            for parent in parents.get(&term).into_iter().flatten() {
                distances.entry(*parent).or_insert(distance + 1);
            }
            next += 1;
        }
        Some(Self { space, site, distances })
    }

    pub fn value(&self, levels: usize, rng: &mut Rng) -> Option<Value> {
        self.descend(self.site.term, self.site.form, levels, 1, rng)
    }

    fn descend(&self, term: Term, form: &Form, levels: usize, branches: usize, rng: &mut Rng) -> Option<Value> {
        let plain = Draw::new(self.space, rng, Style::Least).at_depth(1).of(form)?;
        let ways = openings(self.space, form, &plain, 1, rng).into_iter();
        let way =
            ways.filter(|way| self.distances.contains_key(&way.term)).min_by_key(|way| self.distances[&way.term])?;
        let is_rival = |other: &&Form| match (&other.body, &form.body) {
            (Body::Object(members), Body::Object(_)) => self.distances.contains_key(&members.at(&way.key)),
            (Body::List(items), Body::List(_)) => self.distances.contains_key(&items.rest),
            _ => false,
        };
        let branches = branches * self.space.forms(term).iter().filter(is_rival).count().max(1);
        if levels <= 1 || branches > MAX_BRANCHES {
            return Some(way.container);
        }
        // Of two ways down, the one of the site's own type is taken.
        let onward = self.space.meant(way.term).iter().filter_map(|form| {
            let distance = form.children().iter().filter_map(|child| self.distances.get(child)).min()?;
            Some(((distance, !form.body.is_like(&self.site.form.body)), form))
        });
        let (_, next) = onward.min_by_key(|(order, _)| *order)?;
        let inner = self.descend(way.term, next, levels - 1, branches, rng)?;
        Some(json::replaced(&way.container, &json::child("", &way.key), inner))
    }
}
