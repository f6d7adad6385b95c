//! Reads the files that users write.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::Value;

/// The `format` of the files that this release reads.
pub const FORMAT: u32 = 1;
pub const MAX_FILE_BYTES: u64 = 64 << 20;

/// What is wrong with a file, and where.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{file}{}: {message}", line.map(|line| format!(":{line}")).unwrap_or_default())]
pub struct FileError {
    pub file: String,
    pub line: Option<u64>,
    pub message: String,
}

impl FileError {
    pub fn new(file: impl Display, line: Option<u64>, message: impl Display) -> Self {
        Self { file: file.to_string(), line: line.filter(|line| *line > 0), message: message.to_string() }
    }
}

/// A file's text: UTF-8, or whatever its byte-order mark says.
pub fn read_text(path: &Path) -> Result<String, FileError> {
    let failed = |message: String| FileError::new(path.display(), None, message);
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| failed(format!("cannot be read: {error}")))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(failed(format!("is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (text, _, true) => {
            let line = text.lines().position(|line| line.contains('\u{fffd}')).map(|index| index as u64 + 1);
            Err(FileError::new(path.display(), line, "is not UTF-8 text; save it as UTF-8"))
        }
    }
}

/// JSON as editors allow it, with comments and trailing commas.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, FileError> {
    let mut text = read_text(path)?;
    // What it cannot strip, the parser names with its line.
    let _ = json_strip_comments::strip(&mut text);
    serde_json::from_str(&text).map_err(|error| FileError::new(path.display(), Some(error.line() as u64), error))
}

/// The tool definitions of a `tools/list` reply: the JSON-RPC envelope, an object with `tools`, or a bare array.
pub fn read_tools(path: &Path) -> Result<Vec<Value>, FileError> {
    let mut reply: Value = read_json(path)?;
    let found = ["", "/tools", "/result/tools"].into_iter().find_map(|pointer| match reply.pointer_mut(pointer) {
        Some(Value::Array(tools)) => Some(std::mem::take(tools)),
        _ => None,
    });
    found.ok_or_else(|| {
        FileError::new(path.display(), None, "is no tool list: give a tools/list reply, or an array of tools")
    })
}

/// The one document of a YAML file that carries `format`.
pub fn read_yaml<T: DeserializeOwned>(path: &Path) -> Result<T, FileError> {
    let mut documents = parse_yaml(&path.display().to_string(), &read_text(path)?)?;
    match (documents.pop(), documents.is_empty()) {
        (Some(document), true) => Ok(document),
        (Some(_), false) => Err(FileError::new(path.display(), None, "holds several documents, split by `---`")),
        (None, _) => Err(FileError::new(path.display(), None, "is empty")),
    }
}

/// Every document of a YAML text. Each carries `format`.
pub fn parse_yaml<T: DeserializeOwned>(file: &str, text: &str) -> Result<Vec<T>, FileError> {
    let parsed = documents::<T>(text);
    // A newer format is the cause of whatever else seems wrong in its file, so it is named first.
    #[derive(serde::Deserialize)]
    struct Versioned {
        format: serde_saphyr::Spanned<u32>,
    }
    if parsed.is_err()
        && let Ok(versions) = documents::<Versioned>(text)
        && let Some(Versioned { format }) = versions.iter().find(|document| document.format.value != FORMAT)
    {
        return Err(FileError::new(file, Some(format.referenced.line()), unknown_format(format.value)));
    }
    parsed.map_err(|error| {
        use serde_saphyr::Error::{SerdeUnknownField, SerdeUnknownVariant};
        let unknown = |kind, name: &str, known: &[&str]| {
            format!("unknown {kind} `{name}`.{} Known here: {}", suggest(name, known), known.join(", "))
        };
        let message = match error.without_snippet() {
            SerdeUnknownField { field, expected, .. } => unknown("key", field, expected),
            SerdeUnknownVariant { variant, expected, .. } => unknown("value", variant, expected),
            other => other.render_with_formatter(&serde_saphyr::UserMessageFormatter),
        };
        FileError::new(file, error.location().map(|location| location.line()), message)
    })
}

fn documents<T: DeserializeOwned>(text: &str) -> Result<Vec<T>, Box<serde_saphyr::Error>> {
    // Without these, `no` reads as false and `!res.ok` as null. A snippet could show a secret.
    let mut options =
        serde_saphyr::options! { strict_booleans: true, reject_unsupported_tags: true, with_snippet: false };
    // The count of values bounds what aliases can do, so one anchor may serve a hundred identities.
    options.budget = serde_saphyr::budget! { enforce_alias_anchor_ratio: false };
    serde_saphyr::from_str_multiple_with_options(text, options).map_err(Box::new)
}

fn unknown_format(format: u32) -> String {
    format!("has format {format}, and this gatevet reads format {FORMAT}. A newer file needs a newer gatevet")
}

/// The version of the file's format.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(try_from = "Value", into = "u32")]
#[schemars(with = "u32", extend("const" = FORMAT))]
pub struct Format;

impl TryFrom<Value> for Format {
    type Error = String;

    fn try_from(format: Value) -> Result<Self, String> {
        match format.as_u64().and_then(|format| format.try_into().ok()) {
            Some(FORMAT) => Ok(Self),
            Some(other) => Err(unknown_format(other)),
            None => Err(format!("`format` must be a whole number without quotes, and is {format}")),
        }
    }
}

impl From<Format> for u32 {
    fn from(_: Format) -> Self {
        FORMAT
    }
}

/// For a section whose every line is commented out, which YAML reads as null.
pub fn or_default<'de, T: Default + serde::Deserialize<'de>, D: serde::Deserializer<'de>>(
    from: D,
) -> Result<T, D::Error> {
    <Option<T> as serde::Deserialize>::deserialize(from).map(Option::unwrap_or_default)
}

/// ` Did you mean ...?` if one of the known names is near, else nothing.
pub fn suggest(name: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let name = name.to_lowercase();
    known
        .into_iter()
        .map(|known| (strsim::jaro_winkler(&name, &known.as_ref().to_lowercase()), known))
        .filter(|(likeness, _)| *likeness > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, known)| format!(" Did you mean `{}`?", known.as_ref()))
        .unwrap_or_default()
}

/// A value with the line that it stands on. Line 0 is no line: the value came from the command line.
#[derive(Clone, Debug, Default, serde::Deserialize, schemars::JsonSchema)]
#[serde(from = "serde_saphyr::Spanned<T>")]
#[schemars(!from, transparent, inline)]
pub struct Located<T> {
    pub value: T,
    #[schemars(skip)]
    pub line: u64,
}

impl<T> From<serde_saphyr::Spanned<T>> for Located<T> {
    fn from(spanned: serde_saphyr::Spanned<T>) -> Self {
        Self { value: spanned.value, line: spanned.defined.line() }
    }
}
