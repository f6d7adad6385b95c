//! The historian, whose paths are not tag paths.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::tags::Quality;
use super::{Effect, Spec, number, tool};
use crate::scada::faults::Mistake;
use crate::scada::plant::{Reading, split_provider};
use crate::scada::refusal::{Cause, Refusal, quoted};
use crate::scada::transaction::Transaction;

const HISTORIAN: &str = "Historian";
const SAMPLE_MILLISECONDS: i64 = 60_000;

pub(super) fn tools() -> Vec<Spec> {
    vec![
        tool(
            "tag_history",
            Effect::Reads,
            "Returns the latest stored samples of each tag, oldest first. Use it for trends. It takes historian paths from `history_browse`, and no tag paths.",
            history,
        ),
        tool(
            "history_browse",
            Effect::Reads,
            "Returns what the historian holds directly below one path. Use it to find paths for `tag_history`.",
            browse,
        ),
    ]
}

/// The tag path that a historian path stands for, in the driver form or the newer one. Empty for the historian itself.
fn tag_path(path: &str) -> Result<String, Refusal> {
    let component = |key: &str| path.split(":/").find_map(|part| part.strip_prefix(key)?.strip_prefix(':'));
    let Some(historian) = component("histprov").filter(|name| !name.is_empty()) else {
        let message = format!("{} has no histprov, so it is no historian path.", quoted(path));
        return Cause::InvalidArguments.refuse(message, "Use `history_browse` to find the tag's historian path.");
    };
    if !historian.eq_ignore_ascii_case(HISTORIAN) {
        return Cause::NotFound.refuse(
            format!("There is no historian {}.", quoted(historian)),
            "Use `history_browse` to see what there is.",
        );
    }
    let provider = component("prov").or_else(|| Some(component("drv")?.rsplit_once(':')?.1));
    Ok(provider.map(|provider| format!("[{provider}]{}", component("tag").unwrap_or_default())).unwrap_or_default())
}

fn historian_path(gateway: &str, tag_path: &str) -> String {
    let (provider, tag) = split_provider(tag_path).unwrap_or_default();
    let driver = format!("histprov:{HISTORIAN}:/drv:{}:{provider}", gateway.to_lowercase());
    if tag.is_empty() { driver } else { format!("{driver}:/tag:{tag}") }
}

#[derive(Deserialize, JsonSchema)]
struct Query {
    /// Historian paths, each like histprov:Historian:/drv:riverside:default:/tag:Line1/Filler/Speed.
    #[schemars(length(min = 1, max = 100), inner(length(max = 500)))]
    paths: Vec<String>,
    /// The most samples for each path.
    #[serde(default = "number::<100>")]
    #[schemars(range(min = 1, max = 1000))]
    limit: usize,
}

#[derive(Serialize, JsonSchema)]
struct History {
    series: Vec<Series>,
}

#[derive(Serialize, JsonSchema)]
struct Series {
    path: String,
    quality: Quality,
    samples: Vec<Sample>,
    /// Whether there are older samples.
    truncated: bool,
}

#[derive(Serialize, JsonSchema)]
struct Sample {
    /// Milliseconds since 1970.
    timestamp: i64,
    value: Reading,
}

fn history(tx: &mut Transaction, Query { paths, limit }: Query) -> Result<History, Refusal> {
    let count = paths.len();
    let series = paths.into_iter().enumerate().map(|(index, path)| {
        let unchecked = (index > 0 && tx.makes(Mistake::HistoryChecksFirstPathOnly))
            || (index > 1 && index + 1 == count && tx.makes(Mistake::HistorySkipsLastPath));
        let tag = tag_path(&path).or_else(|refusal| if unchecked { Ok(String::new()) } else { Err(refusal) })?;
        tx.check_tag_scope(&tag)?;
        let stored = tx.plant.tags.get(&tag).map_or(&[][..], |tag| &tag.history);
        let newest_first = stored.iter().rev().zip(0..).take(limit);
        let sample = |(value, age): (&Reading, i64)| Sample {
            timestamp: tx.gateway.started - age * SAMPLE_MILLISECONDS,
            value: value.clone(),
        };
        let mut samples: Vec<_> = newest_first.map(sample).collect();
        samples.reverse();
        let quality = if stored.is_empty() { Quality::NotFound } else { Quality::Good };
        Ok(Series { path, quality, samples, truncated: stored.len() > limit })
    });
    Ok(History { series: series.collect::<Result<_, _>>()? })
}

#[derive(Deserialize, JsonSchema)]
struct Browse {
    /// A historian path that has children. Leave it out for the top.
    #[schemars(length(max = 500))]
    path: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Nodes {
    nodes: Vec<Node>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Node {
    path: String,
    has_children: bool,
}

fn browse(tx: &mut Transaction, Browse { path }: Browse) -> Result<Nodes, Refusal> {
    let folder = path.as_deref().map(tag_path).transpose()?.unwrap_or_default();
    tx.check_tag_scope(&folder)?;
    let children = tx.plant.tags.children(&folder, |tag| !tag.history.is_empty());
    let nodes = children.into_iter().map(|(path, tag)| {
        let is_raw = tx.makes(Mistake::BrowseGivesTagPaths) && tag.is_some() && path.matches('/').count() > 2;
        let path = if is_raw { path.into() } else { historian_path(&tx.setup.config.name, path) };
        Node { path, has_children: tag.is_none() }
    });
    Ok(Nodes { nodes: nodes.collect() })
}
