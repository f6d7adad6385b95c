//! A report as people read it: results under their rules, and the sentences that every format shares.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use super::mark::{Mark, Tally};
use crate::words::{counted, printable, printable_lines};
use crate::{FailOn, Level, Report, RuleResult, RuleText, Verdict};

static NO_TEXT: RuleText =
    RuleText { title: String::new(), why: String::new(), fix: String::new(), source: None, file: String::new() };

pub(super) struct Outline<'a> {
    pub report: &'a Report,
    /// By id.
    pub rules: Vec<Rule<'a>>,
}

pub(super) struct Rule<'a> {
    pub id: &'a str,
    pub profile: &'a str,
    pub level: Level,
    pub text: &'a RuleText,
    pub tally: Tally,
    /// Worst first.
    pub entries: Vec<Entry<'a>>,
}

pub(super) struct Entry<'a> {
    pub result: &'a RuleResult,
    pub mark: Mark,
    /// Its place in the report's results.
    pub index: usize,
}

pub(super) struct Profile<'a> {
    pub name: &'a str,
    pub verdict: Verdict,
    pub tally: Tally,
}

impl<'a> Outline<'a> {
    pub fn new(report: &'a Report) -> Self {
        let mut by_rule = BTreeMap::<&str, Vec<Entry>>::new();
        for (index, result) in report.results.iter().enumerate() {
            by_rule.entry(&result.rule).or_default().push(Entry {
                result,
                mark: Mark::of(result, report.fail_on),
                index,
            });
        }
        let rule = |(id, mut entries): (&'a str, Vec<Entry<'a>>)| {
            entries.sort_by_key(|entry| entry.mark);
            let RuleResult { profile, level, .. } = entries[0].result;
            let tally = entries.iter().map(|entry| entry.mark).collect();
            Rule { id, profile, level: *level, text: report.rules.get(id).unwrap_or(&NO_TEXT), tally, entries }
        };
        Self { report, rules: by_rule.into_iter().map(rule).collect() }
    }

    pub fn tally(&self) -> Tally {
        self.rules.iter().flat_map(|rule| &rule.entries).map(|entry| entry.mark).collect()
    }

    pub fn profiles(&self) -> Vec<Profile<'a>> {
        let profile = |(name, verdict): (&'a String, &Verdict)| {
            let tally = self.report.results_of(name).map(|result| Mark::of(result, self.report.fail_on)).collect();
            Profile { name, verdict: *verdict, tally }
        };
        self.report.profiles.iter().map(profile).collect()
    }

    pub fn rules_of(&self, profile: &str) -> Vec<&Rule<'a>> {
        self.rules.iter().filter(|rule| rule.profile == profile).collect()
    }

    /// The rules that have findings, worst first.
    pub fn troubled(&self) -> Vec<&Rule<'a>> {
        let mut rules: Vec<_> = self.rules.iter().filter(|rule| rule.tally.worst().is_finding()).collect();
        rules.sort_by_key(|rule| (rule.tally.worst(), rule.level));
        rules
    }

    /// What was tested, in a few words.
    pub fn title(&self) -> String {
        let names: BTreeSet<_> = (self.report.servers.iter())
            .map(|server| match server.name.as_str() {
                "" => server.target.clone(),
                name => format!("{name} {}", server.version).trim_end().to_owned(),
            })
            .collect();
        match names.first() {
            Some(only) if names.len() == 1 => printable(only),
            Some(_) => counted(names.len(), "gateway"),
            None => "no server".into(),
        }
    }

    /// The run, as short phrases.
    pub fn facts(&self) -> Vec<String> {
        let report = self.report;
        let started = report.started_at.parse::<jiff::Timestamp>().ok();
        let facts = [
            Some(format!("gatevet {} {}", printable(&report.gatevet), report.command)),
            started.map(|time| time.strftime("%Y-%m-%d %H:%M UTC").to_string()),
            Some(format!("{:.2} s", report.duration_ms as f64 / 1000.0)),
            Some(format!("seed {}", report.seed)),
            report.shard.map(|shard| format!("shard {shard}")),
        ];
        facts.into_iter().flatten().chain(report.selection.iter().map(|option| printable(option))).collect()
    }

    /// The verdict's reason, in one sentence.
    pub fn headline(&self) -> String {
        let tally = self.tally();
        let with = |mark| self.rules.iter().filter(|rule| rule.tally.count(mark) > 0).count();
        let rules = |mark| counted(with(mark), "rule");
        let broken = self.rules.iter().filter(|rule| rule.tally.worst().is_finding()).count();
        match self.report.verdict {
            Verdict::Fail if with(Mark::Fail) > 0 => format!("{} of {} failed.", with(Mark::Fail), self.rule_count()),
            Verdict::Fail if with(Mark::Stale) > 0 => "The baseline lists failures that are gone.".into(),
            Verdict::Fail => format!("{} went untested, and this run allows none.", rules(Mark::Untested)),
            Verdict::Incomplete => "The run did not finish its work, so it proves no pass.".into(),
            Verdict::Partial if tally.count(Mark::Untested) == 0 => "No rule applied.".into(),
            Verdict::Partial => format!("Nothing fails the run, but {} went untested.", rules(Mark::Untested)),
            Verdict::Pass if broken > 0 => {
                format!("Nothing fails the run. There are advisory or known findings for {}.", counted(broken, "rule"))
            }
            Verdict::Pass => "Every rule that applies held.".into(),
        }
    }

    pub fn rule_count(&self) -> String {
        counted(self.rules.len(), "rule")
    }

    /// What a reader must know before trusting the verdict.
    pub fn cautions(&self) -> Vec<String> {
        let shard =
            self.report.shard.map(|shard| format!("this is only shard {shard}; `gatevet report` merges the set"));
        let idle = self.report.called_no_tool().then(|| "no real tool was called".into());
        let sentence = |phrase: String| {
            let mut phrase = printable(phrase.trim_end_matches('.'));
            phrase[..1].make_ascii_uppercase();
            phrase + "."
        };
        self.report.gaps().into_iter().chain(shard.or(idle)).map(sentence).collect()
    }
}

impl<'a> Rule<'a> {
    pub fn title(&self) -> &str {
        if self.text.title.is_empty() { self.id } else { &self.text.title }
    }

    pub fn findings(&self) -> impl Iterator<Item = &Entry<'a>> {
        self.entries.iter().filter(|entry| entry.mark.is_finding())
    }

    /// The rule's file, and the line that did not hold.
    pub fn place(&self, entry: &Entry) -> String {
        entry.line().map_or_else(|| self.text.file.clone(), |line| format!("{}:{line}", self.text.file))
    }

    /// All that is known of a finding, as plain text.
    pub fn account(&self, entry: &Entry) -> String {
        let mut text = entry.message();
        let mut add = |label: &str, value: &str| {
            if !value.is_empty() {
                let _ = write!(text, "\n{}: {}", printable(label), printable_lines(value));
            }
        };
        add("rule", &self.place(entry));
        for (label, value) in entry.particulars() {
            add(&label, &value);
        }
        for exchange in entry.result.evidence.iter().flat_map(|evidence| &evidence.exchanges) {
            add("sent", &exchange.request);
            let status = exchange.http_status.map(|status| format!(" (HTTP {status})")).unwrap_or_default();
            add(&format!("received{status}"), if exchange.reply.is_empty() { "nothing" } else { &exchange.reply });
        }
        add("why", &self.text.why);
        add("fix", &self.text.fix);
        add("replay", entry.replay().unwrap_or_default());
        text
    }
}

impl Entry<'_> {
    /// It keeps the run from passing.
    pub fn is_grave(&self, fail_on: FailOn) -> bool {
        self.mark == Mark::Error || self.result.fails_run(fail_on)
    }

    /// The subject, and its server where there are several.
    pub fn subject(&self) -> String {
        let RuleResult { subject, server, .. } = self.result;
        printable(&server.as_ref().map_or_else(|| subject.clone(), |server| format!("{subject} ({server})")))
    }

    /// The result's message on one line, and what the baseline has to say.
    pub fn message(&self) -> String {
        let message = printable(&self.result.message.lines().collect::<Vec<_>>().join(" "));
        match (self.mark, self.result.expired()) {
            (Mark::Stale, _) => "It passes now: remove it from the baseline.".into(),
            (_, Some(day)) => {
                format!("{message} (its baseline entry expired after {})", printable(day))
            }
            _ => message,
        }
    }

    /// Labelled values that explain a finding.
    pub fn particulars(&self) -> Vec<(String, String)> {
        let mut all = Vec::new();
        let mut add = |label: &str, value: Option<String>| all.extend(value.map(|value| (label.to_owned(), value)));
        if let Some(evidence) = &self.result.evidence {
            add("expected", evidence.expression.clone());
            evidence.values.iter().for_each(|seen| add(&seen.name, Some(seen.value.clone())));
            evidence.drawn.iter().for_each(|(name, value)| add(&format!("drawn {name}"), Some(value.to_string())));
            add("flaky", evidence.flaky.then(|| "it did not fail again when repeated".into()));
        }
        add("arguments", self.result.arguments.as_ref().map(ToString::to_string));
        if let Some(listing) = &self.result.baseline {
            add("accepted because", listing.reason.clone());
            add("accepted until", listing.expires.clone());
        }
        all
    }

    /// The figures that the rule recorded. The grid has a place of its own.
    pub fn notes(&self) -> Vec<String> {
        let notes = self.result.notes.iter().filter(|(name, _)| *name != crate::grid::NOTE);
        notes.map(|(name, value)| format!("{name}: {}", value.as_str().map_or(value.to_string(), Into::into))).collect()
    }

    pub fn line(&self) -> Option<u64> {
        self.result.evidence.as_ref().map(|evidence| evidence.line).filter(|line| *line > 0)
    }

    pub fn replay(&self) -> Option<&str> {
        self.result.evidence.as_ref()?.replay.as_deref()
    }
}
