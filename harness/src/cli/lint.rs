//! `gatevet lint`.

use std::path::PathBuf;

use anstyle::AnsiColor;
use serde_json::Value;

use super::Error;
use super::drive::{INTERRUPTED, unless_signalled};
use super::options::TargetArgs;
use super::terminal::style::{BOLD, DIM};
use super::terminal::{heading, print, printable};
use crate::client::Client;
use crate::files;
use crate::lint::{Area, Finding, Grade, Review, Score, review};

#[derive(clap::Args)]
pub struct Args {
    /// Read the tools from a saved tools/list reply
    #[arg(long, value_name = "FILE", conflicts_with_all = ["url", "command", "target"])]
    tools: Option<PathBuf>,
    /// Print the grades and findings as JSON
    #[arg(long)]
    json: bool,
    /// Exit with 1 if a tool's grade is worse than this
    #[arg(long, value_name = "GRADE", ignore_case = true)]
    min_grade: Option<Grade>,
    #[command(flatten)]
    target: TargetArgs,
}

pub async fn run(args: Args) -> Result<u8, Error> {
    let Some(definitions) = unless_signalled(definitions(&args)).await else { return Ok(INTERRUPTED) };
    let review = review(&definitions?);
    let Some(server) = review.server else { return Err(Error::Unreachable("there is no tool to grade".into())) };
    if args.json {
        print(serde_json::to_string_pretty(&review).map_err(Error::usage)?);
    } else {
        show(&review, server);
    }
    let is_too_low = review.tools.iter().any(|tool| args.min_grade.is_some_and(|least| tool.score.grade > least));
    Ok(u8::from(is_too_low))
}

async fn definitions(args: &Args) -> Result<Vec<Value>, Error> {
    let announce = |what: &str, file| (!args.json).then(|| heading("Grading", what, file));
    if let Some(path) = &args.tools {
        announce(&path.display().to_string(), None);
        return Ok(files::read_tools(path)?);
    }
    let target = args.target.require()?;
    announce(&target.public_label(), target.file.as_deref());
    let client = Client::connect(&target).await?;
    client.close().await;
    Ok(client.tools.iter().map(|tool| client.secrets().redact_json(tool)).collect())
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
