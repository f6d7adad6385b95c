//! `gatevet check` for a Rust caller.

use std::path::{Path, PathBuf};

use gatevet_reports::{Baseline, FailOn, Report};

use crate::files::FileError;
use crate::rule::{Catalog, ChoiceError};
use crate::run::{self, Run};
use crate::target::{CommandLine, Globs, Target};

/// Why a check could not be run. What a check finds is in its [`Report`], and is no error.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A URL, command or glob is wrong.
    #[error("{0}")]
    Usage(String),
    /// A target file or a rule is wrong.
    #[error(transparent)]
    File(#[from] FileError),
    /// A profile or a rule does not exist.
    #[error(transparent)]
    Choice(#[from] ChoiceError),
    /// A baseline or a report cannot be read or written.
    #[error(transparent)]
    Report(#[from] gatevet_reports::Error),
    /// The server cannot be reached, or lacks what a profile needs.
    #[error(transparent)]
    Run(#[from] run::Error),
}

/// A run of rules against one server. Each method stands for the option of `gatevet check` that has its name.
#[derive(Clone, Debug)]
#[must_use = "nothing is checked until `run` is awaited"]
pub struct Check {
    target: Target,
    /// What names the target in a replay command.
    target_words: Vec<String>,
    profiles: Vec<String>,
    specs: Vec<PathBuf>,
    rules: Vec<String>,
    seed: u64,
    fail_on: FailOn,
    baseline: Option<PathBuf>,
}

impl Check {
    /// A server that is listening at this URL.
    pub fn url(url: &str) -> Result<Self, Error> {
        let endpoint = url.parse().map_err(|why| Error::Usage(format!("the target is {why}")))?;
        Ok(Self::new(Target { url: Some(endpoint), ..Target::default() }, vec![url.into()]))
    }

    /// A stdio server, as its program and arguments. It is started for the run, and ended with it.
    pub fn command(words: impl IntoIterator<Item = impl Into<String>>) -> Result<Self, Error> {
        let words: Vec<String> = words.into_iter().map(Into::into).collect();
        let command = CommandLine::new(words.clone()).ok_or_else(|| Error::Usage("the command is empty".into()))?;
        Ok(Self::new(Target { command: Some(command), ..Target::default() }, [vec!["--".into()], words].concat()))
    }

    /// The server of a target file, which also gives identities, fixtures, bindings and permissions.
    pub fn target_file(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let target = Target::read(path, None)?;
        if target.url.is_none() && target.command.is_none() {
            return Err(FileError::new(path.display(), None, "has neither `url` nor `command`").into());
        }
        Ok(Self::new(target, vec!["--target".into(), path.display().to_string()]))
    }

    fn new(target: Target, target_words: Vec<String>) -> Self {
        let (profiles, specs, rules) = Default::default();
        Self { target, target_words, profiles, specs, rules, seed: 0, fail_on: FailOn::Must, baseline: None }
    }

    /// Adds a profile to `protocol` and `tools`.
    pub fn profile(mut self, name: impl Into<String>) -> Self {
        self.profiles.push(name.into());
        self
    }

    /// Adds a file or folder of your own rules.
    pub fn spec(mut self, path: impl Into<PathBuf>) -> Self {
        self.specs.push(path.into());
        self
    }

    /// Runs only the rules whose ids match this glob, or another that is given.
    pub fn rule(mut self, glob: impl Into<String>) -> Self {
        self.rules.push(glob.into());
        self
    }

    /// Fixes the drawn values. The default is 0, so that a test repeats.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// What fails the run.
    pub fn fail_on(self, fail_on: FailOn) -> Self {
        Self { fail_on, ..self }
    }

    /// Reports the failures that this file lists as known.
    pub fn baseline(self, path: impl Into<PathBuf>) -> Self {
        Self { baseline: Some(path.into()), ..self }
    }

    /// Runs the rules on the current Tokio runtime. It prints nothing.
    pub async fn run(&self) -> Result<Report, Error> {
        let baseline = self.baseline.as_deref().map(Baseline::read).transpose()?.unwrap_or_default();
        let catalog = Catalog::load(&[&self.target.specs[..], &self.specs].concat())?;
        let only = Globs::new(self.rules.clone()).map_err(|error| Error::Usage(error.to_string()))?;
        let mut named = catalog.named(&self.profiles, &self.target)?;
        let selection = catalog.select(&catalog.active(named.iter().map(String::as_str))?, &only)?;
        catalog.ensure_matched(&only, &selection.rules)?;
        if !self.rules.is_empty() {
            named.truncate(self.profiles.len());
        }
        let run = Run { target_words: self.replay_words(), ..Run::new(selection, self.seed) };
        let mut report = Report { requested_profiles: named, fail_on: self.fail_on, ..run.check(&self.target).await? };
        baseline.apply(&mut report);
        Ok(report)
    }

    fn replay_words(&self) -> Vec<String> {
        let profiles = self.profiles.iter().flat_map(|name| ["--profile".into(), name.clone()]);
        let specs = self.specs.iter().flat_map(|path| ["--spec".into(), path.display().to_string()]);
        profiles.chain(specs).chain(self.target_words.clone()).collect()
    }
}
