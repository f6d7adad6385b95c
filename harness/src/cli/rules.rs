//! `gatevet rules`.

use std::path::PathBuf;
use std::sync::Arc;

use super::Error;
use super::terminal::style::{BOLD, DIM};
use super::terminal::{print, printable};
use crate::rule::{Catalog, Rule};
use crate::target::Globs;

#[derive(clap::Args)]
pub struct Args {
    /// A rule to explain, or a profile or glob of rules to list
    id: Option<String>,
    /// A file or folder of your own rules. Repeatable
    #[arg(long, value_name = "PATH")]
    spec: Vec<PathBuf>,
    /// Print the rule reference, as Markdown
    #[arg(long, conflicts_with = "id")]
    markdown: bool,
}

pub fn run(args: Args) -> Result<u8, Error> {
    let catalog = Catalog::load(&args.spec)?;
    let mut rules = catalog.rules()?;
    if let Some(id) = &args.id {
        let glob = catalog.profile(id).map_or(id.clone(), |profile| format!("{}.*", profile.name));
        let glob = Globs::new([glob]).map_err(Error::usage)?;
        catalog.ensure_matched(&glob, &rules)?;
        rules.retain(|rule| rule.is_named_by(&glob));
    }
    if args.id.is_some_and(|id| rules.iter().all(|rule| rule.id().starts_with(&id)) && id.contains('.')) {
        rules.iter().for_each(|rule| explain(rule));
        return Ok(0);
    }
    if args.markdown {
        print(
            "# Rules\n\nThis page is the output of `gatevet rules --markdown`. `gatevet rules ID` explains one rule.",
        );
    }
    for group in rules.chunk_by(|a, b| a.profile() == b.profile()) {
        let profile = catalog.profile(group[0].profile())?;
        if args.markdown {
            tabulate(&profile.name, &profile.about, group)
        } else {
            list(&profile.name, &profile.about, group)
        }
    }
    Ok(0)
}

fn list(profile: &str, about: &str, rules: &[Arc<Rule>]) {
    print(format_args!("{BOLD}{profile}{BOLD:#}  {DIM}{}{DIM:#}", printable(about)));
    let width = rules.iter().map(|rule| rule.id().len()).max().unwrap_or(0);
    for rule in rules {
        print(format_args!(
            "  {:width$}  {DIM}{:6}{DIM:#}  {}",
            rule.id(),
            rule.level.to_string(),
            printable(rule.title.trim())
        ));
    }
    print("");
}

fn tabulate(profile: &str, about: &str, rules: &[Arc<Rule>]) {
    let cell = |text: &str| printable(text.trim()).replace('|', "\\|").replace('<', "\\<");
    print(format_args!("\n## {profile}\n\n{}.\n\n| rule | level | what must hold |\n|---|---|---|", cell(about)));
    for rule in rules {
        print(format_args!("| `{}` | {} | {} |", rule.id(), rule.level, cell(&rule.title)));
    }
}

fn explain(rule: &Rule) {
    print(format_args!("{BOLD}{}{BOLD:#} ({})\n{}\n", rule.id(), rule.level, printable(rule.title.trim())));
    let needs = &rule.needs;
    let rows = [
        ("why", rule.why.clone()),
        ("fix", rule.fix.clone()),
        ("source", rule.source.clone().unwrap_or_default()),
        ("revisions", needs.revisions.iter().map(|it| it.as_str()).collect::<Vec<_>>().join(", ")),
        ("transports", needs.transports.iter().map(|it| it.as_str()).collect::<Vec<_>>().join(", ")),
        ("capabilities", needs.capabilities.join(", ")),
        ("fixtures", needs.fixtures.join(", ")),
        ("identities", needs.identities.join(", ")),
        ("file", format!("{}:{}", rule.file, rule.id.line)),
    ];
    for (label, text) in rows.iter().filter(|(_, text)| !text.is_empty()) {
        print(format_args!("{DIM}{label:>12}{DIM:#}  {}", printable(text.trim())));
    }
    print("");
}
