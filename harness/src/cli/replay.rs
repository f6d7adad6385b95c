//! `gatevet replay`.

use std::path::PathBuf;

use gatevet_reports::Command;

use super::Error;
use super::drive::{Options, drive};
use crate::files::{FileError, suggest};
use crate::rule::{Builtin, Catalog, Rule};
use crate::run::{Case, Run};
use crate::target::Target;

// One list takes every plain word, as a parser cannot tell where the cases end.
#[derive(clap::Args)]
#[command(mut_arg("url", |url| url.long("url").hide(true)))]
pub struct Args {
    /// Case files, or folders of them, and then the gateway's endpoint if it has one
    #[arg(value_name = "CASE|URL", required = true)]
    words: Vec<PathBuf>,
    #[command(flatten)]
    options: Options,
}

pub async fn run(Args { mut words, mut options }: Args) -> Result<u8, Error> {
    if let Some(url) = words.pop_if(|word| word.to_string_lossy().contains("://")) {
        if words.is_empty() || !options.target.command.is_empty() {
            return Err(Error::usage("give the cases, and then one target: a URL, or -- COMMAND"));
        }
        options.target.url = Some(url.to_string_lossy().into_owned());
    }
    let cases = words.iter().map(|path| Case::read_all(path)).collect::<Result<Vec<_>, _>>()?.concat();
    let target = options.target.find()?;
    let specs = [target.as_ref().map_or(&[][..], |target| &target.specs), &options.choice.spec].concat();
    let known = Catalog::load(&specs)?.rules()?;
    for (path, case) in &cases {
        let Some(rule) = known.iter().find(|rule| rule.id() == case.rule && rule.is_oracle()) else {
            let invariants = known.iter().filter(|rule| rule.is_oracle()).map(|rule| rule.id());
            let hint = format!("{} If it is your own, pass --spec", suggest(&case.rule, invariants));
            return Err(FileError::new(path.display(), None, format!("`{}` is no invariant.{hint}", case.rule)).into());
        };
        // Each bundled gateway brings its own profiles.
        if target.is_some() && !options.choice.profile.iter().any(|name| name == rule.profile()) {
            options.choice.profile.push(rule.profile().to_owned());
        }
    }
    // A case that now ends the server fails, whichever rule it broke before.
    let is_wanted = |rule: &Rule| {
        cases.iter().any(|(_, case)| case.rule == rule.id())
            || matches!(rule.builtin, Some(Builtin::SurvivesCall | Builtin::SurvivesMessage))
    };
    let work = async |run: &Run, target: &Target| {
        let mut run = run.clone();
        run.selection.rules.retain(|rule| is_wanted(rule));
        run.replay(target, &cases).await
    };
    drive(&options, Command::Replay, work).await
}
