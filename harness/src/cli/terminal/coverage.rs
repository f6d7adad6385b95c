//! What the fuzzer reached, tool by tool.

use gatevet_reports::{Report, ToolCoverage, shortened};

use super::style::{DIM, YELLOW};
use super::{print, printable};

const NAME_CHARS: usize = 48;
const MISSED_CHARS: usize = 60;

pub fn show(report: &Report) {
    let name = |tool: &ToolCoverage| {
        let server = tool.server.as_ref().map(|server| format!(" [{server}]")).unwrap_or_default();
        printable(&shortened(&format!("{}{server}", tool.tool), NAME_CHARS))
    };
    let Some(width) = report.coverage.iter().map(|tool| name(tool).chars().count().max(4)).max() else { return };
    let row = |name: &str, [valid, invalid, parts]: [&str; 3]| {
        format!("  {name:width$}  {valid:>15}  {invalid:>15}  {parts:>13}")
    };
    print(format_args!("\n{DIM}{}{DIM:#}", row("tool", ["valid accepted", "invalid refused", "parts reached"])));
    for tool in &report.coverage {
        let shares = [
            share(tool.valid_accepted, tool.valid_calls),
            share(tool.invalid_refused, tool.invalid_calls),
            share(tool.reached.len() as u64, (tool.reached.len() + tool.missed.len()) as u64),
        ];
        let remark = match tool {
            ToolCoverage { valid_calls: 0, .. } => String::new(),
            ToolCoverage { valid_accepted: 0, .. } => format!("  {YELLOW}not really tested{YELLOW:#}"),
            ToolCoverage { missed, .. } if missed.is_empty() => String::new(),
            _ => format!("  {DIM}missed {}{DIM:#}", printable(&shortened(&tool.missed.join(", "), MISSED_CHARS))),
        };
        print(row(&name(tool), shares.each_ref().map(String::as_str)) + &remark);
    }
    let calls: u64 = report.servers.iter().map(|server| server.tool_calls).sum();
    print(format_args!("  {DIM}{calls} calls, {} a second{DIM:#}", calls * 1000 / report.duration_ms.max(1)));
    if let Some(tool) = report.coverage.iter().find(|tool| tool.valid_calls > 0 && tool.valid_accepted == 0) {
        let example = format!("examples: {{{}: {{ARGUMENT: VALUE}}}}", printable(&tool.tool));
        print(format_args!("  A tool that accepts no call needs an example in the target file: {example}"));
    }
}

fn share(part: u64, whole: u64) -> String {
    if whole == 0 { "-".into() } else { format!("{part}/{whole}") }
}
