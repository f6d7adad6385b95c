//! The ways to fail a shape. Where no shape says a way exactly, it says more, and the validator has the last word.

use serde_json::Number;

use super::graph::Term;
use super::shape::{Contains, Items, Kinds, Members, Shape, Span};
use crate::generate::scalar::{Limit, Numbers, Texts};

pub fn negate(shape: &Shape) -> Vec<Shape> {
    let mut ways = vec![Shape { barred: shape.barred.complement(), ..Shape::default() }];
    ways.extend(shape.listed.clone().map(|excluded| Shape { excluded, ..Shape::default() }));
    ways.extend(numbers(&shape.numbers).map(|numbers| Shape { numbers, ..Shape::only(Kinds::NUMBER) }));
    ways.extend(texts(&shape.texts).map(|texts| Shape { texts, ..Shape::only(Kinds::STRING) }));
    ways.extend(items(&shape.items).into_iter().map(|items| Shape { items, ..Shape::only(Kinds::ARRAY) }));
    ways.extend(members(&shape.members));
    ways.retain(|way| !way.is_empty());
    ways
}

fn outside(span: Span) -> impl Iterator<Item = Span> {
    let below = span.min.checked_sub(1).map(|max| Span { min: 0, max });
    below.into_iter().chain(span.max.checked_add(1).map(|min| Span { min, max: usize::MAX }))
}

fn numbers(numbers: &Numbers) -> impl Iterator<Item = Numbers> {
    let flipped = |limit: &Limit| Some(Limit { at: limit.at.clone(), exclusive: !limit.exclusive });
    let below = numbers.min.as_ref().map(|min| Numbers { max: flipped(min), ..Numbers::default() });
    let above = numbers.max.as_ref().map(|max| Numbers { min: flipped(max), ..Numbers::default() });
    let between = |step: &Number| Numbers { not_multiples: vec![step.clone()], ..Numbers::default() };
    below.into_iter().chain(above).chain(numbers.multiples.iter().map(between))
}

fn texts(texts: &Texts) -> impl Iterator<Item = Texts> {
    let unmatched = texts.patterns.iter().map(|pattern| Texts { refused: vec![pattern.clone()], ..Texts::default() });
    let malformed = texts.format.filter(|_| texts.is_format_deniable).map(|_| Texts::default());
    outside(texts.length).map(|length| Texts { length, ..Texts::default() }).chain(unmatched).chain(malformed)
}

fn items(items: &Items) -> Vec<Items> {
    let from = |min| Span { min, max: usize::MAX };
    let containing =
        |term, count| Items { contains: vec![Contains { term, count, hits: Vec::new() }], ..Items::default() };
    let mut ways: Vec<_> = outside(items.count).map(|count| Items { count, ..Items::default() }).collect();
    for (index, term) in items.prefix.iter().chain([&items.rest]).enumerate() {
        if *term == Term::ANYTHING {
            continue;
        }
        let prefix = [vec![Term::ANYTHING; index], vec![!*term]].concat();
        let placed = Items { count: from(index + 1), prefix, ..Items::default() };
        ways.push(if items.prefix.is_empty() { containing(!*term, from(1)) } else { placed });
    }
    for contains in &items.contains {
        ways.extend(outside(contains.count).map(|count| containing(contains.term, count)));
    }
    ways.extend(items.unique.map(|_| Items { count: from(2), unique: Some(false), ..Items::default() }));
    ways
}

fn members(members: &Members) -> Vec<Shape> {
    let object = |members| Shape { members, ..Shape::only(Kinds::OBJECT) };
    let mut ways: Vec<_> =
        outside(members.count).map(|count| object(Members { count, ..Members::default() })).collect();
    ways.extend(members.required().map(|(key, _)| Shape::with_member(key, Term::NOTHING, false)));
    let named = members.named.iter().map(|(key, member)| (key.clone(), member.term));
    let patterned = members.patterned.iter().filter_map(|(pattern, term)| Some((pattern.example()?, *term)));
    let other = (0..=members.named.len()).map(|n| format!("x{n}")).find(|key| !members.named.contains_key(key));
    for (key, term) in named.chain(patterned).chain(other.map(|key| (key, members.rest))) {
        ways.extend((term != Term::ANYTHING).then(|| Shape::with_member(&key, !term, true)));
    }
    if members.names != Term::ANYTHING {
        let count = Span { min: 1, max: usize::MAX };
        ways.push(object(Members { count, names: !members.names, ..Members::default() }));
    }
    ways
}
