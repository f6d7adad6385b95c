//! Plain text, for the message of a failed test.

use std::fmt;

use super::outline::Outline;
use crate::Report;
use crate::words::printable;

/// The verdict, and an account of each result that keeps the run from passing.
impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let outline = Outline::new(self);
        write!(formatter, "{}: {} Results: {}.", self.verdict, outline.headline(), outline.tally())?;
        outline.cautions().iter().try_for_each(|caution| write!(formatter, "\n{caution}"))?;
        for rule in &outline.rules {
            for entry in rule.entries.iter().filter(|entry| entry.is_grave(self.fail_on)) {
                write!(formatter, "\n\n{} on {}: {}", printable(rule.id), entry.subject(), rule.account(entry))?;
            }
        }
        Ok(())
    }
}
