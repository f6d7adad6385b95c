//! Sends the calls of a sequence.

use std::cell::OnceCell;
use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use serde_json::Value;

use super::handles;
use super::sequence::{Sequence, Step};
use super::subject::Subjects;
use crate::client::{Exchange, Request, Unsent};
use crate::run::examples::PATIENCE;
use crate::run::session::Session;
use crate::wire::End;

#[derive(Clone, Copy)]
pub struct Player<'s> {
    pub session: &'s Session<'s>,
    pub subjects: &'s Subjects,
    pub patience: Duration,
}

pub struct Played {
    pub steps: Sequence,
    /// One for each step, up to the first that got no reply or could not be sent.
    pub exchanges: Vec<Arc<Exchange>>,
    pub unsent: Option<Unsent>,
}

impl Played {
    /// The position of the first call whose reply is missing.
    pub fn lost(&self) -> Option<usize> {
        self.exchanges.iter().position(|exchange| exchange.reply.end != End::Complete)
    }

    /// The exchange of the last step, if it got that far.
    pub fn last(&self) -> Option<&Arc<Exchange>> {
        self.exchanges.get(self.steps.len().checked_sub(1)?)
    }

    pub fn is_accepted(&self) -> bool {
        self.last().is_some_and(|exchange| exchange.is_ok())
    }
}

impl Player<'_> {
    pub async fn in_order(self, steps: Sequence) -> Played {
        let mut played = Played { exchanges: Vec::with_capacity(steps.len()), steps, unsent: None };
        // What each step but the last offers, worked out when a later one asks.
        let mut offered: Vec<OnceCell<Value>> = Vec::new();
        for step in &played.steps {
            let exchanges = &played.exchanges;
            offered.resize(exchanges.len(), OnceCell::new());
            let offer = |at: usize| Some(offered.get(at)?.get_or_init(|| handles::offered_by(&exchanges[at])));
            let Some(args) = step.resolve(offer) else { break };
            match self.call(step, args).await {
                Ok(exchange) => played.exchanges.push(exchange),
                Err(unsent) => played.unsent = Some(unsent),
            }
            if played.unsent.is_some() || played.exchanges.last().is_some_and(|it| it.reply.end != End::Complete) {
                break;
            }
        }
        played
    }

    pub async fn at_once(self, steps: Sequence) -> Played {
        let sent = join_all(steps.iter().map(|step| self.call(step, step.args.clone()))).await;
        let unsent = sent.iter().find_map(|it| it.as_ref().err().cloned());
        Played { steps, exchanges: sent.into_iter().map_while(Result::ok).collect(), unsent }
    }

    async fn call(self, step: &Step, args: Value) -> Result<Arc<Exchange>, Unsent> {
        let session = self.session;
        let connection = match session.tools.get(&*step.call) {
            Some(tool) => session.connection_to(tool).await.map_err(|error| Unsent::Failed(error.to_string()))?,
            None => session.client.main(),
        };
        let may_give_up = self.subjects.get(&step.call).is_some_and(|subject| subject.takes_duration);
        let patience = Some(if may_give_up { PATIENCE.min(session.client.target().timeout()) } else { self.patience });
        let request = Request { patience, may_give_up, ..Request::call(&step.call, args) };
        session.client.send(&connection, request).await.map(Arc::new)
    }
}
