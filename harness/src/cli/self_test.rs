//! `gatevet self-test`: the proof that each rule can fail, and fails only when it should.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;
use std::process::Stdio;

use futures::{StreamExt, TryStreamExt, stream};
use gatevet_mock::{Fault, Persona};
use gatevet_reports::{Level, Report, Status, counted};

use super::Error;
use super::bundled::{Gateway, Variant, own_program};
use super::drive::{INTERRUPTED, unless_signalled};
use super::terminal::style::{BOLD, DIM, GREEN, RED};
use super::terminal::{heading, print, printable};
use crate::rule::Catalog;
use crate::target::Globs;

#[derive(clap::Args)]
pub struct Args {
    /// Only these faults, as PERSONA/NAME. Repeatable
    #[arg(long, value_name = "GLOB")]
    fault: Vec<String>,
    /// Run each fault against the rules that it names, and no others
    #[arg(long)]
    quick: bool,
    /// Fixes the drawn values
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

/// How a gateway is run and checked, whatever its fault.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Setting {
    variant: Variant,
    fuzz: bool,
    options: &'static [&'static str],
}

impl Setting {
    fn of(persona: Persona, fault: &Fault) -> Self {
        Self { variant: Variant { persona, stdio: fault.stdio }, fuzz: fault.fuzz, options: fault.check_with }
    }

    fn name(&self) -> String {
        let details = self.options.iter().copied().chain(self.fuzz.then_some("fuzzed"));
        details.fold(self.variant.name(), |name, detail| format!("{name} {detail}"))
    }
}

/// What went wrong in a run, by rule and subject.
type Troubles = BTreeMap<(String, String), (Status, Level, String)>;

pub async fn run(args: Args) -> Result<u8, Error> {
    unless_signalled(prove(&args)).await.map_or(Ok(INTERRUPTED), |passed| Ok(u8::from(!passed?)))
}

async fn prove(args: &Args) -> Result<bool, Error> {
    let only = Globs::new(args.fault.clone()).map_err(Error::usage)?;
    let all =
        Persona::ALL.into_iter().flat_map(|persona| persona.faults().into_iter().map(move |fault| (persona, fault)));
    let faults: Vec<_> =
        all.filter(|(persona, fault)| only.admits(&format!("{}/{}", persona.name(), fault.name))).collect();
    if faults.is_empty() {
        return Err(Error::usage(
            "no fault matches. Name one as PERSONA/NAME; `gatevet mock PERSONA --list-faults` shows them",
        ));
    }
    heading("Testing", &format!("the rules against {} of the bundled gateways", counted(faults.len(), "fault")), None);
    let at_once = std::thread::available_parallelism().map_or(1, NonZeroUsize::get) * 2;
    let mut settings = Vec::new();
    for setting in faults.iter().filter(|_| !args.quick).map(|(persona, fault)| Setting::of(*persona, fault)) {
        settings.extend((!settings.contains(&setting)).then_some(setting));
    }
    let clean = stream::iter(&settings).map(async |setting| troubles(args, setting, None).await).buffered(at_once);
    let clean: Vec<_> = clean.try_collect().await?;
    let mut wrong = 0;
    for (setting, troubles) in settings.iter().zip(&clean) {
        let grave = troubles.iter().filter(|(_, (status, level, _))| *status == Status::Error || *level == Level::Must);
        wrong += show(&format!("clean {}", setting.name()), "", grave.map(describe).collect());
    }
    let trial =
        async |(persona, fault): &(Persona, Fault)| troubles(args, &Setting::of(*persona, fault), Some(fault)).await;
    let mut trials = stream::iter(&faults).map(trial).buffered(at_once).zip(stream::iter(&faults));
    let mut tripped = BTreeSet::new();
    while let Some((found, (persona, fault))) = trials.next().await {
        let mut found = found?;
        let usual =
            settings.iter().position(|setting| *setting == Setting::of(*persona, fault)).map(|index| &clean[index]);
        found.retain(|key, _| usual.is_none_or(|usual| !usual.contains_key(key)));
        let failed: BTreeSet<_> =
            found.iter().filter(|(_, it)| it.0 == Status::Fail).map(|((rule, _), _)| rule.clone()).collect();
        let missed =
            fault.trips.iter().filter(|rule| !failed.contains(**rule)).map(|rule| format!("{rule} did not fail"));
        let others = found.iter().filter(|((rule, _), (status, ..))| match status {
            // An id also picks the rules that add a suffix to it, and a quick test has no clean run to compare them with.
            Status::Fail => !args.quick && !fault.trips.contains(&&**rule),
            // A fault may keep other rules from being set up. That is no finding, but may explain a miss.
            _ => missed.clone().count() > 0,
        });
        let problems = missed.clone().chain(others.map(describe)).collect();
        wrong += show(&format!("{}/{}", persona.name(), fault.name), &fault.trips.join(", "), problems);
        tripped.extend(failed);
    }
    if args.fault.is_empty() {
        let rules = Catalog::load(&[])?.rules()?;
        let unproved = rules.iter().filter(|rule| !tripped.contains(rule.id()));
        wrong +=
            show("every rule is tripped", "", unproved.map(|rule| format!("no fault trips {}", rule.id())).collect());
    }
    print(format_args!(
        "\n{BOLD}{} tripped {}; {wrong} wrong{BOLD:#}",
        counted(faults.len(), "fault"),
        counted(tripped.len(), "rule")
    ));
    Ok(wrong == 0)
}

fn describe(((rule, subject), (status, _, message)): (&(String, String), &(Status, Level, String))) -> String {
    format!("{status}: {rule} on {subject}: {message}")
}

/// Prints a row of the matrix, and gives 1 if it has problems.
fn show(name: &str, rules: &str, problems: Vec<String>) -> usize {
    let (style, word) = if problems.is_empty() { (GREEN, "ok") } else { (RED, "WRONG") };
    print(format_args!("{style}{word:>8}{style:#}  {name:<44} {DIM}{rules}{DIM:#}"));
    let mut last_rule = "";
    for problem in &problems {
        // One line for each rule is enough.
        let rule = problem.split(" on ").next().unwrap_or_default();
        if std::mem::replace(&mut last_rule, rule) != rule {
            print(format_args!("          {}", printable(problem)));
        }
    }
    usize::from(!problems.is_empty())
}

/// Starts the gateway, and checks it as a user would.
async fn troubles(args: &Args, setting: &Setting, fault: Option<&Fault>) -> Result<Troubles, Error> {
    let gateway = Gateway::start(setting.variant, fault.map(|fault| fault.name)).await?;
    let mut command = tokio::process::Command::new(own_program()?);
    command.arg(if setting.fuzz { "fuzz" } else { "check" }).args([
        "--report",
        "report.json",
        "--seed",
        &args.seed.to_string(),
    ]);
    command.args(fault.iter().filter(|_| args.quick).flat_map(|fault| fault.trips).flat_map(|rule| ["--rule", rule]));
    command.args(setting.options).current_dir(gateway.folder.path()).stdin(Stdio::null()).kill_on_drop(true);
    let output = command.output().await.map_err(Error::usage)?;
    gateway.stop().await;
    let whole_run = |why: String| ((String::from("the run"), setting.name()), (Status::Error, Level::Must, why));
    let Ok(report) = Report::read(&gateway.folder.path().join("report.json")) else {
        return Ok([whole_run(String::from_utf8_lossy(&output.stderr).trim().to_owned())].into());
    };
    let mut results = report.results;
    results.retain(|result| result.status >= Status::Error);
    results.sort_by_key(|result| result.status);
    let troubles = results.into_iter().map(|it| ((it.rule, it.subject), (it.status, it.level, it.message)));
    Ok(troubles.chain(report.cut_short.map(whole_run)).collect())
}
