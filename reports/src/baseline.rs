//! Failures that a team has accepted for now, so that only what is new fails a run.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::file::{Versioned, ensure_writable, read_text, write_whole};
use crate::render::pretty_json;
use crate::{Command, Error, FORMAT, Format, Listing, Report, RuleResult, Status};

const HEADING: &str = "\
# Failures that gatevet reports as `known`. Any other fails the run, and so does one of these once it passes.
# An entry may also have `reason: TEXT`, `expires: YYYY-MM-DD` and `flaky: true`. Writing the file again keeps them.
";

/// Known failures, by rule and subject.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    format: u32,
    #[serde(default)]
    known: Vec<Entry>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Entry {
    /// The rule's id.
    rule: String,
    /// The subject, as in the report.
    subject: String,
    /// The command that shows the failure. A pass under another command says nothing about it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    found_by: Option<Command>,
    /// Why it is accepted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    /// The last day (UTC) on which it is accepted, as YYYY-MM-DD.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "day")]
    #[schemars(with = "Option<String>", extend("format" = "date"))]
    expires: Option<Date>,
    /// It fails only at times, or under some seeds, so a pass does not fail the run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    flaky: bool,
}

impl Baseline {
    /// Reads a baseline in YAML or JSON.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let invalid = |problem: String| Error::Invalid { path: path.into(), kind: "baseline", problem };
        let text = read_text(path)?;
        parse::<Versioned>(&text).map_err(invalid)?.ensure_known(path)?;
        let baseline: Self = parse(&text).map_err(invalid)?;
        let mut keys: Vec<_> = baseline.known.iter().map(Entry::key).collect();
        keys.sort_unstable();
        match keys.windows(2).find(|pair| pair[0] == pair[1]) {
            Some([(rule, subject), _]) => Err(invalid(format!("it lists rule {rule:?} on {subject:?} twice"))),
            _ => Ok(baseline),
        }
    }

    /// Marks the listed failures as `known`, and concludes the report again.
    pub fn apply(&self, report: &mut Report) {
        // Going by the day of the run lets a stored report be judged again with the same outcome.
        let started = report.started_at.parse().unwrap_or_else(|_| Timestamp::now());
        let day = TimeZone::UTC.to_datetime(started).date();
        let entries = self.by_key();
        for result in &mut report.results {
            let entry = entries.get(&result.key()).copied();
            if result.status.is_failure() {
                let accepted = entry.is_some_and(|entry| entry.expires.is_none_or(|last| day <= last));
                result.status = if accepted { Status::Known } else { Status::Fail };
            }
            result.baseline = entry.map(|entry| Listing {
                reason: entry.reason.clone(),
                expires: entry.expires.map(|last| last.to_string()),
                expected: entry.expects_failure_from(report.command),
                stale: false,
            });
        }
        report.conclude();
    }

    /// Checks, before a run, that [`Baseline::write`] will not refuse this path.
    pub fn ensure_writable(path: &Path) -> Result<(), Error> {
        ensure_writable(path)?;
        Self::existing(path).map(drop)
    }

    /// Writes the report's failures, as JSON if the name ends in `.json` and else as YAML.
    ///
    /// Entries already in the file stay as they are, unless this run shows that their failure is gone.
    /// Gives the number of entries.
    pub fn write(report: &Report, path: &Path) -> Result<usize, Error> {
        let baseline = Self::existing(path)?.updated(report);
        let text = match Format::of(path) {
            Some(Format::Json) => pretty_json(&baseline),
            _ => serde_saphyr::to_string(&baseline).map(|yaml| format!("{HEADING}{yaml}")).map_err(io::Error::other),
        };
        write_whole(path, text).map(|()| baseline.known.len())
    }

    fn existing(path: &Path) -> Result<Self, Error> {
        if path.metadata().is_ok_and(|file| file.len() > 0) { Self::read(path) } else { Ok(Self::default()) }
    }

    fn updated(&self, report: &Report) -> Self {
        let cleared = report.cleared();
        let mut entries: BTreeMap<_, _> = self
            .known
            .iter()
            .filter(|entry| !(entry.expects_failure_from(report.command) && cleared.contains(&entry.key())))
            .map(|entry| (entry.key(), entry.clone()))
            .collect();
        for failure in report.results.iter().filter(|result| result.status.is_failure()) {
            entries.entry(failure.key()).or_insert_with(|| Entry::new(failure, report.command));
        }
        Self { format: FORMAT, known: entries.into_values().collect() }
    }

    fn by_key(&self) -> BTreeMap<(&str, &str), &Entry> {
        self.known.iter().map(|entry| (entry.key(), entry)).collect()
    }
}

impl Entry {
    fn new(failure: &RuleResult, command: Command) -> Self {
        Self {
            rule: failure.rule.clone(),
            subject: failure.subject.clone(),
            found_by: Some(command),
            flaky: failure.evidence.as_ref().is_some_and(|evidence| evidence.flaky),
            ..Self::default()
        }
    }

    fn key(&self) -> (&str, &str) {
        (&self.rule, &self.subject)
    }

    fn expects_failure_from(&self, command: Command) -> bool {
        !self.flaky && self.found_by.is_none_or(|finder| finder == command)
    }
}

fn day<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<Date>, D::Error> {
    let unreadable = |text| serde::de::Error::custom(format!("{text:?} is no date of the form YYYY-MM-DD"));
    Option::<String>::deserialize(deserializer)?.map(|text| text.parse().map_err(|_| unreadable(text))).transpose()
}

fn parse<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, String> {
    // Any number of entries may share one reason.
    let budget = serde_saphyr::budget! { enforce_alias_anchor_ratio: false };
    let options = serde_saphyr::options! { with_snippet: false, budget: budget };
    serde_saphyr::from_str_with_options(text, options)
        .map_err(|error| error.render_with_formatter(&serde_saphyr::UserMessageFormatter))
}
