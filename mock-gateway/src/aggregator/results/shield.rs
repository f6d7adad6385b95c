//! Cuts a result down to a size that a model's context can afford.

use serde::Serialize;
use serde_json::{Map, Value, json};

/// A JSON array in a shorter string costs too little to be worth cutting.
const SHORT_TEXT: usize = 1000;
/// Room for the marker that ends a cut array.
const MARKER_CHARACTERS: usize = 128;

#[derive(Clone, Copy)]
pub(in crate::aggregator) struct Limits {
    pub items: usize,
    pub characters: usize,
    /// Of the whole, as compact JSON.
    pub bytes: usize,
    /// Of an object. Only a result that is over `bytes` loses any.
    pub keys: usize,
}

impl Limits {
    pub const STATED: Self = Self { items: 50, characters: 8192, bytes: 65_536, keys: usize::MAX };

    /// The next tighter limits, until there are none.
    pub(super) fn halved(&self) -> Option<Self> {
        let (items, characters) = ((self.items / 2).max(1), (self.characters / 2).max(64));
        // Enough keys stay for a result and a content block to keep their shape.
        (self.keys > 8).then_some(Self { items, characters, keys: self.keys.min(4096) / 2, bytes: self.bytes })
    }
}

/// One place where something was left out.
#[derive(Serialize)]
pub(super) struct Cut {
    /// A JSON pointer.
    pub path: String,
    unit: &'static str,
    total: usize,
}

/// A copy within the limits on items, characters and keys, and where it was cut.
pub(super) fn cut(result: &Value, limits: Limits) -> (Value, Vec<Cut>) {
    let mut shield = Shield { limits, path: String::new(), cuts: Vec::new() };
    (shield.value(result), shield.cuts)
}

struct Shield {
    limits: Limits,
    path: String,
    cuts: Vec<Cut>,
}

impl Shield {
    fn value(&mut self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.text(text).into(),
            Value::Array(items) => self.array(items).into(),
            Value::Object(members) => self.object(members).into(),
            scalar => scalar.clone(),
        }
    }

    fn member(&mut self, key: &str, value: &Value) -> Value {
        let parent = self.path.len();
        self.path = std::mem::take(&mut self.path) + "/" + &escape(key);
        let cut = self.value(value);
        self.path.truncate(parent);
        cut
    }

    fn note(&mut self, unit: &'static str, total: usize) {
        self.cuts.push(Cut { path: self.path.clone(), unit, total });
    }

    fn array(&mut self, items: &[Value]) -> Vec<Value> {
        let shown = items.len().min(self.limits.items);
        let marker = (shown < items.len()).then(|| {
            self.note("items", items.len());
            marker(shown, items.len())
        });
        items[..shown].iter().enumerate().map(|(at, item)| self.member(&at.to_string(), item)).chain(marker).collect()
    }

    fn object(&mut self, members: &Map<String, Value>) -> Map<String, Value> {
        if members.len() > self.limits.keys {
            self.note("keys", members.len());
        }
        members.iter().take(self.limits.keys).map(|(key, value)| (key.clone(), self.member(key, value))).collect()
    }

    fn text(&mut self, text: &str) -> String {
        let length = text.chars().count();
        let is_long = length > self.limits.characters;
        let rows = (length > SHORT_TEXT).then(|| serde_json::from_str::<Vec<Value>>(text).ok()).flatten();
        match rows {
            Some(rows) if is_long || rows.len() > self.limits.items => {
                self.note("items", rows.len());
                self.first_rows(rows)
            }
            _ if is_long => {
                self.note("characters", length);
                let shown = if self.is_in_base64() { 0 } else { self.limits.characters };
                let start: String = text.chars().take(shown).collect();
                if shown == 0 { start } else { format!("{start}\n[...TRUNCATED: {} more chars]", length - shown) }
            }
            _ => text.to_owned(),
        }
    }

    /// As many whole rows as fit, so that the text is still JSON.
    fn first_rows(&self, mut rows: Vec<Value>) -> String {
        let (total, room) = (rows.len(), self.limits.characters.saturating_sub(MARKER_CHARACTERS));
        let shown = fitting(rows.iter().take(self.limits.items), room);
        rows.truncate(shown);
        rows.push(marker(shown, total));
        Value::from(rows).to_string()
    }

    /// The start of an image is of no use, and with a notice after it would not be base64.
    fn is_in_base64(&self) -> bool {
        let steps: Vec<&str> = self.path.split('/').collect();
        matches!(steps[..], ["", "content", _, "data"] | ["", "content", _, "resource", "blob"])
    }
}

fn marker(shown: usize, total: usize) -> Value {
    json!({"_truncated": true, "_total": total, "_showing": shown, "_message": "See gateway.get_result"})
}

/// How many of the first items fit in so many bytes of JSON.
pub(super) fn fitting<'a>(items: impl Iterator<Item = &'a Value>, bytes: usize) -> usize {
    let mut used = 0;
    let fits = |item: &&Value| {
        used += item.to_string().len() + 1;
        used <= bytes
    };
    items.take_while(fits).count()
}

/// A key as a step of a JSON pointer.
pub(super) fn escape(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}
