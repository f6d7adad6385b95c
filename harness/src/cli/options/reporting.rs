//! What fails a run, and where its results go.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use gatevet_reports::{Baseline, Destination, FailOn, Report, counted, printable};

use crate::cli::Error;

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Reporting")]
pub struct Reporting {
    /// Write a report; the extension picks .json, .xml (JUnit), .sarif, .md or .html. Repeatable
    #[arg(long = "report", value_name = "FILE")]
    pub reports: Vec<PathBuf>,
    /// What fails the run [default: must]
    #[arg(long, value_name = "WHAT", ignore_case = true, value_parser = fail_on())]
    pub fail_on: Option<FailOn>,
    /// Report the failures that this file lists as known
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Write the failures to this file, as a baseline
    #[arg(long, value_name = "FILE")]
    pub write_baseline: Option<PathBuf>,
}

fn fail_on() -> impl TypedValueParser<Value = FailOn> {
    PossibleValuesParser::new(["must", "should", "untested"])
        .try_map(|word| serde_json::from_value(word.to_lowercase().into()))
}

/// The options with their files opened, so that a wrong one is refused before the run starts.
pub struct Outputs<'a> {
    options: &'a Reporting,
    pub destinations: Vec<Destination>,
    baseline: Option<Baseline>,
}

impl Reporting {
    pub fn open(&self) -> Result<Outputs<'_>, Error> {
        self.write_baseline.as_deref().map(Baseline::ensure_writable).transpose()?;
        Ok(Outputs {
            options: self,
            destinations: self.reports.iter().map(|path| Destination::new(path)).collect::<Result<_, _>>()?,
            baseline: self.baseline.as_deref().map(Baseline::read).transpose()?,
        })
    }
}

impl Outputs<'_> {
    /// Gives the report its verdict.
    pub fn judge(&self, report: &mut Report) {
        report.fail_on = self.options.fail_on.unwrap_or(report.fail_on);
        match &self.baseline {
            Some(baseline) => baseline.apply(report),
            None => report.conclude(),
        }
    }

    pub fn write(&self, report: &Report) -> Result<(), Error> {
        self.destinations.iter().try_for_each(|destination| destination.write(report))?;
        let Some(path) = &self.options.write_baseline else { return Ok(()) };
        let file = printable(&path.display().to_string());
        if report.cut_short.is_some() {
            eprintln!("{file} is not written, since a run that was cut short has not seen every failure");
        } else {
            let known = counted(Baseline::write(report, path)?, "known failure");
            eprintln!("{file} lists {known}. To fail only on new ones, give --baseline {file}");
        }
        Ok(())
    }

    /// Writes the reports of a run that has no results, so that an earlier run's do not stand in for them.
    pub fn write_unfinished(&self, mut report: Report, cause: &str) -> Result<(), Error> {
        report.gatevet = env!("CARGO_PKG_VERSION").into();
        report.cut_short = Some(cause.into());
        report.conclude();
        self.write(&report)
    }
}
