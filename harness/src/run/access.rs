//! Which tools each identity is served, beside those that the target file expects it to have.

use std::collections::{BTreeMap, HashSet};

use globset::{Glob, GlobMatcher};
use indexmap::IndexMap;
use serde::Serialize;
use serde_json::{Value, json};

use crate::files::suggest;

/// An identity, with what the target file declares of it and what the server lists to it.
pub struct Caller<'a> {
    pub name: &'a str,
    pub tools: Option<&'a [String]>,
    pub hidden: Option<&'a [String]>,
    pub listed: &'a [Value],
}

#[derive(Debug)]
pub struct Access {
    /// Every definition that some identity is served, and a bare `{name}` for each hidden tool that none is.
    pub tools: Vec<Value>,
    /// For each caller, in order, a cell for each of `tools`.
    pub rows: Vec<BTreeMap<String, Cell>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Cell {
    pub listed: bool,
    /// None where the target file does not say.
    pub expected: Option<bool>,
}

#[derive(Debug, thiserror::Error)]
pub enum AccessError {
    #[error("identity `{identity}` is expected to have `{pattern}`, but no identity is served such a tool.{hint}")]
    NeverServed { identity: String, pattern: String, hint: String },
    #[error("identity `{identity}`: {source}")]
    Pattern { identity: String, source: globset::Error },
}

impl Access {
    pub fn new(callers: &[Caller]) -> Result<Self, AccessError> {
        let mut tools: IndexMap<&str, Value> = IndexMap::new();
        for (name, tool) in callers.iter().flat_map(|caller| named(caller.listed)) {
            tools.entry(name).or_insert_with(|| tool.clone());
        }
        let served: HashSet<&str> = tools.keys().copied().collect();
        for name in callers.iter().filter_map(|caller| caller.hidden).flatten().filter(|name| !is_glob(name)) {
            tools.entry(name).or_insert_with(|| json!({"name": name}));
        }
        let rows = callers.iter().map(|caller| caller.row(&tools, &served)).collect::<Result<_, _>>()?;
        Ok(Self { tools: tools.into_values().collect(), rows })
    }
}

impl Caller<'_> {
    fn row(&self, all: &IndexMap<&str, Value>, served: &HashSet<&str>) -> Result<BTreeMap<String, Cell>, AccessError> {
        let (wanted, hidden) = (self.patterns(self.tools)?, self.patterns(self.hidden)?);
        if let Some(pattern) = wanted.first_unmatched(served) {
            let (identity, hint) = (self.name.into(), suggest(pattern, all.keys()));
            return Err(AccessError::NeverServed { identity, pattern: pattern.into(), hint });
        }
        let listed: HashSet<&str> = named(self.listed).map(|(name, _)| name).collect();
        let cell = |name: &str| Cell {
            listed: listed.contains(name),
            expected: if hidden.matches(name) {
                Some(false)
            } else {
                self.tools.map(|_| served.contains(name) && wanted.matches(name))
            },
        };
        Ok(all.keys().map(|name| (name.to_string(), cell(name))).collect())
    }

    fn patterns<'a>(&self, declared: Option<&'a [String]>) -> Result<Patterns<'a>, AccessError> {
        Patterns::new(declared.unwrap_or_default())
            .map_err(|source| AccessError::Pattern { identity: self.name.into(), source })
    }
}

/// Plain names are looked up, so that a recorded list of hundreds costs no more than one glob.
struct Patterns<'a> {
    names: indexmap::IndexSet<&'a str>,
    globs: Vec<GlobMatcher>,
}

impl<'a> Patterns<'a> {
    fn new(declared: &'a [String]) -> Result<Self, globset::Error> {
        let globs = declared.iter().filter(|text| is_glob(text)).map(|text| Ok(Glob::new(text)?.compile_matcher()));
        let names = declared.iter().map(String::as_str).filter(|text| !is_glob(text)).collect();
        Ok(Self { names, globs: globs.collect::<Result<_, _>>()? })
    }

    fn matches(&self, name: &str) -> bool {
        self.names.contains(name) || self.globs.iter().any(|glob| glob.is_match(name))
    }

    fn first_unmatched(&self, served: &HashSet<&str>) -> Option<&str> {
        let glob = self.globs.iter().find(|glob| !served.iter().any(|name| glob.is_match(name)));
        self.names.iter().copied().find(|name| !served.contains(name)).or(glob.map(|glob| glob.glob().glob()))
    }
}

fn is_glob(text: &str) -> bool {
    text.contains(['*', '?', '[', '{'])
}

fn named(tools: &[Value]) -> impl Iterator<Item = (&str, &Value)> {
    tools.iter().filter_map(|tool| Some((tool.get("name")?.as_str()?, tool)))
}
