//! A conformance harness and argument fuzzer for MCP gateways.

pub mod cli;
pub mod client;
pub mod diff;
pub mod files;
pub mod generate;
pub mod init;
pub mod lint;
pub mod rule;
pub mod run;
pub mod target;
pub mod wire;
