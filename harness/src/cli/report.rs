//! `gatevet report`.

use std::path::{Path, PathBuf};

use gatevet_reports::{Command, Destination, Format, Part, Report, SideBySide, counted};

use super::Error;
use super::options::Reporting;
use super::terminal::{self, print};

#[derive(clap::Args)]
pub struct Args {
    /// JSON reports: one to convert, every shard of a run, or several runs against one target
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Set the reports side by side, as .html or .md, and do not merge them
    #[arg(long, conflicts_with = "write_baseline")]
    side_by_side: bool,
    #[command(flatten)]
    reporting: Reporting,
}

pub fn run(args: Args) -> Result<u8, Error> {
    let outputs = args.reporting.open()?;
    // Each is judged before the merge, while it still says which command made it.
    let read = |path: &PathBuf| {
        let mut report = Report::read(path)?;
        outputs.judge(&mut report);
        Ok(Part { name: path.display().to_string(), report })
    };
    let parts: Vec<_> = args.files.iter().map(read).collect::<Result<_, Error>>()?;
    if args.side_by_side {
        return side_by_side(parts, &outputs.destinations);
    }
    let report = gatevet_reports::merge(parts)?;
    if args.reporting.write_baseline.is_some() && report.command == Command::Merged {
        return Err(Error::usage("--write-baseline takes the reports of one command at a time"));
    }
    let targets: indexmap::IndexSet<_> = report.servers.iter().map(|server| server.target.as_str()).collect();
    let of = if targets.is_empty() { "no server".into() } else { Vec::from_iter(targets).join(", ") };
    terminal::heading("Reading", &format!("{} of {of}", counted(args.files.len(), "report")), None);
    terminal::results(&report);
    outputs.write(&report)?;
    Ok(report.exit_code())
}

/// A comparison is no gate, so it exits with 0 whatever the verdicts.
fn side_by_side(mut parts: Vec<Part>, destinations: &[Destination]) -> Result<u8, Error> {
    let stem = |part: &Part| Path::new(&part.name).file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let stems: indexmap::IndexSet<_> = parts.iter().map(stem).collect();
    if stems.len() == parts.len() {
        parts.iter_mut().zip(stems).for_each(|(part, stem)| part.name = stem);
    }
    let table = SideBySide::new(&parts);
    if destinations.is_empty() {
        print(Format::Markdown.render_side_by_side(&table).map_err(Error::usage)?.trim_end());
    }
    destinations.iter().try_for_each(|destination| destination.write_side_by_side(&table))?;
    Ok(0)
}
