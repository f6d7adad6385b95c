//! What is shown while a run goes on. The bar is drawn only on a terminal.

use std::collections::HashSet;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use gatevet_reports::{Server, counted};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use parking_lot::Mutex;

use super::style::{CYAN, DIM};
use super::{print, printable};
use crate::run::Event;

pub struct Progress {
    bar: ProgressBar,
    failures: AtomicU64,
    /// Tells the target from others of the same run.
    label: String,
    /// Each revision would give the same ones.
    hints: Mutex<HashSet<String>>,
}

impl Progress {
    pub fn new(name: Option<&str>) -> Self {
        let style = ProgressStyle::with_template("  [{elapsed}] {bar:30} {human_pos}/{human_len} {wide_msg}");
        let bar = ProgressBar::new(0).with_finish(ProgressFinish::AndClear);
        if let (Ok(style), false) = (style, bar.is_hidden()) {
            bar.set_style(style.progress_chars("=> "));
            bar.enable_steady_tick(Duration::from_millis(250));
        }
        let label = name.map(|name| format!("{name:<20}")).unwrap_or_default();
        Self { bar, failures: AtomicU64::new(0), label, hints: Mutex::default() }
    }

    pub fn show(&self, event: Event) {
        match event {
            Event::Connected(server) => {
                self.bar.suspend(|| print(format_args!("  {}{DIM}{}{DIM:#}", self.label, printable(&describe(server)))))
            }
            Event::Hint(hint) if !self.hints.lock().insert(hint.to_owned()) => {}
            Event::Hint(hint) => self.bar.suspend(|| print(format_args!("  {CYAN}hint:{CYAN:#} {}", printable(hint)))),
            Event::Planned(more) => self.bar.inc_length(more),
            Event::Finished(more) => self.bar.inc(more),
            Event::Failed { rule } => {
                let count = self.failures.fetch_add(1, Relaxed) + 1;
                self.bar.set_message(format!("{count} failed, last {rule}"));
            }
        }
    }
}

fn describe(Server { name, version, revision, transport, tools, .. }: &Server) -> String {
    let named = format!("{name} {version}");
    let named = if named.trim().is_empty() { "a server with no name" } else { named.trim() };
    format!("{named}: MCP {revision} over {transport}, {}", counted(tools.len(), "tool"))
}
