//! The latest calls, for a failure that the call which shows it does not cause alone.

use std::collections::VecDeque;
use std::sync::Arc;

use bytes::Bytes;
use serde_json::Value;

use super::sequence::{Sequence, Step};
use crate::client::Exchange;
use crate::run::input::Breach;

/// Of reads, and of writes.
const MOST_CALLS: [usize; 2] = [256, 1024];
const MOST_BYTES: usize = 1 << 20;

/// Reads and writes are kept apart, so that many reads do not push out the write that matters.
#[derive(Default)]
pub struct History {
    kept: [Kept; 2],
    turns: u64,
}

#[derive(Default)]
struct Kept {
    calls: VecDeque<Call>,
    bytes: usize,
}

struct Call {
    turn: u64,
    sent: Bytes,
    breaks: Option<Arc<Breach>>,
}

impl History {
    pub fn add(&mut self, step: &Step, exchange: &Exchange, writes: bool) {
        let Kept { calls, bytes } = &mut self.kept[usize::from(writes)];
        self.turns += 1;
        *bytes += exchange.sent.len();
        calls.push_back(Call { turn: self.turns, sent: exchange.sent.clone(), breaks: step.breaks.clone() });
        while calls.len() > MOST_CALLS[usize::from(writes)] || *bytes > MOST_BYTES && calls.len() > 1 {
            *bytes -= calls.pop_front().map_or(0, |call| call.sent.len());
        }
    }

    pub fn is_empty(&self) -> bool {
        self.turns == 0
    }

    pub fn has_writes(&self) -> bool {
        !self.kept[1].calls.is_empty()
    }

    /// The calls as they were sent, oldest first.
    pub fn steps(&self) -> Sequence {
        let mut calls: Vec<_> = self.kept.iter().flat_map(|kept| &kept.calls).collect();
        calls.sort_by_key(|call| call.turn);
        let step = |call: &Call| {
            let mut params = serde_json::from_slice::<Value>(&call.sent).ok()?["params"].take();
            let name = params["name"].as_str()?.into();
            Some(Step { breaks: call.breaks.clone(), ..Step::new(&name, params["arguments"].take()) })
        };
        calls.into_iter().filter_map(step).collect()
    }
}
