//! How many calls to keep in flight.

use std::time::Duration;

const LONGEST_STRIDE: usize = 7;

/// Grows while replies are prompt and halves when they are not, so that waiting in a busy server's queue never
/// looks like a timeout.
pub struct Window {
    size: usize,
    most: usize,
    prompt: Duration,
}

impl Window {
    pub fn new(most: usize, timeout: Duration) -> Self {
        Self { size: 1, most: most.max(1), prompt: timeout / 8 }
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn observe(&mut self, latency: Duration) {
        if latency < self.prompt {
            // So many calls like this one could wait their turn and still be prompt.
            let room = self.prompt.div_duration_f32(latency) as usize;
            self.size = self.most.min(self.size + room.min(LONGEST_STRIDE));
        } else if latency > self.prompt * 2 {
            self.size = self.size.div_ceil(2);
        }
    }

    /// The server failed under load that no one call explains.
    pub fn back_off(&mut self) {
        self.most = self.size.div_ceil(2);
        self.size = 1;
    }
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;

    use super::*;

    /// The longest wait and the largest window, against a server that takes its calls one at a time.
    fn against_serial_server(service: Duration) -> (Duration, usize) {
        let mut window = Window::new(64, Duration::from_secs(10));
        let (mut now, mut queue, mut worst) = (Duration::ZERO, VecDeque::new(), (Duration::ZERO, 0));
        for _ in 0..1000 {
            queue.resize(window.size().max(queue.len()), now);
            now += service;
            let latency = now - queue.pop_front().unwrap();
            window.observe(latency);
            worst = (worst.0.max(latency), worst.1.max(window.size()));
        }
        worst
    }

    #[test]
    fn a_slow_server_is_never_queued_into_a_timeout() {
        for millis in [20, 100, 400, 1200, 3000] {
            assert!(against_serial_server(Duration::from_millis(millis)).0 < Duration::from_secs(5), "{millis} ms");
        }
    }

    #[test]
    fn a_fast_server_gets_the_whole_window() {
        assert_eq!(against_serial_server(Duration::from_millis(1)).1, 64);
    }
}
