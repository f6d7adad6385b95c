//! What the fuzzer reached and how long its calls took, as small charts.

use std::ops::Range;

use crate::ToolCoverage;

/// Buckets from here on stand for more than an hour.
const MOST_BUCKETS: usize = 33;

pub(super) struct Coverage<'a> {
    pub tools: Vec<Tool<'a>>,
    /// The latency buckets that any tool uses. Every chart spans them, so that the charts can be compared.
    buckets: Range<usize>,
}

pub(super) struct Tool<'a> {
    pub counts: &'a ToolCoverage,
    /// Valid calls accepted, invalid calls refused, and parts of the schema reached.
    pub shares: [Share; 3],
    pub bars: Vec<Share>,
}

pub(super) struct Share {
    pub part: u64,
    pub whole: u64,
}

impl<'a> Coverage<'a> {
    pub fn new(all: &'a [ToolCoverage]) -> Option<Self> {
        let used = || all.iter().flat_map(|tool| (0..MOST_BUCKETS).zip(&tool.latency)).filter(|(_, calls)| **calls > 0);
        let (first, last) = (used().map(|(bucket, _)| bucket).min(), used().map(|(bucket, _)| bucket).max());
        let buckets = first.unwrap_or(0)..last.map_or(0, |last| last + 1);
        let tools: Vec<_> = all.iter().map(|counts| Tool::new(counts, buckets.clone())).collect();
        (!tools.is_empty()).then_some(Self { tools, buckets })
    }

    pub fn axis(&self) -> String {
        let (from, to) = (self.buckets.start.saturating_sub(1), self.buckets.end.saturating_sub(1));
        if self.buckets.is_empty() { String::new() } else { format!("{} to {}", bound(from), bound(to)) }
    }
}

impl<'a> Tool<'a> {
    fn new(counts: &'a ToolCoverage, buckets: Range<usize>) -> Self {
        let (reached, missed) = (counts.reached.len() as u64, counts.missed.len() as u64);
        let shares = [
            Share { part: counts.valid_accepted, whole: counts.valid_calls },
            Share { part: counts.invalid_refused, whole: counts.invalid_calls },
            Share { part: reached, whole: reached + missed },
        ];
        let tallest = counts.latency.iter().copied().max().unwrap_or(0);
        let bar = |bucket| Share { part: counts.latency.get(bucket).copied().unwrap_or(0), whole: tallest };
        Self { counts, shares, bars: buckets.map(bar).collect() }
    }

    /// The time within which this percentage of the calls was answered.
    pub fn within(&self, percent: u8) -> String {
        let calls = self.counts.latency.iter().take(MOST_BUCKETS).map(|calls| u128::from(*calls));
        let wanted = (calls.clone().sum::<u128>() * u128::from(percent)).div_ceil(100);
        let mut so_far = 0;
        let bucket = calls.into_iter().position(|calls| {
            so_far += calls;
            so_far >= wanted.max(1)
        });
        bucket.map(|bucket| format!("< {}", bound(bucket))).unwrap_or_default()
    }
}

impl Share {
    /// Rounded up, so that a single call still shows.
    pub fn percent(&self) -> u128 {
        (u128::from(self.part) * 100).div_ceil(u128::from(self.whole).max(1)).min(100)
    }
}

/// The upper end of a latency bucket.
fn bound(bucket: usize) -> String {
    match 1_u64 << bucket {
        micros @ ..1_000 => format!("{micros} µs"),
        micros @ ..1_000_000 => format!("{:.1} ms", micros as f64 / 1e3),
        micros => format!("{:.1} s", micros as f64 / 1e6),
    }
}
