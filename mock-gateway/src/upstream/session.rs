//! What the server remembers of one client.

use std::collections::HashMap;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::revision::Revision;

/// A process over stdio, a stream over HTTP+SSE, and over Streamable HTTP a session or else one POST.
#[derive(Default)]
pub(crate) struct Session {
    pub(super) state: Mutex<State>,
    /// Ends everything that is in flight.
    pub(super) closed: CancellationToken,
}

#[derive(Default)]
pub(super) struct State {
    /// What `initialize` agreed on.
    pub revision: Option<Revision>,
    /// The least severe log message to send, as its place among the levels.
    pub log_level: Option<usize>,
    pub watches_note: bool,
    /// Requests that wait for something, by the JSON of their ids.
    pub in_flight: HashMap<String, CancellationToken>,
}

impl Session {
    pub(super) fn at(revision: Option<Revision>) -> Self {
        Self { state: State { revision, ..State::default() }.into(), ..Self::default() }
    }

    pub(super) fn revision(&self) -> Option<Revision> {
        self.state.lock().revision
    }
}
