//! What changed between two tool lists or reports.
