//! GitHub-flavoured Markdown, for a job summary or a pull request.

use super::SideBySide;
use super::mark::{Mark, Tally};
use super::outline::{Entry, Outline, Rule};
use crate::words::{counted, printable, shortened};
use crate::{Report, Verdict};

// With these the page stays below 1 MiB, past which GitHub shows no job summary at all.
const MOST_FINDINGS: usize = 40;
const MOST_UNTESTED: usize = 60;
const LONGEST_LINE: usize = 300;
const LONGEST_ACCOUNT: usize = 3000;

pub(super) fn render(report: &Report) -> String {
    let outline = Outline::new(report);
    let mut blocks = vec![
        format!("## {}: {}", verdict(report.verdict), inline(&outline.title())),
        format!("{} Results: {}.", outline.headline(), outline.tally()),
    ];
    blocks.extend(outline.cautions().iter().map(|caution| format!("> **{}**", inline(caution))));
    let profiles =
        outline.profiles().into_iter().map(|p| vec![inline(p.name), verdict(p.verdict), p.tally.to_string()]);
    blocks.extend(table(["profile", "verdict", "results"].map(String::from).into(), profiles));
    blocks.extend(findings(&outline));
    blocks.extend(untested(&outline));
    let servers = report.servers.iter().map(|s| format!("{} ({}, {})", s.target, s.transport, s.revision));
    let facts: Vec<_> = outline.facts().into_iter().chain(servers).map(|fact| inline(&fact)).collect();
    blocks.push(facts.join(" · "));
    blocks.join("\n\n") + "\n"
}

fn findings(outline: &Outline) -> Vec<String> {
    let mut all: Vec<(usize, &Rule, &Entry)> = Vec::new();
    for rule in outline.troubled() {
        all.extend(rule.findings().enumerate().map(|(nth, entry)| (nth, rule, entry)));
    }
    // One rule that fails on a hundred tools must not crowd out the others.
    all.sort_by_key(|(nth, _, entry)| (entry.mark, *nth));
    let left_out = all.len().saturating_sub(MOST_FINDINGS);
    all.truncate(MOST_FINDINGS);
    all.sort_by_key(|(_, rule, entry)| (entry.mark, rule.id));

    let mut blocks = Vec::from_iter((!all.is_empty()).then(|| "### Findings".to_owned()));
    blocks.extend(all.into_iter().map(|(_, rule, entry)| {
        let short = |text: &str| html(&shortened(&printable(text), LONGEST_LINE));
        format!(
            "<details><summary>{} {} ({}): <b>{}</b> on <code>{}</code></summary>\n\n<pre>{}\n{}</pre>\n\n</details>",
            entry.mark.emoji(),
            entry.mark.label(),
            rule.level,
            short(rule.id),
            short(&entry.subject()),
            short(rule.title()),
            html(&brief_account(rule, entry)),
        )
    }));
    blocks.extend(more(left_out, "more finding"));
    blocks
}

/// Long lines are cut first, so that the last ones, the fix and the replay command, are still there.
fn brief_account(rule: &Rule, entry: &Entry) -> String {
    let lines: Vec<_> = rule.account(entry).lines().map(|line| shortened(line, 2 * LONGEST_LINE)).collect();
    shortened(&lines.join("\n"), LONGEST_ACCOUNT)
}

fn untested(outline: &Outline) -> Vec<String> {
    let row = |rule: &Rule| {
        let first = rule.entries.iter().find(|entry| entry.mark == Mark::Untested)?;
        Some(vec![inline(rule.id), rule.tally.count(Mark::Untested).to_string(), inline(&first.message())])
    };
    let rows: Vec<_> = outline.rules.iter().filter_map(row).collect();
    let count = rows.len();
    let head = ["rule", "subjects", "what is missing"].map(String::from).into();
    let Some(table) = table(head, rows.into_iter().take(MOST_UNTESTED)) else { return Vec::new() };
    let mut blocks = vec![format!("<details><summary>Untested: {}</summary>", counted(count, "rule")), table];
    blocks.extend(more(count.saturating_sub(MOST_UNTESTED), "more rule"));
    blocks.push("</details>".into());
    blocks
}

fn more(count: usize, what: &str) -> Option<String> {
    (count > 0).then(|| format!("The HTML and JSON reports have {}.", counted(count, what)))
}

pub(super) fn render_side_by_side(all: &SideBySide) -> String {
    let head = |first: &str| [first.into()].into_iter().chain(all.columns.iter().map(|c| inline(&c.name))).collect();
    let row = |first: String, cells: Vec<String>| [vec![first], cells].concat();
    let mut verdicts = vec![
        row("server".into(), all.columns.iter().map(|column| inline(&column.title)).collect()),
        row("**verdict**".into(), all.columns.iter().map(|column| verdict(column.verdict)).collect()),
    ];
    for profile in all.profiles.keys() {
        let cells = all.columns.iter().map(|c| c.profiles.get(profile).copied().map(verdict).unwrap_or_default());
        verdicts.push(row(inline(profile), cells.collect()));
    }
    let cell = |tally: &Option<Tally>| {
        tally.as_ref().map(|tally| format!("{} {}", tally.worst().emoji(), tally.brief())).unwrap_or_default()
    };
    let rules = (all.profiles.values().flatten())
        .filter(|(_, rule)| rule.has_finding())
        .map(|(id, rule)| row(format!("{} ({})", inline(id), rule.level), rule.cells.iter().map(cell).collect()));

    let mut blocks = vec!["## Gateways side by side".to_owned()];
    for column in &all.columns {
        blocks.extend(column.cautions.iter().map(|text| format!("> **{}: {}**", inline(&column.name), inline(text))));
    }
    blocks.extend(table(head(""), verdicts.into_iter()));
    blocks.extend(table(head("rules with findings"), rules));
    blocks.join("\n\n") + "\n"
}

fn verdict(verdict: Verdict) -> String {
    format!("{} {verdict}", verdict.mark().emoji())
}

/// None if there are no rows.
fn table(head: Vec<String>, rows: impl Iterator<Item = Vec<String>>) -> Option<String> {
    let rule = vec!["---".to_owned(); head.len()];
    let lines: Vec<_> = [head, rule].into_iter().chain(rows).map(|row| format!("| {} |", row.join(" | "))).collect();
    (lines.len() > 2).then(|| lines.join("\n"))
}

fn html(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// Text that makes no markup, link or mention within a line.
fn inline(text: &str) -> String {
    let text: Vec<char> = html(&shortened(&printable(text), LONGEST_LINE)).chars().collect();
    let mut safe = String::new();
    for (index, &c) in text.iter().enumerate() {
        let (before, after) = (&text[..index], &text[index + 1..]);
        let within_word = [before.last(), after.first()].iter().all(|c| c.is_some_and(|c| c.is_alphanumeric()));
        match c {
            '\\' | '`' | '*' | '[' | ']' | '|' | '~' | '$' | '#' => safe.extend(['\\', c]),
            '_' if !within_word => safe.extend(['\\', c]),
            ':' if after.starts_with(&['/']) => safe.extend(['\\', c]),
            '.' if before.ends_with(&['w'; 3]) => safe.extend(['\\', c]),
            // Mentions and addresses are found after escapes are read, so only a tag parts them.
            '@' => safe.push_str("@<!---->"),
            _ => safe.push(c),
        }
    }
    safe
}
