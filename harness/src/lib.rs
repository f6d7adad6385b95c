//! A conformance harness and argument fuzzer for MCP gateways.
//!
//! [`Check`] runs gatevet's rules from your own `cargo test`:
//!
//! ```no_run
//! # async fn the_gateway_conforms() -> Result<(), gatevet::Error> {
//! let report = gatevet::Check::url("http://127.0.0.1:8088/mcp")?.profile("strict").run().await?;
//! assert!(report.passed(), "{report}");
//! # Ok(()) }
//! ```
//!
//! [`reports`] has the model of a report, and writes it in each format. The hidden modules serve the `gatevet`
//! binary, and may change in any release.

mod library;

pub use gatevet_reports as reports;
pub use library::{Check, Error};

#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod client;
#[doc(hidden)]
pub mod diff;
#[doc(hidden)]
pub mod files;
#[doc(hidden)]
pub mod generate;
#[doc(hidden)]
pub mod init;
#[doc(hidden)]
pub mod lint;
#[doc(hidden)]
pub mod rule;
#[doc(hidden)]
pub mod run;
#[doc(hidden)]
pub mod target;
#[doc(hidden)]
pub mod wire;
