//! Whether a tool's description helps a model to choose it.

use std::collections::HashMap;

use super::definition::Tool;
use super::rubric::{Criterion, Flaw};
use super::words::{self, excerpt, is_in};

/// Up to this many words, one that is not in the name is too little.
const PHRASE_WORDS: usize = 6;

/// A description of fewer words is a label, unless it has one of [`GUIDING`].
const LABEL_WORDS: usize = 10;

/// Words with which a description turns from what a tool does to when to use it, or what comes back.
const GUIDING: &str = "use useful when if before after first instead unless return returns gives yields reports";

const WHAT_TO_WRITE: &str = "Say what it does, when to choose it over the other tools, and what it returns.";

/// The names of the tools that have each description.
pub(super) struct Descriptions<'a>(HashMap<&'a str, Vec<&'a str>>);

impl<'a> Descriptions<'a> {
    pub fn of(tools: &[Tool<'a>]) -> Self {
        let mut owners = HashMap::<_, Vec<_>>::new();
        for tool in tools {
            owners.entry(tool.description).or_default().push(tool.name);
        }
        owners.values_mut().for_each(Vec::dedup);
        Self(owners)
    }

    pub fn flaws(&self, tool: &Tool) -> Vec<Flaw> {
        Vec::from_iter(self.worst_flaw(tool))
    }

    fn worst_flaw(&self, tool: &Tool) -> Option<Flaw> {
        let text = tool.description;
        let said = words::split(text);
        let flaw = |criterion: Criterion, problem: &str| {
            Some(criterion.flaw(format!("the description \"{}\" {problem}", excerpt(text)), WHAT_TO_WRITE))
        };
        if text.is_empty() {
            return Some(Criterion::NO_DESCRIPTION.flaw("there is no description", WHAT_TO_WRITE));
        }
        if let Some(twin) = self.0.get(text).and_then(|owners| owners.iter().find(|name| **name != tool.name)) {
            return flaw(Criterion::SHARED_DESCRIPTION, &format!("is also that of `{}`", excerpt(twin)));
        }
        let news = words::meaning(text).difference(&words::meaning(tool.name)).count();
        if news == 0 || news == 1 && said.len() <= PHRASE_WORDS {
            return flaw(Criterion::REPEATS_NAME, "says little more than the name");
        }
        if said.len() < LABEL_WORDS && !said.iter().any(|word| is_in(GUIDING, word)) {
            let problem = format!("has {} words, too few to say when and how to use the tool", said.len());
            return flaw(Criterion::NO_GUIDANCE, &problem);
        }
        None
    }
}
