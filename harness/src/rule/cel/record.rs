//! An object whose fields are worked out when first read. Most rules read one field of a reply, and it has twenty.

use std::fmt;
use std::sync::{Arc, OnceLock};

use cel::ExecutionError;
use cel::common::traits::Indexer;
use cel::common::types::{CelString, MAP_TYPE, Type};
use cel::common::value::{CowVal, StaticVal, Val};
use serde_json::Value;

use super::Datum;

pub trait Fields: Send + Sync + 'static {
    fn names(&self) -> &'static [&'static str];
    fn field(&self, name: &str) -> Datum;
}

#[derive(Clone)]
pub struct Record(Arc<Inner<dyn Fields>>);

struct Inner<F: ?Sized> {
    known: Box<[OnceLock<Datum>]>,
    fields: F,
}

impl Record {
    pub fn new(fields: impl Fields) -> Self {
        Self(Arc::new(Inner { known: fields.names().iter().map(|_| OnceLock::new()).collect(), fields }))
    }

    pub(super) fn field(&self, name: &str) -> Option<&Datum> {
        let Inner { known, fields } = &*self.0;
        let index = fields.names().iter().position(|known| *known == name)?;
        Some(known[index].get_or_init(|| fields.field(name)))
    }

    pub(super) fn json(&self) -> Result<Value, String> {
        let fields = self.0.fields.names().iter().filter_map(|name| Some((*name, self.field(name)?)));
        fields.map(|(name, field)| Ok((name, field.json()?))).collect()
    }
}

impl From<Record> for Datum {
    fn from(record: Record) -> Self {
        Self::of(record)
    }
}

impl fmt::Debug for Record {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_set().entries(self.0.fields.names()).finish()
    }
}

impl StaticVal for Record {}

static RECORD_TYPE: Type = MAP_TYPE;

impl Val for Record {
    fn get_type(&self) -> &Type {
        &RECORD_TYPE
    }

    fn cel_type() -> &'static Type {
        &RECORD_TYPE
    }

    fn as_indexer<'b, 'v>(&'b self) -> Option<&'b (dyn Indexer + 'v)>
    where
        Self: 'v,
    {
        Some(self)
    }

    fn equals(&self, other: &dyn Val) -> bool {
        other.downcast_ref::<Self>().is_some_and(|other| Arc::ptr_eq(&self.0, &other.0))
    }

    fn clone_as_boxed<'v>(&self) -> Box<dyn Val + 'v>
    where
        Self: 'v,
    {
        Box::new(self.clone())
    }

    fn as_any(&self) -> Option<&dyn std::any::Any> {
        Some(self)
    }
}

impl Indexer for Record {
    fn get<'b, 'v>(&'b self, key: &dyn Val) -> Result<CowVal<'b, 'v>, ExecutionError>
    where
        Self: 'v,
    {
        let name = key.downcast_ref::<CelString>().map_or("", CelString::inner);
        self.field(name)
            .map(|field| CowVal::Borrowed(field.0.as_ref()))
            .ok_or_else(|| ExecutionError::no_such_key(name))
    }

    fn steal<'v>(self: Box<Self>, key: &dyn Val) -> Result<Box<dyn Val + 'v>, ExecutionError>
    where
        Self: 'v,
    {
        self.get(key).map(CowVal::into_owned)
    }
}
