//! Text on its way to a terminal.

use std::fmt::Display;
use std::io::Write;

/// Writes a line to stdout, in colour only where that is wanted. A closed pipe is no reason to lose the exit code.
pub fn print(line: impl Display) {
    let _ = writeln!(anstream::stdout().lock(), "{line}");
}

/// Whether a character could steer a terminal.
pub fn steers(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Text from a server or a user, with everything that could steer a terminal spelt out.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if steers(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown
}
