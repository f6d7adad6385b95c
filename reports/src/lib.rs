//! The gatevet report: one model, and everything that is made from it.
//!
//! A run fills a [`Report`] and calls [`Report::conclude`]. A [`Baseline`] marks its known failures, [`merge`] joins
//! shards, and a [`Destination`] writes it in the [`Format`] that the file's extension names.

mod baseline;
mod error;
mod file;
mod grid;
mod merge;
mod model;
mod render;
mod verdict;
mod words;

pub use baseline::Baseline;
pub use error::Error;
pub use file::{Destination, ensure_writable};
pub use grid::{Access, Grid};
pub use merge::{Part, merge};
pub use model::*;
pub use render::{Format, SideBySide};
pub use words::{counted, printable, shortened, steers};
