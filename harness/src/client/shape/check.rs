//! A small language of shapes, and how a value is held to one.

use serde_json::Value;

#[derive(Clone, Copy)]
pub enum Shape {
    Any,
    Text,
    Base64,
    Flag,
    Number,
    /// A number from 0 to 1.
    Fraction,
    Integer,
    /// An integer from 0 up.
    Count,
    Id,
    Word(&'static [&'static str]),
    OrNull(&'static Shape),
    List(&'static Shape),
    AtMost(usize),
    /// An object with any keys.
    Map(&'static Shape),
    /// An object, which may have further members too.
    Object(&'static [Member]),
    /// An object whose `type` names one of these.
    Tagged(&'static [Member]),
    /// An object with one of these members.
    Either(&'static [Member]),
    All(&'static [Shape]),
}

#[derive(Clone, Copy)]
pub struct Member {
    name: &'static str,
    shape: Shape,
    required: bool,
    /// Revisions are dates, so they sort as text.
    first: &'static str,
    last: &'static str,
}

pub const fn needs(name: &'static str, shape: Shape) -> Member {
    Member { name, shape, required: true, first: "0", last: "A" }
}

pub const fn may(name: &'static str, shape: Shape) -> Member {
    Member { required: false, ..needs(name, shape) }
}

impl Member {
    pub const fn since(self, first: &'static str) -> Self {
        Self { first, ..self }
    }

    pub const fn through(self, last: &'static str) -> Self {
        Self { last, ..self }
    }

    fn check(&self, revision: &str, object: &Value) -> Result<(), Problem> {
        let checked = match object.get(self.name) {
            Some(value) => self.shape.check(revision, value),
            None if self.required => Err(Problem::new("is missing".into())),
            None => Ok(()),
        };
        checked.map_err(|problem| problem.within(self.name))
    }
}

pub struct Problem {
    /// From the inside out.
    path: Vec<String>,
    what: String,
}

impl Problem {
    fn new(what: String) -> Self {
        Self { path: Vec::new(), what }
    }

    fn within(mut self, key: impl ToString) -> Self {
        self.path.push(key.to_string());
        self
    }

    pub fn describe(self, root: &str) -> String {
        let pointer: String = self.path.iter().rev().flat_map(|key| ["/", key]).collect();
        match pointer.as_str() {
            "" => format!("{root} {}", self.what),
            _ => format!("in the {root}, {pointer} {}", self.what),
        }
    }
}

impl Shape {
    pub fn check(&self, revision: &str, value: &Value) -> Result<(), Problem> {
        let wrong = |wanted: &str| Problem::new(format!("is {}, and must be {wanted}", sketch(value)));
        let must_be = |holds: bool, wanted| if holds { Ok(()) } else { Err(wrong(wanted)) };
        let object = || value.as_object().ok_or_else(|| wrong("an object"));
        let current = |members: &'static [Member]| {
            members.iter().filter(move |member| (member.first..=member.last).contains(&revision))
        };
        let names = |members| current(members).map(|member| member.name).collect::<Vec<_>>().join(", ");
        let integer = value.as_f64().filter(|number| number.fract() == 0.0);
        match *self {
            Self::Any => Ok(()),
            Self::Text => must_be(value.is_string(), "a string"),
            Self::Base64 => must_be(value.as_str().is_some_and(is_base64), "base64"),
            Self::Flag => must_be(value.is_boolean(), "true or false"),
            Self::Number => must_be(value.is_number(), "a number"),
            Self::Fraction => must_be(value.as_f64().is_some_and(|n| (0.0..=1.0).contains(&n)), "from 0 to 1"),
            Self::Integer => must_be(integer.is_some(), "an integer"),
            Self::Count => must_be(integer.is_some_and(|n| n >= 0.0), "an integer from 0 up"),
            Self::Id => must_be(value.is_string() || integer.is_some(), "a string or an integer"),
            Self::Word(words) if words.iter().any(|word| value == word) => Ok(()),
            Self::Word(words) => Err(wrong(&format!("\"{}\"", words.join("\" or \"")))),
            Self::OrNull(_) if value.is_null() => Ok(()),
            Self::OrNull(shape) => shape.check(revision, value),
            Self::List(shape) => (value.as_array().ok_or_else(|| wrong("a list"))?.iter().enumerate())
                .try_for_each(|(index, item)| shape.check(revision, item).map_err(|problem| problem.within(index))),
            Self::AtMost(most) => match value.as_array().map_or(0, Vec::len) {
                length if length > most => Err(Problem::new(format!("has {length} entries, and may have {most}"))),
                _ => Ok(()),
            },
            Self::Map(shape) => (object()?.iter())
                .try_for_each(|(key, item)| shape.check(revision, item).map_err(|problem| problem.within(key))),
            Self::Object(members) => {
                object()?;
                current(members).try_for_each(|member| member.check(revision, value))
            }
            Self::Tagged(kinds) => {
                let tag = object()?.get("type").unwrap_or(&Value::Null);
                let kind = current(kinds).find(|kind| tag == kind.name).ok_or_else(|| {
                    Problem::new(format!("is {}, and revision {revision} has only {}", sketch(tag), names(kinds)))
                });
                kind.map_err(|problem| problem.within("type"))?.shape.check(revision, value)
            }
            Self::Either(members) => {
                let object = object()?;
                let present = current(members).filter(|member| object.contains_key(member.name));
                let best = present.map(|member| member.check(revision, value)).reduce(Result::or);
                best.unwrap_or_else(|| Err(Problem::new(format!("has none of {}", names(members)))))
            }
            Self::All(shapes) => shapes.iter().try_for_each(|shape| shape.check(revision, value)),
        }
    }
}

/// Decoders in clients take line breaks and missing padding, so these pass.
pub(super) fn is_base64(text: &str) -> bool {
    let mut digits = text.trim_ascii_end().trim_end_matches('=').bytes().filter(|byte| !byte.is_ascii_whitespace());
    let is_digit = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'+' || byte == b'/';
    digits.try_fold(0_usize, |count, byte| is_digit(byte).then_some(count + 1)).is_some_and(|count| count % 4 != 1)
}

/// A long string is not cut short, since half a secret would escape redaction.
fn sketch(value: &Value) -> String {
    match value {
        Value::Array(_) => "a list".into(),
        Value::Object(_) => "an object".into(),
        Value::String(text) if text.len() > 40 => "a long string".into(),
        scalar => scalar.to_string(),
    }
}
