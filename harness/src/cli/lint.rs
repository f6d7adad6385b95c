//! `gatevet lint`.

use std::path::PathBuf;

use anstyle::{AnsiColor, Style};

use super::Error;
use super::terminal::{print, printable};
use crate::files;
use crate::lint::{Area, Finding, Grade, Review, Score, review};

const DIM: Style = Style::new().dimmed();
const BOLD: Style = Style::new().bold();

#[derive(clap::Args)]
pub struct Args {
    /// Read the tools from a saved tools/list reply
    #[arg(long, value_name = "FILE")]
    tools: PathBuf,
    /// Print the grades and findings as JSON
    #[arg(long)]
    json: bool,
    /// Exit with 1 if a tool's grade is worse than this
    #[arg(long, value_name = "GRADE", ignore_case = true)]
    min_grade: Option<Grade>,
}

pub async fn run(args: Args) -> Result<u8, Error> {
    let review = review(&files::read_tools(&args.tools)?);
    let Some(server) = review.server else { return Err(Error::Unreachable("there is no tool to grade".into())) };
    if args.json {
        print(serde_json::to_string_pretty(&review).map_err(Error::usage)?);
    } else {
        show(&review, server);
    }
    let is_too_low = review.tools.iter().any(|tool| args.min_grade.is_some_and(|least| tool.score.grade > least));
    Ok(u8::from(is_too_low))
}

fn show(review: &Review, server: Score) {
    let mut findings = review.findings.iter().peekable();
    for (index, tool) in review.tools.iter().enumerate() {
        print(format_args!("\n{}  {BOLD}{}{BOLD:#}", badge(tool.score), printable(&tool.name)));
        while let Some(Finding { points, criterion, message, fix, .. }) = findings.next_if(|next| next.index == index) {
            print(format_args!("  {:>3}  {} {DIM}[{criterion}]{DIM:#}", format!("-{points}"), printable(message)));
            print(format_args!("       {DIM}{}{DIM:#}", printable(fix)));
        }
    }
    let count = review.tools.len();
    print(format_args!("\n{}  {BOLD}the server{BOLD:#}, as the mean of {count} tool(s)", badge(server)));
    for area in Area::ALL {
        let lost: u32 = review.findings.iter().filter(|each| each.area == area).map(|each| each.points).sum();
        let kept = f64::from(area.points()) - f64::from(lost) / count as f64;
        print(format_args!("       {:<12}{kept:>5.1} of {}", format!("{area:?}").to_lowercase(), area.points()));
    }
    print(format_args!("{DIM}The grades are a deterministic heuristic on the definitions. No tool was called.{DIM:#}"));
}

fn badge(Score { score, grade }: Score) -> String {
    let colour = match grade {
        Grade::A | Grade::B => AnsiColor::Green,
        Grade::C | Grade::D => AnsiColor::Yellow,
        Grade::F => AnsiColor::Red,
    };
    let style = colour.on_default().bold();
    format!("{style}{grade:?} {score:>3}{style:#}")
}
