//! Changes to a valid value that are each likely to break one constraint.

use serde_json::{Value, json};

use super::Rng;
use super::draw::{Draw, MAX_COUNT, Style};
use super::json::{self, with_member};
use super::scalar::word;
use super::schema::{Body, Form, Items, Members, Space, Span, Term};
use rand::RngExt;

/// Values to stand for `valid` that fail on their type. The first are those that a lenient server would convert.
pub fn mistyped(valid: &Value) -> Vec<Value> {
    let converted = match valid {
        Value::String(_) | Value::Null => json!(1),
        other => json!(other.to_string()),
    };
    // To JavaScript's coercion, a list of one number is that number.
    let listed = vec![valid.clone(); if valid.is_number() { 2 } else { 1 }];
    vec![converted, json!(null), listed.into(), json!({}), json!(true), json!(1.5), json!(0), json!("")]
}

/// Values to stand for `valid` that fail on something else.
pub fn misshapen(space: &Space, form: &Form, valid: &Value, rng: &mut Rng) -> Vec<Value> {
    let mut values = form.excluded.iter().take(3).cloned().collect::<Vec<_>>();
    values.extend(match (&form.body, valid) {
        (Body::Listed(_), _) => unlisted(valid, rng),
        (Body::Scalar { scalar, .. }, _) => scalar.beyond(valid, rng),
        (Body::List(items), Value::Array(list)) => lists(space, items, list, rng),
        (Body::Object(members), Value::Object(_)) => objects(space, members, valid, rng),
        _ => Vec::new(),
    });
    values
}

fn unlisted(valid: &Value, rng: &mut Rng) -> Vec<Value> {
    match valid {
        Value::String(text) => {
            let others = [word(6, rng), text.to_uppercase(), format!("{text} "), String::new(), "constructor".into()];
            others.map(Value::from).into()
        }
        Value::Number(number) => {
            let whole = number.as_f64().unwrap_or_default().clamp(-1e15, 1e15) as i64;
            [1, -1, rng.random_range(2..1000)].map(|offset| json!(whole + offset)).into()
        }
        Value::Bool(flag) => vec![json!(!flag)],
        Value::Array(items) => vec![[&items[..], &[Value::Null]].concat().into()],
        Value::Object(_) => vec![with_member(valid, &word(6, rng), Some(Value::Null))],
        Value::Null => Vec::new(),
    }
}

fn lists(space: &Space, items: &Items, list: &[Value], rng: &mut Rng) -> Vec<Value> {
    let mut draw = Draw::new(space, rng, Style::Least).at_depth(1);
    let unbounded = Items { count: Span::default(), ..items.clone() };
    let lengths = items.count.beyond().filter(|length| *length <= MAX_COUNT);
    let mut lists: Vec<_> = lengths.filter_map(|length| draw.list(&unbounded, length)).collect();
    if items.unique == Some(true) {
        let mut repeated = if list.is_empty() { draw.list(items, 1).unwrap_or_default() } else { list.to_vec() };
        repeated.truncate(items.count.max.saturating_sub(1));
        repeated.extend(repeated.last().cloned());
        lists.push(repeated);
    }
    if let Some(barred) = (0..=items.prefix.len()).find(|index| !space.is_possible(items.at(*index))) {
        lists.extend(draw.list(items, barred).map(|full| [full, vec![json!(0)]].concat()));
    }
    for (index, contains) in items.contains.iter().enumerate() {
        for count in contains.count.beyond().filter(|count| *count <= MAX_COUNT) {
            let mut changed = items.clone();
            (changed.contains[index].count, changed.count.min) = (Span { min: count, max: count }, count);
            lists.extend(draw.list(&changed, count).into_iter().chain(draw.list(&changed, items.count.min)));
        }
    }
    lists.into_iter().map(Value::Array).collect()
}

fn objects(space: &Space, members: &Members, valid: &Value, rng: &mut Rng) -> Vec<Value> {
    let stranger = word(6, rng);
    let mut draw = Draw::new(space, rng, Style::Least).at_depth(1);
    let mut objects: Vec<_> =
        members.required().take(json::copies(valid)).map(|(key, _)| with_member(valid, key, None)).collect();
    let mut barred: Vec<_> = members.named.keys().filter(|key| !space.is_possible(members.at(key))).cloned().collect();
    barred.extend(
        members.patterned.iter().filter(|(_, term)| !space.is_possible(*term)).filter_map(|(key, _)| key.example()),
    );
    if !space.is_possible(members.rest) {
        let misspelt = members.named.keys().next().map(|key| key.to_uppercase());
        barred.extend([stranger.clone(), "constructor".into()].into_iter().chain(misspelt));
    }
    for key in barred.into_iter().take(json::copies(valid)) {
        objects.extend([json!("a"), json!(1)].map(|member| with_member(valid, &key, Some(member))));
    }
    if members.names != Term::ANYTHING {
        for key in [stranger, "!".into(), String::new(), "a".repeat(300)] {
            objects.extend(draw.member(members, &key).map(|member| with_member(valid, &key, Some(member))));
        }
    }
    for size in members.count.beyond().filter(|size| *size <= MAX_COUNT) {
        let mut object = valid.as_object().cloned().unwrap_or_default();
        object.retain(|key, _| members.named.get(key).is_some_and(|member| member.required));
        draw.fill(members, &mut object, size, true);
        objects.push(object.into());
    }
    objects
}
