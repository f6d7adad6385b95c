//! `gatevet check`.

use gatevet_reports::Command;

use super::Error;
use super::bundled::in_every_revision;
pub use super::drive::Options as Args;
use super::drive::drive;
use crate::run::Run;
use crate::target::Target;

pub async fn run(args: Args) -> Result<u8, Error> {
    drive(&args, Command::Check, async |run: &Run, target: &Target| run.check(&in_every_revision(target)).await).await
}
