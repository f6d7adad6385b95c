//! What a mock's `configure` and `restart` commands run.

use crate::Error;

#[derive(Clone, Debug, clap::Args)]
#[group(id = "control")]
pub struct Options {}

pub async fn run(_options: Options) -> Result<(), Error> {
    Err(Error::Usage("not built yet".into()))
}
