//! Tests through the real binary, one module per area.

#![allow(clippy::unwrap_used)]

mod aggregator;
mod check;
mod diff;
mod docs;
mod fake;
mod fuzz;
mod generate;
mod guard;
mod habits;
mod init;
mod library;
mod limits;
mod lint;
mod misbehaving;
mod peer;
mod policy;
mod protocol;
mod relay;
mod reports;
mod scada;
mod support;
mod tls;
mod wiki;
