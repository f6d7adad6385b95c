//! `gatevet mock`.

use super::Error;
use super::terminal::print;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    options: gatevet_mock::Options,
    /// List the persona's faults and the rules that each one trips
    #[arg(long)]
    list_faults: bool,
}

pub async fn run(args: Args) -> Result<u8, Error> {
    if args.list_faults {
        let faults = args.options.persona.faults();
        let width = faults.iter().map(|fault| fault.name.len()).max().unwrap_or(0);
        for fault in faults {
            print(format_args!("{:width$}  {} [{}]", fault.name, fault.about, fault.trips.join(", ")));
        }
    } else {
        gatevet_mock::serve(args.options).await?;
    }
    Ok(0)
}
