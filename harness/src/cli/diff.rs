//! `gatevet diff`.

use std::path::{Path, PathBuf};

use gatevet_reports::Report;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::Error;
use super::terminal::style::{BOLD, GREEN, RED, YELLOW};
use super::terminal::{print, printable};
use crate::diff::{self, Change, Impact};
use crate::files;

#[derive(clap::Args)]
pub struct Args {
    /// The earlier JSON report or tools/list reply
    old: PathBuf,
    /// The later one
    new: PathBuf,
    /// Print the changes as JSON
    #[arg(long)]
    json: bool,
}

/// One side of the comparison.
struct Side {
    /// None if the run ended before it could list them.
    tools: Option<Vec<Value>>,
    report: Option<Report>,
}

pub fn run(args: Args) -> Result<u8, Error> {
    let (old, new) = (Side::read(&args.old)?, Side::read(&args.new)?);
    let mut changes = Vec::new();
    if let Some((old, new)) = old.tools.as_ref().zip(new.tools.as_ref()) {
        changes.extend(diff::tools(old, new));
    }
    if let Some((old, new)) = old.report.as_ref().zip(new.report.as_ref()) {
        changes.extend(diff::results(old, new));
    }
    changes.sort_by(|a, b| (a.impact, &a.subject).cmp(&(b.impact, &b.subject)));
    let gaps = [old.gaps(&args.old), new.gaps(&args.new)].concat();

    if args.json {
        print(format!("{:#}", json!({"format": 1, "complete": gaps.is_empty(), "changes": changes})));
    } else {
        print(printable(&format!("Comparing {} with {}", args.old.display(), args.new.display())));
        changes.chunk_by(|a, b| a.impact == b.impact).for_each(print_group);
        print(format!("\n{}", totals(&changes)));
        gaps.iter().for_each(|gap| print(printable(gap)));
    }
    let breaks = changes.iter().any(|change| change.impact == Impact::Breaking);
    Ok(if breaks {
        1
    } else if gaps.is_empty() {
        0
    } else {
        3
    })
}

impl Side {
    fn read(path: &Path) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Keys {
            format: Option<IgnoredAny>,
            tools: Option<IgnoredAny>,
        }
        let is_report = files::read_text(path)?.trim_start().starts_with('{')
            && files::read_json::<Keys>(path).is_ok_and(|keys| keys.format.is_some() && keys.tools.is_none());
        if !is_report {
            let tools = files::read_tools(path)?;
            return match tools.iter().position(|tool| !tool["name"].is_string()) {
                Some(index) => Err(Error::Usage(format!("{}: tool {} has no name", path.display(), index + 1))),
                None => Ok(Self { tools: Some(tools), report: None }),
            };
        }
        let report = Report::read(path)?;
        if let Some(shard) = report.shard.filter(|shard| shard.count > 1) {
            let advice = "merge the set with `gatevet report` first";
            return Err(Error::Usage(format!("{} is only shard {shard}: {advice}", path.display())));
        }
        let tools = Some(diff::listed_tools(&report)).filter(|tools| !tools.is_empty() || report.cut_short.is_none());
        Ok(Self { tools, report: Some(report) })
    }

    fn gaps(&self, path: &Path) -> Vec<String> {
        let gaps = self.report.iter().flat_map(Report::gaps);
        gaps.map(|gap| format!("{} is incomplete, so changes may be missing: {gap}", path.display())).collect()
    }
}

fn print_group(changes: &[Change]) {
    let (heading, style) = match changes[0].impact {
        Impact::Breaking => ("Breaking", RED),
        Impact::Review => ("To review", YELLOW),
        Impact::Safe => ("Safe", GREEN),
    };
    print(format!("\n{style}{heading}{style:#}"));
    for change in changes {
        print(format!("  {BOLD}{}{BOLD:#}  {}", printable(&change.subject), printable(&change.message)));
        for (label, witness) in [("was taken, is refused", &change.arguments), ("may now be returned", &change.result)]
        {
            if let Some(witness) = witness {
                print(format!("      {label}: {}", printable(&witness.to_string())));
            }
        }
    }
}

fn totals(changes: &[Change]) -> String {
    if changes.is_empty() {
        return "No changes.".into();
    }
    let count = |impact| changes.iter().filter(|change| change.impact == impact).count();
    format!("{} breaking, {} to review, {} safe", count(Impact::Breaking), count(Impact::Review), count(Impact::Safe))
}
