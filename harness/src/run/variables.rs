//! What rules know of the server before they send anything.

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::Error;
use super::access::{Access, Caller};
use crate::client::{self, Client, Effect, NOWHERE};
use crate::rule::cel::{Datum, Scope};
use crate::target::KeyPath;

/// A tool that some identity is served, or that the target file says is hidden.
pub struct Tool {
    pub name: String,
    pub definition: Value,
    /// The definition as rules see it.
    pub datum: Datum,
    /// The first identity that is served it, if the default one is not.
    pub holder: Option<String>,
    pub is_served: bool,
}

/// The variables of every rule, and every tool by name.
pub fn gather(client: &Client, lists: &[Vec<Value>]) -> Result<(Scope, IndexMap<String, Tool>), Error> {
    let target = client.target();
    let callers = target.identities.iter().zip(lists).map(|((name, identity), listed)| Caller {
        name,
        tools: identity.tools.as_ref().map(|globs| globs.patterns()),
        hidden: identity.hidden.as_deref(),
        listed,
    });
    let callers: Vec<_> = callers.collect();
    let access = Access::new(&callers).map_err(|error| Error::Usage(error.to_string()))?;
    let tools = known_tools(client, &callers, &access);
    let listed = |definitions: &[Value]| -> Datum {
        let known =
            |definition: &Value| tools.get(definition["name"].as_str()?).filter(|it| it.definition == *definition);
        definitions.iter().map(|it| known(it).map_or_else(|| tool(client, it), |known| known.datum.clone())).collect()
    };
    let identities = target.identities.values().zip(&callers).zip(&access.rows).map(|((identity, caller), row)| {
        let fields = [
            ("name", json!(caller.name).into()),
            ("kind", identity.kind().into()),
            ("url", json!(identity.url.as_ref().map(ToString::to_string)).into()),
            ("tools", json!(caller.tools).into()),
            ("hidden", json!(caller.hidden).into()),
            ("admitted", client.turned_away.iter().all(|name| name != caller.name).into()),
            ("listed", listed(caller.listed)),
            ("access", json!(row).into()),
        ];
        fields.into_iter().map(|(name, value)| (name.to_owned(), value)).collect::<Datum>()
    });
    let mut scope = Scope::with_bindings(&client.guard.bindings);
    scope.set("server", server(client));
    scope.set("tools", listed(&client.tools));
    scope.set("all_tools", tools.values().map(|tool| tool.datum.clone()).collect::<Datum>());
    scope.set("identities", identities.collect::<Datum>());
    scope.set("dispatchers", dispatchers(client));
    scope.set("fixture", json!(target.fixtures));
    scope.set("examples", json!(target.examples));
    scope.set("nowhere", NOWHERE);
    Ok((scope, tools))
}

fn known_tools(client: &Client, callers: &[Caller], access: &Access) -> IndexMap<String, Tool> {
    let mut tools = IndexMap::new();
    let definitions = client.tools.iter().map(|it| (true, it)).chain(access.tools.iter().map(|it| (false, it)));
    for (is_own, definition) in definitions {
        let Some(name) = definition["name"].as_str() else { continue };
        tools.entry(name.to_owned()).or_insert_with(|| {
            let holder = access.rows.iter().position(|row| !is_own && row.get(name).is_some_and(|cell| cell.listed));
            Tool {
                name: name.to_owned(),
                definition: definition.clone(),
                datum: tool(client, definition),
                holder: holder.map(|index| callers[index].name.to_owned()),
                is_served: is_own || holder.is_some(),
            }
        });
    }
    tools
}

fn tool(client: &Client, definition: &Value) -> Datum {
    let (guard, name) = (&client.guard, definition["name"].as_str().unwrap_or_default());
    let added = [
        ("effect", if guard.effect(name) == Effect::Read { "read" } else { "write" }.into()),
        ("changes", guard.changes(name).into()),
        ("logical", guard.bindings.logical(name).to_owned().into()),
    ];
    let own = definition.as_object().into_iter().flatten().map(|(key, value)| (key.clone(), Datum::from(value)));
    own.chain(added.map(|(key, value)| (key.to_owned(), value))).collect()
}

fn dispatchers(client: &Client) -> Value {
    let pointer = |path: &Option<KeyPath>| path.as_ref().map(KeyPath::pointer);
    let routes = client.guard.dispatchers().iter().map(|(name, it)| {
        (
            name.clone(),
            json!({"tool": pointer(&it.tool), "arguments": pointer(&it.arguments), "method": pointer(&it.method)}),
        )
    });
    routes.collect()
}

pub fn server(client: &Client) -> Value {
    let (main, target) = (client.main(), client.target());
    let (hello, revision) = (main.hello(), main.revision());
    let info = hello.get("serverInfo").unwrap_or(&hello["_meta"]["io.modelcontextprotocol/serverInfo"]);
    json!({
        "name": info["name"].as_str().unwrap_or_default(),
        "version": info["version"].as_str().unwrap_or_default(),
        "revision": revision.as_str(),
        "transport": main.transport.as_str(),
        "url": main.url().map(ToString::to_string),
        "capabilities": hello["capabilities"].as_object().cloned().unwrap_or_default(),
        "hello": hello,
        "spawned": target.spawned(),
        "authenticated": target.is_authenticated(),
        "secrets": client.secrets().names(),
        "meta": if revision.is_stateless() { client::stateless_meta(revision) } else { Default::default() },
    })
}
