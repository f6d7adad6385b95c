//! Which rules and tools, with which seed.

use std::path::PathBuf;

use gatevet_reports::Shard;

use crate::cli::Error;
use crate::rule::{Catalog, Selection};
use crate::target::{Globs, Target};

#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Choosing")]
pub struct Choice {
    /// A profile, beside `protocol` and `tools`. Repeatable
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub profile: Vec<String>,
    /// A file or folder of your own rules. Repeatable
    #[arg(long, value_name = "PATH")]
    pub spec: Vec<PathBuf>,
    /// Only the rules with these ids. Repeatable
    #[arg(long, value_name = "GLOB")]
    pub rule: Vec<String>,
    /// Only these tools. Repeatable
    #[arg(long, value_name = "GLOB")]
    pub tool: Vec<String>,
    /// Fixes the drawn values [default: random; 0 with --shard]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Do part I of N. `gatevet report` merges the parts
    #[arg(long, value_name = "I/N", value_parser = shard)]
    pub shard: Option<Shard>,
}

fn shard(text: &str) -> Result<Shard, &'static str> {
    let parts = text.split_once('/').and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
    let shard = parts.map(|(index, count)| Shard { index, count });
    shard.filter(|shard| (1..=shard.count).contains(&shard.index)).ok_or("give I/N, with I from 1 to N")
}

/// The rules for one target.
pub struct Chosen {
    pub catalog: Catalog,
    pub selection: Selection,
    /// The profiles of which some rule must run.
    pub requested: Vec<String>,
}

impl Choice {
    /// Shards must agree on the seed without being told.
    pub fn seed(&self) -> u64 {
        self.seed.unwrap_or_else(|| if self.shard.is_some() { 0 } else { rand::random::<u32>().into() })
    }

    pub fn rules(&self) -> Result<Globs, Error> {
        Globs::new(self.rule.clone()).map_err(Error::usage)
    }

    pub fn tools(&self) -> Result<Globs, Error> {
        Globs::new(self.tool.clone()).map_err(Error::usage)
    }

    pub fn choose(&self, target: &Target) -> Result<Chosen, Error> {
        let catalog = Catalog::load(&[&target.specs[..], &self.spec].concat())?;
        let mut named = catalog.named(&self.profile, target)?;
        let selection = catalog.select(&catalog.active(named.iter().map(String::as_str))?, &self.rules()?)?;
        // A filter is a way to leave out the file's profiles.
        named.truncate(if self.rule.is_empty() && self.tool.is_empty() { named.len() } else { self.profile.len() });
        named.sort();
        named.dedup();
        Ok(Chosen { catalog, selection, requested: named })
    }

    /// The options that a replay needs in order to have the same rules.
    pub fn source_words(&self) -> Vec<String> {
        let specs = self.spec.iter().map(|path| ("--spec", path.display().to_string()));
        let profiles = self.profile.iter().map(|name| ("--profile", name.clone()));
        profiles.chain(specs).flat_map(|(option, value)| [option.to_owned(), value]).collect()
    }

    /// The options that shards of one run have in common.
    pub fn selection_words(&self) -> Vec<String> {
        let filters = [("--profile", &self.profile), ("--rule", &self.rule), ("--tool", &self.tool)];
        let words = filters.into_iter().flat_map(|(option, all)| all.iter().map(move |it| format!("{option} {it}")));
        words.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }
}
