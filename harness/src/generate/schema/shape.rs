//! Constraints on one value, with no logic left among them.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

use super::graph::{Graph, Term};
use crate::generate::json::same;
use crate::generate::scalar::{Numbers, Pattern, Texts};

/// A set of JSON types.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Kinds(pub u8);

impl Kinds {
    pub const NULL: Self = Self(1);
    pub const BOOLEAN: Self = Self(2);
    pub const INTEGER: Self = Self(4);
    pub const FRACTION: Self = Self(8);
    pub const NUMBER: Self = Self(4 | 8);
    pub const STRING: Self = Self(16);
    pub const ARRAY: Self = Self(32);
    pub const OBJECT: Self = Self(64);
    pub const ALL: Self = Self(127);

    pub fn of(value: &Value) -> Self {
        match value {
            Value::Null => Self::NULL,
            Value::Bool(_) => Self::BOOLEAN,
            Value::Number(number) if number.as_f64().is_some_and(|number| number.fract() == 0.0) => Self::INTEGER,
            Value::Number(_) => Self::FRACTION,
            Value::String(_) => Self::STRING,
            Value::Array(_) => Self::ARRAY,
            Value::Object(_) => Self::OBJECT,
        }
    }

    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn complement(self) -> Self {
        Self(Self::ALL.0 & !self.0)
    }
}

/// An inclusive range of lengths.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub min: usize,
    pub max: usize,
}

impl Default for Span {
    fn default() -> Self {
        Self { min: 0, max: usize::MAX }
    }
}

impl Span {
    pub fn meet(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    pub fn has(self, length: usize) -> bool {
        (self.min..=self.max).contains(&length)
    }

    pub fn nearest(self, length: usize) -> usize {
        length.min(self.max).max(self.min)
    }

    /// Each end, and its neighbour inside.
    pub fn ends(self) -> impl Iterator<Item = usize> {
        let ends = [self.min, self.min.saturating_add(1), self.max, self.max.saturating_sub(1)];
        ends.into_iter().filter(move |length| self.has(*length))
    }

    /// The lengths just outside.
    pub fn beyond(self) -> impl Iterator<Item = usize> {
        [self.min.checked_sub(1), self.max.checked_add(1)].into_iter().flatten()
    }
}

#[derive(Clone, Default)]
pub struct Items {
    pub count: Span,
    pub prefix: Vec<Term>,
    pub rest: Term,
    /// Whether a keyword speaks of the items after the prefix.
    pub has_rest: bool,
    pub contains: Vec<Contains>,
    /// `Some(false)` asks for a repeated item.
    pub unique: Option<bool>,
}

#[derive(Clone)]
pub struct Contains {
    pub term: Term,
    pub count: Span,
    /// The term of a matching item at each position of the prefix, and then at any later one.
    pub hits: Vec<Term>,
}

impl Items {
    pub fn at(&self, index: usize) -> Term {
        self.prefix.get(index).copied().unwrap_or(self.rest)
    }

    fn meet(&self, other: &Self, graph: &mut Graph) -> Self {
        let clash = self.unique.zip(other.unique).is_some_and(|(a, b)| a != b);
        let positions = 0..self.prefix.len().max(other.prefix.len());
        Self {
            count: if clash { Span { min: 1, max: 0 } } else { self.count.meet(other.count) },
            prefix: positions.map(|index| graph.and(self.at(index), other.at(index))).collect(),
            rest: graph.and(self.rest, other.rest),
            has_rest: self.has_rest || other.has_rest,
            contains: [&self.contains[..], &other.contains].concat(),
            unique: self.unique.or(other.unique),
        }
    }
}

#[derive(Clone, Default)]
pub struct Members {
    pub count: Span,
    pub named: BTreeMap<String, Member>,
    pub patterned: Vec<(Arc<Pattern>, Term)>,
    pub rest: Term,
    /// Whether a keyword speaks of members that are neither named nor patterned.
    pub has_rest: bool,
    pub names: Term,
}

#[derive(Clone, Copy)]
pub struct Member {
    pub term: Term,
    pub required: bool,
    /// In the sense of `unevaluatedProperties`.
    pub evaluated: bool,
}

impl Members {
    pub fn matching<'a>(&'a self, key: &'a str) -> impl Iterator<Item = Term> + 'a {
        self.patterned.iter().filter(move |(pattern, _)| pattern.matches(&key.into())).map(|(_, term)| *term)
    }

    pub fn at(&self, key: &str) -> Term {
        self.named.get(key).map(|member| member.term).or_else(|| self.matching(key).next()).unwrap_or(self.rest)
    }

    pub fn required(&self) -> impl Iterator<Item = (&String, Term)> {
        self.named.iter().filter(|(_, member)| member.required).map(|(key, member)| (key, member.term))
    }

    pub(super) fn member(&self, key: &str, graph: &mut Graph) -> Member {
        self.named.get(key).copied().unwrap_or_else(|| {
            let matched = self.matching(key).reduce(|a, b| graph.and(a, b));
            Member {
                term: matched.unwrap_or(self.rest),
                required: false,
                evaluated: matched.is_some() || self.has_rest,
            }
        })
    }

    fn meet(&self, other: &Self, graph: &mut Graph) -> Self {
        let mut named = BTreeMap::new();
        for key in self.named.keys().chain(other.named.keys().filter(|key| !self.named.contains_key(*key))) {
            let (a, b) = (self.member(key, graph), other.member(key, graph));
            let (required, evaluated) = (a.required || b.required, a.evaluated || b.evaluated);
            named.insert(key.clone(), Member { term: graph.and(a.term, b.term), required, evaluated });
        }
        let mut patterned = Vec::new();
        for (one, another) in [(self, other), (other, self)] {
            for (pattern, term) in &one.patterned {
                let twin = another.patterned.iter().find(|(twin, _)| twin.source == pattern.source);
                if twin.is_none() || std::ptr::eq(one, self) {
                    patterned.push((pattern.clone(), graph.and(*term, twin.map_or(another.rest, |twin| twin.1))));
                }
            }
        }
        Self {
            count: self.count.meet(other.count),
            named,
            patterned,
            rest: graph.and(self.rest, other.rest),
            has_rest: self.has_rest || other.has_rest,
            names: graph.and(self.names, other.names),
        }
    }
}

#[derive(Clone, Default)]
pub struct Shape {
    pub barred: Kinds,
    /// The types that the keywords are about.
    pub meant: Kinds,
    pub listed: Option<Vec<Value>>,
    pub excluded: Vec<Value>,
    /// Defaults and examples.
    pub seeds: Vec<Value>,
    pub numbers: Numbers,
    pub texts: Texts,
    pub items: Items,
    pub members: Members,
}

impl Shape {
    pub fn only(kinds: Kinds) -> Self {
        Self { barred: kinds.complement(), meant: kinds, ..Self::default() }
    }

    /// An object in which one member is constrained.
    pub fn with_member(key: &str, term: Term, required: bool) -> Self {
        let mut shape = Self::only(Kinds::OBJECT);
        shape.members.named.insert(key.into(), Member { term, required, evaluated: false });
        shape
    }

    /// Whether a value meets every constraint that does not look inside a container.
    pub fn admits(&self, value: &Value) -> bool {
        let is_among = |values: &[Value]| values.iter().any(|other| same(value, other));
        self.admits_unlisted(value) && !is_among(&self.excluded) && self.listed.as_deref().is_none_or(is_among)
    }

    fn admits_unlisted(&self, value: &Value) -> bool {
        !self.barred.has(Kinds::of(value))
            && match value {
                Value::Number(number) => self.numbers.allows(number),
                Value::String(_) => self.texts.allows(value),
                Value::Array(items) => self.items.count.has(items.len()),
                Value::Object(members) => self.members.count.has(members.len()),
                Value::Null | Value::Bool(_) => true,
            }
    }

    pub fn is_empty(&self) -> bool {
        self.barred == Kinds::ALL || self.listed.as_ref().is_some_and(Vec::is_empty)
    }

    /// The values that both shapes allow.
    pub fn meet(&self, other: &Self, graph: &mut Graph) -> Self {
        let kept = |listed: &[Value], by: &Self| listed.iter().filter(|value| by.admits(value)).cloned().collect();
        Self {
            barred: Kinds(self.barred.0 | other.barred.0),
            meant: Kinds(self.meant.0 | other.meant.0),
            listed: match (&self.listed, &other.listed) {
                (Some(listed), _) => Some(kept(listed, other)),
                (_, Some(listed)) => Some(kept(listed, self)),
                _ => None,
            },
            excluded: [&self.excluded[..], &other.excluded].concat(),
            seeds: [&self.seeds[..], &other.seeds].concat(),
            numbers: self.numbers.meet(&other.numbers),
            texts: self.texts.meet(&other.texts),
            items: self.items.meet(&other.items, graph),
            members: self.members.meet(&other.members, graph),
        }
    }

    /// Drops the listed values that the shape's own other keywords forbid.
    pub fn sift(&mut self) {
        let listed = self.listed.take();
        self.listed = listed.map(|listed| listed.into_iter().filter(|value| self.admits_unlisted(value)).collect());
    }
}
