//! The gatevet report: one model, and everything that is made from it.

mod baseline;
mod error;
mod file;
mod grid;
mod model;
mod render;
mod verdict;
mod words;

pub use baseline::Baseline;
pub use error::Error;
pub use file::{Destination, ensure_writable};
pub use grid::Grid;
pub use model::*;
pub use render::Format;
