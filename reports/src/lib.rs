//! The gatevet report: one model, and everything that is made from it.

mod model;

pub use model::*;
