//! How much gatevet takes from a server. `docs/limits.md` states each of these.

/// One line, one body, or one reply's event stream.
pub const MESSAGE_BYTES: usize = 32 << 20;
/// Arrays and objects inside each other, the message's own included. serde_json sets this.
pub const NESTING: usize = 127;
/// Notifications and events that are kept for one exchange. Further ones are read and dropped.
pub const KEPT_MESSAGES: usize = 10_000;
/// Requests from the server that are answered on one connection.
pub const SERVER_REQUESTS: usize = 1_000;
/// The end of stderr that is kept, to show why a process died.
pub const STDERR_BYTES: usize = 2_000;
/// Pages of one listing.
pub const PAGES: usize = 10_000;
/// Pages in a row that add nothing to a listing.
pub const IDLE_PAGES: usize = 100;
/// All pages of one listing together.
pub const LISTING_BYTES: usize = 64 << 20;

pub fn too_large(what: &str) -> String {
    format!("{what} is larger than gatevet's limit of {} MiB", MESSAGE_BYTES >> 20)
}
