//! The ways in which a server may write a secret that it echoes.

use std::collections::BTreeSet;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD};
use serde_json::Value;

/// A shorter part of a secret could stand in other base64 by chance.
const SHORTEST_PART: usize = 9;

pub fn spellings(secret: &str) -> BTreeSet<String> {
    // A key that holds it comes back in a JSON pointer.
    let in_pointer = secret.replace('~', "~0").replace('/', "~1");
    let mut all = BTreeSet::from([secret.to_owned(), escaped(&in_pointer), in_pointer]);
    all.extend(in_urls(secret));
    all.extend(in_base64(secret.as_bytes()));
    all.extend(in_html(secret));
    // JSON in a text block is escaped twice.
    all.extend(in_json(secret).into_iter().flat_map(|once| [escaped(&once), once]));
    all
}

pub fn form_encoded(text: &str) -> String {
    url::form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

/// As in a form, and as JavaScript, Python and RFC 3986 write a component.
fn in_urls(secret: &str) -> impl Iterator<Item = String> {
    let keeping = |kept: &[u8]| {
        let is_kept = |byte: u8| byte.is_ascii_alphanumeric() || kept.contains(&byte);
        secret
            .bytes()
            .map(|byte| if is_kept(byte) { char::from(byte).into() } else { format!("%{byte:02X}") })
            .collect()
    };
    [form_encoded(secret), keeping(b"-._*"), keeping(b"-._~!*'()"), keeping(b"-._~/"), keeping(b"-._~")].into_iter()
}

/// Alone, and inside a longer text, where it may start at any of three offsets.
fn in_base64(secret: &[u8]) -> impl Iterator<Item = String> {
    let parts = (0..3).filter_map(|skipped| secret.get(skipped..)).map(|rest| &rest[..rest.len() / 3 * 3]);
    let parts = parts.filter(|part| part.len() >= SHORTEST_PART).chain([secret]);
    parts.flat_map(|part| [BASE64_STANDARD_NO_PAD.encode(part), BASE64_URL_SAFE_NO_PAD.encode(part)])
}

fn in_html(secret: &str) -> [String; 3] {
    let text = secret.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let attribute = text.replace('"', "&quot;");
    [attribute.replace('\'', "&#39;"), attribute.replace('\'', "&#x27;"), text]
}

/// Some encoders also escape slashes, markup, or all that is not ASCII.
fn in_json(secret: &str) -> [String; 5] {
    let plain = escaped(secret);
    let coding = |is_coded: fn(char) -> bool| {
        let code = |c: char| c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect();
        plain.chars().map(|c| if is_coded(c) { code(c) } else { String::from(c) }).collect()
    };
    let slashed = plain.replace('/', "\\/");
    [coding(|c| !c.is_ascii()), coding(|c| "<>&".contains(c)), coding(|c| "<>&='".contains(c)), slashed, plain]
}

fn escaped(text: &str) -> String {
    let quoted = Value::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}
