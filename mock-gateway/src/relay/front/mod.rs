//! The side that faces the client.

pub(super) mod http;
pub(super) mod stdio;
