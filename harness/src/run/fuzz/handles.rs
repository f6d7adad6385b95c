//! What a result offers to later calls, and how well each offer suits an argument.

use heck::ToSnakeCase;
use serde_json::{Map, Value, json};

use super::pointer;
use crate::client::Exchange;

const MAX_HANDLE_BYTES: usize = 1024;
const MAX_HANDLES: usize = 200;
const MAX_WORDS: usize = 2000;

/// Names that say "this picks out a thing".
const IDENTIFYING: &str = "id uuid guid uid key name slug ref reference handle token cursor path uri url file sha \
    digest hash version etag revision number";
/// Words that tell nothing about which thing is meant.
const FILLERS: &str = "next start new the of by for to with data result item structured content arg text get list \
    create read add api";

/// The document that a later step's `take` points into.
///
/// `data` is the structured result, `content` holds links and embedded resources, and `args` are those sent, since
/// some handles are chosen by the caller. Where there is no data, `text` has the words that look like handles, each
/// under the word before it: "Opened ticket T-17." offers `/text/ticket/0`. `keys` are those of the maps in the data
/// that are keyed by handle.
pub fn offered_by(exchange: &Exchange) -> Value {
    let data = Some(exchange.data()).filter(|data| data.is_object() || data.is_array() || data.is_number());
    offered(exchange.arguments(), data, exchange.result().get("content"), &exchange.text())
}

fn offered(args: &Value, data: Option<&Value>, content: Option<&Value>, text: &str) -> Value {
    let is_link = |block: &&Value| block.get("uri").is_some() || block.get("resource").is_some();
    let links: Vec<_> = content.and_then(Value::as_array).into_iter().flatten().filter(is_link).collect();
    let words = if data.is_some_and(|data| !is_wrapped_text(data, text)) { Map::new() } else { words(text) };
    json!({"args": args, "data": data, "content": links, "keys": data.map(keys), "text": words})
}

fn keys(data: &Value) -> Vec<&String> {
    match data.as_object() {
        Some(map) if map.keys().all(|key| is_opaque(key)) => map.keys().take(MAX_HANDLES).collect(),
        Some(fields) => fields.values().flat_map(keys).collect(),
        None => Vec::new(),
    }
}

/// Some SDKs repeat a tool's text as the one field of its structured result.
fn is_wrapped_text(data: &Value, text: &str) -> bool {
    data.as_object().is_some_and(|fields| fields.len() == 1 && fields.values().all(|value| value == text))
}

fn words(text: &str) -> Map<String, Value> {
    let mut found = Map::new();
    let (mut label, mut introduced) = ("", true);
    let is_break = |letter: char| letter.is_whitespace() || ",;=()[]{}<>".contains(letter);
    for piece in text.split_inclusive(is_break).take(MAX_WORDS) {
        let raw = piece.trim_end_matches(is_break);
        let word = raw.trim_matches(|letter| "\"'`*#:!?".contains(letter)).trim_end_matches(['.', '"', '\'', '`']);
        let is_label = raw.ends_with(':') || piece.ends_with('=');
        if word.chars().any(char::is_alphanumeric) {
            let stands_out = introduced || raw.starts_with(['"', '\'', '`']) || is_opaque(word);
            if stands_out && !is_label {
                let key = label.to_lowercase();
                if let Value::Array(words) = found.entry(key).or_insert_with(|| json!([])) {
                    words.push(word.into());
                }
            }
            if !is_opaque(word) && (is_label || !introduced || label.is_empty()) {
                label = word;
            }
            introduced = is_label;
        }
        introduced |= piece.ends_with(['\n', ']']);
    }
    found
}

/// Whether a text looks made by a machine.
fn is_opaque(text: &str) -> bool {
    !text.contains(char::is_whitespace)
        && text.contains(|letter: char| letter.is_ascii_digit() || "/.:".contains(letter))
}

/// The places of `offered` that could hold a handle. Arguments count only if the call may have stored them, and
/// what merely echoes an argument of a read never does.
pub fn handles(offered: &Value, stores: bool) -> Vec<(String, &Value)> {
    let args = pointer::places(&offered["args"], 1);
    let is_echo = |place: &str, value: &Value| {
        let name = pointer::keys(place).next_back();
        args.iter().any(|(sent_at, sent)| *sent == value && pointer::keys(sent_at).next_back() == name)
    };
    let fits = |value: &Value| match value {
        Value::String(text) => (1..=MAX_HANDLE_BYTES).contains(&text.len()) && !text.contains('\n'),
        other => other.is_i64() || other.is_u64(),
    };
    let mut found = pointer::places(offered, 2);
    found.retain(|(place, value)| fits(value) && (stores || !is_echo(place, value)));
    found.truncate(MAX_HANDLES);
    found
}

/// What a place is called: its own name, and the names around it (enclosing keys and the tool), as singular words.
pub struct Naming {
    name: Vec<String>,
    context: Vec<String>,
}

/// How well a value suits an argument, from worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// Only the type.
    Type,
    /// Both look like handles, of whatever kind.
    Handle,
    /// It has the pattern or format that the argument demands.
    Shape,
    /// The names end alike: `id` and `user_id`.
    Name,
    /// The names agree, and so does the thing that they belong to: `id` of `create_user`, and `user_id`.
    Thing,
}

impl Naming {
    pub fn new(tool: &str, place: &str) -> Self {
        let mut keys = pointer::keys(place);
        let name = keys.next_back().map(singular_words).unwrap_or_default();
        Self { name, context: keys.chain([tool]).flat_map(singular_words).collect() }
    }

    pub fn identifies(&self) -> bool {
        self.name.last().is_some_and(|last| IDENTIFYING.split_whitespace().any(|word| word == last))
    }

    /// The words that say whose id, name or path this is.
    fn thing(&self) -> &[String] {
        let own = &self.name[..self.name.len() - usize::from(self.identifies())];
        if own.is_empty() { &self.context } else { own }
    }

    fn shares_thing(&self, other: &Self) -> bool {
        self.thing().iter().any(|word| other.thing().contains(word))
    }

    /// How well the `value` offered under this name suits an `argument` whose schema it satisfies.
    pub fn fit(&self, value: &Value, argument: &Self, demands_shape: bool) -> Fit {
        let is_handle = self.identifies() || value.as_str().is_some_and(is_opaque);
        let same_kind = !self.name.is_empty() && self.name.last() == argument.name.last();
        match (same_kind, self.shares_thing(argument)) {
            (true, true) => Fit::Thing,
            (true, false) => Fit::Name,
            (false, true) if self.identifies() != argument.identifies() => Fit::Name,
            _ if demands_shape => Fit::Shape,
            _ if is_handle && (argument.identifies() || value.is_string()) => Fit::Handle,
            _ => Fit::Type,
        }
    }
}

fn singular_words(name: &str) -> Vec<String> {
    let singular = |word: &str| match (word.strip_suffix("ies"), word.strip_suffix('s')) {
        (Some(stem), _) => format!("{stem}y"),
        (_, Some(stem)) if !stem.ends_with(['s', 'u']) => stem.to_owned(),
        _ => word.to_owned(),
    };
    let name = name.to_snake_case();
    let words = name.split('_').map(singular);
    words.filter(|word| !word.is_empty() && !FILLERS.split_whitespace().any(|filler| filler == word)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_matched_in_any_style() {
        let fit = |offer: (&str, &str), argument: (&str, &str)| {
            Naming::new(offer.0, offer.1).fit(&json!("a1"), &Naming::new(argument.0, argument.1), false)
        };
        assert_eq!(fit(("create_user", "/data/id"), ("ban", "/userId")), Fit::Thing);
        assert_eq!(fit(("search", "/data/entities/0/name"), ("forget", "/entityNames/0")), Fit::Thing);
        assert_eq!(fit(("list-rooms", "/data/nextCursor"), ("list-rooms", "/start_cursor")), Fit::Thing);
        assert_eq!(fit(("create_room", "/data/id"), ("ban", "/userId")), Fit::Name);
        assert_eq!(fit(("find", "/data/projects/0/name"), ("export", "/project")), Fit::Name);
        assert_eq!(fit(("open_ticket", "/text/ticket/0"), ("close", "/ticket_id")), Fit::Name);
        assert_eq!(fit(("begin", "/data/receipt"), ("poll", "/job")), Fit::Handle);
    }

    #[test]
    fn prose_offers_the_words_that_stand_out() {
        let offers = |text, place| offered(&json!({}), None, None, text).pointer(place).cloned();
        assert_eq!(offers("Opened ticket T-17.", "/text/ticket/0"), Some(json!("T-17")));
        assert_eq!(offers("Done (cursor=abc, more)", "/text/cursor/0"), Some(json!("abc")));
        assert_eq!(offers("[{'name': 'users'}, {'name': 'pets'}]", "/text/name/1"), Some(json!("pets")));
        assert_eq!(offers("Allowed folders:\n/srv/a\n/srv/b", "/text/folders/1"), Some(json!("/srv/b")));
        assert_eq!(offers("It all went well", "/text/all"), None);
    }

    #[test]
    fn a_map_that_is_keyed_by_handle_offers_its_keys() {
        let data = json!({"files": {"q1.xlsx": 4860, "q2.xlsx": 512}, "sha256": "", "total": 2});
        assert_eq!(offered(&json!({}), Some(&data), None, "")["keys"], json!(["q1.xlsx", "q2.xlsx"]));
    }

    #[test]
    fn an_echo_is_a_handle_only_where_it_may_be_stored() {
        let offered = offered(&json!({"name": "a"}), Some(&json!({"name": "a", "id": 4})), None, "");
        let places = |stores| handles(&offered, stores).into_iter().map(|(place, _)| place).collect::<Vec<_>>();
        assert_eq!(places(false), ["/data/id"]);
        assert_eq!(places(true), ["/args/name", "/data/id", "/data/name"]);
    }
}
