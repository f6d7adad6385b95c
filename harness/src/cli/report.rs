//! `gatevet report`.

use std::path::{Path, PathBuf};

use gatevet_reports::{Baseline, Command, Destination, FailOn, Format, Part, Report, SideBySide};

use super::Error;
use super::terminal::{print, printable};

#[derive(clap::Args)]
pub struct Args {
    /// JSON reports: one to convert, every shard of a run, or several runs against one target
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Write the result here; the extension picks .json, .xml (JUnit), .sarif, .md or .html. Repeatable
    #[arg(long = "report", value_name = "FILE")]
    reports: Vec<PathBuf>,
    /// Set the reports side by side, as .html or .md, and do not merge them
    #[arg(long, conflicts_with = "write_baseline")]
    side_by_side: bool,
    /// What fails the run [default: as in the reports]
    #[arg(long, value_name = "WHAT", value_parser = ["must", "should", "untested"])]
    fail_on: Option<String>,
    /// Report the failures that this file lists as known
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Write the failures to this file, as a baseline
    #[arg(long, value_name = "FILE")]
    write_baseline: Option<PathBuf>,
}

pub async fn run(args: Args) -> Result<u8, Error> {
    let destinations: Vec<_> =
        args.reports.iter().map(|path| Destination::new(path)).collect::<Result<_, _>>().map_err(Error::usage)?;
    let parts = read_parts(&args).map_err(Error::usage)?;
    if args.side_by_side {
        return side_by_side(parts, &destinations);
    }
    let report = gatevet_reports::merge(parts).map_err(Error::usage)?;
    if let Some(path) = &args.write_baseline {
        if report.command == Command::Merged {
            return Err(Error::usage("--write-baseline takes the reports of one command at a time"));
        }
        Baseline::write(&report, path).map_err(Error::usage)?;
    }
    destinations.iter().try_for_each(|destination| destination.write(&report)).map_err(Error::usage)?;
    report.gaps().iter().for_each(|gap| print(printable(gap)));
    print(report.verdict);
    Ok(report.exit_code())
}

fn read_parts(args: &Args) -> Result<Vec<Part>, gatevet_reports::Error> {
    let baseline = args.baseline.as_deref().map(Baseline::read).transpose()?;
    let fail_on: Option<FailOn> = args.fail_on.clone().and_then(|word| serde_json::from_value(word.into()).ok());
    let read = |path: &PathBuf| {
        let mut report = Report::read(path)?;
        report.fail_on = fail_on.unwrap_or(report.fail_on);
        match &baseline {
            Some(baseline) => baseline.apply(&mut report),
            None => report.conclude(),
        }
        Ok(Part { name: path.display().to_string(), report })
    };
    args.files.iter().map(read).collect()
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
    destinations.iter().try_for_each(|destination| destination.write_side_by_side(&table)).map_err(Error::usage)?;
    Ok(0)
}
