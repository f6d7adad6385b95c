//! From a finding to a result that anyone may see. Every text passes the redaction here, and is cut only after it.

use gatevet_reports::{Evidence, Exchange, Observed, RuleResult};

use super::Run;
use super::ledger::Finding;
use super::verdict::{Failure, Verdict};
use crate::client;
use crate::rule::Rule;
use crate::target::Secrets;

const MESSAGE_CHARS: usize = 1_000;
const EXCHANGE_CHARS: usize = 4_000;

pub fn result(finding: Finding, run: &Run, secrets: &Secrets) -> RuleResult {
    let Finding { rule, subject, verdict, cases, notes } = finding;
    let (message, failure) = match &verdict {
        Verdict::Pass => ("", None),
        Verdict::NotApplicable(why) | Verdict::Untested(why) => (&**why, None),
        Verdict::Error(failure) | Verdict::Fail(failure) => (&*failure.message, Some(&**failure)),
    };
    RuleResult {
        rule: rule.id().to_owned(),
        profile: rule.profile().to_owned(),
        level: rule.level,
        subject: shown(&subject, secrets, MESSAGE_CHARS),
        status: verdict.status(),
        message: shown(message, secrets, MESSAGE_CHARS),
        arguments: failure.and_then(|failure| failure.arguments.as_ref()).map(|input| secrets.redact_json(input)),
        cases,
        evidence: failure.map(|failure| evidence(&rule, failure, run, secrets)),
        notes: notes.iter().map(|(name, note)| (name.clone(), secrets.redact_json(note))).collect(),
        ..RuleResult::default()
    }
}

fn evidence(rule: &Rule, failure: &Failure, run: &Run, secrets: &Secrets) -> Evidence {
    let observed = |(name, value): &(String, String)| Observed {
        name: shown(name, secrets, MESSAGE_CHARS),
        value: shown(value, secrets, MESSAGE_CHARS),
    };
    Evidence {
        line: if failure.line == 0 { rule.id.line } else { failure.line },
        expression: failure.expression.as_deref().map(str::to_owned),
        values: failure.values.iter().map(observed).collect(),
        drawn: failure.drawn.iter().map(|(name, value)| (name.clone(), secrets.redact_json(value))).collect(),
        exchanges: failure.exchanges.iter().map(|it| exchange(it, secrets)).collect(),
        flaky: failure.flaky,
        replay: failure.replay.clone().or_else(|| replay(rule, failure, run)).map(|line| secrets.redact(&line)),
    }
}

fn replay(rule: &Rule, failure: &Failure, run: &Run) -> Option<String> {
    let seed = run.seed.to_string();
    let mut words = vec!["check", "--rule", rule.id()];
    words.extend(failure.during.iter().flat_map(|scenario| ["--rule", scenario]));
    words.extend(["--seed", &seed]);
    run.command_line(&words)
}

fn exchange(exchange: &client::Exchange, secrets: &Secrets) -> Exchange {
    Exchange {
        request: shown(&exchange.shown_request(), secrets, EXCHANGE_CHARS),
        reply: shown(&exchange.shown_reply(), secrets, EXCHANGE_CHARS),
        http_status: Some(exchange.reply.status).filter(|status| *status != 0),
    }
}

pub fn shown(text: &str, secrets: &Secrets, most: usize) -> String {
    gatevet_reports::shortened(&secrets.redact(text), most)
}
