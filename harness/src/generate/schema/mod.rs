//! From a schema to the forms that its values can take.
//!
//! `read` turns the schema into a `graph` of terms, `expand` multiplies each term out into flat `shape`s, and `space`
//! keeps the forms of those that some value has.

mod expand;
mod graph;
mod keywords;
mod negate;
mod quoted;
mod read;
mod shape;
mod space;

pub use graph::{Graph, Term};
pub use keywords::Formats;
pub use read::read;
pub use shape::{Items, Members, Span};
pub use space::{Body, Form, Space};
