//! The transports on which all replies share one stream: stdio and HTTP+SSE.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures::StreamExt;
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderValue};
use reqwest::{Method, Url};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::{Mutex, mpsc};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout};

use super::events::{events, media_type, message};
use super::limits::{MESSAGE_BYTES, too_large};
use super::router::Router;
use super::{End, FlawKind, Http, Message, Outgoing, Process, Reply, Strays, json};
use crate::target::CommandLine;

/// How long a raw message may still be answered after the request behind it was: if well-formed, and if not.
const OWED_WAIT: Duration = Duration::from_secs(2);
const UNOWED_WAIT: Duration = Duration::from_millis(15);

pub struct Pipe {
    router: Arc<Router>,
    outbox: mpsc::UnboundedSender<Bytes>,
    far_end: FarEnd,
    /// Replies to raw messages carry no id to sort them by, so they go one at a time.
    raw_turn: Mutex<()>,
    writer: tokio::task::AbortHandle,
    _tasks: JoinSet<()>,
}

enum FarEnd {
    Stdio(Process),
    Posts(Http, Url),
}

impl Pipe {
    pub fn stdio(line: &CommandLine, env: &[(&str, &str)], strays: &Strays) -> Result<Self, String> {
        let (process, stdin, stdout) = Process::server(line, env)?;
        let (outbox, queued) = mpsc::unbounded_channel();
        let router = Arc::new(Router::new(strays.clone(), outbox.clone()));
        let mut tasks = JoinSet::new();
        let writer = tasks.spawn(write_lines(queued, stdin));
        let (reader, strays, ended) = (Arc::clone(&router), strays.clone(), process.ended());
        tasks.spawn(async move {
            // The group is killed when its leader ends, so stdout always ends too.
            let end = match read_lines(stdout, &reader, &strays).await {
                Some(end) => end,
                None => {
                    End::Lost(timeout(OWED_WAIT, ended).await.unwrap_or_else(|_| "the server closed stdout".into()))
                }
            };
            reader.close(end);
        });
        Ok(Self { router, outbox, far_end: FarEnd::Stdio(process), raw_turn: Mutex::default(), writer, _tasks: tasks })
    }

    /// Opens the event stream and waits for its `endpoint`. The error is the reply that came instead.
    pub async fn sse(http: &Http, url: &Url, outgoing: Outgoing, strays: &Strays) -> Result<Self, Box<Reply>> {
        let mut listening = outgoing.headers.clone();
        listening.remove(CONTENT_TYPE);
        listening.insert(ACCEPT, HeaderValue::from_static("text/event-stream"));
        let opening = async {
            let response = http.open(Method::GET, url, listening, Bytes::new()).await.map_err(Reply::ended)?;
            if !response.status().is_success() || media_type(&response) != "text/event-stream" {
                return Err(Reply {
                    status: response.status().as_u16(),
                    headers: response.headers().clone(),
                    ..Reply::default()
                });
            }
            let mut stream = events(response);
            while let Some(event) = stream.next().await.transpose().map_err(Reply::ended)? {
                if event.event.as_deref() == Some("endpoint") {
                    let named = url.join(event.data.unwrap_or_default().trim()).ok();
                    let posts = named.filter(|posts| posts.origin() == url.origin());
                    let elsewhere =
                        || Reply::ended(End::Unreadable("the `endpoint` event names another origin".into()));
                    return Ok((stream, posts.ok_or_else(elsewhere)?));
                }
            }
            Err(Reply::ended(End::Unreadable("the event stream ended with no `endpoint` event".into())))
        };
        let (mut stream, posts) =
            timeout(outgoing.patience, opening).await.map_err(|_| Reply::ended(End::TimedOut))??;
        let (outbox, queued) = mpsc::unbounded_channel();
        let router = Arc::new(Router::new(strays.clone(), outbox.clone()));
        let mut tasks = JoinSet::new();
        let writer = tasks.spawn(post_each(queued, http.clone(), posts.clone(), outgoing.headers));
        let reader = Arc::clone(&router);
        tasks.spawn(async move {
            loop {
                match stream.next().await.unwrap_or_else(|| Err(End::Lost("the event stream ended".into()))) {
                    Ok(event) => message(&event).into_iter().for_each(|message| reader.deliver(message)),
                    Err(end) => return reader.close(end),
                }
                tokio::task::consume_budget().await;
            }
        });
        let far_end = FarEnd::Posts(http.clone(), posts);
        Ok(Self { router, outbox, far_end, raw_turn: Mutex::default(), writer, _tasks: tasks })
    }

    /// Sends a message, and waits for its response if it has an id.
    pub async fn send(&self, outgoing: &Outgoing) -> Reply {
        let pending = match &outgoing.id {
            Some(id) => Some(self.router.expect(id, outgoing).await),
            None => None,
        };
        let (status, headers) = match &self.far_end {
            FarEnd::Stdio(_) => {
                let _ = self.outbox.send(outgoing.body.clone());
                (0, HeaderMap::new())
            }
            FarEnd::Posts(http, url) => {
                let posted = Box::pin(http.send(Method::POST, url, &Outgoing { id: None, ..outgoing.clone() })).await;
                if posted.end != End::Complete || posted.status >= 300 {
                    return posted;
                }
                (posted.status, posted.headers)
            }
        };
        match pending {
            Some(pending) => Reply { status, headers, ..pending.wait(outgoing.patience).await },
            None => Reply { status, headers, ..Reply::default() },
        }
    }

    /// Sends a message that may get no reply, and learns when none is coming from a request behind it.
    pub async fn send_raw(&self, outgoing: &Outgoing, behind: impl AsyncFn() -> End) -> Reply {
        let _turn = self.raw_turn.lock().await;
        let Raw { ids, owed, well_formed } = Raw::of(&outgoing.body);
        self.router.open_tap(&ids, !well_formed || !ids.is_empty());
        let posted = self.send(outgoing).await;
        if posted.end != End::Complete || posted.status >= 300 {
            self.router.close_tap();
            return posted;
        }
        let mut end = behind().await;
        // A server that works on several messages at once may answer them in any order.
        let until = Instant::now() + if owed > 0 { OWED_WAIT.min(outgoing.patience) } else { UNOWED_WAIT };
        if end == End::Complete && self.router.tapped_responses() < owed.max(1) {
            while self.router.tapped_responses() < owed.max(1) && Instant::now() < until && (owed > 0 || !well_formed) {
                sleep(Duration::from_millis(1)).await;
            }
            end = behind().await;
        }
        let reply = self.router.close_tap();
        let end = if end == End::Complete { reply.end.clone() } else { end };
        Reply { status: posted.status, headers: posted.headers, end, ..reply }
    }

    pub async fn close(&self) {
        self.writer.abort();
        if let FarEnd::Stdio(process) = &self.far_end {
            process.stop().await;
        }
        self.router.close(End::Lost("the connection was closed".into()));
    }
}

/// What a raw message may bring back.
struct Raw {
    ids: Vec<Value>,
    /// The number of well-formed requests in it.
    owed: usize,
    well_formed: bool,
}

impl Raw {
    fn of(body: &[u8]) -> Self {
        let message = Message::read(body);
        let members = message.value.as_array().map_or(std::slice::from_ref(&message.value), Vec::as_slice);
        let proper = |member: &Value| {
            let safe_id = |id: &Value| id.is_string() || id.as_i64().is_some_and(|id| id.unsigned_abs() < 1 << 53);
            member["jsonrpc"] == "2.0"
                && member["method"].is_string()
                && member.get("params").is_none_or(Value::is_object)
                && member.get("id").is_none_or(safe_id)
        };
        let ids: Vec<_> = members.iter().filter_map(|member| member.get("id").cloned()).collect();
        let well_formed = !members.is_empty() && members.iter().all(proper);
        Self { owed: if well_formed { ids.len() } else { 0 }, ids, well_formed }
    }
}

/// Writes all that is queued at once: many calls in flight then cost one system call.
async fn write_lines(mut queued: mpsc::UnboundedReceiver<Bytes>, mut stdin: ChildStdin) {
    let (mut lines, mut batch) = (Vec::new(), Vec::new());
    while queued.recv_many(&mut lines, 1024).await > 0 {
        batch.clear();
        for line in lines.drain(..) {
            batch.extend_from_slice(&line);
            batch.push(b'\n');
        }
        if stdin.write_all(&batch).await.is_err() {
            return;
        }
    }
}

async fn post_each(mut queued: mpsc::UnboundedReceiver<Bytes>, http: Http, url: Url, headers: HeaderMap) {
    while let Some(body) = queued.recv().await {
        let _ = http.open(Method::POST, &url, headers.clone(), body).await;
    }
}

/// Reads to the end of stdout, or to a line that is too long.
async fn read_lines(stdout: ChildStdout, router: &Router, strays: &Strays) -> Option<End> {
    let (mut stdout, mut line) = (BufReader::with_capacity(1 << 16, stdout), Vec::new());
    loop {
        line.clear();
        (&mut stdout)
            .take(MESSAGE_BYTES as u64 + 2)
            .read_until(b'\n', &mut line)
            .await
            .ok()
            .filter(|read| *read > 0)?;
        let text = line.trim_ascii();
        if text.len() > MESSAGE_BYTES || line.len() > MESSAGE_BYTES && !line.ends_with(b"\n") {
            return Some(End::OverLimit(too_large("a line")));
        }
        // A flood must not starve the timers.
        tokio::task::consume_budget().await;
        if text.is_empty() {
            continue;
        }
        let message = Message::read(text);
        if message.is_json_rpc() {
            router.deliver(message);
            continue;
        }
        strays.add(FlawKind::StdoutNoise.shown_by(&message.text, "stdout holds a line that is no JSON-RPC message"));
        // A log with no newline of its own has the next message stuck to it. A log may also quote a request.
        let stuck = message.text.find('{').filter(|at| *at > 0).map(|at| &message.text[at..]);
        let stuck = stuck.filter(|rest| json::parse(rest).is_ok()).map(|rest| Message::read(rest.as_bytes()));
        stuck.filter(|stuck| stuck.is_json_rpc() && stuck.is_response()).into_iter().for_each(|m| router.deliver(m));
    }
}
