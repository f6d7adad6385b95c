//! Reports, baselines, shards, schemas and the CI examples.

mod baseline;
#[cfg(unix)]
mod deploy;
mod formats;
mod schemas;
mod shards;
mod shop;

use std::process::Command;

use crate::support::{Ran, installed};

/// Runs a program that `.ci/install` provides, and expects it to succeed.
#[track_caller]
fn outside(program: &str, arguments: impl IntoIterator<Item = impl AsRef<std::ffi::OsStr>>) -> Ran {
    Ran::of(Command::new(installed("GATEVET_SERVERS", program)).args(arguments)).exits(0)
}
