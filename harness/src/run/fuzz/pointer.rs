//! Places in a value, named by JSON pointer.

use serde_json::Value;

use crate::wire::json::child_pointer;

const MOST_PLACES: usize = 1000;

/// The keys on the way to a place, without list positions.
pub fn keys(pointer: &str) -> impl DoubleEndedIterator<Item = &str> {
    pointer.split('/').filter(|key| !key.is_empty() && !is_position(key))
}

/// The pointer with `*` for each list position.
pub fn any_position(pointer: &str) -> String {
    pointer.split('/').map(|key| if is_position(key) { "*" } else { key }).collect::<Vec<_>>().join("/")
}

fn is_position(key: &str) -> bool {
    !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_digit())
}

/// Every value inside this one, with its place. Of a list only the first `items` are visited, and the last.
pub fn places(value: &Value, items: usize) -> Vec<(String, &Value)> {
    let mut found = vec![(String::new(), value)];
    for next in 0.. {
        let Some((at, value)) = found.get(next).filter(|_| found.len() < MOST_PLACES).cloned() else { break };
        let members = value.as_object().into_iter().flatten().map(|(key, value)| (child_pointer(&at, key), value));
        let list = value.as_array().map_or(&[][..], Vec::as_slice);
        let visited = (0..list.len().min(items)).chain((list.len() > items).then(|| list.len() - 1));
        found.extend(members.chain(visited.map(|index| (format!("{at}/{index}"), &list[index]))).take(MOST_PLACES));
    }
    found.split_off(1)
}

/// A copy of `whole` with another value at a place that it has.
pub fn replaced(whole: &Value, place: &str, value: Value) -> Option<Value> {
    let mut whole = whole.clone();
    *whole.pointer_mut(place)? = value;
    Some(whole)
}
