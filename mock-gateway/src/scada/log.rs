//! The gateway's log. Secrets are masked as a line is written, so that no search can find them either.

use std::collections::VecDeque;
use std::sync::LazyLock;

use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::faults::{Faults, Mistake};

const MOST_ENTRIES: usize = 5000;
const MOST_MESSAGE_CHARS: usize = 2000;

static COOKIE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u:(cookie\s*[:=]\s*))[^\r\n]*|(?i-u:(jsessionid=))[0-9A-Za-z._-]+").expect("a valid pattern")
});

#[derive(Clone, Copy, Default, PartialEq, PartialOrd, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum Level {
    #[default]
    Info,
    Warn,
    Error,
}

#[derive(Clone, Serialize, JsonSchema)]
pub(super) struct Entry {
    pub id: u64,
    /// Milliseconds since 1970.
    timestamp: i64,
    pub level: Level,
    logger: String,
    pub message: String,
}

pub(super) struct Log {
    entries: VecDeque<Entry>,
    /// Longest first, since one may hold another.
    secrets: Vec<String>,
    faults: Faults,
}

impl Log {
    pub(super) fn new(faults: Faults) -> Self {
        Self { entries: VecDeque::new(), secrets: Vec::new(), faults }
    }

    pub(super) fn hide(&mut self, secrets: impl Iterator<Item = String>) {
        self.secrets = secrets.filter(|secret| !secret.is_empty()).collect();
        self.secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    }

    pub(super) fn write(&mut self, level: Level, logger: &str, message: &str) {
        let id = self.entries.back().map_or(1, |last| last.id + 1);
        let message = self.masked(message).chars().take(MOST_MESSAGE_CHARS).collect();
        if self.entries.len() == MOST_ENTRIES {
            self.entries.pop_front();
        }
        let timestamp = jiff::Timestamp::now().as_millisecond();
        self.entries.push_back(Entry { id, timestamp, level, logger: logger.into(), message });
    }

    /// Oldest first.
    pub(super) fn after(&self, id: u64) -> impl Iterator<Item = &Entry> {
        self.entries.range(self.entries.partition_point(|entry| entry.id <= id)..)
    }

    fn masked(&self, message: &str) -> String {
        let most = usize::from(self.faults.has(Mistake::LogsMaskFirstOnly));
        let overlooked = self.faults.has(Mistake::LogsMaskUpperCaseOnly) && message.contains("jsessionid");
        let message = COOKIE.replacen(message, most, if overlooked { "$0" } else { "${1}${2}***" }).into_owned();
        if self.faults.has(Mistake::LogsShowKeys) {
            return message;
        }
        self.secrets.iter().fold(message, |message, secret| message.replace(secret, "***"))
    }
}
