use std::io;
use std::path::PathBuf;

use crate::FORMAT;

/// Why a report or baseline could not be read, written or merged. The user can put each one right.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {path}: {cause}")]
    Read { path: PathBuf, cause: io::Error },
    #[error("cannot write {path}: {cause}")]
    Write { path: PathBuf, cause: io::Error },
    #[error("{path} is not a valid {kind}: {problem}")]
    Invalid { path: PathBuf, kind: &'static str, problem: String },
    #[error("{path} has format {format}, and this gatevet reads format {FORMAT}: upgrade gatevet")]
    NewerFormat { path: PathBuf, format: u64 },
    #[error("cannot tell the format of {path}: end its name in .json, .xml (JUnit), .sarif, .md or .html")]
    UnknownExtension { path: PathBuf },
    #[error("cannot merge: {0}")]
    Merge(String),
}
