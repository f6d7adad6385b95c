//! `gatevet schema`.

use super::Error;

#[derive(clap::Args)]
pub struct Args {}

pub async fn run(_args: Args) -> Result<u8, Error> {
    Err(Error::Usage("not built yet".into()))
}

#[derive(clap::Args)]
pub struct CompletionsArgs {}

pub fn completions(_args: CompletionsArgs, _command: clap::Command) -> Result<u8, Error> {
    Err(Error::Usage("not built yet".into()))
}
