//! A second vendor's way to say the same things: other names, other nesting, and refusals as JSON-RPC errors.

use heck::ToUpperCamelCase;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::DRY_RUN;
use super::reshape::{self, members};
use crate::scada::refusal::Refusal;
use crate::scada::tools::Spec;
use crate::sdk::JsonObject;

const ROOT: &str = "Payload";

const TOOLS: [(&str, &str); 23] = [
    ("api_call", "send_rest_request"),
    ("db_query", "select_rows"),
    ("deploy_apply", "import_app_bundle"),
    ("deploy_diff", "compare_app_bundle"),
    ("deploy_export_for_git", "get_app_bundle"),
    ("gateway_call", "invoke_on_node"),
    ("gateway_logs", "search_journal"),
    ("gateway_status", "get_node_health"),
    ("history_browse", "list_trends"),
    ("policy_explain", "check_access"),
    ("project_create", "add_app"),
    ("project_delete", "remove_app"),
    ("project_dependencies", "get_app_links"),
    ("project_list", "list_apps"),
    ("project_manifest", "list_app_items"),
    ("project_resource_delete", "remove_item"),
    ("project_resource_read", "get_item"),
    ("project_resource_write", "save_item"),
    ("tag_browse", "list_points"),
    ("tag_history", "get_trends"),
    ("tag_read", "get_points"),
    ("tag_write", "set_point"),
    ("view_patch", "edit_screen"),
];

const ARGUMENTS: [(&str, &str); 26] = [
    ("arguments", "inputs"),
    ("baseline", "reference_bundle"),
    ("body", "json_payload"),
    ("confirm", "repeat_name"),
    ("contains", "needle"),
    ("content", "document"),
    ("cursor", "paging.after"),
    (DRY_RUN, "preview"),
    ("gateway", "node"),
    ("level", "severity"),
    ("limit", "paging.size"),
    ("maxRows", "options.row_limit"),
    ("method", "verb"),
    ("override", "take_over"),
    ("parent", "base_app"),
    ("patch", "edits"),
    ("path", "location"),
    ("paths", "addresses"),
    ("project", "app"),
    ("query", "url_params"),
    ("sha256", "bundle.digest"),
    ("sql", "statement"),
    ("tool", "operation"),
    ("type", "kind"),
    ("value", "setting"),
    ("zip", "bundle.data"),
];

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(in crate::scada) enum Dialect {
    #[default]
    Standard,
    Second,
}

impl Dialect {
    fn look_up<'a>(self, table: &[(&str, &'a str)], name: &'a str) -> &'a str {
        table.iter().find(|(standard, _)| self == Self::Second && *standard == name).map_or(name, |(_, own)| own)
    }

    pub(in crate::scada) fn tool(self, name: &str) -> &str {
        self.look_up(&TOOLS, name)
    }

    /// The argument's dotted path.
    pub(in crate::scada) fn argument(self, name: &str) -> &str {
        self.look_up(&ARGUMENTS, name)
    }

    /// Renames the tools and arguments that stand in backticks.
    pub(in crate::scada) fn translate(self, text: &str) -> String {
        let parts = text.split('`').enumerate();
        parts
            .map(|(index, part)| if index % 2 == 1 { self.argument(self.tool(part)) } else { part })
            .collect::<Vec<_>>()
            .join("`")
    }

    pub(in crate::scada) fn translate_refusal(self, refusal: Refusal) -> Refusal {
        Refusal { message: self.translate(&refusal.message), remedy: self.translate(&refusal.remedy), ..refusal }
    }

    pub(super) fn input_schema(self, standard: &Value) -> JsonObject {
        reshape::schema(standard, |name, member| {
            let mut member = member.clone();
            if let Some(Value::String(about)) = member.get_mut("description") {
                *about = self.translate(about);
            }
            (self.argument(name).into(), member)
        })
    }

    pub(super) fn standard_arguments(self, schema: &Value, mut own: Value) -> JsonObject {
        let taken = members(schema).filter_map(|(name, member)| {
            let value = reshape::take(&mut own, self.argument(name))?;
            // To JSON Schema 5.0 is an integer, and to serde it is not.
            let whole = value.as_f64().filter(|_| member["type"] == "integer").map(|number| json!(number as i64));
            Some((name.clone(), whole.unwrap_or(value)))
        });
        taken.collect()
    }

    /// Standard arguments in this dialect, with those of an inner call.
    pub(in crate::scada) fn example(self, standard: &Value) -> Value {
        let mut own = json!({});
        for (name, value) in standard.as_object().into_iter().flatten() {
            let value = match (name.as_str(), value) {
                ("tool", Value::String(tool)) => self.tool(tool).into(),
                ("arguments", inner) => self.example(inner),
                _ => value.clone(),
            };
            reshape::put(&mut own, self.argument(name), value);
        }
        own
    }

    pub(super) fn output_schema(self, standard: &Value) -> JsonObject {
        let schema = match self {
            Self::Standard => standard.clone(),
            Self::Second => {
                json!({"type": "object", "properties": {ROOT: result_schema(standard, true)}, "required": [ROOT]})
            }
        };
        schema.as_object().cloned().unwrap_or_default()
    }

    pub(super) fn result(self, schema: &Value, standard: Value) -> Value {
        match self {
            Self::Standard => standard,
            Self::Second => json!({ROOT: result_value(schema, standard, true)}),
        }
    }

    pub(super) fn binding(self, spec: &Spec) -> Value {
        let arguments = members(&spec.input).filter(|(name, _)| *name != DRY_RUN);
        let arguments: JsonObject = arguments.map(|(name, _)| (name.clone(), self.argument(name).into())).collect();
        let mut result = JsonObject::new();
        result_paths(&spec.output, "", "", &mut result);
        json!({"tool": self.tool(&spec.name), "arguments": arguments, "result": result})
    }

    pub(super) fn common_binding(self) -> Value {
        json!({"arguments": {DRY_RUN: self.argument(DRY_RUN)}, "root": ROOT})
    }
}

/// Where a result's field goes. Flags and counts at the top are gathered.
fn field(name: &str, schema: &Value, is_top: bool) -> String {
    let group = if is_top && (schema["type"] == "boolean" || schema["type"] == "integer") { "Summary." } else { "" };
    format!("{group}{}", name.to_upper_camel_case())
}

fn result_schema(schema: &Value, is_top: bool) -> Value {
    if schema.get("properties").is_some() {
        return reshape::schema(schema, |name, member| (field(name, member, is_top), result_schema(member, false)))
            .into();
    }
    let mut schema = schema.clone();
    if let Some(items) = schema.get_mut("items") {
        *items = result_schema(items, false);
    }
    schema
}

/// What the schema leaves free-form is the user's own data, and keeps its names.
fn result_value(schema: &Value, value: Value, is_top: bool) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(|item| result_value(&schema["items"], item, false)).collect(),
        Value::Object(fields) if schema.get("properties").is_some() => {
            let mut own = json!({});
            for (name, value) in fields {
                let member = &schema["properties"][&name];
                reshape::put(&mut own, &field(&name, member, is_top), result_value(member, value, false));
            }
            own
        }
        other => other,
    }
}

fn result_paths(schema: &Value, standard: &str, own: &str, paths: &mut JsonObject) {
    for (name, member) in members(schema) {
        let (standard, own) =
            (format!("{standard}{name}"), format!("{own}{}", field(name, member, standard.is_empty())));
        result_paths(&member["items"], &format!("{standard}[]."), &format!("{own}[]."), paths);
        paths.insert(standard, own.into());
    }
}
