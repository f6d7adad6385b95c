//! Small values that files and the command line spell alike.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use globset::{Glob, GlobSet};
use schemars::JsonSchema;
use serde::Deserialize;
use url::{Host, Url};

use super::Secret;

/// An `http` or `https` URL, given in place or as `{env: NAME}`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "Secret")]
#[schemars(with = "Secret")]
pub struct Endpoint(pub Url);

impl Endpoint {
    pub fn is_loopback(&self) -> bool {
        match self.0.host() {
            Some(Host::Domain(name)) => name == "localhost",
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            None => false,
        }
    }
}

impl FromStr for Endpoint {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        url.map(Self).ok_or_else(|| "not an http:// or https:// URL. A stdio server's command goes after `--`".into())
    }
}

impl TryFrom<Secret> for Endpoint {
    type Error = String;

    fn try_from(text: Secret) -> Result<Self, String> {
        text.expose().parse().map_err(|_| "not an http:// or https:// URL".into())
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A length of time, such as `10s` or `250ms`.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String")]
pub struct Span(pub Duration);

impl FromStr for Span {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const YEAR: Duration = Duration::from_secs(365 * 24 * 3600);
        let span = humantime::parse_duration(text).ok().filter(|span| !span.is_zero() && *span <= YEAR);
        span.map(Self).ok_or_else(|| format!("`{text}` is no length of time; write it as 10s, 250ms or 2m"))
    }
}

impl TryFrom<String> for Span {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

/// A program and its arguments. No shell runs it.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "Words")]
#[schemars(with = "Words")]
pub struct CommandLine {
    pub program: String,
    pub arguments: Vec<String>,
    /// Where it runs, if not in the current folder.
    pub folder: Option<PathBuf>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a command: one string, or a list of words")]
enum Words {
    Line(String),
    List(Vec<Scalar>),
}

/// Text that YAML may have read as something else, such as a port.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
pub(super) enum Scalar {
    Text(String),
    Whole(i64),
    Flag(bool),
}

impl From<Scalar> for String {
    fn from(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Text(text) => text,
            Scalar::Whole(number) => number.to_string(),
            Scalar::Flag(flag) => flag.to_string(),
        }
    }
}

impl CommandLine {
    pub fn new(words: impl IntoIterator<Item = String>) -> Option<Self> {
        let mut words = words.into_iter();
        Some(Self { program: words.next()?, arguments: words.collect(), folder: None })
    }
}

impl FromStr for CommandLine {
    type Err = String;

    fn from_str(line: &str) -> Result<Self, String> {
        Words::Line(line.to_owned()).try_into()
    }
}

impl TryFrom<Words> for CommandLine {
    type Error = String;

    fn try_from(words: Words) -> Result<Self, String> {
        let words = match words {
            Words::Line(line) => shlex::split(&line).ok_or("the command has an unclosed quote")?,
            Words::List(list) => list.into_iter().map(String::from).collect(),
        };
        Self::new(words).ok_or_else(|| "the command is empty".into())
    }
}

impl fmt::Display for CommandLine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let words = std::iter::once(&self.program).chain(&self.arguments).map(String::as_str);
        f.write_str(&shlex::Quoter::new().allow_nul(true).join(words).unwrap_or_default())
    }
}

/// Glob patterns for names.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(try_from = "Patterns")]
#[schemars(with = "Patterns")]
pub struct Globs {
    patterns: Vec<String>,
    set: GlobSet,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a name or glob, or a list of them")]
enum Patterns {
    One(String),
    Many(Vec<String>),
    Empty,
}

impl Globs {
    pub fn new(patterns: impl IntoIterator<Item = String>) -> Result<Self, globset::Error> {
        let patterns: Vec<_> = patterns.into_iter().collect();
        let globs: Result<Vec<_>, _> = patterns.iter().map(|pattern| Glob::new(pattern)).collect();
        Ok(Self { set: GlobSet::new(globs?)?, patterns })
    }

    pub fn patterns(&self) -> &[String] {
        &self.patterns
    }

    /// Each pattern by itself.
    pub fn each(&self) -> impl Iterator<Item = Self> {
        self.patterns.iter().filter_map(|pattern| Self::new([pattern.clone()]).ok())
    }

    pub fn matches(&self, name: &str) -> bool {
        self.set.is_match(name)
    }

    /// As a filter, no patterns let everything through.
    pub fn admits(&self, name: &str) -> bool {
        self.patterns.is_empty() || self.matches(name)
    }
}

impl TryFrom<Patterns> for Globs {
    type Error = globset::Error;

    fn try_from(patterns: Patterns) -> Result<Self, Self::Error> {
        match patterns {
            Patterns::One(pattern) => Self::new([pattern]),
            Patterns::Many(patterns) => Self::new(patterns),
            Patterns::Empty => Ok(Self::default()),
        }
    }
}
