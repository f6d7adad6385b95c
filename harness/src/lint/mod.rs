//! Grades tool definitions.
