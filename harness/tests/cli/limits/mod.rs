//! The limits of `docs/limits.md`, each from both sides. Those that take minutes or hundreds of megabytes to reach
//! have unit tests beside their code.

mod aggregator;
mod relay;
mod scada;
mod schema;
mod server;
mod upstream;
mod user;
mod wiki;

use crate::support::Ran;

const MIB: usize = 1 << 20;
const CALL: &str = "steps: [{call: probe, expect: [res.outcome == 'ok']}]";

/// Something of this size is taken, and something one larger is not.
#[track_caller]
fn ends_at(limit: usize, mut is_taken: impl FnMut(usize) -> bool) {
    assert!(is_taken(limit), "{limit} is refused");
    assert!(!is_taken(limit + 1), "{} is taken", limit + 1);
}

/// A message, padded to this size.
fn padded(message: &str, bytes: usize) -> Vec<u8> {
    let mut message = message.as_bytes().to_vec();
    message.resize(bytes, b' ');
    message
}

/// Lists inside each other.
fn nested(depth: usize) -> String {
    "[".repeat(depth) + &"]".repeat(depth)
}

/// Whether a call succeeded. A refusal must name the limit.
#[track_caller]
fn is_within<T>(answer: Result<T, String>, limit: &str) -> bool {
    answer.map_err(|refusal| assert!(refusal.contains(limit), "no {limit:?} in {refusal:.1000}")).is_ok()
}

impl Ran {
    #[track_caller]
    fn is_within(&self, limit: &str) -> bool {
        is_within(if self.code == Some(0) { Ok(()) } else { Err(self.stderr.clone() + &self.stdout) }, limit)
    }
}
