//! Reads a persona's configuration file.

use std::io::Read;
use std::path::Path;

use serde::de::DeserializeOwned;

use crate::Error;

const MOST_BYTES: u64 = 16 << 20;

/// A file's text: UTF-8, or whatever its byte-order mark says.
pub(crate) fn read_text(path: &Path) -> Result<String, Error> {
    let wrong = |problem: String| Error::Usage(format!("{}: {problem}", path.display()));
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|error| wrong(format!("cannot be read: {error}")))? as u64 > MOST_BYTES {
        return Err(wrong(format!("is larger than the limit of {} MiB", MOST_BYTES >> 20)));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (_, _, true) => Err(wrong("is not UTF-8 text; save it as UTF-8".into())),
    }
}

/// YAML or JSON. An error names the file and line, and quotes nothing, since the file holds keys.
pub(crate) fn parse_yaml<T: DeserializeOwned>(file: &str, text: &str) -> Result<T, Error> {
    let budget = serde_saphyr::budget! { enforce_alias_anchor_ratio: false };
    let options = serde_saphyr::options! {
        strict_booleans: true, reject_unsupported_tags: true, with_snippet: false, budget: budget,
    };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| {
        let line = error.location().map(|at| format!(":{}", at.line())).unwrap_or_default();
        Error::Usage(format!("{file}{line}: {}", error.render_with_formatter(&serde_saphyr::UserMessageFormatter)))
    })
}
