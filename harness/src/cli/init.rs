//! `gatevet init`.

use std::io::Write;
use std::path::PathBuf;

use super::Error;
use super::drive::{INTERRUPTED, unless_signalled};
use super::options::{Choice, TargetArgs};
use super::terminal::{heading, print, printable};
use crate::init;

#[derive(clap::Args)]
pub struct Args {
    /// A profile to switch on. Bindings for its tools are proposed. Repeatable
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    profile: Vec<String>,
    /// The file to write
    #[arg(short, long, value_name = "FILE", default_value = "gatevet.yaml")]
    output: PathBuf,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    target: TargetArgs,
}

pub async fn run(args: Args) -> Result<u8, Error> {
    let path = args.output.display();
    if args.output.exists() && !args.force {
        return Err(Error::Usage(format!(
            "{path} exists. Name another file with --output, or replace it with --force"
        )));
    }
    let target = args.target.require()?;
    let chosen = Choice { profile: args.profile, ..Choice::default() }.choose(&target)?;
    heading("Reading", &target.public_label(), target.file.as_deref());
    let drafting = init::draft(&target, &chosen.requested, &chosen.selection);
    let Some(draft) = unless_signalled(drafting).await.transpose()? else { return Ok(INTERRUPTED) };
    let folder = args.output.parent().unwrap_or(&args.output).join(".");
    let write = || {
        let mut file = tempfile::NamedTempFile::new_in(&folder)?;
        file.write_all(draft.text.as_bytes())?;
        std::io::Result::Ok(file.persist(&args.output)?)
    };
    write().map_err(|error| Error::Usage(format!("cannot write {path}: {error}")))?;
    draft.remarks.iter().for_each(|remark| print(format_args!("  {}", printable(remark))));
    let is_default = args.output.as_os_str() == "gatevet.yaml";
    let option = if is_default { String::new() } else { format!(" --target {path}") };
    print(format_args!("Wrote {path}. Next: gatevet check{option}"));
    Ok(0)
}
