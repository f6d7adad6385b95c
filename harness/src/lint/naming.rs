//! Whether names are legal, unique and in one style.

use std::collections::HashMap;

use super::definition::Tool;
use super::rubric::{Criterion, Flaw};
use super::words::{excerpt, listed};

const MAX_NAME_LENGTH: usize = 128;

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Snake,
    Kebab,
    Camel,
}

impl Style {
    /// None for a name that fits several styles. A namespace before `.` or `__` is not judged.
    fn of(name: &str) -> Option<Self> {
        let own = name.rsplit('.').next()?.rsplit("__").next()?.trim_matches(['_', '-']);
        let humped = own.as_bytes().windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
        match (own.contains('_'), own.contains('-')) {
            (true, false) => Some(Self::Snake),
            (false, true) => Some(Self::Kebab),
            (false, false) if humped => Some(Self::Camel),
            _ => None,
        }
    }

    /// The commonest style; of equals, the first of snake, kebab and camel.
    fn usual<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let styles: Vec<Self> = names.filter_map(Self::of).collect();
        let count = |style: &Self| styles.iter().filter(|used| *used == style).count();
        [Self::Camel, Self::Kebab, Self::Snake].into_iter().max_by_key(count).unwrap_or(Self::Snake)
    }

    fn is_broken_by(self, name: &str) -> bool {
        Self::of(name).is_some_and(|style| style != self)
    }

    fn label(self) -> &'static str {
        match self {
            Self::Snake => "snake_case",
            Self::Kebab => "kebab-case",
            Self::Camel => "camelCase",
        }
    }

    fn advice(self, name: &str) -> String {
        let renamed = match self {
            Self::Snake => heck::AsSnakeCase(name).to_string(),
            Self::Kebab => heck::AsKebabCase(name).to_string(),
            Self::Camel => heck::AsLowerCamelCase(name).to_string(),
        };
        format!("Write `{}`.", excerpt(&renamed))
    }
}

/// How a server names its tools.
pub(super) struct Names<'a> {
    uses: HashMap<&'a str, usize>,
    style: Style,
}

impl<'a> Names<'a> {
    pub fn of(tools: &[Tool<'a>]) -> Self {
        let mut uses = HashMap::new();
        for tool in tools {
            *uses.entry(tool.name).or_default() += 1;
        }
        Self { uses, style: Style::usual(tools.iter().map(|tool| tool.name)) }
    }

    pub fn flaws(&self, tool: &Tool) -> Vec<Flaw> {
        let mut flaws = Vec::new();
        if let Some(problem) = illegality(tool.name) {
            let fix = format!("Use 1 to {MAX_NAME_LENGTH} ASCII letters, digits, `_`, `-` and `.`.");
            flaws.push(Criterion::ILLEGAL_NAME.flaw(problem, fix));
        } else if self.style.is_broken_by(tool.name) {
            let message = format!("the name is not in {}, as others of this server are", self.style.label());
            flaws.push(Criterion::MIXED_STYLE.flaw(message, self.style.advice(tool.name)));
        }
        if let Some(uses @ 2..) = self.uses.get(tool.name) {
            let fix = "Give each its own name: a call can reach only one of them.";
            flaws.push(Criterion::DUPLICATE_NAME.flaw(format!("{uses} tools have this name"), fix));
        }
        let parameters = || tool.parameters.iter().map(|(name, _)| *name);
        let style = Style::usual(parameters());
        let odd: Vec<&str> = parameters().filter(|name| style.is_broken_by(name)).collect();
        if let Some(first) = odd.first() {
            let message = format!("the parameters are in {}, but for {}", style.label(), listed(&odd));
            flaws.push(Criterion::MIXED_STYLE.flaw(message, style.advice(first)));
        }
        flaws
    }
}

fn illegality(name: &str) -> Option<String> {
    match name.chars().find(|c| !c.is_ascii_alphanumeric() && !"_-.".contains(*c)) {
        Some(illegal) => Some(format!("the name holds {illegal:?}")),
        None if name.is_empty() => Some("there is no name".into()),
        None => (name.len() > MAX_NAME_LENGTH).then(|| format!("the name has {} characters", name.len())),
    }
}
