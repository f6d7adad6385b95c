//! A conformance harness and argument fuzzer for MCP gateways.

pub mod client;
pub mod generate;
pub mod lint;
