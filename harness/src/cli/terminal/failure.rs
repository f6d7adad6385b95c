//! One rule's failures, told so that no file need be opened.

use gatevet_reports::{Evidence, Level, RuleResult, RuleText, Status, shortened};

use super::style::{BOLD, DIM, RED, YELLOW};
use super::{print, printable};

const VALUE_CHARS: usize = 600;
const OTHERS_SHOWN: usize = 12;

pub fn row(label: &str, text: &str) {
    for (index, line) in text.trim_end().lines().enumerate() {
        print(format_args!("{DIM}{:>10}{DIM:#}  {}", if index == 0 { label } else { "" }, printable(line)));
    }
}

pub fn subject(result: &RuleResult) -> String {
    result.server.as_ref().map_or_else(|| result.subject.clone(), |server| format!("{} [{server}]", result.subject))
}

/// The first result in full if `is_grave`, and a line for each of the others.
pub fn show(results: &[&RuleResult], text: &RuleText, is_grave: bool) {
    let [first, others @ ..] = results else { return };
    let (style, word) = match (first.status, first.level) {
        (Status::Error, _) => (RED, "ERROR"),
        (_, Level::Must) => (RED, "FAIL"),
        (_, Level::Should) => (if is_grave { RED } else { YELLOW }, "SHOULD"),
        (_, Level::May) => (YELLOW, "MAY"),
    };
    print(format_args!("\n{style}{word:>10}{style:#}  {BOLD}{}{BOLD:#}: {}", first.rule, printable(&text.title)));
    row("on", &format!("{}: {}", subject(first), first.message));
    if let Some(day) = first.expired() {
        row("baseline", &format!("its entry expired after {day}"));
    }
    if let Some(evidence) = &first.evidence {
        if is_grave { in_full(first, evidence, text) } else { in_brief(evidence) }
    }
    let shown = if is_grave { OTHERS_SHOWN } else { 2 };
    for other in others.iter().take(shown) {
        let message = other.message.split_whitespace().collect::<Vec<_>>().join(" ");
        row("also on", &shortened(&format!("{}: {message}", subject(other)), 160));
    }
    if others.len() > shown {
        row("", &format!("and {} more, which --report lists", others.len() - shown));
    }
    if first.status == Status::Fail {
        row("why", if is_grave { &text.why } else { "" });
        row("fix", &text.fix);
    }
    if let Some(replay) = first.evidence.as_ref().and_then(|evidence| evidence.replay.as_ref()).filter(|_| is_grave) {
        row("replay", replay);
    }
}

fn in_full(result: &RuleResult, evidence: &Evidence, text: &RuleText) {
    let source = text.source.as_ref().map(|source| format!(" ({source})")).unwrap_or_default();
    row("rule", &format!("{}:{}{source}", text.file, evidence.line));
    row("check", evidence.expression.as_deref().unwrap_or_default());
    for value in &evidence.values {
        row("", &format!("{}: {}", value.name, shortened(&value.value, VALUE_CHARS)));
    }
    for (name, value) in &evidence.drawn {
        row("drawn", &format!("{name} = {}", shortened(&value.to_string(), VALUE_CHARS)));
    }
    if let Some(arguments) = &result.arguments {
        row("input", &shortened(&arguments.to_string(), VALUE_CHARS));
    }
    evidence.exchanges.iter().for_each(|it| exchange(it, VALUE_CHARS));
    if evidence.flaky {
        row("flaky", "it did not fail again when repeated");
    }
}

fn in_brief(evidence: &Evidence) {
    evidence.exchanges.last().into_iter().for_each(|it| exchange(it, 200));
}

fn exchange(exchange: &gatevet_reports::Exchange, most: usize) {
    let status = exchange.http_status.map(|status| format!("HTTP {status} ")).unwrap_or_default();
    let reply = format!("{status}{}", shortened(&exchange.reply, most));
    row(">", &shortened(&exchange.request, most));
    row("<", if reply.is_empty() { "(no reply)" } else { &reply });
}
