//! The upstreams' tools, and search over them.

mod index;
mod words;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::{Map, Value, json};

use self::index::Index;
use super::config::SEPARATOR;
use super::failure::abridge;

const SUMMARY_CHARACTERS: usize = 120;
const INDEXED_CHARACTERS: usize = 4096;
/// A word of the name counts as this many of the description.
const NAME_WEIGHT: usize = 3;

/// One upstream's tools, by name.
pub(super) type Listing = IndexMap<String, Arc<Tool>>;

pub(super) struct Tool {
    pub id: String,
    pub server: String,
    pub name: String,
    definition: Map<String, Value>,
}

impl Tool {
    /// None for a definition with no name, which nobody could call.
    pub(super) fn new(server: &str, definition: Value) -> Option<Self> {
        let Value::Object(definition) = definition else { return None };
        let name = definition.get("name")?.as_str()?.to_owned();
        Some(Self { id: format!("{server}{SEPARATOR}{name}"), server: server.into(), name, definition })
    }

    /// The whole definition, as the upstream gave it.
    pub(super) fn described(&self) -> Map<String, Value> {
        let mut described = self.definition.clone();
        described.extend([("id".into(), json!(self.id)), ("server".into(), json!(self.server))]);
        described
    }

    /// What a search shows of it.
    pub(super) fn hit(&self, score: f32, is_connected: bool) -> Value {
        let properties = self.definition.get("inputSchema").and_then(|schema| schema["properties"].as_object());
        json!({
            "id": self.id,
            "name": self.name,
            "displayName": display_name(&self.name),
            "server": self.server,
            "connected": is_connected,
            "description": abridge(self.text("description"), SUMMARY_CHARACTERS),
            "fieldNames": properties.into_iter().flat_map(Map::keys).collect::<Vec<_>>(),
            "score": (f64::from(score) * 100.0).round() / 100.0,
        })
    }

    fn text(&self, key: &str) -> &str {
        self.definition.get(key).and_then(Value::as_str).unwrap_or_default()
    }

    fn document(&self) -> String {
        let name = format!("{} ", self.name).repeat(NAME_WEIGHT);
        let document = format!("{name}{} {} {}", self.server, self.text("title"), self.text("description"));
        abridge(&document, INDEXED_CHARACTERS)
    }
}

/// `rpc_error` becomes `rpcError`, and `page_5` stays.
fn display_name(name: &str) -> String {
    let mut shown = String::new();
    for letter in name.chars() {
        let is_hump = letter.is_ascii_lowercase() && shown.ends_with('_');
        shown.truncate(shown.len() - usize::from(is_hump));
        shown.push(if is_hump { letter.to_ascii_uppercase() } else { letter });
    }
    shown
}

#[derive(Default)]
pub(super) struct Catalog {
    listings: Vec<Arc<Listing>>,
    tools: Vec<Arc<Tool>>,
    /// Where each server's tools are.
    servers: HashMap<String, Range<usize>>,
    /// The tools by the words of their name, and of their id.
    named: HashMap<Vec<String>, Vec<usize>>,
    index: Index,
}

/// Some of the tools that match a query, best first.
pub(super) struct Found<'a> {
    pub hits: Vec<(&'a Tool, f32)>,
    pub total: usize,
}

impl Catalog {
    pub(super) fn new(listings: Vec<Arc<Listing>>) -> Self {
        let tools: Vec<_> = listings.iter().flat_map(|listing| listing.values().cloned()).collect();
        let (mut servers, mut named) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
        for (number, tool) in tools.iter().enumerate() {
            servers.entry(tool.server.clone()).or_insert(number..number).end += 1;
            [&tool.name, &tool.id]
                .into_iter()
                .for_each(|name| named.entry(words::words(name)).or_default().push(number));
        }
        let index = Index::new(&tools.iter().map(|tool| tool.document()).collect::<Vec<_>>());
        Self { listings, tools, servers, named, index }
    }

    pub(super) fn is_of(&self, listings: &[Arc<Listing>]) -> bool {
        self.listings.iter().map(Arc::as_ptr).eq(listings.iter().map(Arc::as_ptr))
    }

    /// The matches at these ranks. An empty query matches every tool, in the order of loading.
    pub(super) fn search(&self, query: &str, server: Option<&str>, ranks: Range<usize>) -> Found<'_> {
        let among = server.map_or(0..self.tools.len(), |server| self.servers.get(server).cloned().unwrap_or(0..0));
        let query = query.trim();
        let scores = self.scores(query);
        let mut matches: Vec<usize> = among.filter(|tool| query.is_empty() || scores[*tool] > 0.0).collect();
        let total = matches.len();
        let best_first = |a: &usize, b: &usize| scores[*b].total_cmp(&scores[*a]).then(a.cmp(b));
        if ranks.end < total {
            matches.select_nth_unstable_by(ranks.end, best_first);
            matches.truncate(ranks.end);
        }
        matches.sort_unstable_by(best_first);
        let hits = matches.into_iter().skip(ranks.start).map(|tool| (&*self.tools[tool], scores[tool])).collect();
        Found { hits, total }
    }

    /// BM25 alone can rank `read` below `read_file`, so a tool that the query names is lifted above all others.
    fn scores(&self, query: &str) -> Vec<f32> {
        let mut scores = self.index.scores(query);
        if let Some(named) = self.named.get(&words::words(query)).filter(|_| !query.is_empty()) {
            let lift = scores.iter().copied().fold(1.0, f32::max);
            for &number in named {
                let is_spelled_alike = self.tools[number].name == query || self.tools[number].id == query;
                scores[number] += if is_spelled_alike { 2.0 * lift } else { lift };
            }
        }
        scores
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn catalog(servers: &[(&str, &[(&str, &str)])]) -> Catalog {
        let listing = |(server, tools): &(&str, &[(&str, &str)])| {
            let tool = |(name, about): &(&str, &str)| Tool::new(server, json!({"name": name, "description": about}));
            Arc::new(tools.iter().filter_map(tool).map(|tool| (tool.name.clone(), Arc::new(tool))).collect())
        };
        Catalog::new(servers.iter().map(listing).collect())
    }

    fn ids(catalog: &Catalog, query: &str, server: Option<&str>) -> Vec<String> {
        catalog.search(query, server, 0..10).hits.iter().map(|(tool, _)| tool.id.clone()).collect()
    }

    #[test]
    fn the_named_tool_comes_first_however_wordy_it_is() {
        let wordy = "Gives the contents of one thing, with a great many words that have no bearing on it at all";
        let tools = [("read_read", "Read, read and read"), ("Read", ""), ("read", wordy), ("???", "")];
        let catalog = catalog(&[("a", &tools), ("b", &[("read", "")])]);
        assert_eq!(ids(&catalog, "read", Some("a")), ["a::read", "a::Read", "a::read_read"]);
        assert_eq!(ids(&catalog, "b::read", None)[0], "b::read");
        assert_eq!(ids(&catalog, "???", None), ["a::???"]);
    }

    #[test]
    fn prefixes_and_every_kind_of_typo_match() {
        let catalog = catalog(&[("db", &[("runQuery", "Größe of a table"), ("list_files", "Shows a folder")])]);
        for typed in ["query", "QUERY", "que", "quer", "uery", "qeury", "qxery", "queery", "größe", "grüße"] {
            assert_eq!(ids(&catalog, typed, None), ["db::runQuery"], "{typed}");
        }
        for typed in ["qxxry", "q", "zebra"] {
            assert!(ids(&catalog, typed, None).is_empty(), "{typed}");
        }
    }

    #[test]
    fn a_rare_word_outweighs_a_common_one_and_a_name_a_description() {
        let common = ["one", "two", "four", "five"].map(|name| (name, "get a thing"));
        let tools = [&common[..], &[("three", "fetch a zebra"), ("zebra_pen", "a b c")]].concat();
        assert_eq!(ids(&catalog(&[("s", &tools)]), "get zebra", None)[..2], ["s::zebra_pen", "s::three"]);
    }

    #[test]
    fn display_names_join_only_lower_case_words() {
        let shown = ["rpc_error", "filler_tool_5", "a__b", "é_É"].map(display_name);
        assert_eq!(shown, ["rpcError", "fillerTool_5", "a_B", "é_É"]);
    }
}
