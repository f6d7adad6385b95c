//! An exchange as an invariant's variables, each worked out when it is first read.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::client::Exchange;
use crate::rule::cel::{self, Datum, Fields, Record, Scope};
use crate::run::input::{Breach, Broken, Input};
use crate::run::session::Session;

impl Session<'_> {
    /// `data` and `args` stand in place of the exchange's own.
    pub(super) fn exchange_scope(
        &self,
        exchange: &Arc<Exchange>,
        input: Input,
        data: Option<Value>,
        args: Option<Value>,
    ) -> Scope {
        let (exchange, secrets) = (Arc::clone(exchange), Arc::clone(self.client.secrets()));
        let tool = exchange.tool().and_then(|name| self.tools.get(name)).map(|tool| tool.datum.clone());
        let breach = if let Input::Broken(breach) = input { Some(Arc::clone(breach)) } else { None };
        let reply = Record::new(cel::Reply { exchange: Arc::clone(&exchange), data, secrets });
        Scope::inside(&self.scope).with_fields(Record::new(Seen { exchange, reply, tool, args, breach }))
    }
}

struct Seen {
    exchange: Arc<Exchange>,
    reply: Record,
    tool: Option<Datum>,
    args: Option<Value>,
    breach: Option<Arc<Breach>>,
}

impl Fields for Seen {
    fn names(&self) -> &'static [&'static str] {
        &["res", "req", "tool", "args", "input"]
    }

    fn field(&self, name: &str) -> Datum {
        match (name, &self.breach) {
            ("res", _) => self.reply.clone().into(),
            ("req", _) => Record::new(cel::Request(Arc::clone(&self.exchange))).into(),
            ("tool", _) => self.tool.clone().unwrap_or_else(|| Value::Null.into()),
            ("args", _) => self.args.as_ref().unwrap_or(self.exchange.arguments()).into(),
            (_, None) => json!({}).into(),
            (_, Some(breach)) => {
                Record::new(Broken { breach: Arc::clone(breach), exchange: Arc::clone(&self.exchange) }).into()
            }
        }
    }
}
