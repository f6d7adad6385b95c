//! The options that several subcommands share.

mod choice;
mod reporting;
mod target;

pub use choice::Choice;
pub use reporting::Reporting;
pub use target::TargetArgs;
