//! What a person sees. Nothing from a server or a user gets here but through `printable`.

mod coverage;
mod failure;
mod grid;
mod progress;
mod results;
pub mod style;

use std::fmt::Display;
use std::io::Write;
use std::path::Path;

pub use gatevet_reports::{printable, steers};
pub use progress::Progress;
pub use results::{results, verdict};
use style::BOLD;

/// Writes a line to stdout, in colour only where that is wanted. A closed pipe is no reason to lose the exit code.
pub fn print(line: impl Display) {
    let _ = writeln!(anstream::stdout().lock(), "{line}");
}

/// The first line, which names what is tested.
pub fn heading(doing: &str, what: &str, file: Option<&Path>) {
    let from = file.map(|file| format!(" (from {})", file.display())).unwrap_or_default();
    print(format_args!("{BOLD}{doing} {}{BOLD:#}{}", printable(what), printable(&from)));
}
