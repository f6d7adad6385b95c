//! Calls that run in the background, a few at a time, highest priority first.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::Arc;

use futures::future::BoxFuture;
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::{Value, json};

use super::failure::Failure;
use super::{Outcome, now_ms};

const MOST_RUNNING: usize = 3;
const MOST_QUEUED: usize = 256;
const MOST_FINISHED: usize = 200;

#[derive(Default)]
pub(super) struct Jobs(Mutex<Board>);

#[derive(Default)]
struct Board {
    jobs: HashMap<String, Job>,
    /// By priority, and then in the order of submission.
    queue: BTreeMap<(Reverse<i64>, u64), (String, BoxFuture<'static, Outcome>)>,
    submitted: u64,
    workers: usize,
    /// Oldest first.
    finished: VecDeque<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Job {
    job_id: String,
    tool_id: String,
    status: &'static str,
    created_at: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    started_at: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    finished_at: Option<i64>,
    /// What `gateway.invoke` would have given, for a failure too.
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Value>,
    logs: Vec<&'static str>,
}

impl Job {
    fn enter(&mut self, status: &'static str) {
        self.status = status;
        self.logs.push(status);
    }
}

impl Jobs {
    pub(super) fn submit(
        self: &Arc<Self>,
        tool_id: &str,
        priority: i64,
        work: BoxFuture<'static, Outcome>,
    ) -> Result<Value, Failure> {
        let mut board = self.0.lock();
        if board.queue.len() >= MOST_QUEUED {
            return Err(Failure::QueueFull);
        }
        let (created_at, status) = (now_ms(), "queued");
        let job_id = format!("job_{created_at}_{:07x}", rand::random::<u32>() >> 4);
        let job = Job {
            job_id: job_id.clone(),
            tool_id: tool_id.into(),
            status,
            created_at,
            started_at: None,
            finished_at: None,
            result: None,
            error: None,
            logs: vec![status],
        };
        board.jobs.insert(job_id.clone(), job);
        board.submitted += 1;
        let place = (Reverse(priority), board.submitted);
        board.queue.insert(place, (job_id.clone(), work));
        if board.workers < MOST_RUNNING {
            board.workers += 1;
            tokio::spawn(self.clone().work(board.next()));
        }
        Ok(json!({"jobId": job_id, "status": status, "toolId": tool_id}))
    }

    pub(super) fn status(&self, job_id: &str) -> Result<Value, Failure> {
        self.0.lock().jobs.get(job_id).map(|job| json!(job)).ok_or_else(|| Failure::UnknownJob(job_id.into()))
    }

    async fn work(self: Arc<Self>, mut next: Option<(String, BoxFuture<'static, Outcome>)>) {
        while let Some((job_id, work)) = next {
            let outcome = work.await;
            let mut board = self.0.lock();
            board.finish(job_id, outcome);
            next = board.next();
        }
    }
}

impl Board {
    /// Starts a worker's next job, or lets the worker go.
    fn next(&mut self) -> Option<(String, BoxFuture<'static, Outcome>)> {
        let Some((_, (job_id, work))) = self.queue.pop_first() else {
            self.workers -= 1;
            return None;
        };
        if let Some(job) = self.jobs.get_mut(&job_id) {
            job.started_at = Some(now_ms());
            job.enter("running");
        }
        Some((job_id, work))
    }

    fn finish(&mut self, job_id: String, outcome: Outcome) {
        if let Some(job) = self.jobs.get_mut(&job_id) {
            job.enter(if outcome.is_ok() { "completed" } else { "failed" });
            job.finished_at = Some(now_ms());
            job.error = outcome.as_ref().err().map(|report| report["error"].clone());
            job.result = Some(outcome.unwrap_or_else(|report| report));
        }
        self.finished.push_back(job_id);
        if self.finished.len() > MOST_FINISHED {
            self.finished.pop_front().and_then(|oldest| self.jobs.remove(&oldest));
        }
    }
}
