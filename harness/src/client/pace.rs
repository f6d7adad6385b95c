//! Keeps to a rate.

use std::num::NonZeroU32;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until};

/// Requests a second, for a target or tool that others may depend on.
pub const CAUTIOUS_RATE: NonZeroU32 = NonZeroU32::new(50).expect("not zero");
const LONGEST_GAP: Duration = Duration::from_secs(1);

pub struct Pacer(Mutex<State>);

struct State {
    gap: Duration,
    next: Instant,
    /// The end of the last pause that a server asked for.
    paused_until: Instant,
}

impl Pacer {
    pub fn new(rate: Option<NonZeroU32>) -> Self {
        let gap = rate.map_or(Duration::ZERO, |rate| Duration::from_secs(1) / rate.get());
        Self(Mutex::new(State { gap, next: Instant::now(), paused_until: Instant::now() }))
    }

    pub async fn wait(&self) {
        while let Some(turn) = self.take_turn() {
            sleep_until(turn).await;
            if self.0.lock().paused_until <= turn {
                return;
            }
        }
    }

    fn take_turn(&self) -> Option<Instant> {
        let mut state = self.0.lock();
        let turn = (!state.gap.is_zero()).then(|| state.next.max(Instant::now()))?;
        state.next = turn + state.gap;
        Some(turn)
    }

    /// After a 429: pauses everything, and halves the rate. Requests that were refused together count once.
    pub fn slow_down(&self, pause: Duration) {
        let (mut state, now) = (self.0.lock(), Instant::now());
        if state.paused_until <= now {
            state.gap = (state.gap * 2).clamp(Duration::from_millis(5), LONGEST_GAP.max(state.gap));
        }
        state.paused_until = state.paused_until.max(now + pause);
        state.next = state.paused_until;
    }
}
