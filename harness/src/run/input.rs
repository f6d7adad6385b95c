//! What is known of a call's arguments, as the oracles are told it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::client::Exchange;
use crate::rule::cel::{Datum, Fields};

#[derive(Clone, Copy)]
pub enum Input<'a> {
    /// The schema must be asked.
    Written,
    Valid,
    Broken(&'a Arc<Breach>),
}

/// The one constraint that arguments break on purpose.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Breach {
    pub keyword: String,
    pub pointer: String,
    /// The subschema that holds the keyword.
    pub schema: Arc<Value>,
    /// The tool refuses valid calls too, so refusing this one earns it no pass.
    #[serde(skip)]
    pub proves_nothing: bool,
}

/// An invariant's `input`.
pub struct Broken {
    pub breach: Arc<Breach>,
    pub exchange: Arc<Exchange>,
}

impl Broken {
    fn offending(&self) -> Option<&Value> {
        self.exchange.arguments().pointer(&self.breach.pointer)
    }
}

impl Fields for Broken {
    fn names(&self) -> &'static [&'static str] {
        const NAMES: &[&str] = &["keyword", "pointer", "schema", "value"];
        &NAMES[..NAMES.len() - usize::from(self.offending().is_none())]
    }

    fn field(&self, name: &str) -> Datum {
        match name {
            "keyword" => self.breach.keyword.clone().into(),
            "pointer" => self.breach.pointer.clone().into(),
            "schema" => (&*self.breach.schema).into(),
            _ => self.offending().unwrap_or(&Value::Null).into(),
        }
    }
}
