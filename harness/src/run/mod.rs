//! Plans, executes, shrinks and judges. `check`, `fuzz` and `replay` are planners on one [`Session`].
//!
//! Nothing here prints. What happens on the way comes as [`Event`]s, and what was found as a report, both without secrets.

mod access;
mod check;
mod evidence;
mod examples;
mod fuzz;
mod input;
mod ledger;
mod misbinding;
mod oracles;
mod recovery;
mod session;
mod variables;
mod verdict;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

pub use fuzz::{Budget, Case, Fuzz, Mode};
use gatevet_reports::{Command, Report, Server, Shard};
use rand::RngExt;
use session::Session;
use tokio_util::sync::CancellationToken;

use crate::client::{self, ConnectError};
use crate::generate;
use crate::rule::Selection;
use crate::target::{Globs, Protocol, Target};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Connect(#[from] ConnectError),
    /// The options or the target file do not fit this server.
    #[error("{0}")]
    Usage(String),
    /// The server lacks what a profile cannot run without.
    #[error("{0}")]
    Unfit(String),
}

#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    Connected(&'a Server),
    /// Something that the user may want to act on.
    Hint(&'a str),
    /// This many more pieces of work are to come.
    Planned(u64),
    Finished(u64),
    /// A rule has failed on a subject for the first time.
    Failed {
        rule: &'a str,
    },
}

/// What to do to a target.
#[derive(Clone)]
pub struct Run {
    pub selection: Selection,
    pub seed: u64,
    pub shard: Option<Shard>,
    /// Only these tools; with no patterns, all.
    pub tools: Globs,
    /// The command-line words that name the target, for replay commands.
    pub target_words: Vec<String>,
    /// Ends the run early. Clean-up still happens.
    pub interrupt: CancellationToken,
    pub on_event: Arc<dyn Fn(Event) + Send + Sync>,
}

impl Run {
    pub fn new(selection: Selection, seed: u64) -> Self {
        Self {
            selection,
            seed,
            shard: None,
            tools: Globs::default(),
            target_words: Vec::new(),
            interrupt: CancellationToken::new(),
            on_event: Arc::new(|_| ()),
        }
    }

    /// Runs every selected rule.
    pub async fn check(&self, target: &Target) -> Result<Report, Error> {
        self.drive(target, Command::Check, async |session| check::run(session).await).await
    }

    /// Calls the tools with generated arguments, and has every invariant judge the replies.
    pub async fn fuzz(&self, target: &Target, options: &Fuzz) -> Result<Report, Error> {
        let mut run = self.clone();
        run.selection.rules.retain(|rule| options.mode.exercises(rule));
        run.drive(target, Command::Fuzz, async |session| fuzz::run(session, options).await).await
    }

    /// Runs saved cases again, each judged by the rule that it once broke.
    pub async fn replay(&self, target: &Target, cases: &[(PathBuf, Case)]) -> Result<Report, Error> {
        self.drive(target, Command::Replay, async |session| fuzz::replay(session, cases).await).await
    }

    /// Hands a session to `work` for each revision that is wanted.
    async fn drive(&self, target: &Target, command: Command, work: impl AsyncFn(&Session)) -> Result<Report, Error> {
        let began = Instant::now();
        let mut report = Report {
            command,
            seed: self.seed,
            shard: self.shard,
            gatevet: env!("CARGO_PKG_VERSION").into(),
            started_at: format!("{:.0}", jiff::Timestamp::now()),
            ..Report::default()
        };
        let protocols = match target.protocol {
            Some(Protocol::All) => {
                client::revisions(target).await?.into_iter().map(|it| Some(Protocol::One(it))).collect()
            }
            one => vec![one],
        };
        for (index, protocol) in protocols.iter().enumerate() {
            let target = Target { protocol: *protocol, ..target.clone() };
            let Some(opened) = self.interrupt.run_until_cancelled(Session::open(self, &target)).await else { break };
            let mut session = match opened {
                Err(error) if index > 0 => {
                    report.cut_short = Some(error.to_string());
                    break;
                }
                opened => opened?,
            };
            session.is_last = index + 1 == protocols.len();
            work(&session).await;
            session.close(&mut report, protocols.len() > 1).await;
            if report.cut_short.is_some() {
                break;
            }
        }
        if self.interrupt.is_cancelled() {
            report.cut_short = Some("interrupted".into());
        }
        report.duration_ms = began.elapsed().as_millis() as u64;
        report.conclude();
        Ok(report)
    }

    /// Whether a piece of work falls to this shard.
    fn takes(&self, labels: &[&str]) -> bool {
        self.shard.is_none_or(|shard| generate::rng(0, labels).random_range(1..=shard.count) == shard.index)
    }

    /// The shell command of these words, aimed at the same target.
    fn command_line(&self, words: &[&str]) -> Option<String> {
        let target = self.target_words.iter().map(String::as_str);
        shlex::try_join(["gatevet"].into_iter().chain(words.iter().copied()).chain(target)).ok()
    }
}
