//! The tools that are installed, and which of them a visitor is served.

use std::sync::Arc;

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::farm::{Contributed, Extension};
use super::visitor::Visitor;

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Definition {
    pub name: String,
    pub category: String,
    pub summary: String,
    pub description: String,
    #[serde(default)]
    pub writes: bool,
    #[serde(default)]
    pub parameters: IndexMap<String, Parameter>,
    #[serde(default)]
    pub gate: Gate,
    /// What a contributed tool does.
    #[serde(skip)]
    pub extension: Option<Extension>,
}

/// What decides whether a tool is served.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Gate {
    #[default]
    EnabledList,
    /// The enabled list, where the index module is installed.
    IndexModule,
    Reach,
    Always,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Parameter {
    #[serde(default, rename = "type")]
    pub kind: Kind,
    #[serde(default)]
    pub required: bool,
    pub about: String,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Kind {
    /// Trimmed, and absent if blank.
    #[default]
    String,
    /// A string taken as it is.
    Verbatim,
    Integer,
    Boolean,
    Strings,
    /// From strings to strings.
    Map,
    Object,
    Edits,
}

impl Kind {
    pub(super) fn json_type(self) -> &'static str {
        match self {
            Self::String | Self::Verbatim => "string",
            Self::Integer => "integer",
            Self::Boolean => "boolean",
            Self::Strings | Self::Edits => "array",
            Self::Map | Self::Object => "object",
        }
    }
}

impl Parameter {
    fn schema(&self) -> Value {
        let mut schema = json!({"type": self.kind.json_type(), "description": self.about});
        match self.kind {
            Kind::Strings => schema["items"] = json!({"type": "string"}),
            Kind::Map => schema["additionalProperties"] = json!({"type": "string"}),
            Kind::Edits => {
                let properties = json!({
                    "old_string": {"type": "string", "description": "The exact text to find."},
                    "new_string": {"type": "string", "description": "The text to put in its place."},
                    "replace_all": {"type": "boolean", "description": "Replace every match instead of exactly one."},
                });
                let required = ["old_string", "new_string"];
                schema["items"] = json!({"type": "object", "properties": properties, "required": required});
            }
            _ => {}
        }
        schema
    }
}

impl Definition {
    /// `wiki` is advertised only with reach.
    pub(super) fn advertised(&self, who: &Visitor) -> impl Iterator<Item = (&String, &Parameter)> {
        self.parameters.iter().filter(|(name, _)| *name != "wiki" || who.has_reach())
    }

    /// The entry in `tools/list`. Nothing in it tells whether the tool writes.
    pub(super) fn entry(&self, who: &Visitor) -> crate::sdk::Tool {
        let properties: Map<_, _> = self.advertised(who).map(|(name, given)| (name.clone(), given.schema())).collect();
        let required = self.advertised(who).filter(|(_, given)| given.required).map(|(name, _)| name.as_str());
        let schema = [("type", "object".into()), ("properties", properties.into()), ("required", required.collect())];
        let schema: Map<_, _> = schema.into_iter().map(|(key, value)| (key.to_owned(), value)).collect();
        crate::sdk::Tool::new(self.name.clone(), format!("{} {}", self.summary, self.description), schema)
    }
}

pub(super) type Tools = Vec<Arc<Definition>>;

#[derive(Deserialize)]
pub(super) struct Catalog {
    tools: Tools,
    /// The definitions that contributed tools take, by what they do.
    count: Definition,
    stamp: Definition,
    dispatch: Definition,
}

impl Catalog {
    pub(super) fn load() -> Result<Self, crate::Error> {
        crate::sdk::parse_yaml("catalog.yaml", include_str!("catalog.yaml"))
    }

    pub(super) fn installed(&self, who: &Visitor) -> Tools {
        let mut tools = self.tools.clone();
        tools.retain(|tool| tool.gate != Gate::IndexModule || who.settings.index_module != Some(false));
        for added in &who.settings.contributed {
            if !tools.iter().any(|tool| tool.name == added.name) {
                tools.push(Arc::new(self.define(added)));
            }
        }
        tools
    }

    pub(super) fn served(&self, who: &Visitor) -> Tools {
        let mut tools = self.installed(who);
        tools.retain(|tool| is_enabled(tool, who) && (who.user.is_some() || !tool.writes));
        tools
    }

    fn define(&self, added: &Contributed) -> Definition {
        let does = added.does.unwrap_or(if added.writes { Extension::Stamp } else { Extension::Count });
        let template = match does {
            Extension::Count => &self.count,
            Extension::Stamp => &self.stamp,
            Extension::Dispatch => &self.dispatch,
        };
        let category = Some(added.category.trim()).filter(|name| !name.is_empty()).unwrap_or(&template.category).into();
        Definition {
            name: added.name.clone(),
            category,
            writes: added.writes,
            extension: Some(does),
            ..template.clone()
        }
    }
}

pub(super) fn is_enabled(tool: &Definition, who: &Visitor) -> bool {
    let enabled = &who.settings.enabled_tools;
    match tool.gate {
        Gate::Always => true,
        Gate::Reach => who.has_reach(),
        Gate::EnabledList | Gate::IndexModule if enabled.is_empty() => !tool.writes,
        Gate::EnabledList | Gate::IndexModule => enabled.contains(&tool.name),
    }
}
