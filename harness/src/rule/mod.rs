//! Rules as data: their YAML, its validation, and the CEL in it. `docs/rule-language.md` is the reference.

mod catalog;
pub mod cel;
mod profile;
mod step;
mod template;
mod validate;

use std::collections::BTreeSet;

pub use catalog::{Catalog, ChoiceError, DEFAULT_PROFILES, Selection};
use gatevet_reports::{Level, RuleText};
use indexmap::IndexMap;
pub use profile::{LogicalTool, Profile, Requires};
use schemars::JsonSchema;
use serde::Deserialize;
pub use step::{Action, HttpAction, Repeat, Step, Steps};
pub use template::{Check, Template};

use self::cel::Expression;
use crate::client::{Outcome, Transport};
use crate::files::{Format, Located};
use crate::target::{Globs, Revision};

/// A scenario, an invariant, or the entry of a built-in check.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub format: Format,
    /// `profile.name`.
    pub id: Located<String>,
    pub title: String,
    #[serde(default)]
    pub level: Level,
    #[serde(default)]
    pub why: String,
    #[serde(default)]
    pub fix: String,
    /// The section of a specification that the rule rests on.
    pub source: Option<String>,
    /// An earlier rule of this file, whose `needs`, `prepare`, `draw`, `let`, `setup` and `cleanup` this one shares.
    pub extends: Option<Located<String>>,
    #[serde(default)]
    pub needs: Needs,
    /// Where this is false, the rule does not apply.
    pub when: Option<Expression>,
    #[serde(default, rename = "let")]
    pub lets: IndexMap<String, Template>,
    /// `tools`, or a list. The rule runs once per entry.
    pub each: Option<Template>,
    pub subject: Option<Template>,
    /// Run once, before any draw. What they save, `draw` and every case see.
    #[serde(default)]
    pub prepare: Steps,
    #[serde(default)]
    pub draw: IndexMap<String, Draw>,
    /// How many draws to try.
    pub cases: Option<Template>,
    /// Situations that must each have occurred.
    #[serde(default)]
    pub cover: IndexMap<String, Expression>,
    #[serde(default)]
    pub setup: Steps,
    #[serde(default)]
    pub steps: Steps,
    #[serde(default)]
    pub cleanup: Steps,
    /// Run with nothing else in flight.
    #[serde(default)]
    pub alone: bool,
    /// What it does that may disturb the gateway's users. It then needs `--allow-disruption`, and runs last.
    pub disrupts: Option<String>,
    /// The exchanges that an invariant is judged on.
    pub on: Option<On>,
    #[serde(default)]
    pub expect: Vec<Check>,
    pub builtin: Option<Builtin>,
    /// A check of `gatevet lint`.
    pub lint: Option<Located<String>>,
    #[serde(skip)]
    pub file: String,
    /// The variables that its expressions read.
    #[serde(skip)]
    reads: BTreeSet<String>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Needs {
    pub revisions: Vec<Revision>,
    pub transports: Vec<Transport>,
    /// Such as `tools` or `resources.subscribe`.
    pub capabilities: Vec<String>,
    pub fixtures: Vec<String>,
    pub identities: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Draw {
    pub schema: Template,
    /// Values to try before any that are drawn.
    pub first: Option<Template>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct On {
    /// Default `tools/call`.
    pub method: Option<OneOrMany<String>>,
    pub tool: Option<OneOrMany<String>>,
    pub outcome: Option<OneOrMany<Outcome>>,
    pub input: Option<Validity>,
    #[serde(skip)]
    methods: Globs,
    #[serde(skip)]
    tools: Globs,
}

impl On {
    pub fn admits_method(&self, method: &str) -> bool {
        if self.method.is_some() { self.methods.matches(method) } else { method == "tools/call" }
    }

    pub fn admits_tool(&self, logical: &str) -> bool {
        self.tools.admits(logical)
    }

    pub fn admits_outcome(&self, outcome: Outcome) -> bool {
        self.outcome.as_ref().is_none_or(|outcomes| outcomes.all().contains(&outcome))
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a known value, or a list of them")]
pub enum OneOrMany<T> {
    One(T),
    Many(Vec<T>),
}

impl<T> OneOrMany<T> {
    pub fn all(&self) -> &[T] {
        match self {
            Self::One(one) => std::slice::from_ref(one),
            Self::Many(many) => many,
        }
    }
}

/// What a tool's input schema says of a call's arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Validity {
    Valid,
    Invalid,
}

/// A check that needs raw bytes or native speed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Builtin {
    StdoutNoise,
    StrictJson,
    DuplicateKeys,
    Envelope,
    IdEcho,
    Unsolicited,
    ContentType,
    Shape,
    OutputSchema,
    PagingEnds,
    SurvivesCall,
    SurvivesMessage,
    AnswersCall,
    AnswersMessage,
}

impl Rule {
    pub fn id(&self) -> &str {
        &self.id.value
    }

    pub fn profile(&self) -> &str {
        self.id().split('.').next().unwrap_or_default()
    }

    pub fn is_scenario(&self) -> bool {
        !self.steps.is_empty()
    }

    /// Whether it is judged on the traffic that other rules and the fuzzer make.
    pub fn is_oracle(&self) -> bool {
        self.on.is_some() || self.builtin.is_some()
    }

    pub fn reads(&self, variable: &str) -> bool {
        self.reads.contains(variable)
    }

    pub fn is_for_each_tool(&self) -> bool {
        self.each.as_ref().and_then(Template::as_text) == Some("tools")
    }

    /// Whether a glob matches the id, or the id less its suffixes.
    pub fn is_named_by(&self, globs: &Globs) -> bool {
        let id = self.id();
        globs.matches(id) || id.match_indices('.').skip(1).any(|(end, _)| globs.matches(&id[..end]))
    }

    pub fn text(&self) -> RuleText {
        let Self { title, why, fix, source, file, .. } = self;
        let [title, why, fix] = [title, why, fix].map(|text| text.trim().to_owned());
        RuleText { title, why, fix, source: source.clone(), file: file.clone() }
    }

    fn inherit(&mut self, parent: &Self) {
        fn after<T: Clone, C: Clone + Default + Extend<T> + IntoIterator<Item = T>>(parent: &C, own: &mut C) {
            let added = std::mem::replace(own, parent.clone());
            own.extend(added);
        }
        after(&parent.needs.revisions, &mut self.needs.revisions);
        after(&parent.needs.transports, &mut self.needs.transports);
        after(&parent.needs.capabilities, &mut self.needs.capabilities);
        after(&parent.needs.fixtures, &mut self.needs.fixtures);
        after(&parent.needs.identities, &mut self.needs.identities);
        self.each = self.each.take().or_else(|| parent.each.clone());
        self.cases = self.cases.take().or_else(|| parent.cases.clone());
        after(&parent.prepare, &mut self.prepare);
        after(&parent.draw, &mut self.draw);
        after(&parent.lets, &mut self.lets);
        after(&parent.setup, &mut self.setup);
        self.cleanup.extend(parent.cleanup.iter().cloned());
    }
}
