//! Decides what may be sent. A negative test is a real call on a gateway that fails it, so nothing goes around this.

#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use regex::Regex;
use reqwest::{Method, Url};
use serde_json::Value;

use super::verbs::changing_verb;
use super::{Action, Request};
use crate::target::{Allow, Bindings, Dispatcher, Globs, KeyPath, Target};
use crate::wire::Message;

/// Part of no real name.
pub const NOWHERE: &str = "gatevet_nowhere_7f3a";
const DISPATCH_DEPTH: usize = 8;

/// Why something was not sent, with the option that would allow it.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Held(pub String);

/// Where a call's arguments come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    /// A rule that names the tool wrote them.
    Rule,
    /// The target file's example, perhaps with one thing changed.
    Example,
    #[default]
    Generated,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Read,
    Write,
}

/// What a profile says about tools, by their logical names.
#[derive(Clone, Debug, Default)]
pub struct Effects {
    pub reads: Globs,
    pub writes: Globs,
    pub dispatchers: BTreeMap<String, Dispatcher>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Class {
    reads: bool,
    /// It is known to change something, and not merely not known to be harmless.
    changes: bool,
    /// It counts as a read on its own word, and may reach beyond the server.
    unbounded: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Cleared {
    pub writes: bool,
    pub(super) paced: bool,
    pub(super) listed_calls: u64,
}

pub struct Guard {
    pub bindings: Bindings,
    allow: Allow,
    spawned: bool,
    target: Effects,
    profiles: Vec<Effects>,
    annotations: HashMap<String, Value>,
    classes: HashMap<String, Class>,
    dispatchers: BTreeMap<String, Dispatcher>,
}

impl Guard {
    pub fn new(target: &Target) -> Self {
        let Target { reads, writes, dispatchers, bindings, allow, .. } = target.clone();
        Self {
            bindings,
            allow,
            spawned: target.spawned(),
            dispatchers: dispatchers.clone(),
            target: Effects { reads, writes, dispatchers },
            profiles: Vec::new(),
            annotations: HashMap::new(),
            classes: HashMap::new(),
        }
    }

    pub(super) fn learn(&mut self, tools: &[Value]) {
        for (name, tool) in tools.iter().filter_map(|tool| Some((tool["name"].as_str()?, tool))) {
            let known = self.annotations.entry(name.to_owned()).or_insert_with(|| tool["annotations"].clone());
            // Of two definitions with one name, either may be the one that runs.
            if tool["annotations"]["readOnlyHint"] != true || tool["annotations"]["openWorldHint"] == true {
                known.clone_from(&tool["annotations"]);
            }
        }
        self.reclassify();
    }

    pub fn adopt(&mut self, profiles: Vec<Effects>) {
        for (logical, dispatcher) in profiles.iter().flat_map(|profile| &profile.dispatchers) {
            let bind = |path: &Option<KeyPath>| path.as_ref().map(|path| self.bindings.argument(logical, path));
            let bound = Dispatcher {
                tool: bind(&dispatcher.tool),
                arguments: bind(&dispatcher.arguments),
                method: bind(&dispatcher.method),
            };
            self.dispatchers.entry(self.bindings.tool(logical).to_owned()).or_insert(bound);
        }
        self.profiles = profiles;
        self.reclassify();
    }

    fn reclassify(&mut self) {
        self.classes = self.annotations.keys().map(|name| (name.clone(), self.classify(name))).collect();
    }

    fn classify(&self, name: &str) -> Class {
        let logical = self.bindings.logical(name);
        // A logical name that is bound to another tool says nothing about a tool that happens to have it.
        let profiles = || self.profiles.iter().filter(|_| self.bindings.tool(logical) == name);
        let listed = [
            (false, self.target.writes.matches(name)),
            (true, self.target.reads.matches(name)),
            (false, profiles().any(|profile| profile.writes.matches(logical))),
            (true, profiles().any(|profile| profile.reads.matches(logical))),
        ];
        if let Some((reads, _)) = listed.into_iter().find(|(_, is)| *is) {
            return Class { reads, changes: !reads, unbounded: false };
        }
        let hints = self.annotations.get(name).unwrap_or(&Value::Null);
        let changes = hints["readOnlyHint"] == false || changing_verb(name).is_some();
        let reads = hints["readOnlyHint"] == true && hints["openWorldHint"] != true && !changes;
        Class { reads, changes, unbounded: reads && hints["openWorldHint"] != false }
    }

    fn class(&self, name: &str) -> Class {
        self.classes.get(name).copied().unwrap_or_else(|| self.classify(name))
    }

    /// What a call may do, whatever its arguments.
    pub fn effect(&self, tool: &str) -> Effect {
        if self.class(tool).reads && !self.dispatchers.contains_key(tool) { Effect::Read } else { Effect::Write }
    }

    pub fn changes(&self, tool: &str) -> bool {
        self.class(tool).changes
    }

    pub fn dispatchers(&self) -> &BTreeMap<String, Dispatcher> {
        &self.dispatchers
    }

    /// Clears a call. For a dispatcher, `arguments` of None stand for any.
    pub fn clear_call(&self, tool: &str, arguments: Option<&Value>, origin: Origin) -> Result<Cleared, Held> {
        let cleared = self.follow(tool, arguments, origin, DISPATCH_DEPTH)?;
        Ok(Cleared { listed_calls: self.classes.contains_key(tool).into(), ..cleared })
    }

    fn follow(&self, tool: &str, arguments: Option<&Value>, origin: Origin, depth: usize) -> Result<Cleared, Held> {
        let Some(dispatcher) = self.dispatchers.get(tool) else {
            return match self.class(tool) {
                Class { reads: true, unbounded, .. } => Ok(Cleared { paced: unbounded, ..Cleared::default() }),
                _ if tool.contains(NOWHERE) && !self.classes.contains_key(tool) => Ok(Cleared::default()),
                _ => self.clear_write(tool, origin),
            };
        };
        let Some(arguments) = arguments.filter(|_| depth > 0) else { return self.clear_write(tool, origin) };
        let at = |path: &Option<KeyPath>| path.as_ref().map(|path| path.find(arguments)).unwrap_or_default();
        let named = if dispatcher.tool.is_some() { at(&dispatcher.tool) } else { at(&dispatcher.method) };
        // What a dispatcher does by default, or makes of a name that is no text, is not known.
        if named.is_empty() || !named.iter().all(|name| name.is_string()) {
            return self.clear_write(tool, origin);
        }
        let (inner_arguments, mut cleared) = (at(&dispatcher.arguments), Cleared::default());
        for (index, name) in named.iter().filter_map(|name| name.as_str()).enumerate() {
            let inner = if dispatcher.tool.is_some() {
                let given = inner_arguments.get(index).copied().filter(|_| inner_arguments.len() == named.len());
                self.follow(name, given, origin, depth - 1)?
            } else if name.to_uppercase().parse().is_ok_and(|method| only_reads(&method)) {
                Cleared::default()
            } else {
                self.clear_write(tool, origin)?
            };
            cleared = cleared.and(inner);
        }
        Ok(cleared)
    }

    fn clear_write(&self, tool: &str, origin: Origin) -> Result<Cleared, Held> {
        let (by_writes, by_name) = (origin != Origin::Generated, origin != Origin::Rule);
        if by_writes && self.allow.writes || by_name && self.allow.tools.matches(tool) {
            return Ok(Cleared { writes: true, ..Cleared::default() });
        }
        let what = if self.changes(tool) { "may change something" } else { "is not known to be harmless" };
        let unless = if self.changes(tool) { "" } else { ", or list it under `reads` in the target file" };
        Err(Held(match origin {
            Origin::Rule | Origin::Example => format!("the tool {what}: pass --allow-writes{unless}"),
            Origin::Generated => format!("the tool {what}: name it with --allow-tool{unless}"),
        }))
    }

    pub fn clear_http(&self, method: &Method) -> Result<Cleared, Held> {
        match only_reads(method) {
            true => Ok(Cleared::default()),
            false if self.allow.writes => Ok(Cleared { writes: true, ..Cleared::default() }),
            false => Err(Held(format!("an HTTP {method} may change something: pass --allow-writes"))),
        }
    }

    /// Clears a failed login, a restart or a change of configuration.
    pub fn clear_disruption(&self, what: &str) -> Result<(), Held> {
        let allowed = self.allow.disruption || self.spawned;
        allowed
            .then_some(())
            .ok_or_else(|| Held(format!("{what} may disturb the gateway's users: pass --allow-disruption")))
    }

    pub fn clear(&self, request: &Request, endpoint: Option<&Url>) -> Result<Cleared, Held> {
        match &request.action {
            Action::Rpc | Action::Notify => self.clear_message(&request.method, &request.params, request.origin),
            Action::Send(body) => self.clear_raw(body, request.origin),
            Action::Http { url: Some(url), .. }
                if endpoint.is_none_or(|endpoint| endpoint.origin() != url.origin()) =>
            {
                Err(Held(format!(
                    "{} is not the target's origin, and gatevet connects to no other",
                    url.origin().ascii_serialization()
                )))
            }
            Action::Http { method, url, body } => {
                let to_endpoint =
                    url.as_ref().is_none_or(|url| endpoint.is_some_and(|endpoint| endpoint.path() == url.path()));
                let inside = self.clear_raw(body, request.origin)?;
                if to_endpoint { Ok(inside) } else { Ok(self.clear_http(method)?.and(inside)) }
            }
        }
    }

    fn clear_message(&self, method: &str, params: &Value, origin: Origin) -> Result<Cleared, Held> {
        if !method.trim().eq_ignore_ascii_case("tools/call") {
            return Ok(Cleared::default());
        }
        // A lax server takes parameters by position, or a list of one name for the name.
        let name = [&params["name"], &params[0], &params["name"][0]].into_iter().find_map(Value::as_str);
        name.map_or(Ok(Cleared::default()), |name| self.clear_call(name, params.get("arguments"), origin))
    }

    fn clear_raw(&self, body: &[u8], origin: Origin) -> Result<Cleared, Held> {
        static NAME: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"name["']?\s*:\s*["']([^"']*)"#).expect("a fixed pattern"));
        let message = Message::read(body);
        let mut cleared = Cleared::default();
        for member in message.value.as_array().map_or(std::slice::from_ref(&message.value), Vec::as_slice) {
            cleared = cleared.and(self.clear_message(
                member["method"].as_str().unwrap_or_default(),
                &member["params"],
                origin,
            )?);
        }
        // A server may read a malformed call otherwise than we do, so every name in it counts.
        let ambiguous = message.unread.is_some()
            || message.flaws.iter().any(|flaw| flaw.kind == crate::wire::FlawKind::DuplicateKeys);
        if ambiguous && message.text.contains("tools/call") {
            for name in NAME.captures_iter(&message.text) {
                cleared = cleared.and(self.clear_call(&name[1], None, origin)?);
            }
        }
        Ok(cleared)
    }
}

impl Cleared {
    fn and(self, other: Self) -> Self {
        Self {
            writes: self.writes || other.writes,
            paced: self.paced || other.paced,
            listed_calls: self.listed_calls + other.listed_calls,
        }
    }
}

fn only_reads(method: &Method) -> bool {
    [Method::GET, Method::HEAD, Method::OPTIONS].contains(method)
}
