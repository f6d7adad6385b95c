//! What a person sees.

pub mod grid;
mod text;

pub use text::{print, printable, steers};
