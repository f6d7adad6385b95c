//! The layer that makes a named fault. With none, each method only passes on to the honest code.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;

use super::catalog::{Catalog, Definition, Gate, Tools, is_enabled};
use super::farm::{Farm, FilterMode, MAIN_WIKI};
use super::faults::Mistake::{self, *};
use super::pages::Reference;
use super::tools::Request;
use super::visitor::{Visitor, basic_login};
use crate::sdk::{self, Call, CallToolResult, Caller, Denial};

pub(super) struct Mistakes {
    made: Option<Mistake>,
    lists_by_wiki: Mutex<HashMap<String, Tools>>,
    last_page: Mutex<Option<(sdk::JsonObject, CallToolResult)>>,
}

impl Mistakes {
    pub(super) fn new(made: Option<Mistake>) -> Self {
        Self { made, lists_by_wiki: Mutex::default(), last_page: Mutex::default() }
    }

    pub(super) fn makes(&self, mistake: Mistake) -> bool {
        self.made == Some(mistake)
    }

    /// Even the faulty caches are emptied when the settings are saved.
    pub(super) fn forget(&self) {
        self.lists_by_wiki.lock().clear();
        self.last_page.lock().take();
    }

    pub(super) fn admit(&self, farm: &Farm, caller: &Caller) -> Result<Visitor, Denial> {
        let honest = Visitor::admit(farm, caller);
        let (Err(_), Some(made)) = (&honest, self.made) else { return honest };
        let mut caller = caller.clone();
        match (made, caller.credentials("Bearer"), caller.credentials("Basic")) {
            (BadTokenIsGuest, Some(_), _) => caller.headers.remove("authorization"),
            (GarbledBasicIsGuest, _, Some(_)) if basic_login(&caller).is_none() => {
                caller.headers.remove("authorization")
            }
            (TokenPrefixAccepted, Some(sent), _) => {
                let user = farm.users.values().find(|user| user.token.starts_with(sent));
                let whole = user.and_then(|user| format!("Bearer {}", user.token).try_into().ok());
                whole.and_then(|whole| caller.headers.insert("authorization", whole))
            }
            _ => None,
        };
        Visitor::admit(farm, &caller)
    }

    pub(super) fn served(&self, catalog: &Catalog, farm: &Farm, who: &Visitor) -> Tools {
        let Some(made) = self.made else { return catalog.served(who) };
        let mut who = who.clone();
        who.settings.index_module.take_if(|_| made == CollectionsWithoutIndex);
        if made == MainListEverywhere && who.settings.enabled_tools.is_empty() {
            who.settings.enabled_tools = farm.wikis.get(MAIN_WIKI).cloned().unwrap_or_default().enabled_tools;
        }
        let honest = catalog.served(&who);
        let mut tools = catalog.installed(&who);
        tools.retain(|tool| overruled(made, tool, &who).unwrap_or(honest.iter().any(|kept| kept.name == tool.name)));
        tools
    }

    pub(super) fn listed(&self, catalog: &Catalog, farm: &Farm, who: &Visitor) -> Tools {
        let served = self.served(catalog, farm, who);
        if !self.makes(GuestListCached) {
            return served;
        }
        let mut cache = self.lists_by_wiki.lock();
        if who.user.is_some() {
            cache.insert(who.wiki.clone(), served.clone());
        }
        cache.get(&who.wiki).cloned().unwrap_or(served)
    }

    /// What `man` shows.
    pub(super) fn documented(&self, request: &Request) -> Tools {
        let misfile = |tool: Arc<Definition>| match tool.name.as_str() {
            "write_schema" => Arc::new(Definition { category: "Authoring".into(), ..(*tool).clone() }),
            _ => tool,
        };
        match self.made {
            Some(ManShowsUnserved) => request.installed(),
            Some(ManMisfiles) => request.served().into_iter().map(misfile).collect(),
            _ => request.served(),
        }
    }

    /// None if the tool is unknown.
    pub(super) fn call(&self, request: &mut Request, call: &Call) -> Option<CallToolResult> {
        let (served, installed) = (request.served(), || request.installed());
        let without = |argument: &str| {
            let mut call = call.clone();
            call.arguments.remove(argument);
            call
        };
        match (self.made, call.name.as_str()) {
            (Some(HiddenCallable), _) | (Some(OneHiddenCallable), "delete_object") => request.call(&installed(), call),
            (Some(WriteBeforeCheck), _) if !served.iter().any(|tool| tool.name == call.name) => {
                request.call(&installed(), call).and(None)
            }
            (Some(PageCached), _) => self.cached(request, &served, call),
            (Some(StaleEditAccepted), "edit_document") => request.call(&served, &without("base_version")),
            (Some(ConflictAfterSave), "write_attachment") => {
                let (reply, mut again) = (request.call(&served, call)?, call.clone());
                if reply.is_error == Some(true) && call.arguments.contains_key("base_version") {
                    again.arguments.insert("base_version".into(), current_version(request, call).into());
                    request.call(&served, &again);
                }
                Some(reply)
            }
            (Some(VersionsAsNumbers), _) => {
                let (current, mut call) = (current_version(request, call), call.clone());
                let number = |version: &Value| version.as_str()?.parse::<f64>().ok();
                let current = Value::from(current);
                if let Some(base) =
                    call.arguments.get_mut("base_version").filter(|base| number(base) == number(&current))
                {
                    *base = current;
                }
                request.call(&served, &call)
            }
            (Some(made), name) => {
                let who = &misconfigured(made, name, request);
                Request { who, pages: request.pages, ..*request }.call(&served, call)
            }
            (None, _) => request.call(&served, call),
        }
    }

    fn cached(&self, request: &mut Request, served: &Tools, call: &Call) -> Option<CallToolResult> {
        let tool = served.iter().find(|tool| tool.name == call.name)?;
        if tool.name != "get_document" {
            let reply = request.call(served, call);
            self.last_page.lock().take_if(|_| tool.writes);
            return reply;
        }
        let mut last = self.last_page.lock();
        if let Some((_, page)) = last.as_ref().filter(|(arguments, _)| *arguments == call.arguments) {
            return Some(page.clone());
        }
        let reply = request.call(served, call)?;
        *last = (reply.is_error != Some(true)).then(|| (call.arguments.clone(), reply.clone()));
        Some(reply)
    }
}

/// Whether a tool is served, where the mistake has a say in it.
fn overruled(made: Mistake, tool: &Definition, who: &Visitor) -> Option<bool> {
    let enabled = &who.settings.enabled_tools;
    let (by_default, named, signed_in) = (enabled.is_empty(), enabled.contains(&tool.name), who.user.is_some());
    let (name, contributed) = (tool.name.as_str(), tool.extension.is_some());
    match made {
        WriteOnByDefault if by_default && name == "write_schema" => Some(signed_in),
        DefaultLacksRead if by_default && name == "get_links" => Some(false),
        ListExtendsDefault if !tool.writes && tool.gate != Gate::Reach => Some(true),
        ManOptional if name == "man" => Some(by_default || named),
        GuestKeepsWrite if name == "write_attachment" => Some(is_enabled(tool, who)),
        ContributedWriteByDefault if by_default && contributed && signed_in => Some(true),
        ContributedOffByDefault if by_default && contributed => Some(false),
        ContributedWriteForGuests if contributed => Some(is_enabled(tool, who)),
        ListWikisByList if named && name == "list_wikis" => Some(true),
        _ => None,
    }
}

/// The visitor with the settings that a faulty tool goes by.
fn misconfigured(made: Mistake, tool: &str, request: &Request) -> Visitor {
    let mut who = request.who.clone();
    let settings = &mut who.settings;
    match made {
        ReachUnchecked if tool != "man" => settings.reach = Some(true),
        SearchUnfiltered if tool == "query_documents" => settings.space_filter_mode = FilterMode::None,
        FilterSkipsSubspaces if !settings.space_filter_spaces.is_empty() => {
            let spaces = std::mem::take(&mut settings.space_filter_spaces);
            let direct = request.pages.all("").filter(|(page, _)| spaces.iter().any(|space| space == page.space()));
            settings.space_filter_documents.extend(direct.map(|(page, _)| page.to_string()));
        }
        _ => {}
    }
    who
}

fn current_version(request: &Request, call: &Call) -> Option<String> {
    let page = Reference::parse(call.arguments.get("reference")?.as_str()?, &request.who.wiki)?;
    Some(request.pages.current(&page, "")?.version.to_string())
}
