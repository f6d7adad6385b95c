//! `gatevet diff`.

use super::Error;

#[derive(clap::Args)]
pub struct Args {}

pub async fn run(_args: Args) -> Result<u8, Error> {
    Err(Error::Usage("not built yet".into()))
}
