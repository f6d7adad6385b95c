//! Reading, browsing and writing tags.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Effect, Spec, tool};
use crate::scada::faults::Mistake;
use crate::scada::plant::{Reading, split_provider};
use crate::scada::refusal::{Cause, Refusal, quoted};
use crate::scada::transaction::Transaction;

pub(super) fn tools() -> Vec<Spec> {
    vec![
        tool(
            "tag_read",
            Effect::Reads,
            "Returns the current value and quality of each tag, in the order asked. Use it for live values. A missing tag has a bad quality; values that are not finite come as the strings NaN, Infinity and -Infinity.",
            read,
        ),
        tool(
            "tag_browse",
            Effect::Reads,
            "Returns the tags and folders directly in one folder, with current values. Use it to find paths for `tag_read`.",
            browse,
        ),
        tool(
            "tag_write",
            Effect::Replaces,
            "Sets one writable tag, such as a setpoint, and returns the value that it had. Use it only when the plant should act on the new value.",
            write,
        ),
    ]
}

#[derive(Serialize, JsonSchema)]
pub(super) enum Quality {
    Good,
    #[serde(rename = "Bad_NotFound")]
    NotFound,
    #[serde(rename = "Error_InvalidPathSyntax")]
    InvalidPath,
}

#[derive(Deserialize, JsonSchema)]
struct Read {
    /// Tag paths, each like [default]Line1/Filler/Speed.
    #[schemars(length(min = 1, max = 100), inner(length(max = 500)))]
    paths: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Values {
    values: Vec<QualifiedValue>,
}

#[derive(Serialize, JsonSchema)]
struct QualifiedValue {
    path: String,
    value: Option<Reading>,
    quality: Quality,
    /// Milliseconds since 1970.
    timestamp: i64,
}

fn read(tx: &mut Transaction, Read { paths }: Read) -> Result<Values, Refusal> {
    let checked = if tx.makes(Mistake::TagScopeFirstPathOnly) { 1 } else { paths.len() };
    paths.iter().take(checked).try_for_each(|path| tx.check_tag_scope(path))?;
    let values = paths.into_iter().map(|path| {
        let value = tx.plant.tags.get(&path).map(|tag| tag.value.clone());
        let quality = match (&value, split_provider(&path)) {
            (Some(_), _) => Quality::Good,
            (None, Some(_)) => Quality::NotFound,
            (None, None) => Quality::InvalidPath,
        };
        QualifiedValue { path, value, quality, timestamp: tx.gateway.started }
    });
    Ok(Values { values: values.collect() })
}

#[derive(Deserialize, JsonSchema)]
struct Browse {
    /// A folder such as [default]Line1, or a provider such as [default]. Leave it out for the providers.
    #[serde(default)]
    #[schemars(length(max = 500))]
    path: String,
}

#[derive(Serialize, JsonSchema)]
struct Nodes {
    nodes: Vec<Node>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Node {
    path: String,
    /// Folder or AtomicTag.
    kind: &'static str,
    data_type: Option<&'static str>,
    value: Option<Reading>,
}

fn browse(tx: &mut Transaction, Browse { path }: Browse) -> Result<Nodes, Refusal> {
    tx.check_tag_scope(&path)?;
    let children = tx.plant.tags.children(&path, |_| true);
    if children.is_empty() && !path.is_empty() {
        return Cause::NotFound.refuse(
            format!("Folder {} was not found.", quoted(path)),
            "Leave `path` out, and browse down from the providers.",
        );
    }
    let nodes = children.into_iter().map(|(path, tag)| Node {
        path: path.into(),
        kind: if tag.is_some() { "AtomicTag" } else { "Folder" },
        data_type: tag.map(|tag| tag.value.data_type()),
        value: tag.map(|tag| tag.value.clone()),
    });
    Ok(Nodes { nodes: nodes.collect() })
}

#[derive(Deserialize, JsonSchema)]
struct Write {
    /// The tag to set, like [default]Sandbox/Setpoint.
    #[schemars(length(min = 1, max = 500))]
    path: String,
    /// What to set it to, of the tag's own type.
    value: Reading,
}

#[derive(Serialize, JsonSchema)]
struct Written {
    previous: Reading,
}

fn write(tx: &mut Transaction, Write { path, value }: Write) -> Result<Written, Refusal> {
    tx.check_tag_scope(&path)?;
    let tag = Arc::make_mut(&mut tx.plant_mut()?.tags).get_mut(&path);
    let tag = tag.ok_or_else(|| {
        Cause::NotFound
            .refusal(format!("Tag {} was not found.", quoted(&path)), "Use `tag_browse` to see what there is.")
    })?;
    if !tag.writable {
        return Cause::Forbidden
            .refuse(format!("Tag {} is read-only.", quoted(path)), "Write to its setpoint instead.");
    }
    let value = match (&tag.value, value) {
        (Reading::Float(_), Reading::Integer(number)) => Reading::Float(number as f64),
        (old, new) if old.data_type() == new.data_type() => new,
        (old, new) => {
            let message = format!("`value` is of type {}.", new.data_type());
            return Cause::InvalidArguments.refuse(message, format!("Send one of type {}.", old.data_type()));
        }
    };
    Ok(Written { previous: std::mem::replace(&mut tag.value, value) })
}
