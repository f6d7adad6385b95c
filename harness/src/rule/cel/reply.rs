//! `res` and `req`: an exchange as rules see it.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{Datum, Fields};
use crate::client::Exchange;
use crate::target::Secrets;

pub struct Reply {
    pub exchange: Arc<Exchange>,
    /// In place of the exchange's own: the data after bindings, or the entries of every page.
    pub data: Option<Value>,
    pub secrets: Arc<Secrets>,
}

impl Reply {
    pub(super) const NAMES: &[&str] = &[
        "outcome",
        "data",
        "text",
        "message",
        "form",
        "result",
        "error",
        "code",
        "raw",
        "body",
        "status",
        "headers",
        "messages",
        "notifications",
        "requests",
        "events",
        "leaks",
        "id",
        "session",
        "ms",
    ];

    fn leaks(&self) -> Vec<String> {
        let reply = &self.exchange.reply;
        let mut texts: Vec<_> = reply.others.iter().map(|message| &*message.text).chain([reply.body()]).collect();
        texts.extend(reply.headers.values().filter_map(|value| value.to_str().ok()));
        self.secrets.leaked_in(&texts.join("\n"))
    }
}

impl Fields for Reply {
    fn names(&self) -> &'static [&'static str] {
        Self::NAMES
    }

    fn field(&self, name: &str) -> Datum {
        let (exchange, reply) = (&self.exchange, &self.exchange.reply);
        let header = |name| {
            let values = reply.headers.get_all(name).iter().map(|value| String::from_utf8_lossy(value.as_bytes()));
            values.collect::<Vec<_>>().join(", ")
        };
        match name {
            "outcome" => exchange.outcome.as_str().into(),
            "data" => self.data.as_ref().unwrap_or_else(|| exchange.data()).into(),
            "text" => exchange.text().into_owned().into(),
            "message" => exchange.message().into_owned().into(),
            "form" => exchange.form().into(),
            "result" => exchange.result().into(),
            "error" => exchange.error().into(),
            "code" => json!(exchange.code()).into(),
            "raw" => exchange.raw().into(),
            "body" => reply.body().to_owned().into(),
            "status" => json!(reply.status).into(),
            "headers" => reply.headers.keys().map(|name| (name.to_string(), header(name).into())).collect(),
            "messages" => reply.messages().map(|message| Datum::from(&message.value)).collect(),
            "notifications" => {
                let notifications = reply.messages().filter(|message| message.is_notification());
                notifications.map(|message| Datum::from(&message.value)).collect()
            }
            "requests" => {
                let requests = reply.others.iter().filter(|message| !message.is_response() && message.id().is_some());
                requests.map(|message| Datum::from(&message.value)).collect()
            }
            "events" => {
                let events = reply.events.iter().map(|it| json!({"event": it.event, "id": it.id, "data": it.data}));
                events.map(Datum::from).collect()
            }
            "leaks" => self.leaks().into_iter().map(Datum::from).collect(),
            "id" => (&exchange.id).into(),
            "session" => json!(exchange.session).into(),
            _ => json!(exchange.elapsed.as_secs_f64() * 1000.0).into(),
        }
    }
}

pub struct Request(pub Arc<Exchange>);

impl Fields for Request {
    fn names(&self) -> &'static [&'static str] {
        &["method", "params"]
    }

    fn field(&self, name: &str) -> Datum {
        let request = &self.0.request;
        if name == "method" { request.method.clone().into() } else { (&request.params).into() }
    }
}
