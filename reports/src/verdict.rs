//! From results to a verdict and an exit code. Every format takes its judgement from here.

use std::collections::{BTreeMap, BTreeSet};

use crate::words::counted;
use crate::{Command, FORMAT, FailOn, Level, Report, RuleResult, Status, Verdict};

impl Status {
    /// The rule was exercised and did not hold, whether or not the baseline lists it.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Fail | Self::Known)
    }

    fn was_exercised(self) -> bool {
        self == Self::Pass || self.is_failure()
    }
}

impl RuleResult {
    /// The baseline expects it to fail, and it passes.
    pub fn is_stale(&self) -> bool {
        self.baseline.as_ref().is_some_and(|listing| listing.stale)
    }

    /// The last day of the baseline entry that no longer covers this failure.
    pub fn expired(&self) -> Option<&str> {
        self.baseline.as_ref().filter(|_| self.status == Status::Fail)?.expires.as_deref()
    }

    /// Whether this result alone makes the verdict `fail`.
    pub fn fails_run(&self, fail_on: FailOn) -> bool {
        match (self.status, self.level) {
            (Status::Fail, Level::Must) => true,
            (Status::Fail, Level::Should) => fail_on >= FailOn::Should,
            (Status::Untested, _) => fail_on == FailOn::Untested,
            _ => self.is_stale(),
        }
    }

    /// What a baseline knows it by.
    pub fn key(&self) -> (&str, &str) {
        (&self.rule, &self.subject)
    }
}

impl Report {
    /// Sorts the results, and sets `format`, `verdict`, `complete` and `profiles` from them. It may be called again.
    pub fn conclude(&mut self) {
        self.format = FORMAT;
        self.results.sort_by(|a, b| (a.key(), &a.server).cmp(&(b.key(), &b.server)));
        self.coverage.sort_by(|a, b| (&a.server, &a.tool).cmp(&(&b.server, &b.tool)));
        self.mark_stale();
        self.complete = self.gaps().is_empty();
        self.verdict = self.judge(self.results.iter(), self.complete);
        self.profiles = self.profile_verdicts();
    }

    /// Nothing fails the run, and it is complete.
    pub fn passed(&self) -> bool {
        self.exit_code() == 0
    }

    /// 0 passed, 1 findings, 3 cut short or nothing tested.
    pub fn exit_code(&self) -> u8 {
        match self.verdict {
            Verdict::Pass | Verdict::Partial => 0,
            Verdict::Fail => 1,
            Verdict::Incomplete => 3,
        }
    }

    /// Each reason why the run is not complete, as a phrase.
    pub fn gaps(&self) -> Vec<String> {
        if let Some(cause) = &self.cut_short {
            return vec![format!("the run was cut short: {cause}")];
        }
        let mut gaps = Vec::new();
        if let errors @ 1.. = self.count(Status::Error) {
            gaps.push(format!("set-up failed for {}", counted(errors, "result")));
        }
        gaps.extend(self.untried());
        gaps
    }

    /// Each way in which nothing was tested.
    pub(crate) fn untried(&self) -> Vec<String> {
        let mut causes = Vec::new();
        if self.made_no_fuzz_call() {
            causes.push("no tool was called".into());
        } else if self.shard.is_none() && self.results.is_empty() && self.requested_profiles.is_empty() {
            causes.push("no rule ran".into());
        }
        causes.extend(self.idle_profiles().map(|profile| format!("no rule of profile {profile} ran")));
        causes.iter().map(|cause| format!("nothing was tested: {cause}")).collect()
    }

    /// A `check` that reached its server and called none of its tools. Its pass says little about them.
    pub fn called_no_tool(&self) -> bool {
        self.command == Command::Check
            && !self.servers.is_empty()
            && self.servers.iter().all(|server| server.tool_calls == 0)
    }

    /// How many results have this status.
    pub fn count(&self, status: Status) -> usize {
        self.results.iter().filter(|result| result.status == status).count()
    }

    /// Whether a pass shows that a failure is gone. Another shard, or the part that was cut off, might have found it.
    pub(crate) fn is_whole(&self) -> bool {
        self.shard.is_none() && self.cut_short.is_none()
    }

    /// The rules and subjects that passed, and neither failed nor went unjudged on another server or revision.
    pub(crate) fn cleared(&self) -> BTreeSet<(&str, &str)> {
        let keys = |wanted: fn(Status) -> bool| -> BTreeSet<_> {
            self.results.iter().filter(|result| wanted(result.status)).map(RuleResult::key).collect()
        };
        let passed = keys(|status| status == Status::Pass);
        let in_doubt = keys(|status| !matches!(status, Status::Pass | Status::NotApplicable));
        if self.is_whole() { &passed - &in_doubt } else { BTreeSet::new() }
    }

    fn mark_stale(&mut self) {
        let cleared = self.cleared();
        let gone: Vec<bool> = self
            .results
            .iter()
            .map(|result| result.status == Status::Pass && cleared.contains(&result.key()))
            .collect();
        for (result, gone) in self.results.iter_mut().zip(gone) {
            if let Some(listing) = &mut result.baseline {
                listing.stale = listing.expected && gone;
            }
        }
    }

    /// A shard may well draw no work, so this is judged only once the shards are merged.
    fn made_no_fuzz_call(&self) -> bool {
        matches!(self.command, Command::Fuzz | Command::Replay)
            && self.shard.is_none()
            && self.servers.iter().all(|server| server.tool_calls == 0)
            && self.coverage.iter().all(|tool| tool.valid_calls == 0 && tool.invalid_calls == 0)
    }

    /// The profiles that the user asked for and of which no rule ran. A shard has none.
    fn idle_profiles(&self) -> impl Iterator<Item = &String> {
        let ran = |profile: &str| self.results_of(profile).any(|result| result.status.was_exercised());
        self.requested_profiles.iter().filter(move |profile| self.shard.is_none() && !ran(profile))
    }

    pub(crate) fn results_of(&self, profile: &str) -> impl Iterator<Item = &RuleResult> + Clone {
        self.results.iter().filter(move |result| result.profile == profile)
    }

    fn profile_verdicts(&self) -> BTreeMap<String, Verdict> {
        let idle: BTreeSet<_> = self.idle_profiles().collect();
        let all_ended = self.cut_short.is_none() && !self.made_no_fuzz_call();
        let names: BTreeSet<_> = self.results.iter().map(|result| &result.profile).chain(idle.clone()).collect();
        let verdict = |name| self.judge(self.results_of(name), all_ended && !idle.iter().any(|idle| *idle == name));
        names.into_iter().map(|name| (name.clone(), verdict(name))).collect()
    }

    fn judge<'a>(&self, results: impl Iterator<Item = &'a RuleResult> + Clone, complete: bool) -> Verdict {
        let any = |wanted: fn(Status) -> bool| results.clone().any(|result| wanted(result.status));
        if results.clone().any(|result| result.fails_run(self.fail_on)) {
            Verdict::Fail
        } else if !complete || any(|status| status == Status::Error) {
            Verdict::Incomplete
        } else if any(|status| status == Status::Untested) || !any(Status::was_exercised) {
            Verdict::Partial
        } else {
            Verdict::Pass
        }
    }
}
