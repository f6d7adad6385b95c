//! Which resources refer to which.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::{Effect, OneProject, Spec, tool};
use crate::scada::faults::Mistake;
use crate::scada::plant::{Kind, Resource};
use crate::scada::refusal::Refusal;
use crate::scada::transaction::Transaction;

pub(super) fn tools() -> Vec<Spec> {
    let about = "Returns the views, queries and tags that each view of a project refers to, and says which resources it parsed and which it skipped. Use it before you delete or rename something.";
    vec![tool("project_dependencies", Effect::Reads, about, dependencies)]
}

#[derive(Default, Serialize, JsonSchema)]
struct Graph {
    edges: Vec<Edge>,
    parsed: Vec<String>,
    skipped: Vec<Skipped>,
}

#[derive(Serialize, JsonSchema)]
struct Edge {
    from: String,
    /// A resource's directory, or a tag path.
    to: String,
}

#[derive(Serialize, JsonSchema)]
struct Skipped {
    resource: String,
    reason: String,
}

fn dependencies(tx: &mut Transaction, OneProject { project }: OneProject) -> Result<Graph, Refusal> {
    tx.project(&project)?;
    tx.check_ancestor_scope(&project)?;
    let mut graph = Graph::default();
    for (directory, (_, resource)) in tx.plant.projects.merged(&project) {
        let kind = Kind::of(directory).map(|(kind, _)| kind);
        match references(kind, resource) {
            Ok(targets) => {
                graph.edges.extend(targets.into_iter().map(|to| Edge { from: directory.into(), to }));
                graph.parsed.push(directory.into());
            }
            Err(_) if kind == Some(Kind::View) && tx.makes(Mistake::GraphForgetsBrokenViews) => {}
            Err(reason) => graph.skipped.push(Skipped { resource: directory.into(), reason }),
        }
    }
    Ok(graph)
}

fn references(kind: Option<Kind>, resource: &Resource) -> Result<BTreeSet<String>, String> {
    if kind != Some(Kind::View) {
        return Err("only views are parsed".into());
    }
    let view: Value = serde_json::from_str(&resource.text(Kind::View)).map_err(|error| format!("not JSON: {error}"))?;
    let (mut found, mut pending) = (BTreeSet::new(), vec![&view]);
    while let Some(node) = pending.pop() {
        let text = |pointer| node.pointer(pointer).and_then(Value::as_str);
        found.extend(match node["type"].as_str() {
            Some("ia.display.view") => text("/props/path").map(|path| Kind::View.directory(path)),
            Some("query") => text("/config/queryPath").map(|path| Kind::Query.directory(path)),
            Some("tag") => text("/config/tagPath").map(Into::into),
            _ => None,
        });
        pending.extend(
            node.as_array()
                .into_iter()
                .flatten()
                .chain(node.as_object().into_iter().flat_map(|members| members.values())),
        );
    }
    Ok(found)
}
