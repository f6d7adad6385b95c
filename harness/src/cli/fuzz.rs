//! `gatevet fuzz`.

use std::num::NonZeroU64;
use std::path::PathBuf;

use gatevet_reports::Command;

use super::Error;
use super::drive::{Options, drive};
use crate::run::{Budget, Fuzz, Mode, Run};
use crate::target::{Span, Target};

#[derive(clap::Args)]
pub struct Args {
    /// Calls for each tool. The systematic phase is never cut short, so there may be more
    #[arg(long, value_name = "N", default_value = "200")]
    cases: NonZeroU64,
    /// Go on for this long, such as 60s, in place of --cases
    #[arg(long, value_name = "TIME", conflicts_with = "cases")]
    duration: Option<Span>,
    /// Send arguments that fit the schema, that break one of its constraints, or both
    #[arg(long, default_value = "all", ignore_case = true)]
    mode: Mode,
    /// Where each failure is saved as a case for `gatevet replay`
    #[arg(long, value_name = "FOLDER", default_value = "gatevet-cases")]
    save: PathBuf,
    #[command(flatten)]
    options: Options,
}

pub async fn run(args: Args) -> Result<u8, Error> {
    let Args { cases, duration, mode, save, options } = args;
    if let Some(file) = save.ancestors().find(|path| path.exists()).filter(|path| !path.is_dir()) {
        return Err(Error::Usage(format!("--save: {} is not a folder", file.display())));
    }
    let budget = duration.map_or(Budget::Cases(cases.get()), |span| Budget::Duration(span.0));
    let fuzz = Fuzz { budget, mode, folder: Some(save) };
    drive(&options, Command::Fuzz, async |run: &Run, target: &Target| run.fuzz(target, &fuzz).await).await
}
