//! Speaks MCP.

pub mod verbs;
