//! The variables that an expression sees.

use std::borrow::Cow;
use std::sync::Arc;

use cel::common::types::{DYN_TYPE, Type};
use cel::common::value::{CowVal, StaticVal, Val};
use cel::context::VariableResolver;

use super::{Datum, Record};
use crate::target::Bindings;

/// Where `bound` finds the bindings. No expression can spell this name.
pub(super) const BINDINGS: &str = "@bindings";

#[derive(Clone, Debug, Default)]
pub struct Scope {
    own: Vec<(Cow<'static, str>, Arc<Datum>)>,
    lazy: Option<Record>,
    outer: Option<Arc<Scope>>,
}

impl Scope {
    pub fn with_bindings(bindings: &Bindings) -> Self {
        let mut scope = Self::default();
        scope.set(BINDINGS, Datum::of(Bound(Arc::new(bindings.clone()))));
        scope
    }

    pub fn inside(outer: &Arc<Self>) -> Self {
        Self { outer: Some(Arc::clone(outer)), ..Self::default() }
    }

    /// Makes a variable of each of the record's fields.
    pub fn with_fields(self, record: Record) -> Self {
        Self { lazy: Some(record), ..self }
    }

    pub fn set(&mut self, name: impl Into<Cow<'static, str>>, value: impl Into<Datum>) {
        self.put(name.into(), Arc::new(value.into()));
    }

    fn put(&mut self, name: Cow<'static, str>, value: Arc<Datum>) {
        self.own.retain(|(known, _)| *known != name);
        self.own.push((name, value));
    }

    /// Takes over what was set in an inner scope.
    pub fn absorb(&mut self, inner: Self) {
        inner.own.into_iter().for_each(|(name, value)| self.put(name, value));
    }

    pub fn get(&self, name: &str) -> Option<&Datum> {
        let own = self.own.iter().find(|(known, _)| known == name).map(|(_, value)| &**value);
        own.or_else(|| self.lazy.as_ref()?.field(name)).or_else(|| self.outer.as_ref()?.get(name))
    }
}

impl VariableResolver for Scope {
    fn resolve<'b>(&'b self, variable: &str) -> Option<CowVal<'b, 'b>> {
        // CEL first tries `res.data` as one name.
        if variable.contains('.') { None } else { self.get(variable).map(|value| CowVal::Borrowed(value.0.as_ref())) }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Bound(pub Arc<Bindings>);

impl StaticVal for Bound {}

static BOUND_TYPE: Type = DYN_TYPE;

impl Val for Bound {
    fn get_type(&self) -> &Type {
        &BOUND_TYPE
    }

    fn cel_type() -> &'static Type {
        &BOUND_TYPE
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
