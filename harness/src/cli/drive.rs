//! What `check`, `fuzz` and `replay` share: from options to a run, and from its report to an exit code.

use std::sync::Arc;

use gatevet_reports::{Command, Report};
use tokio_util::sync::CancellationToken;

use super::options::{Choice, Reporting, TargetArgs};
use super::terminal::{self, Progress};
use super::{Error, bundled};
use crate::run::{self, Run};
use crate::target::Target;

pub const INTERRUPTED: u8 = 130;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    pub target: TargetArgs,
    #[command(flatten)]
    pub choice: Choice,
    #[command(flatten)]
    pub reporting: Reporting,
}

/// A subcommand's own part of a run.
pub trait Work: AsyncFn(&Run, &Target) -> Result<Report, run::Error> {}

impl<T: AsyncFn(&Run, &Target) -> Result<Report, run::Error>> Work for T {}

/// What stays the same over the targets of one command.
pub struct Driver<'a> {
    pub options: &'a Options,
    seed: u64,
    interrupt: CancellationToken,
}

/// With no target, the work is done on the bundled gateways.
pub async fn drive(options: &Options, command: Command, work: impl Work) -> Result<u8, Error> {
    let doing = match command {
        Command::Fuzz => "Fuzzing",
        Command::Replay => "Replaying on",
        _ => "Checking",
    };
    let (target, outputs) = (options.target.find()?, options.reporting.open()?);
    let driver = Driver { options, seed: options.choice.seed(), interrupt: CancellationToken::new() };
    let running = async {
        let Some(target) = target else { return bundled::run_all(&driver, doing, work).await };
        let chosen = options.choice.choose(&target)?;
        chosen.catalog.ensure_matched(&options.choice.rules()?, &chosen.selection.rules)?;
        terminal::heading(doing, &target.public_label(), target.file.as_deref());
        let report = driver.run(chosen.selection, &target, work).await?;
        // A target file's profiles may hold only scenarios, which no command but `check` runs.
        let is_given = |name: &String| options.choice.profile.iter().any(|given| given.eq_ignore_ascii_case(name));
        let requested = chosen.requested.into_iter().filter(|name| command == Command::Check || is_given(name));
        Ok(Report { requested_profiles: requested.collect(), ..report })
    };
    let unfinished = Report { command, seed: driver.seed, shard: options.choice.shard, ..Report::default() };
    let mut report = match until_signalled_twice(&driver.interrupt, running).await {
        None => return outputs.write_unfinished(unfinished, "interrupted").map(|()| INTERRUPTED),
        Some(Err(Error::Unreachable(why))) => {
            return outputs.write_unfinished(unfinished, &why).and(Err(Error::Unreachable(why)));
        }
        Some(ended) => ended?,
    };
    report.selection.extend(options.choice.selection_words());
    outputs.judge(&mut report);
    terminal::results(&report);
    outputs.write(&report)?;
    Ok(if driver.interrupt.is_cancelled() { INTERRUPTED } else { report.exit_code() })
}

impl Driver<'_> {
    pub async fn run(
        &self,
        selection: crate::rule::Selection,
        target: &Target,
        work: impl Work,
    ) -> Result<Report, Error> {
        let Options { choice, target: given, .. } = self.options;
        let progress = Progress::new(target.name.as_deref());
        let run = Run {
            shard: choice.shard,
            tools: choice.tools()?,
            target_words: [choice.source_words(), given.words()].concat(),
            interrupt: self.interrupt.clone(),
            on_event: Arc::new(move |event| progress.show(event)),
            ..Run::new(selection, self.seed)
        };
        Ok(work(&run, target).await?)
    }
}

/// The first signal asks the work to clean up and end. The second does not wait for that.
async fn until_signalled_twice<T>(interrupt: &CancellationToken, work: impl Future<Output = T>) -> Option<T> {
    let signals = async {
        signal().await;
        interrupt.cancel();
        signal().await;
    };
    tokio::select! {
        biased;
        () = signals => None,
        done = work => Some(done),
    }
}

/// For work with nothing to clean up but its processes, which end when it is dropped.
pub async fn unless_signalled<T>(work: impl Future<Output = T>) -> Option<T> {
    tokio::select! {
        biased;
        () = signal() => None,
        done = work => Some(done),
    }
}

#[cfg(unix)]
async fn signal() {
    use tokio::signal::unix::{SignalKind, signal};
    let kinds = [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()];
    let mut listeners: Vec<_> = kinds.into_iter().flat_map(signal).collect();
    let mut any = |context: &mut std::task::Context| listeners.iter_mut().any(|it| it.poll_recv(context).is_ready());
    std::future::poll_fn(|context| if any(context) { std::task::Poll::Ready(()) } else { std::task::Poll::Pending })
        .await;
}

#[cfg(not(unix))]
async fn signal() {
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending().await
    }
}
