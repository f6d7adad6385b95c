//! Sorts the messages of one shared stream to those who wait for them.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, timeout_at};

use super::limits::{KEPT_MESSAGES, MESSAGE_BYTES, SERVER_REQUESTS};
use super::{End, FlawKind, Message, Outgoing, Reply, Strays};

/// How long a request waits for its own id before it takes a response whose id fits nobody.
const ORPHAN_WAIT: Duration = Duration::from_secs(1);
/// How many finished ids are remembered, to know a second or late response for what it is.
const REMEMBERED: usize = 4096;

/// An id with its type blurred, so that `"5"` for `5` is a flaw to report and not a lost reply.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Number(u64),
    Text(String),
}

impl Key {
    fn of(id: &Value) -> Self {
        let number = id.as_f64().or_else(|| id.as_str()?.parse().ok());
        number.map_or_else(|| Self::Text(id.to_string()), |number| Self::Number(number.to_bits()))
    }
}

pub struct Router {
    state: Mutex<State>,
    strays: Strays,
    outbox: mpsc::UnboundedSender<Bytes>,
}

#[derive(Default)]
struct State {
    waiting: HashMap<Key, Waiter>,
    /// Collects what nobody else waits for, while a raw message is out.
    tap: Option<Collected>,
    answered: VecDeque<Key>,
    given_up: VecDeque<Key>,
    /// The progress tokens of answered requests.
    spent_tokens: VecDeque<Key>,
    /// Responses that fit no request. They are flaws unless a request that gets nothing else claims them.
    orphans: Vec<(Instant, Arc<Message>)>,
    /// A malformed message went out, whose error may come at any time.
    provoked: bool,
    server_requests: usize,
    closed: Option<End>,
}

struct Waiter {
    id: Value,
    progress_token: Option<Value>,
    stop_after: Option<usize>,
    collected: Collected,
    done: oneshot::Sender<Reply>,
}

#[derive(Default)]
struct Collected {
    reply: Reply,
    bytes: usize,
}

impl Collected {
    fn keep(&mut self, message: &Arc<Message>) {
        self.bytes += message.text.len();
        if self.reply.others.len() < KEPT_MESSAGES && self.bytes <= MESSAGE_BYTES {
            self.reply.others.push(Arc::clone(message));
        }
    }
}

impl Waiter {
    fn owns(&self, message: &Message) -> bool {
        let params = &message.value["params"];
        self.progress_token.as_ref().is_some_and(|token| params["progressToken"] == *token)
            || params["_meta"]["io.modelcontextprotocol/subscriptionId"] == self.id
    }

    fn finish(self, response: Option<Arc<Message>>, end: End) {
        let mut reply = Reply { end, ..self.collected.reply };
        if let Some(response) = response {
            reply.flaws.extend(response.id_flaw(&self.id));
            reply.respond(response);
        }
        let _ = self.done.send(reply);
    }
}

fn remember(ids: &mut VecDeque<Key>, key: Key) {
    if ids.len() == REMEMBERED {
        ids.pop_front();
    }
    ids.push_back(key);
}

/// A request's place in the router. Dropping it gives the request up.
pub struct Pending<'a> {
    router: &'a Router,
    key: Key,
    since: Instant,
    reply: Option<oneshot::Receiver<Reply>>,
}

impl Router {
    pub fn new(strays: Strays, outbox: mpsc::UnboundedSender<Bytes>) -> Self {
        Self { state: Mutex::default(), strays, outbox }
    }

    /// Makes ready for the response to `id`. Two requests that share an id take turns.
    pub async fn expect(&self, id: &Value, outgoing: &Outgoing) -> Pending<'_> {
        let key = Key::of(id);
        while self.state.lock().waiting.contains_key(&key) {
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
        let (done, reply) = oneshot::channel();
        let Outgoing { progress_token, stop_after, .. } = outgoing;
        let (id, progress_token, collected) = (id.clone(), progress_token.clone(), Collected::default());
        let waiter = Waiter { id, progress_token, stop_after: *stop_after, collected, done };
        let mut state = self.state.lock();
        state.spent_tokens.retain(|spent| waiter.progress_token.as_ref().is_none_or(|token| *spent != Key::of(token)));
        match state.closed.clone() {
            Some(end) => waiter.finish(None, end),
            None => drop(state.waiting.insert(key.clone(), waiter)),
        }
        Pending { router: self, key, since: Instant::now(), reply: Some(reply) }
    }

    pub fn deliver(&self, message: Message) {
        let message = Arc::new(message);
        let mut state = self.state.lock();
        if !message.is_response() {
            return self.notify(&mut state, &message);
        }
        let key = message.id().map(Key::of);
        if let Some((key, waiter)) = key.as_ref().and_then(|key| state.waiting.remove_entry(key)) {
            remember(&mut state.answered, key);
            waiter.progress_token.iter().for_each(|token| remember(&mut state.spent_tokens, Key::of(token)));
            return waiter.finish(Some(message), End::Complete);
        }
        let unaddressed = message.id().is_none_or(Value::is_null);
        if key.as_ref().is_some_and(|key| state.given_up.contains(key)) && !unaddressed && state.tap.is_none() {
            // A late response is no flaw.
        } else if key.is_some_and(|key| state.answered.contains(&key) && !state.given_up.contains(&key)) {
            self.strays.add(FlawKind::Unsolicited.shown_by(&message.text, "a request was answered twice"));
        } else if let Some(tap) = &mut state.tap {
            tap.keep(&message);
        } else if state.provoked && (message.value.is_array() || unaddressed && message.value.get("error").is_some()) {
            // The late error for a malformed message.
        } else if state.orphans.len() < 100 && message.text.len() < MESSAGE_BYTES / 100 {
            state.orphans.push((Instant::now(), message));
        } else {
            self.unsolicited(&message);
        }
    }

    fn notify(&self, state: &mut State, message: &Arc<Message>) {
        message.flaws.iter().for_each(|flaw| self.strays.add(flaw.clone()));
        if let Some(answer) = message.answer().filter(|_| state.server_requests < SERVER_REQUESTS) {
            state.server_requests += 1;
            let _ = self.outbox.send(answer);
        }
        let owned = state.waiting.values().any(|waiter| waiter.owns(message));
        let token = message.value["params"].get("progressToken").filter(|_| !owned);
        if token.is_some_and(|token| state.spent_tokens.contains(&Key::of(token))) {
            return self.strays.add(FlawKind::Unsolicited.shown_by(&message.text, "progress came after its response"));
        }
        if let Some(tap) = state.tap.as_mut().filter(|_| !owned) {
            tap.keep(message);
        }
        let satisfied = state.waiting.extract_if(|_, waiter| {
            if !owned || waiter.owns(message) {
                waiter.collected.keep(message);
            }
            waiter.stop_after.is_some_and(|count| waiter.collected.reply.others.len() >= count)
        });
        for (key, waiter) in satisfied {
            remember(&mut state.given_up, key);
            waiter.finish(None, End::Complete);
        }
    }

    fn unsolicited(&self, message: &Message) {
        self.strays.add(FlawKind::Unsolicited.shown_by(&message.text, "a response answers no request"));
    }

    /// Starts to collect what comes for a raw message with these ids.
    pub fn open_tap(&self, ids: &[Value], provokes: bool) {
        let mut state = self.state.lock();
        ids.iter().for_each(|id| remember(&mut state.given_up, Key::of(id)));
        state.provoked |= provokes;
        state.tap = Some(Collected::default());
    }

    /// How many responses the tap holds. Those of a batch count one by one.
    pub fn tapped_responses(&self) -> usize {
        let state = self.state.lock();
        let responses = state.tap.iter().flat_map(|tap| &tap.reply.others).filter(|message| message.is_response());
        responses.map(|response| response.value.as_array().map_or(1, Vec::len)).sum()
    }

    pub fn close_tap(&self) -> Reply {
        let mut reply = self.state.lock().tap.take().unwrap_or_default().reply;
        if let Some(last) = reply.others.iter().rposition(|message| message.is_response()) {
            let response = reply.others.remove(last);
            reply.respond(response);
        }
        reply
    }

    /// Ends every wait, now and later.
    pub fn close(&self, end: End) {
        let mut state = self.state.lock();
        let end = state.closed.get_or_insert(end).clone();
        state.waiting.drain().for_each(|(_, waiter)| waiter.finish(None, end.clone()));
        state.orphans.drain(..).for_each(|(_, orphan)| self.unsolicited(&orphan));
    }
}

impl Pending<'_> {
    pub async fn wait(mut self, patience: Duration) -> Reply {
        let deadline = self.since + patience;
        let mut until = self.since;
        while let Some(receiver) = &mut self.reply {
            until = deadline.min(until + ORPHAN_WAIT);
            if let Ok(Ok(reply)) = timeout_at(until, receiver).await {
                self.reply = None;
                return reply;
            }
            let mut state = self.router.state.lock();
            // A result with no id at all is what servers send for a notification, so it is nobody's.
            let fits = |(at, orphan): &(Instant, Arc<Message>)| {
                *at >= self.since
                    && (orphan.id().is_some_and(|id| !id.is_null()) || orphan.value.get("result").is_none())
            };
            let orphan = state.orphans.iter().position(fits).map(|index| state.orphans.remove(index).1);
            if (orphan.is_some() || until == deadline)
                && let Some(waiter) = state.waiting.remove(&self.key)
            {
                remember(&mut state.given_up, self.key.clone());
                waiter.finish(orphan, End::TimedOut);
            }
        }
        Reply::ended(End::TimedOut)
    }
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        if self.reply.is_some() {
            let mut state = self.router.state.lock();
            state.waiting.remove(&self.key);
            remember(&mut state.given_up, self.key.clone());
        }
    }
}
