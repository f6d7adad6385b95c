//! A request with its reply, in the one form that rules and the fuzzer read.

use std::borrow::Cow;
use std::sync::OnceLock;
use std::time::Duration;

use bytes::Bytes;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{Action, Request};
use crate::target::Revision;
use crate::wire::{End, Reply, json};

const INTERNAL_ERROR: i64 = -32603;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Ok,
    Refused,
    Broken,
    /// No reply, where none was owed.
    Silent,
}

impl Outcome {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Refused => "refused",
            Self::Broken => "broken",
            Self::Silent => "silent",
        }
    }
}

#[derive(Debug)]
pub struct Exchange {
    pub request: Request,
    pub revision: Revision,
    /// The id that was sent, or null.
    pub id: Value,
    pub sent: Bytes,
    pub session: Option<String>,
    pub reply: Reply,
    pub outcome: Outcome,
    pub elapsed: Duration,
    pub(super) embedded: OnceLock<Value>,
}

impl Exchange {
    pub(super) fn judged(mut self) -> Self {
        let (status, plain_http) = (self.reply.status, matches!(self.request.action, Action::Http { .. }));
        let result = self.result();
        self.outcome = match self.reply.end {
            End::TimedOut if self.request.may_give_up => Outcome::Silent,
            End::Complete if status >= 500 || status == 429 || self.code() == Some(INTERNAL_ERROR) => Outcome::Broken,
            End::Complete if status >= 400 || !self.error().is_null() || result["isError"] == true => Outcome::Refused,
            // The tool has not run: it wants something that gatevet never offers.
            End::Complete if result["resultType"] == "input_required" => Outcome::Refused,
            End::Complete if plain_http || !result.is_null() || self.raw().is_array() => Outcome::Ok,
            End::Complete if self.reply.response.is_none() => Outcome::Silent,
            _ => Outcome::Broken,
        };
        self
    }

    pub fn is_ok(&self) -> bool {
        self.outcome == Outcome::Ok
    }

    /// Whether the reply is missing or cut, so that the server may be gone.
    pub fn is_unanswered(&self) -> bool {
        self.reply.end != End::Complete && self.outcome != Outcome::Silent
    }

    pub fn tool(&self) -> Option<&str> {
        (self.request.method == "tools/call").then(|| self.request.params["name"].as_str())?
    }

    pub fn arguments(&self) -> &Value {
        &self.request.params["arguments"]
    }

    /// The whole response, or null.
    pub fn raw(&self) -> &Value {
        self.reply.response.as_ref().map_or(&Value::Null, |response| &response.value)
    }

    pub fn result(&self) -> &Value {
        &self.raw()["result"]
    }

    /// The JSON-RPC error, or null. A REST body may have an `error` too, which is none.
    pub fn error(&self) -> &Value {
        match self.raw().get("error") {
            Some(error) if self.reply.response.as_ref().is_some_and(|response| response.is_json_rpc()) => error,
            _ => &Value::Null,
        }
    }

    pub fn code(&self) -> Option<i64> {
        self.error()["code"].as_i64()
    }

    fn text_blocks(&self) -> impl Iterator<Item = &str> {
        let blocks = self.result()["content"].as_array().into_iter().flatten();
        blocks.filter(|block| block["type"] == "text").filter_map(|block| block["text"].as_str())
    }

    /// The text blocks, joined. For a plain request, the body.
    pub fn text(&self) -> Cow<'_, str> {
        match (&self.request.action, self.text_blocks().nth(1)) {
            (Action::Http { .. }, _) => self.reply.body().into(),
            (_, None) => self.text_blocks().next().unwrap_or_default().into(),
            (_, Some(_)) => self.text_blocks().collect::<Vec<_>>().join("\n").into(),
        }
    }

    /// For a call, the structured content, else the JSON in its text, else the error's data. Otherwise the result.
    pub fn data(&self) -> &Value {
        if matches!(self.request.action, Action::Http { .. }) {
            return self.raw();
        }
        if self.tool().is_none() {
            return self.result();
        }
        let given =
            [&self.result()["structuredContent"], &self.error()["data"]].into_iter().find(|data| !data.is_null());
        given.unwrap_or_else(|| {
            self.embedded.get_or_init(|| self.text_blocks().find_map(embedded_json).unwrap_or_default())
        })
    }

    /// What a refusal or a break says.
    pub fn message(&self) -> Cow<'_, str> {
        let error = self.error();
        match &self.reply.end {
            End::TimedOut => format!("no reply within {}", humantime::format_duration(rounded(self.elapsed))).into(),
            End::Lost(why) | End::Unreadable(why) | End::OverLimit(why) => why.into(),
            End::Complete => match (error["message"].as_str(), &error["data"]) {
                (Some(message), Value::Null) => message.into(),
                (Some(message), data) => format!("{message} {data}").into(),
                (None, _) if self.result().is_null() => self.reply.body().into(),
                (None, _) => match (self.text(), self.result().get("structuredContent")) {
                    (text, Some(data)) if text.is_empty() => data.to_string().into(),
                    (text, _) => text,
                },
            },
        }
    }

    /// How it was refused or broke.
    pub fn form(&self) -> &'static str {
        let forms = [
            ("error", !self.error().is_null()),
            ("isError", self.result()["isError"] == true),
            ("http", self.reply.status >= 400),
        ];
        forms.into_iter().find(|(_, is)| *is).map_or("", |(form, _)| form)
    }

    /// The request, as a person would read it.
    pub fn shown_request(&self) -> String {
        let mut shown = String::new();
        if let Action::Http { method, url, .. } = &self.request.action {
            shown = format!("{method} {} ", url.as_ref().map_or("(the endpoint)", |url| url.path()));
        }
        for (name, value) in &self.request.headers {
            shown += &match value {
                Some(value) => format!("[{name}: {}] ", String::from_utf8_lossy(value.as_bytes())),
                None => format!("[no {name}] "),
            };
        }
        shown + &String::from_utf8_lossy(&self.sent)
    }

    pub fn shown_reply(&self) -> String {
        let others = self.reply.others.iter().take(5).map(|message| message.text.as_str());
        let mut lines: Vec<_> =
            others.chain([self.reply.body()]).filter(|text| !text.is_empty()).map(Cow::from).collect();
        lines.extend((self.reply.end != End::Complete).then(|| format!("({})", self.message()).into()));
        lines.join("\n")
    }
}

fn rounded(elapsed: Duration) -> Duration {
    Duration::from_millis(elapsed.as_millis() as u64 / 100 * 100)
        .max(Duration::from_millis(elapsed.as_millis().min(100) as u64))
}

/// The JSON that a text is, or that follows its lead-in or stands in its code fence.
fn embedded_json(text: &str) -> Option<Value> {
    let text = text.trim();
    let inner = || text.get(text.find(['{', '['])?..=text.rfind(['}', ']'])?);
    // Most text is prose, and the cheapest way to see that is its first character.
    let whole = text.starts_with(|first: char| "{[\"-tfn".contains(first) || first.is_ascii_digit());
    let parsed = |text| json::parse(text).ok().map(|parsed| parsed.value);
    whole.then(|| parsed(text)).flatten().or_else(|| parsed(inner().filter(|inner| inner.len() < text.len())?))
}
