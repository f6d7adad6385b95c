//! Compares the results of two reports.

use std::collections::{BTreeMap, BTreeSet};

use gatevet_reports::{Level, NO_SUBJECT, Report, RuleResult, Status};

use super::{Change, Impact};

/// New failures, failures that are gone, and rules that are no longer judged.
pub fn results(old: &Report, new: &Report) -> Vec<Change> {
    let (was, is) = (by_key(old), by_key(new));
    let judged = |result: &RuleResult| result.status == Status::Pass || result.status.is_failure();
    let judged_before: BTreeSet<_> = old.results.iter().filter(|result| judged(result)).map(|r| &r.rule).collect();

    let mut changes = Vec::new();
    for (key @ (rule, subject), result) in &is {
        let before = was.get(key).map(|result| result.status);
        let failed_before = before.is_some_and(Status::is_failure);
        if result.status.is_failure() && !failed_before {
            // A rule that could not run before may have been broken all along.
            let is_new = before.map_or(judged_before.contains(&result.rule), |status| status == Status::Pass);
            let impact = if is_new && result.level == Level::Must { Impact::Breaking } else { Impact::Review };
            let when = if is_new { "now fails" } else { "fails, and was not judged before" };
            changes.push(Change::new(impact, subject, format!("{rule} ({}) {when}: {}", result.level, result.message)));
        } else if result.status == Status::Pass && failed_before {
            changes.push(Change::new(Impact::Safe, subject, format!("{rule} now passes")));
        }
    }

    let mut lost = BTreeMap::<_, Vec<_>>::new();
    for (key @ (rule, subject), _) in was.iter().filter(|(_, result)| judged(result)) {
        if !is.get(key).is_some_and(|result| judged(result)) {
            lost.entry(rule).or_default().push(*subject);
        }
    }
    changes.extend(lost.into_iter().map(|(rule, subjects)| match subjects[..] {
        [only] => Change::new(Impact::Review, only, format!("{rule} is no longer judged")),
        _ => Change::new(Impact::Review, NO_SUBJECT, format!("{rule} is no longer judged on {}", subjects.join(", "))),
    }));
    changes
}

/// Of the results on several servers or revisions, the one whose status outranks the others.
fn by_key(report: &Report) -> BTreeMap<(&str, &str), &RuleResult> {
    let mut all: Vec<_> = report.results.iter().collect();
    all.sort_by_key(|result| result.status);
    all.into_iter().map(|result| (result.key(), result)).collect()
}
