//! The string formats. Every host ends in `.invalid`, and every address is from a range kept for documentation.

use std::sync::LazyLock;

use heck::ToSnakeCase;
use jsonschema::Validator;
use serde_json::{Value, json};

use super::Pattern;

pub struct Format {
    names: &'static [&'static str],
    /// Well-formed and harmless text, though not all of it.
    pub source: Pattern,
    /// The usual one first.
    pub edges: &'static [&'static str],
    checker: std::sync::OnceLock<Option<Validator>>,
}

const DATE: &str = r"(19[7-9]|20[0-3])\d-(0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])";
const TIME: &str = r"([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{1,9})?(Z|[+-](0\d|1[0-2]):(00|30|45))";
const HOST: &str = r"([a-z][a-z0-9]{0,30}\.){1,7}invalid";
const PATH: &str = r"(/[a-z0-9]+)*(\?[a-z]+=[a-z0-9]*)?";

#[rustfmt::skip]
static FORMATS: LazyLock<Vec<Format>> = LazyLock::new(|| vec![
    Format::new(&["date-time", "iso-date-time"], &format!("{DATE}T{TIME}"), &[
        "2024-01-15T12:00:00Z", "2024-02-29T00:00:00Z", "1970-01-01T00:00:00Z", "9999-12-31T23:59:59Z",
        "0001-01-01T00:00:00Z", "1969-12-31T23:59:59Z", "2038-01-19T03:14:08Z", "2016-12-31T23:59:60Z",
        "2024-12-31T23:59:59.999999999Z", "2024-01-01T00:00:00+14:00", "2024-03-10T02:30:00.5-03:30",
        "2024-01-15t12:00:00z",
    ]),
    Format::new(&["date"], DATE, &[
        "2024-01-15", "2024-02-29", "1970-01-01", "9999-12-31", "0001-01-01", "1969-12-31", "2038-01-20", "2024-12-31",
        "2023-01-31", "2000-02-29", "1900-02-28",
    ]),
    Format::new(&["time", "iso-time"], TIME, &[
        "12:00:00Z", "00:00:00Z", "23:59:59.999999999Z", "23:59:60Z", "00:00:00+14:00", "23:59:59-03:30",
    ]),
    Format::new(&["duration"], r"P(\d{1,3}[DWMY]|T\d{1,4}[HMS]|\d{1,2}DT\d{1,2}H\d{1,2}M)", &[
        "P1D", "PT0S", "P1W", "P1M", "PT1M", "PT36H", "P1Y2M3DT4H5M6S", "P9999Y",
    ]),
    Format::new(&["email", "idn-email"], &format!(r"[a-z][a-z0-9]{{0,30}}([+._-][a-z0-9]{{1,20}})?@{HOST}"), &[
        "a@a.invalid", "a+b@a.invalid", "a.b@a.b-c.invalid", "o'a@a.invalid", "A@A.invalid", "0@0.invalid", "_%{=}@a.invalid",
    ]),
    Format::new(&["uri", "url", "iri"], &format!(r"https?://{HOST}{PATH}"), &[
        "https://a.invalid/a", "http://a.invalid", "https://a.invalid:65535/", "https://a:b@a.invalid/",
        "https://a.invalid/?a=1&a=2&b#c", "https://a.invalid/%20%00%F0%9F%98%80%FF", "https://a.invalid//a/",
        "HTTPS://A.invalid", "http://192.0.2.1/", "http://[2001:db8::1]/", "urn:example:a", "mailto:a@a.invalid",
    ]),
    Format::new(&["uri-reference", "iri-reference"], &format!(r"(https://{HOST}|qz){PATH}"), &[
        "https://a.invalid/a", "", "qz", "#a", "?a=1", "//a.invalid", "qz/%20",
    ]),
    Format::new(&["uri-template"], &format!(r"https://{HOST}(/[a-z]+|/\{{[a-z]+\}})*"), &[
        "https://a.invalid/{a}", "", "https://a.invalid/{+a}{?b,c*}", "qz{#a:3}",
    ]),
    Format::new(&["hostname", "idn-hostname"], HOST, &[
        "a.invalid", "A.invalid", "0-0.a.b.invalid", "xn--9ca.invalid",
        "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa.invalid",
    ]),
    Format::new(&["ipv4"], r"(192\.0\.2|198\.51\.100|203\.0\.113)\.(1?[1-9]?[1-9]|2[0-4]\d)", &[
        "192.0.2.1", "192.0.2.0", "203.0.113.255", "198.51.100.128",
    ]),
    Format::new(&["ipv6"], r"2001:db8:(:[0-9a-f]{1,4}){1,5}", &[
        "2001:db8::1", "2001:db8::", "2001:0DB8:FFFF:FFFF:FFFF:FFFF:FFFF:FFFF", "2001:db8::192.0.2.1",
    ]),
    Format::new(&["uuid", "guid", "uuid4"], r"[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}", &[
        "aaaaaaaa-aaaa-4aaa-aaaa-aaaaaaaaaaaa", "00000000-0000-0000-0000-000000000000",
        "ffffffff-ffff-ffff-ffff-ffffffffffff", "ABCDEF01-2345-4678-9ABC-DEF012345678",
        "01234567-89ab-7def-8123-456789abcdef",
    ]),
    Format::new(&["json-pointer"], r"(/qz([a-z0-9]|~[01])*)+", &["/qz", "", "/qz/", "/qz/0", "/qz/-", "/qz~0~1", "/__proto__"]),
    Format::new(&["relative-json-pointer"], r"\d(/qz[a-z0-9]*)*", &["0", "0#", "1/qz", "99/qz~0"]),
    Format::new(&["regex"], r"\^?(Q[a-z]*[+?]?|\[a-z\])+", &["a", "", "^$", "(a|b)?", "[^a]{2}", "\\d"]),
    Format::new(&["byte", "base64"], r"(Q[A-Za-z0-9]{3})*(QQ==|QUE=)?", &["YQ==", "", "YWE=", "AA==", "Q/+/"]),
    Format::new(&["json", "application/json"], r#"\{"[a-z]+":([1-9]\d{0,9}|"[a-z]*"|null|\[\])\}"#, &[
        "{}", "[]", "null", "0", "\"\"", "{\"a\":null}", "{\"__proto__\":{}}", "1e400",
    ]),
]);

impl Format {
    fn new(names: &'static [&'static str], source: &str, edges: &'static [&'static str]) -> Self {
        Self { names, source: Pattern::new(&format!("^(?:{source})$")), edges, checker: std::sync::OnceLock::new() }
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        FORMATS.iter().find(|format| format.names.contains(&name))
    }

    /// What a property's name says of its text, where a wrong guess could reach a real machine or person.
    pub fn suggested_by(property: &str) -> Option<&'static Self> {
        Self::named(match property.to_snake_case().rsplit('_').next()? {
            "url" | "urls" | "href" | "webhook" => "uri",
            "host" | "hosts" | "hostname" => "hostname",
            "email" | "emails" => "email",
            "ip" | "ips" => "ipv4",
            _ => return None,
        })
    }

    /// The format of address that a pattern spells out. Text written from the pattern itself could be a real address.
    pub fn spelt_by(pattern: &Pattern) -> Option<&'static Self> {
        pattern.example().filter(|example| example.contains(['.', '@', ':']))?;
        let addresses = ["uri", "email", "ipv4", "hostname", "ipv6"].into_iter().filter_map(Self::named);
        addresses.into_iter().find(|format| format.edges.iter().take(2).any(|edge| pattern.matches(&(*edge).into())))
    }

    pub fn allows(&self, text: &Value) -> bool {
        let build = || jsonschema::options().should_validate_formats(true).build(&json!({"format": self.names[0]}));
        self.checker.get_or_init(|| build().ok()).as_ref().is_none_or(|checker| checker.is_valid(text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generate::scalar::piece::Ink;

    #[test]
    fn every_edge_and_all_written_text_is_well_formed() {
        let mut rng = crate::generate::rng(1, &[]);
        for format in FORMATS.iter() {
            let written = (0..200).map(|length| format.source.write(length, Ink::Odd, &mut rng).unwrap());
            for text in written.chain(format.edges.iter().map(ToString::to_string)) {
                assert!(format.allows(&text.as_str().into()), "{}: {text}", format.names[0]);
            }
        }
    }
}
