//! Finds the connection that a step's `as` and `via` mean.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::case::Case;
use super::clearance;
use crate::client::{Connection, Exchange, Request, Transport, Unopened};
use crate::run::verdict::Halt;
use crate::target::{Forgery, Identity, Revision};

/// Who a step is sent as.
pub struct Caller {
    /// None for credentials that the target file does not have.
    name: Option<String>,
    identity: Identity,
}

/// A connection, or the reply with which the server refused one.
pub type Opened = Result<Arc<Connection>, Arc<Exchange>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Forged {
    forged: String,
    #[serde(default)]
    how: Forgery,
}

impl Case<'_> {
    pub fn caller(&self, given: Value) -> Result<Caller, Halt> {
        let named = |name: &str| {
            let missing = || Halt::untested(format!("give `{name}` under `identities` in the target file"));
            self.session.client.identity(name).ok_or_else(missing)
        };
        if let Value::String(name) = given {
            return Ok(Caller { identity: named(&name)?, name: Some(name) });
        }
        clearance::may_fail_login(self.session).map_err(Halt::Decided)?;
        let wrong = |error| Halt::error(format!("`as` is wrong: {error}"));
        let identity = if given.get("forged").is_some() {
            let Forged { forged, how } = serde_json::from_value(given).map_err(wrong)?;
            named(&forged)?.forged(how)
        } else {
            Identity { url: None, oauth: None, ..serde_json::from_value(given).map_err(wrong)? }
        };
        // A forgery is most of a real secret.
        self.session.client.secrets().add_identity(None, &identity);
        Ok(Caller { name: None, identity })
    }

    /// A connection of the case's own.
    pub async fn open(
        &self,
        caller: Option<&Caller>,
        revision: Option<Revision>,
        handshake: bool,
    ) -> Result<Opened, Halt> {
        let client = &self.session.client;
        let (name, identity) =
            caller.map_or_else(|| client.default_identity(), |it| (it.name.as_deref(), it.identity.clone()));
        let opened = client.open(name, &identity, revision, handshake).await.map(Arc::new);
        self.nameless.borrow_mut().extend(opened.as_ref().ok().cloned());
        self.admitted(opened, name.filter(|_| !identity.is_guest())).await
    }

    /// The connection for a request. Its headers may have to change for that.
    pub async fn route(
        &self,
        caller: Option<&Caller>,
        via: Option<String>,
        request: &mut Request,
    ) -> Result<Opened, Halt> {
        let client = &self.session.client;
        if let Some(via) = via {
            let known = self.connections.borrow().get(&via).cloned();
            let connection = known.ok_or_else(|| Halt::error(format!("no connection `{via}` is open")))?;
            if caller.is_some() {
                let other = match self.open(caller, None, false).await? {
                    Ok(other) => other,
                    refused => return Ok(refused),
                };
                request.headers.splice(..0, connection.credentials_of(&other));
            }
            return Ok(Ok(connection));
        }
        let needs_session = !matches!(request.action, crate::client::Action::Http { url: Some(_), .. });
        match caller {
            None => Ok(Ok(client.main())),
            Some(Caller { name: Some(name), identity }) if needs_session => {
                let trusted = Some(&**name).filter(|_| !identity.is_guest());
                let may_go_without = request.method == "tools/call" && client.main().transport == Transport::Http;
                match self.admitted(client.connection(name, identity).await, trusted).await? {
                    // A server may guard its handshake and nothing else.
                    Err(_) if may_go_without => self.open(caller, None, false).await,
                    opened => Ok(opened),
                }
            }
            Some(_) => self.open(caller, None, needs_session).await,
        }
    }

    /// `trusted` names an identity whose credentials ought to work.
    async fn admitted(&self, opened: Result<Arc<Connection>, Unopened>, trusted: Option<&str>) -> Result<Opened, Halt> {
        match (opened, trusted) {
            (Ok(connection), _) => Ok(Ok(connection)),
            (Err(Unopened::TurnedAway(refusal)), Some(name)) if refusal.reply.status == 401 => {
                Err(Halt::error(format!("the server refuses the credentials of `{name}` (HTTP 401)")))
            }
            (Err(Unopened::TurnedAway(refusal)), _) => {
                if refusal.is_unanswered() {
                    self.session.ensure_alive(Some(&refusal)).await.map_err(Halt::Died)?;
                }
                Ok(Err(refusal))
            }
            (Err(Unopened::Failed(why)), _) => Err(Halt::error(why)),
        }
    }

    pub async fn hang_up(&self) {
        self.connections.take();
        futures::future::join_all(self.nameless.take().iter().map(|connection| connection.close())).await;
    }
}
