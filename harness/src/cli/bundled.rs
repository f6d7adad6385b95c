//! The bundled gateways as targets. Each runs as a process of its own, and is known only by the target file it writes.

use std::path::PathBuf;

use gatevet_mock::Persona;
use gatevet_reports::Report;
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader};

use super::drive::{Driver, Work};
use super::options::Choice;
use super::{Error, terminal};
use crate::rule::Catalog;
use crate::target::{CommandLine, Protocol, Target};
use crate::wire::Process;

/// One way to run a bundled gateway.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Variant {
    pub persona: Persona,
    pub stdio: bool,
}

impl Variant {
    /// Every persona over HTTP, and the one that has every transport over stdio too.
    pub fn all() -> impl Iterator<Item = Self> {
        let over_http = Persona::ALL.into_iter().map(|persona| Self { persona, stdio: false });
        over_http.chain([Self { persona: Persona::Upstream, stdio: true }])
    }

    pub fn name(self) -> String {
        format!("{}{}", self.persona.name(), if self.stdio { " over stdio" } else { "" })
    }
}

pub struct Gateway {
    pub folder: TempDir,
    process: Process,
    _input: Option<tokio::process::ChildStdin>,
}

pub fn own_program() -> Result<String, Error> {
    let path = std::env::current_exe()
        .map_err(|error| Error::Unreachable(format!("cannot find gatevet's own program: {error}")))?;
    Ok(path.to_string_lossy().into_owned())
}

impl Gateway {
    pub async fn start(variant: Variant, fault: Option<&str>) -> Result<Self, Error> {
        let failed = |why: String| Error::Unreachable(format!("the bundled {} did not start: {why}", variant.name()));
        let folder = tempfile::tempdir().map_err(|error| failed(error.to_string()))?;
        let mut words = vec!["mock", variant.persona.name(), "--write-target", "gatevet.yaml"];
        words.extend(
            variant.stdio.then_some("--stdio").into_iter().chain(fault.into_iter().flat_map(|it| ["--fault", it])),
        );
        let arguments = words.into_iter().map(str::to_owned).collect();
        let line = CommandLine { program: own_program()?, arguments, folder: Some(folder.path().into()) };
        let (process, input, output) = Process::server(&line, &[]).map_err(failed)?;
        // Over stdio it writes the file, finds its input closed and ends. Over HTTP it prints its URL once it is ready.
        let gateway = Self { folder, _input: (!variant.stdio).then_some(input), process };
        let mut lines = BufReader::new(output).lines();
        while lines.next_line().await.is_ok_and(|line| line.is_some()) && variant.stdio {}
        if gateway.target_file().exists() { Ok(gateway) } else { Err(failed(gateway.process.ended().await)) }
    }

    pub fn target_file(&self) -> PathBuf {
        self.folder.path().join("gatevet.yaml")
    }

    pub async fn stop(&self) {
        self.process.stop().await;
    }
}

/// The bundled server that has every revision is checked in each, as some rules belong to only one.
pub fn in_every_revision(target: &Target) -> Target {
    let has_all = target.name.as_deref() == Some(Persona::Upstream.name());
    Target { protocol: target.protocol.or(has_all.then_some(Protocol::All)), ..target.clone() }
}

/// Does the work on each gateway that has something to do with the chosen rules.
pub async fn run_all(driver: &Driver<'_>, doing: &str, work: impl Work) -> Result<Report, Error> {
    let choice = &driver.options.choice;
    let catalog = Catalog::load(&choice.spec)?;
    let requested: Vec<_> =
        choice.profile.iter().map(|name| Ok(catalog.profile(name)?.name.clone())).collect::<Result<_, Error>>()?;
    if !choice.rule.is_empty() {
        catalog.ensure_matched(&choice.rules()?, &catalog.rules()?)?;
    }
    terminal::heading(doing, "the bundled gateways, as no target is given", None);
    let (mut whole, mut skipped) = (None::<Report>, None);
    for variant in Variant::all() {
        let gateway = Gateway::start(variant, None).await?;
        let ran = run_one(driver, &gateway, variant, &requested, &work).await;
        gateway.stop().await;
        match (ran, &mut whole) {
            (Ok(Some(part)), Some(whole)) => absorb(whole, part),
            (Ok(part), None) => whole = part,
            (Ok(None), _) => {}
            // `--tool` need fit only one of them.
            (Err(error @ Error::Usage(_)), _) if !choice.tool.is_empty() => skipped = Some(error),
            (Err(error), _) => return Err(error),
        }
        if whole.as_ref().is_some_and(|whole| whole.cut_short.is_some()) {
            break;
        }
    }
    let whole =
        whole.ok_or_else(|| skipped.unwrap_or(Error::usage("no bundled gateway has these rules: name a target")))?;
    Ok(Report { requested_profiles: requested, ..whole })
}

async fn run_one(
    driver: &Driver<'_>,
    gateway: &Gateway,
    variant: Variant,
    requested: &[String],
    work: impl Work,
) -> Result<Option<Report>, Error> {
    let mut target = Target { name: Some(variant.name()), ..Target::read(&gateway.target_file(), None)? };
    driver.options.target.apply(&mut target)?;
    let mut selection = Choice { profile: Vec::new(), ..driver.options.choice.clone() }.choose(&target)?.selection;
    selection.idle_profiles.clear();
    let has_requested =
        requested.is_empty() || selection.profiles.iter().any(|profile| requested.contains(&profile.name));
    if selection.rules.is_empty() || !has_requested {
        return Ok(None);
    }
    let mut report = driver.run(selection, &target, work).await?;
    let labels =
        report.results.iter_mut().map(|it| &mut it.server).chain(report.coverage.iter_mut().map(|it| &mut it.server));
    labels.for_each(|label| {
        *label = Some([Some(variant.name()), label.take()].into_iter().flatten().collect::<Vec<_>>().join(", "))
    });
    Ok(Some(report))
}

fn absorb(whole: &mut Report, part: Report) {
    whole.servers.extend(part.servers);
    whole.rules.extend(part.rules);
    whole.results.extend(part.results);
    whole.coverage.extend(part.coverage);
    whole.duration_ms += part.duration_ms;
    whole.cut_short = part.cut_short;
}
