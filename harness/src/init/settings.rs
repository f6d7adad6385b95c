//! What the user has said already, in a target file or on the command line.

use heck::ToShoutySnakeCase;
use indexmap::IndexMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::files::{self, FileError};
use crate::target::{CommandLine, Endpoint, Secret, Secrets, Target};

/// A top-level value. Its keys keep their order, as the first identity is the default.
#[derive(Deserialize, Serialize)]
#[serde(untagged)]
pub enum Setting {
    Map(IndexMap<String, Value>),
    Other(Value),
}

#[derive(Default)]
pub struct Settings {
    all: IndexMap<String, Setting>,
    pub remarks: Vec<String>,
}

impl Settings {
    pub fn of(target: &Target) -> Result<Self, FileError> {
        let all = target.file.as_deref().map(files::read_yaml).transpose()?.unwrap_or_default();
        let mut settings = Self { all, remarks: Vec::new() };
        let secrets = Secrets::of(target);
        settings.set_address(target, &secrets);
        for (key, values) in [("env", &target.env), ("headers", &target.headers)] {
            for (name, secret) in values {
                let variable =
                    if key == "env" { name.clone() } else { format!("GATEWAY_{}", name.to_shouty_snake_case()) };
                if !settings.map(key).contains_key(name) {
                    let value = settings.reference(secret, &variable, &secrets);
                    settings.map(key).insert(name.clone(), value);
                }
            }
        }
        if let Some((name, variable)) =
            target.identities.first().and_then(|(name, it)| Some((name, it.bearer.as_ref()?.variable.as_ref()?)))
        {
            settings.identity(name).insert("bearer".into(), json!({"env": variable}));
        }
        Ok(settings)
    }

    fn set_address(&mut self, target: &Target, secrets: &Secrets) {
        let url = target.url.as_ref().map(|url| self.url(url, secrets));
        let [command, start] = [("command", &target.command), ("start", &target.start)]
            .map(|(key, line)| line.as_ref().map(|line| self.command(key, line, secrets)));
        let allow = &target.allow;
        let permits = allow.writes || allow.disruption || !allow.tools.patterns().is_empty();
        let replaced = [
            ("format", None),
            ("url", url),
            ("command", command),
            ("start", start),
            ("protocol", target.protocol.map(|it| json!(it.to_string()))),
            ("timeout", target.timeout.map(|it| json!(humantime::format_duration(it.0).to_string()))),
            ("rate", target.rate.map(|it| json!(it))),
            (
                "allow",
                permits.then(
                    || json!({"writes": allow.writes, "tools": allow.tools.patterns(), "disruption": allow.disruption}),
                ),
            ),
        ];
        for (key, value) in replaced {
            self.take(key);
            self.all.extend(value.map(|value| (key.to_owned(), Setting::Other(value))));
        }
        for (key, path) in [("ca_cert", &target.ca_cert), ("client_cert", &target.client_cert)] {
            if let Some(path) = path {
                self.all.entry(key.into()).or_insert(Setting::Other(path.to_string_lossy().into()));
            }
        }
        let commands = &target.commands;
        if [&commands.reset, &commands.restart, &commands.configure].iter().all(|command| command.is_none()) {
            self.take("commands");
        }
    }

    /// What the user's file has under a key, if it still stands for `meant`.
    fn as_written<T: DeserializeOwned + ToString>(&self, key: &str, meant: &T) -> Option<Value> {
        let written = serde_json::to_value(self.all.get(key)?).ok()?;
        (T::deserialize(&written).ok()?.to_string() == meant.to_string()).then_some(written)
    }

    fn url(&mut self, url: &Endpoint, secrets: &Secrets) -> Value {
        let text = url.to_string();
        self.as_written("url", url).unwrap_or_else(|| {
            if secrets.redact(&text) == text { text.into() } else { self.left_to("the URL", "GATEWAY_URL") }
        })
    }

    fn command(&mut self, key: &str, line: &CommandLine, secrets: &Secrets) -> Value {
        self.as_written(key, line).unwrap_or_else(|| {
            let words = json!([std::slice::from_ref(&line.program), &line.arguments].concat());
            let public = secrets.redact_json(&words);
            let remark = || format!("The file holds no secret: mend `{key}` where it says [redacted].");
            self.remarks.extend((public != words).then(remark));
            public
        })
    }

    fn left_to(&mut self, what: &str, variable: &str) -> Value {
        self.remarks.push(format!("The file holds no secret: put {what} in the variable {variable}."));
        json!({"env": variable})
    }

    /// A secret that was given in passing is not written down.
    fn reference(&mut self, secret: &Secret, variable: &str, secrets: &Secrets) -> Value {
        match &secret.variable {
            Some(variable) => json!({"env": variable}),
            None if secrets.leaked_in(secret.expose()).is_empty() => secret.expose().into(),
            None => self.left_to("it", variable),
        }
    }

    fn map(&mut self, key: &str) -> &mut IndexMap<String, Value> {
        let setting = self.all.entry(key.to_owned()).or_insert(Setting::Other(Value::Null));
        if !matches!(setting, Setting::Map(_)) {
            *setting = Setting::Map(IndexMap::new());
        }
        let Setting::Map(map) = setting else { unreachable!("it was just made a map") };
        map
    }

    fn identity(&mut self, name: &str) -> &mut serde_json::Map<String, Value> {
        let identity = self.map("identities").entry(name.to_owned()).or_default();
        if !identity.is_object() {
            *identity = json!({});
        }
        identity.as_object_mut().expect("it was just made an object")
    }

    /// Records each identity's tools as the ones that it should have.
    pub fn expect_tools(&mut self, lists: &[Vec<Value>]) {
        let identities: Vec<_> = self.map("identities").keys().cloned().collect();
        for (identity, listed) in identities.iter().zip(lists) {
            let names = listed.iter().filter_map(|tool| tool["name"].as_str()).map(globset::escape);
            self.identity(identity).insert("tools".into(), names.collect());
        }
        self.remarks.push(if lists.is_empty() {
            "There are no identities. Add some, and run `gatevet init --force` to record their tools.".into()
        } else {
            "Each identity's `tools` are those that it is listed today: check that it should have them.".into()
        });
    }

    pub fn has(&self, key: &str) -> bool {
        self.all.contains_key(key)
    }

    pub fn take(&mut self, key: &str) -> Option<Setting> {
        self.all.shift_remove(key).filter(|setting| !matches!(setting, Setting::Map(map) if map.is_empty()))
    }

    pub fn rest(self) -> impl Iterator<Item = (String, Setting)> {
        self.all.into_iter()
    }
}
