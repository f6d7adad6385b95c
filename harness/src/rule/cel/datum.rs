//! Values, between JSON and CEL.

use std::collections::HashMap;
use std::sync::Arc;

use cel::ExecutionError;
use cel::common::traits::{Container, Indexer, Iterable, Sizer};
use cel::common::types::{
    CelBool, CelBytes, CelDouble, CelInt, CelList, CelMap, CelMapKey, CelNull, CelOptional, CelString, CelUInt, Type,
};
use cel::common::value::{Builtin, BuiltinRef, CowVal, StaticVal, Val};
use serde_json::{Number, Value};

use super::Record;

/// A value that a rule works with: JSON, bytes or a reply.
#[derive(Clone, Debug)]
pub struct Datum(pub(super) Box<dyn Val>);

impl Datum {
    pub(super) fn of(value: impl Val + 'static) -> Self {
        Self(Box::new(value))
    }

    /// A copy that borrows from no scope.
    pub(super) fn copied(value: &dyn Val) -> Result<Self, String> {
        if let Some(shared) = value.downcast_ref::<SharedMap>() {
            Ok(Self::of(shared.clone()))
        } else if let Some(record) = value.downcast_ref::<Record>() {
            Ok(Self::of(record.clone()))
        } else if let Some(list) = value.downcast_ref::<CelList>() {
            list.inner().iter().map(|item| Self::copied(item.as_ref())).collect()
        } else if let Some(entries) = entries(value) {
            entries.map(|(key, item)| Ok((key, Self::copied(item)?))).collect()
        } else if let Some(bytes) = value.downcast_ref::<CelBytes>() {
            Ok(bytes.inner().to_vec().into())
        } else if let Some(number) = value.downcast_ref::<CelDouble>() {
            Ok(Self::of(CelDouble::from(*number.inner())))
        } else if let Some(optional) = value.downcast_ref::<CelOptional>() {
            let inner = optional.inner().map(Self::copied).transpose()?;
            Ok(Self::of(inner.map_or_else(CelOptional::none, |inner| CelOptional::of(inner.0))))
        } else {
            to_json(value).map(Self::from)
        }
    }

    pub fn json(&self) -> Result<Value, String> {
        to_json(self.0.as_ref())
    }

    pub fn items(&self) -> Option<Vec<Self>> {
        self.0.downcast_ref::<CelList>()?.inner().iter().map(|item| Self::copied(item.as_ref()).ok()).collect()
    }

    pub fn get(&self, key: &str) -> Option<Self> {
        Self::copied(self.0.as_indexer()?.get(&CelString::from(key)).ok()?.as_ref()).ok()
    }

    /// The bytes that it is, or its text, or else its JSON.
    pub fn bytes(&self) -> Result<Vec<u8>, String> {
        bytes(self.0.as_ref()).map_or_else(|| Ok(self.json()?.to_string().into_bytes()), |bytes| Ok(bytes.to_vec()))
    }
}

pub(super) fn bytes<'a>(value: &'a (dyn Val + '_)) -> Option<&'a [u8]> {
    let text = value.downcast_ref::<CelString>().map(|text| text.inner().as_bytes());
    text.or_else(|| value.downcast_ref::<CelBytes>().map(CelBytes::inner))
}

/// A map's entries. Keys become text, as they would in JSON.
pub(super) fn entries<'a, 'v>(value: &'a (dyn Val + 'v)) -> Option<impl Iterator<Item = (String, &'a (dyn Val + 'v))>> {
    let text = |key: &CelMapKey| match key {
        CelMapKey::String(text) => text.inner().to_owned(),
        other => to_json(other.inner()).unwrap_or_default().to_string(),
    };
    Some(value.downcast_ref::<CelMap>()?.inner().iter().map(move |(key, item)| (text(key), item.as_ref())))
}

pub(super) fn to_json(value: &dyn Val) -> Result<Value, String> {
    if let Some(text) = value.downcast_ref::<CelString>() {
        Ok(text.inner().into())
    } else if let Some(number) = value.downcast_ref::<CelInt>() {
        Ok((*number.inner()).into())
    } else if let Some(number) = value.downcast_ref::<CelUInt>() {
        Ok((*number.inner()).into())
    } else if let Some(number) = value.downcast_ref::<CelDouble>() {
        Number::from_f64(*number.inner()).map(Value::Number).ok_or_else(|| format!("JSON has no {}", number.inner()))
    } else if let Some(truth) = value.downcast_ref::<CelBool>() {
        Ok((*truth.inner()).into())
    } else if value.downcast_ref::<CelNull>().is_some() {
        Ok(Value::Null)
    } else if let Some(list) = value.downcast_ref::<CelList>() {
        list.inner().iter().map(|item| to_json(item.as_ref())).collect()
    } else if let Some(entries) = entries(value) {
        entries.map(|(key, item)| Ok((key, to_json(item)?))).collect()
    } else if let Some(record) = value.downcast_ref::<Record>() {
        record.json()
    } else {
        Err(format!("JSON has no value of type {}", value.get_type().name()))
    }
}

impl From<&Value> for Datum {
    fn from(value: &Value) -> Self {
        match value {
            Value::Null => Self::of(CelNull),
            Value::Bool(truth) => (*truth).into(),
            // An integer is signed wherever it can be, or `n + 1` would not be defined.
            Value::Number(number) => match (number.as_i64(), number.as_u64()) {
                (Some(signed), _) => Self::of(CelInt::from(signed)),
                (_, Some(unsigned)) => Self::of(CelUInt::from(unsigned)),
                _ => Self::of(CelDouble::from(number.as_f64().unwrap_or_default())),
            },
            Value::String(text) => text.clone().into(),
            Value::Array(items) => items.iter().map(Self::from).collect(),
            Value::Object(map) => map.iter().map(|(key, item)| (key.clone(), item.into())).collect(),
        }
    }
}

impl From<Value> for Datum {
    fn from(value: Value) -> Self {
        if let Value::String(text) = value { text.into() } else { Self::from(&value) }
    }
}

impl From<String> for Datum {
    fn from(text: String) -> Self {
        Self::of(CelString::from(text))
    }
}

impl From<&'static str> for Datum {
    fn from(text: &'static str) -> Self {
        Self::of(CelString::from(text))
    }
}

impl From<bool> for Datum {
    fn from(truth: bool) -> Self {
        Self::of(CelBool::from(truth))
    }
}

impl From<Vec<u8>> for Datum {
    fn from(bytes: Vec<u8>) -> Self {
        Self::of(CelBytes::from(bytes))
    }
}

impl FromIterator<Self> for Datum {
    fn from_iter<I: IntoIterator<Item = Self>>(items: I) -> Self {
        Self::of(CelList::from(items.into_iter().map(|item| item.0).collect::<Vec<_>>()))
    }
}

impl FromIterator<(String, Self)> for Datum {
    fn from_iter<I: IntoIterator<Item = (String, Self)>>(entries: I) -> Self {
        let map: HashMap<_, _> = entries.into_iter().map(|(key, item)| (CelMapKey::from(key), item.0)).collect();
        Self::of(SharedMap(Arc::new(CelMap::from(map))))
    }
}

/// CEL copies a value for each turn of a loop. This makes that cost nothing, however large the value is.
#[derive(Clone, Debug)]
struct SharedMap(Arc<CelMap<'static>>);

impl StaticVal for SharedMap {}

impl Val for SharedMap {
    fn get_type(&self) -> &Type {
        self.0.get_type()
    }

    fn cel_type() -> &'static Type {
        CelMap::cel_type()
    }

    fn as_container(&self) -> Option<&dyn Container> {
        self.0.as_container()
    }

    fn as_indexer<'b, 'v>(&'b self) -> Option<&'b (dyn Indexer + 'v)>
    where
        Self: 'v,
    {
        Some(self)
    }

    fn into_indexer<'v>(self: Box<Self>) -> Option<Box<dyn Indexer + 'v>>
    where
        Self: 'v,
    {
        Some(self)
    }

    fn as_iterable<'b, 'v>(&'b self) -> Option<&'b (dyn Iterable + 'v)>
    where
        Self: 'v,
    {
        self.0.as_iterable()
    }

    fn as_sizer(&self) -> Option<&dyn Sizer> {
        self.0.as_sizer()
    }

    fn equals(&self, other: &dyn Val) -> bool {
        self.0.equals(other)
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

    fn as_builtin<'b, 'v>(&'b self) -> BuiltinRef<'b, 'v>
    where
        Self: 'v,
    {
        self.0.as_builtin()
    }

    fn into_builtin<'v>(self: Box<Self>) -> Option<Builtin<'v>>
    where
        Self: 'v,
    {
        Box::new(Arc::unwrap_or_clone(self.0)).into_builtin()
    }
}

impl Indexer for SharedMap {
    fn get<'b, 'v>(&'b self, key: &dyn Val) -> Result<CowVal<'b, 'v>, ExecutionError>
    where
        Self: 'v,
    {
        Indexer::get(&*self.0, key)
    }

    fn steal<'v>(self: Box<Self>, key: &dyn Val) -> Result<Box<dyn Val + 'v>, ExecutionError>
    where
        Self: 'v,
    {
        self.get(key).map(CowVal::into_owned)
    }
}
