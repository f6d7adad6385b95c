//! Speaks MCP.

pub mod shape;
pub mod verbs;
