//! Reads every page of a list.

use std::collections::HashSet;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Client, ConnectError, Connection, Exchange, Outcome, Request, Unopened};
use crate::target::Identity;
use crate::wire::limits::{IDLE_PAGES, LISTING_BYTES, PAGES};
use crate::wire::{End, FlawKind};

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Kind {
    Tools,
    Resources,
    ResourceTemplates,
    Prompts,
}

impl Kind {
    /// The method, and the key of its result that holds the entries.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Tools => ("tools/list", "tools"),
            Self::Resources => ("resources/list", "resources"),
            Self::ResourceTemplates => ("resources/templates/list", "resourceTemplates"),
            Self::Prompts => ("prompts/list", "prompts"),
        }
    }
}

pub struct Listing {
    pub entries: Vec<Value>,
    /// The last page, or the reply that came in its place.
    pub last: Arc<Exchange>,
}

impl Connection {
    /// `like` gives the options of each page's request.
    pub async fn list(&self, kind: Kind, like: &Request) -> Result<Listing, String> {
        let (method, key) = kind.names();
        let (mut entries, mut cursors, mut pages) = (Vec::new(), HashSet::new(), HashSet::new());
        let (mut params, mut bytes, mut idle) = (Value::Null, 0, 0);
        loop {
            let last = Arc::new(self.exchange(Request { method: method.into(), params, ..like.clone() }).await?);
            let (page, cursor) = (&last.result()[key], last.result()["nextCursor"].as_str());
            // A page that comes round again is a flaw of the paging, not a set of duplicates.
            let fresh = page.as_array().filter(|page| {
                !page.is_empty()
                    && (cursor.is_none() && pages.is_empty() || pages.insert(Value::from_iter(page.iter().cloned())))
            });
            idle = if fresh.is_some() { 0 } else { idle + 1 };
            // An entry that is no object is a flaw of the page's shape, and nothing that a rule could use.
            entries.extend(fresh.into_iter().flatten().filter(|entry| entry.is_object()).cloned());
            bytes += last.reply.body().len();
            if last.is_ok() && !like.is_deliberate() {
                self.site.journal.lock().push(Arc::clone(&last));
            }
            let Some(cursor) = cursor.filter(|_| last.is_ok()) else { return Ok(Listing { entries, last }) };
            let repeats = !cursors.insert(cursor.to_owned());
            if repeats || idle >= IDLE_PAGES {
                let how = if repeats { "a cursor comes round again" } else { "page after page adds nothing" };
                self.site
                    .strays
                    .add(FlawKind::EndlessPaging.shown_by(last.reply.body(), format!("{method} never ends: {how}")));
                return Ok(Listing { entries, last });
            }
            if cursors.len() >= PAGES || bytes > LISTING_BYTES {
                return Err(format!(
                    "{method} has not ended within gatevet's limit of {PAGES} pages and {} MiB",
                    LISTING_BYTES >> 20
                ));
            }
            params = json!({"cursor": cursor});
        }
    }
}

/// The tools that a new connection is served. A server may well have none.
pub(super) async fn tools(connection: &Connection) -> Result<Vec<Value>, ConnectError> {
    let declared = !connection.hello()["capabilities"]["tools"].is_null();
    let Listing { entries, last } =
        connection.list(Kind::Tools, &Request::default()).await.map_err(ConnectError::Unusable)?;
    let failed = !last.is_ok() && (declared && entries.is_empty() || last.reply.end != End::Complete);
    if failed { Err(ConnectError::from_reply(&last)) } else { Ok(entries) }
}

impl Client {
    /// Each identity's tool definitions, in the target file's order. The guard learns of them all.
    pub async fn list_for_everyone(&mut self) -> Result<Vec<Vec<Value>>, ConnectError> {
        let mut lists = Vec::new();
        for (name, identity) in &self.site.target.identities {
            let listed =
                if lists.is_empty() { Ok(Some(self.tools.clone())) } else { self.list_for(name, identity).await };
            let listed = listed.map_err(|error| error.of_identity(name).redacted(self.secrets()))?;
            self.turned_away.extend(listed.is_none().then(|| name.clone()));
            lists.push(listed.unwrap_or_default());
        }
        lists.iter().skip(1).for_each(|listed| self.learn(listed));
        Ok(lists)
    }

    /// None if the server turns it away.
    async fn list_for(&self, name: &str, identity: &Identity) -> Result<Option<Vec<Value>>, ConnectError> {
        let refusal = match self.connection(name, identity).await {
            Ok(connection) => {
                let listing =
                    connection.list(Kind::Tools, &Request::default()).await.map_err(ConnectError::Unusable)?;
                if listing.last.is_ok() {
                    return Ok(Some(listing.entries));
                }
                listing.last
            }
            Err(Unopened::TurnedAway(refusal)) => refusal,
            Err(failed) => return Err(failed.into()),
        };
        // To be turned away is a guest's due. For anyone else, a 401 means that nothing can be learnt about them.
        let is_policy = refusal.outcome == Outcome::Refused && (identity.is_guest() || refusal.reply.status != 401);
        if is_policy { Ok(None) } else { Err(Unopened::TurnedAway(refusal).into()) }
    }
}
