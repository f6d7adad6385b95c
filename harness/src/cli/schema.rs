//! `gatevet schema` and `gatevet completions`: what editors and shells need in order to help.

use gatevet_reports::{Baseline, Report};
use schemars::generate::SchemaSettings;

use super::Error;
use super::terminal::print;
use crate::rule::{Profile, Rule};
use crate::target::Target;

#[derive(clap::Args)]
pub struct Args {
    /// The kind of file
    kind: Kind,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// A rule
    Rule,
    /// A profile.yaml
    Profile,
    /// A target file
    Target,
    /// A JSON report
    Report,
    /// A baseline of known failures
    Baseline,
}

pub fn run(args: Args) -> Result<u8, Error> {
    // Draft 7 is the dialect that every editor's YAML support reads.
    let generator = SchemaSettings::draft07().into_generator();
    let schema = match args.kind {
        Kind::Rule => generator.into_root_schema_for::<Rule>(),
        Kind::Profile => generator.into_root_schema_for::<Profile>(),
        Kind::Target => generator.into_root_schema_for::<Target>(),
        Kind::Report => generator.into_root_schema_for::<Report>(),
        Kind::Baseline => generator.into_root_schema_for::<Baseline>(),
    };
    print(serde_json::to_string_pretty(&schema).map_err(Error::usage)?);
    Ok(0)
}

#[derive(clap::Args)]
pub struct CompletionsArgs {
    shell: clap_complete::Shell,
}

pub fn completions(args: CompletionsArgs, mut command: clap::Command) -> Result<u8, Error> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "gatevet", &mut script);
    print(String::from_utf8_lossy(&script).trim_end());
    Ok(0)
}
