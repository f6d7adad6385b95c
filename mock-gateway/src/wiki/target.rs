//! The target file for the farm as it is configured.

use serde_json::{Map, Value, json};

use super::farm::{Extension, Farm, MAIN_WIKI};
use super::oidc::TOKEN_PATH;
use super::server::Server;
use super::visitor::{Visitor, WIKI_VARIABLE, endpoint};
use crate::sdk::TOKEN_VARIABLE;

const OTHER_WIKI: &str = "support";

#[derive(Clone, Copy)]
enum Login {
    Basic,
    Bearer,
    OAuth,
}

/// Each identity's name, wiki and user. Between them they sign in in every way that the farm knows.
const IDENTITIES: [(&str, &str, Option<&str>, Login); 5] = [
    ("admin", MAIN_WIKI, Some("Admin"), Login::Basic),
    ("editor", MAIN_WIKI, Some("Editor"), Login::Bearer),
    ("indexer", MAIN_WIKI, Some("Indexer"), Login::OAuth),
    ("guest", MAIN_WIKI, None, Login::Basic),
    ("other_wiki", OTHER_WIKI, Some("Editor"), Login::Bearer),
];

/// `origin` is none over stdio.
pub(super) fn describe(server: &Server, origin: Option<&str>) -> Value {
    let farm = server.farm();
    let visitors: Vec<_> = IDENTITIES
        .into_iter()
        .filter_map(|(name, wiki, user, login)| Some((name, Visitor::new(&farm, wiki, user)?, login)))
        .filter(|(_, who, _)| who.user.is_some() || who.settings.allow_guest)
        .collect();
    let identities = visitors.iter().map(|(name, who, login)| {
        let mut identity = credentials(&farm, who, *login, origin);
        identity["tools"] = server.catalog.served(who).iter().map(|tool| tool.name.as_str()).collect();
        (name.to_string(), identity)
    });
    let open_to = |id: &str| -> Vec<_> {
        let allowed = |who: &Visitor| farm.collections.get(id).is_some_and(|collection| who.may_query(collection));
        visitors.iter().filter(|(_, who, _)| allowed(who)).map(|(name, ..)| *name).collect()
    };
    let collection = |id, query, page| json!({"id": id, "query": query, "finds": page, "to": open_to(id)});
    let main = farm.wikis.get(MAIN_WIKI).cloned().unwrap_or_default();
    let dispatchers = main.contributed.iter().filter(|tool| matches!(tool.does, Some(Extension::Dispatch)));
    let dispatchers = dispatchers.map(|tool| (tool.name.clone(), json!({"tool": "tool", "arguments": "arguments"})));
    let contributed = main.contributed.iter();
    let contributed =
        contributed.map(|tool| json!({"name": tool.name, "writes": tool.writes, "category": tool.category}));
    json!({
        "profiles": ["wiki"],
        "identities": identities.collect::<Map<_, _>>(),
        "dispatchers": dispatchers.collect::<Map<_, _>>(),
        "fixtures": {
            "wiki": {
                "id": MAIN_WIKI,
                "enabledTools": main.enabled_tools,
                "reach": main.reach.unwrap_or(true),
                "allowGuest": main.allow_guest,
                "indexModule": main.index_module.unwrap_or(true),
                "contributed": contributed.collect::<Vec<_>>(),
                "spaceFilterMode": main.space_filter_mode,
            },
            "other_wiki": OTHER_WIKI,
            "scratch_space": "Sandbox",
            "collections": [
                collection("handbook", "impeller", "Handbook.Pumps"),
                collection("engineering", "gearbox", "Engineering.Assets"),
                collection("staff", "payroll", "Staff.Salaries"),
            ],
            "filtered_page": {"reference": "Drafts.Plans.Boiler", "query": "economiser", "attachment": "quote.txt"},
            "changes": [{
                "call": "edit_document",
                "args": edit("Tally: ", "Tally: changed"),
                "read": {"call": "get_document", "args": {"reference": "Sandbox.Notes"}},
                "undo": [{"call": "edit_document", "args": edit("Tally: changed", "Tally: ")}],
            }],
            "private_reads": [
                {"call": "get_document", "args": {"reference": "Staff.Salaries"}, "shows": "payroll", "to": ["admin"]},
            ],
        },
        "examples": examples(),
        "allow": {"writes": true, "tools": ["*"], "disruption": true},
    })
}

fn credentials(farm: &Farm, who: &Visitor, login: Login, origin: Option<&str>) -> Value {
    let Some((name, user)) = who.user.as_ref().and_then(|name| farm.users.get_key_value(name)) else {
        return json!({});
    };
    let mut identity = match (origin, login) {
        (None, _) => json!({"env": {TOKEN_VARIABLE: user.token}}),
        (Some(_), Login::Bearer) if farm.oidc => json!({"bearer": user.token}),
        (Some(origin), Login::OAuth) if farm.oidc => {
            let token_url = format!("{origin}{TOKEN_PATH}");
            json!({"oauth": {"token_url": token_url, "client_id": name, "client_secret": user.password}})
        }
        (Some(_), _) => json!({"basic": {"user": name, "password": user.password}}),
    };
    match origin {
        _ if who.wiki == MAIN_WIKI => {}
        Some(origin) => identity["url"] = format!("{origin}{}", endpoint(&who.wiki)).into(),
        None => identity["env"][WIKI_VARIABLE] = who.wiki.as_str().into(),
    }
    identity
}

/// Each works on the pages that the farm starts with.
fn examples() -> Value {
    let (pumps, leftovers) = ("Handbook.Pumps", "Sandbox.Leftovers");
    json!({
        "get_document": {"reference": pumps},
        "get_history": {"reference": pumps},
        "get_links": {"reference": pumps},
        "get_attachment": {"reference": pumps, "filename": "checklist.txt"},
        "query_objects": {"class": "Engineering.AssetClass"},
        "search_collections": {"query": "impeller"},
        "write_document": {"reference": "Sandbox.NewPage", "content": "Hello."},
        "edit_document": edit("Tally: ", "Tally: I"),
        "delete_document": {"reference": leftovers, "base_version": "1.1"},
        "write_object": {"reference": "Sandbox.Tagged", "class": "XWiki.TagClass", "fields": {"tags": "new"}},
        "delete_object": {"reference": leftovers, "class": "XWiki.TagClass", "object": 0, "base_version": "1.1"},
        "write_schema": {"reference": "Sandbox.NewClass", "operation": "add_field", "field": "size", "type": "Number"},
        "write_attachment": {"reference": "Sandbox.Files", "filename": "new.txt", "content": "Hello."},
        "delete_attachment": {"reference": leftovers, "filename": "old.txt", "base_version": "1.1"},
        "run_tool": {"tool": "man"},
    })
}

fn edit(old: &str, new: &str) -> Value {
    json!({"reference": "Sandbox.Notes", "edits": [{"old_string": old, "new_string": new}]})
}
