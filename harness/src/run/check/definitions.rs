//! The rules that are checks of `lint`. They read the tool list, and send nothing, so they run beside the others.

use std::collections::HashMap;
use std::panic::resume_unwind;

use gatevet_reports::NO_SUBJECT;
use tokio::task::spawn_blocking;

use crate::lint::{self, review};
use crate::run::ledger::Finding;
use crate::run::session::Session;
use crate::run::verdict::{Failure, Verdict};

pub async fn judge(session: &Session<'_>) {
    let rules = session.run.selection.rules.iter().filter_map(|rule| Some((rule, &*rule.lint.as_ref()?.value)));
    let rules: Vec<_> = rules.filter(|(rule, _)| session.admit(rule)).collect();
    if rules.is_empty() {
        return;
    }
    // The lint quotes excerpts, and half a secret would get past the redaction later.
    let definitions = session.client.tools.iter().map(|tool| session.client.secrets().redact_json(tool));
    let definitions: Vec<_> = definitions.collect();
    let review = spawn_blocking(move || review(&definitions)).await;
    let review = review.unwrap_or_else(|panicked| resume_unwind(panicked.into_panic()));
    let mut flaws: HashMap<_, Vec<&lint::Finding>> = HashMap::new();
    review.findings.iter().for_each(|flaw| flaws.entry((flaw.check, flaw.index)).or_default().push(flaw));
    for (rule, check) in rules {
        if review.tools.is_empty() {
            session.record(Finding::new(rule, NO_SUBJECT, Verdict::NotApplicable("the server has no tools".into())));
        }
        for (index, tool) in review.tools.iter().enumerate() {
            if session.is_chosen(&tool.name) && session.run.takes(&[rule.id(), &tool.name]) {
                let verdict =
                    flaws.get(&(check, index)).map_or(Verdict::Pass, |flaws| Verdict::Fail(joined(flaws).into()));
                session.record(Finding::new(rule, &tool.name, verdict));
            }
        }
    }
}

fn joined(flaws: &[&lint::Finding]) -> Failure {
    let messages: Vec<_> = flaws.iter().map(|flaw| flaw.message.trim_end_matches('.')).collect();
    let values = flaws.iter().map(|flaw| (flaw.criterion.to_owned(), flaw.fix.clone())).collect();
    Failure { values, ..Failure::saying(messages.join("; ")) }
}
