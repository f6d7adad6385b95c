//! One upstream process, shared by requests whose ids may clash. Each gets a number of its own on the way in.

use std::collections::BTreeMap;
use std::io;
use std::pin::Pin;
use std::process::Stdio;
use std::sync::Arc;
use std::task::{Context, Poll};

use bytes::Bytes;
use futures::Stream;
use parking_lot::Mutex;
use tokio::process::{Child, ChildStdout, Command};
use tokio::sync::mpsc;

use crate::relay::exchange::INTERNAL_ERROR;
use crate::relay::{json, lines};

const ASKED_TOKEN: &[&str] = &["params", "_meta", "progressToken"];
const TOKEN: &[&str] = &["params", "progressToken"];
const SUBSCRIPTION: &str = "io.modelcontextprotocol/subscriptionId";
const NOTIFIED_SUBSCRIPTION: &[&str] = &["params", "_meta", SUBSCRIPTION];
const ENDED_SUBSCRIPTION: &[&str] = &["result", "_meta", SUBSCRIPTION];

/// Starts a stdio server. It is killed when the [`Child`] is dropped, and its stdin ends with the last sender.
pub(in crate::relay) fn spawn(
    command: &[String],
    environment: &[(String, String)],
) -> io::Result<(Child, mpsc::Sender<Bytes>, lines::Reader<ChildStdout>)> {
    let (program, arguments) = command.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let mut child = Command::new(program)
        .args(arguments)
        .envs(environment.iter().cloned())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .kill_on_drop(true)
        .spawn()?;
    let (stdin, stdout) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
    let (input, queued) = mpsc::channel(lines::QUEUE);
    tokio::spawn(lines::write(stdin, queued));
    Ok((child, input, lines::Reader::new(stdout)))
}

/// Whom a process serves.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Serves {
    /// One client, which cancels by notification and is the audience of whatever the process says unasked.
    Session,
    /// Any client. Each cancels by hanging up.
    Anyone,
}

pub(crate) struct Process {
    input: mpsc::Sender<Bytes>,
    routes: Arc<Mutex<Routes>>,
    _child: Child,
}

struct Routes {
    serves: Serves,
    ended: bool,
    last_number: u64,
    waiting: BTreeMap<u64, Waiting>,
    /// A session's GET stream.
    listener: Option<mpsc::Sender<Bytes>>,
}

/// A request in flight, with the JSON texts that its client chose.
struct Waiting {
    id: String,
    token: Option<String>,
    replies: mpsc::Sender<Bytes>,
}

impl Process {
    pub fn start(command: &[String], environment: &[(String, String)], serves: Serves) -> io::Result<Arc<Self>> {
        let (child, input, output) = spawn(command, environment)?;
        let routes = Routes { serves, ended: false, last_number: 0, waiting: BTreeMap::new(), listener: None };
        let routes = Arc::new(Mutex::new(routes));
        tokio::spawn(deliver(output, routes.clone()));
        Ok(Arc::new(Self { input, routes, _child: child }))
    }

    pub fn has_ended(&self) -> bool {
        self.routes.lock().ended
    }

    /// Sends a request. None if the process is gone.
    pub async fn ask(self: &Arc<Self>, request: Bytes) -> Option<Answer> {
        let (replies, messages) = mpsc::channel(lines::QUEUE);
        let id = json::get(&request, json::ID)?.to_owned();
        let token = json::get(&request, ASKED_TOKEN).map(str::to_owned);
        let number = self.routes.lock().admit(Waiting { id, token, replies })?;
        let answer = Answer { messages, asked: Some((self.clone(), number)) };
        let number = number.to_string();
        self.input.send(json::replace(json::replace(request, json::ID, &number), ASKED_TOKEN, &number)).await.ok()?;
        Some(answer)
    }

    /// Sends a notification or a response.
    pub async fn tell(&self, mut message: Bytes) {
        if json::method(&message).as_deref() == Some(json::CANCELLED) {
            let id = json::get(&message, json::CANCELLED_ID);
            let Some(number) = self.routes.lock().cancel(id) else { return };
            message = json::replace(message, json::CANCELLED_ID, &number.to_string());
        }
        // Nothing is owed for it, even by a process that is gone.
        let _ = self.input.send(message).await;
    }

    /// What the process says outside any request, from now on.
    pub fn listen(&self) -> Answer {
        let (listener, messages) = mpsc::channel(lines::QUEUE);
        self.routes.lock().listener = Some(listener);
        Answer { messages, asked: None }
    }
}

async fn deliver(mut output: lines::Reader<ChildStdout>, routes: Arc<Mutex<Routes>>) {
    while let Some(message) = output.next().await {
        let routed = routes.lock().route(message);
        if let Some((client, message)) = routed {
            // A client that has left needs nothing more.
            let _ = client.send(message).await;
        }
    }
    let mut routes = routes.lock();
    (routes.ended, routes.listener) = (true, None);
    for Waiting { id, replies, .. } in std::mem::take(&mut routes.waiting).into_values() {
        let _ = replies.try_send(json::error(Some(&id), INTERNAL_ERROR, "The upstream exited before it answered."));
    }
}

impl Routes {
    fn admit(&mut self, request: Waiting) -> Option<u64> {
        (!self.ended).then(|| {
            self.last_number += 1;
            self.waiting.insert(self.last_number, request);
            self.last_number
        })
    }

    fn cancel(&mut self, id: Option<&str>) -> Option<u64> {
        let is_meant = |request: &Waiting| self.serves == Serves::Session && Some(request.id.as_str()) == id;
        let number = *self.waiting.iter().find(|(_, request)| is_meant(request))?.0;
        self.waiting.remove(&number).map(|_| number)
    }

    /// Who gets a message from the process, and the message in that client's own ids.
    fn route(&mut self, message: Bytes) -> Option<(mpsc::Sender<Bytes>, Bytes)> {
        let number_at = |path| json::get(&message, path)?.parse::<u64>().ok();
        let Some(method) = json::method(&message) else {
            let Waiting { id, replies, .. } = self.waiting.remove(&number_at(json::ID)?)?;
            return Some((replies, json::replace(json::replace(message, json::ID, &id), ENDED_SUBSCRIPTION, &id)));
        };
        if method == "notifications/progress" {
            let request = self.waiting.get(&number_at(TOKEN)?)?;
            return Some((request.replies.clone(), json::replace(message, TOKEN, request.token.as_ref()?)));
        }
        if let Some(number) = number_at(NOTIFIED_SUBSCRIPTION) {
            let request = self.waiting.get(&number)?;
            return Some((request.replies.clone(), json::replace(message, NOTIFIED_SUBSCRIPTION, &request.id)));
        }
        // Among several clients' requests, there is no telling whose it is.
        let is_clear = self.serves == Serves::Session || self.waiting.len() == 1;
        let latest = self.waiting.values().next_back().filter(|_| is_clear).map(|request| &request.replies);
        let listener = self.listener.as_ref().filter(|listener| !listener.is_closed());
        let is_news = method.ends_with("/list_changed") || method.ends_with("/updated");
        Some((if is_news { listener.or(latest) } else { latest.or(listener) }?.clone(), message))
    }
}

/// The messages for one request, of which the last is its response.
pub(crate) struct Answer {
    messages: mpsc::Receiver<Bytes>,
    asked: Option<(Arc<Process>, u64)>,
}

impl Stream for Answer {
    type Item = Bytes;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Bytes>> {
        self.messages.poll_recv(context)
    }
}

impl Drop for Answer {
    fn drop(&mut self) {
        let Some((process, number)) = &self.asked else { return };
        let mut routes = process.routes.lock();
        if routes.serves == Serves::Anyone && routes.waiting.remove(number).is_some() {
            let notice =
                serde_json::json!({"jsonrpc": "2.0", "method": json::CANCELLED, "params": {"requestId": number}});
            let _ = process.input.try_send(notice.to_string().into());
        }
    }
}
