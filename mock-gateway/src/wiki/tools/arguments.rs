//! A call's arguments, checked against the tool's parameters. Unknown ones are ignored.

use serde::Deserialize;
use serde_json::Value;

use super::{Answer, Refusal, refuse};
use crate::sdk::JsonObject;
use crate::wiki::catalog::{Definition, Kind};
use crate::wiki::pages::Object;

#[derive(Deserialize)]
pub(super) struct Edit {
    pub old_string: String,
    pub new_string: String,
    #[serde(default)]
    pub replace_all: bool,
}

pub(super) struct Arguments(JsonObject);

impl Arguments {
    pub(super) fn new(tool: &Definition, given: &JsonObject) -> Answer<Self> {
        let mut taken = JsonObject::new();
        for (name, parameter) in &tool.parameters {
            let value = match given.get(name).filter(|value| !value.is_null()) {
                Some(value) => coerce(parameter.kind, value).ok_or_else(|| wrong_type(name, parameter.kind))?,
                None => Value::Null,
            };
            if !value.is_null() {
                taken.insert(name.clone(), value);
            } else if parameter.required {
                refuse!("Error: '{name}' parameter is required. Call man with tool={} for its usage.", tool.name);
            }
        }
        Ok(Self(taken))
    }

    pub(super) fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.as_str()
    }

    /// For required parameters, and those where empty means absent.
    pub(super) fn string(&self, name: &str) -> &str {
        self.text(name).unwrap_or_default()
    }

    pub(super) fn boolean(&self, name: &str) -> Option<bool> {
        self.0.get(name)?.as_bool()
    }

    pub(super) fn flag(&self, name: &str) -> bool {
        self.boolean(name) == Some(true)
    }

    /// An integer that may not be negative.
    pub(super) fn count(&self, name: &str) -> Answer<Option<usize>> {
        let Some(number) = self.0.get(name).and_then(Value::as_i64) else { return Ok(None) };
        match usize::try_from(number) {
            Ok(count) => Ok(Some(count)),
            Err(_) => refuse!("Error: '{name}' must not be negative. Use 0 or more."),
        }
    }

    pub(super) fn clamped(&self, name: &str, usual: usize, most: usize) -> usize {
        let given = self.0.get(name).and_then(Value::as_i64);
        given.map_or(usual, |number| usize::try_from(number).unwrap_or(0).clamp(1, most))
    }

    pub(super) fn choice(&self, name: &str, choices: &[&'static str]) -> Answer<Option<&'static str>> {
        let Some(given) = self.text(name) else { return Ok(None) };
        match choices.iter().find(|choice| choice.eq_ignore_ascii_case(given)) {
            Some(choice) => Ok(Some(choice)),
            None => refuse!("Error: '{name}' must be one of: {}.", choices.join(", ")),
        }
    }

    /// Empty for the original language.
    pub(super) fn locale(&self) -> Answer<&str> {
        let locale = self.string("locale");
        let (language, country) = locale.split_once('_').unwrap_or((locale, "XX"));
        let is = |part: &str, kind: fn(&u8) -> bool| matches!(part.len(), 2 | 3) && part.as_bytes().iter().all(kind);
        if locale.is_empty() || is(language, u8::is_ascii_lowercase) && is(country, u8::is_ascii_uppercase) {
            return Ok(locale);
        }
        refuse!("Error: 'locale' must be a language code. Use one such as fr or pt_BR.")
    }

    pub(super) fn strings(&self, name: &str) -> Vec<String> {
        self.typed(name)
    }

    pub(super) fn map(&self, name: &str) -> Object {
        self.typed(name)
    }

    pub(super) fn typed<T: for<'a> Deserialize<'a> + Default>(&self, name: &str) -> T {
        self.0.get(name).and_then(|value| T::deserialize(value).ok()).unwrap_or_default()
    }
}

/// The value in its parameter's type, null for a blank string, or none if it does not fit.
fn coerce(kind: Kind, value: &Value) -> Option<Value> {
    let fits = |fits: bool| fits.then(|| value.clone());
    match (kind, value) {
        (Kind::String, Value::String(text)) => Some(Some(text.trim()).filter(|text| !text.is_empty()).into()),
        (Kind::Integer, Value::String(text)) => text.trim().parse::<i64>().ok().map(Value::from),
        // The cast saturates, which the clamps and range checks then meet.
        (Kind::Integer, _) => value.as_f64().filter(|number| number.fract() == 0.0).map(|whole| (whole as i64).into()),
        (Kind::Boolean, Value::String(text)) => text.trim().parse::<bool>().ok().map(Value::from),
        (Kind::Boolean, _) => fits(value.is_boolean()),
        (Kind::String | Kind::Verbatim, _) => fits(value.is_string()),
        (Kind::Strings, _) => fits(value.as_array()?.iter().all(Value::is_string)),
        (Kind::Map, _) => fits(value.as_object()?.values().all(Value::is_string)),
        (Kind::Object, _) => fits(value.is_object()),
        (Kind::Edits, _) => {
            fits(value.as_array()?.iter().all(|edit| edit.is_object() && Edit::deserialize(edit).is_ok()))
        }
    }
}

fn wrong_type(name: &str, kind: Kind) -> Refusal {
    let wanted = match kind {
        Kind::String | Kind::Verbatim => "a string",
        Kind::Integer => "an integer",
        Kind::Boolean => "a boolean",
        Kind::Strings => "an array of strings",
        Kind::Map => "an object whose values are strings",
        Kind::Object => "an object",
        Kind::Edits => "an array of objects, each with the strings old_string and new_string",
    };
    Refusal(format!("Error: '{name}' parameter must be {wanted}."))
}
