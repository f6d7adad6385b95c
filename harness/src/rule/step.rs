//! One step of a scenario.

use std::time::Duration;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

use super::cel::Expression;
use super::{Check, Template};
use crate::client::Kind;
use crate::files::Located;
use crate::target::Span;

pub type Steps = Vec<Located<Step>>;

/// At most one action, and what is made of its reply.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Step {
    /// Calls a tool, by its logical name.
    call: Option<Template>,
    /// Reads every page of a list.
    list: Option<Kind>,
    /// Sends a request.
    rpc: Option<Template>,
    /// Sends a notification.
    notify: Option<Template>,
    /// Sends a string byte for byte, or any other value as JSON.
    #[serde(deserialize_with = "even_null")]
    send: Option<Template>,
    /// Sends a plain request to the target's origin.
    http: Option<HttpAction>,
    /// Opens another connection, for `via`.
    connect: Option<Template>,
    /// Hands JSON to the target's `configure` command.
    #[serde(deserialize_with = "even_null")]
    configure: Option<Template>,
    restart: bool,
    wait: Option<Span>,
    /// Runs a group in order.
    steps: Option<Steps>,
    /// Runs steps at the same time.
    together: Option<Steps>,

    pub args: Option<Template>,
    pub params: Option<Template>,
    pub meta: Option<Template>,
    pub handshake: Option<bool>,
    pub revision: Option<Template>,
    #[serde(rename = "as")]
    pub caller: Option<Template>,
    pub via: Option<Template>,
    #[serde(deserialize_with = "even_null")]
    pub id: Option<Template>,
    pub headers: Option<Template>,
    pub give_up: Option<Span>,
    pub stop_after: Option<usize>,
    #[serde(rename = "if")]
    pub condition: Option<Expression>,
    #[serde(rename = "for")]
    pub loops: IndexMap<String, Template>,
    pub repeat: Option<Repeat>,

    pub save: IndexMap<String, Template>,
    pub note: IndexMap<String, Template>,
    pub applies: Vec<Check>,
    pub require: Vec<Check>,
    pub expect: Vec<Check>,
}

fn even_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Template>, D::Error> {
    Template::deserialize(deserializer).map(Some)
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct HttpAction {
    /// Default GET, or POST with a body.
    pub method: Option<Template>,
    /// Default: the endpoint.
    pub path: Option<Template>,
    pub body: Option<Template>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Repeat {
    pub until: Expression,
    /// Default 100.
    pub max: Option<u32>,
    pub every: Option<Span>,
}

#[derive(Clone, Copy, Debug)]
pub enum Action<'a> {
    Call(&'a Template),
    List(Kind),
    Rpc(&'a Template),
    Notify(&'a Template),
    Send(&'a Template),
    Http(&'a HttpAction),
    Connect(&'a Template),
    Configure(&'a Template),
    Restart,
    Wait(Duration),
    Group(&'a Steps),
    Together(&'a Steps),
}

impl Step {
    pub fn action(&self) -> Option<Action<'_>> {
        self.actions().next()
    }

    pub(super) fn actions(&self) -> impl Iterator<Item = Action<'_>> {
        let given = [
            self.call.as_ref().map(Action::Call),
            self.list.map(Action::List),
            self.rpc.as_ref().map(Action::Rpc),
            self.notify.as_ref().map(Action::Notify),
            self.send.as_ref().map(Action::Send),
            self.http.as_ref().map(Action::Http),
            self.connect.as_ref().map(Action::Connect),
            self.configure.as_ref().map(Action::Configure),
            self.restart.then_some(Action::Restart),
            self.wait.map(|span| Action::Wait(span.0)),
            self.steps.as_ref().map(Action::Group),
            self.together.as_ref().map(Action::Together),
        ];
        given.into_iter().flatten()
    }

    pub fn has_checks(&self) -> bool {
        !(self.applies.is_empty() && self.require.is_empty() && self.expect.is_empty())
    }

    /// The values that go into the action.
    pub(super) fn inputs(&self) -> impl Iterator<Item = &Template> {
        let Self { call, rpc, notify, send, connect, configure, args, params, meta, revision, caller, via, .. } = self;
        let own = [call, rpc, notify, send, connect, configure, args, params, meta, revision, caller, via];
        let http = self.http.iter().flat_map(|http| [&http.method, &http.path, &http.body]);
        own.into_iter().chain([&self.id, &self.headers]).chain(http).flatten()
    }
}
