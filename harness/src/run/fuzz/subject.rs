//! The tools that get generated arguments.

use std::sync::Arc;

use heck::ToSnakeCase;
use indexmap::IndexMap;
use serde_json::Value;

use super::sequence::Step;
use crate::client::Origin;
use crate::generate::Generator;
use crate::run::ledger::Finding;
use crate::run::session::Session;
use crate::run::variables::Tool;
use crate::run::verdict::Verdict;

const MOST_SEEDS: usize = 6;
/// Words in the name of an argument that says how long to take.
const DURATION_WORDS: [&str; 11] =
    ["duration", "delay", "sleep", "wait", "timeout", "seconds", "secs", "minutes", "ms", "millis", "milliseconds"];

pub struct Subject {
    pub name: Arc<str>,
    pub generator: Generator,
    /// Arguments that it is likely to accept, the likeliest first. Never empty.
    pub seeds: Vec<Value>,
    pub writes: bool,
    /// It may rightly run as long as it is asked to.
    pub takes_duration: bool,
}

pub type Subjects = IndexMap<Arc<str>, Subject>;

impl Subject {
    /// The error says why the tool gets no generated call.
    fn new(session: &Session, tool: &Tool) -> Result<Self, String> {
        let cleared = session.client.guard.clear_call(&tool.name, None, Origin::Generated).map_err(|held| held.0)?;
        session.spared(&tool.name).map_or(Ok(()), Err)?;
        let schema = &tool.definition["inputSchema"];
        let generator = Generator::for_arguments(schema)
            .map_err(|error| format!("no call can be made from its schema: {error}"))?;
        let mut seeds = session.seeds(tool, &generator);
        seeds.truncate(MOST_SEEDS);
        seeds.extend(seeds.is_empty().then(|| generator.minimal()));
        let is_duration = |name: &String| name.to_snake_case().split('_').any(|word| DURATION_WORDS.contains(&word));
        let takes_duration = schema["properties"].as_object().is_some_and(|all| all.keys().any(is_duration));
        Ok(Self { name: tool.name.as_str().into(), generator, seeds, writes: cleared.writes, takes_duration })
    }

    pub fn step(&self, args: Value) -> Step {
        Step::new(&self.name, args)
    }
}

/// The chosen tools that are `wanted` and may be called, those that only read first. The others are recorded as untested.
pub fn gather(session: &Session, wanted: impl Fn(&str) -> bool) -> Subjects {
    let mut subjects = Subjects::new();
    for tool in session.tools.values().filter(|it| it.is_served && session.is_chosen(&it.name) && wanted(&it.name)) {
        match Subject::new(session, tool) {
            Ok(subject) => drop(subjects.insert(Arc::clone(&subject.name), subject)),
            Err(why) => excuse(session, &tool.name, &why),
        }
    }
    subjects.sort_by_key(|_, subject| subject.writes);
    subjects
}

/// Says why the rules about a tool's calls are untested. A rule that was exercised after all keeps its result.
pub fn excuse(session: &Session, tool: &str, why: &str) {
    for rule in session.oracles.about_calls_to(session.client.guard.bindings.logical(tool)) {
        session.record(Finding::new(rule, tool, Verdict::Untested(why.to_owned())));
    }
}
