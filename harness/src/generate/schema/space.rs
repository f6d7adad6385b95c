//! The forms that the values of each term can take.

use std::sync::OnceLock;

use serde_json::Value;

use super::expand::Expander;
use super::graph::{Graph, Term};
use super::shape::{Items, Kinds, Members, Shape};
use crate::generate::json::{self, same};
use crate::generate::scalar::{MAX_LENGTH, Scalar};
use crate::generate::{EdgeKind, SchemaError};

/// The values and characters that a smallest value may hold.
const MAX_COST: u64 = MAX_LENGTH as u64;
/// The levels that it may have.
const MAX_LEVELS: usize = 100;
const IMPOSSIBLE: u64 = u64::MAX;

pub enum Body {
    /// An enum, a constant, null, or the booleans.
    Listed(Vec<Value>),
    Scalar {
        scalar: Scalar,
        least: Value,
        typical: Value,
        edges: OnceLock<Vec<(EdgeKind, Value)>>,
    },
    List(Items),
    Object(Members),
}

impl Body {
    /// Whether both make values of the same JSON type. A list of values is like no other.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Scalar { least: a, .. }, Self::Scalar { least: b, .. }) => a.is_string() == b.is_string(),
            _ => matches!((self, other), (Self::List(_), Self::List(_)) | (Self::Object(_), Self::Object(_))),
        }
    }
}

/// One alternative of a term, narrowed to one type.
pub struct Form {
    pub body: Body,
    pub excluded: Vec<Value>,
    pub seeds: Vec<Value>,
    /// False for a type that is allowed only because no keyword speaks of it.
    pub is_meant: bool,
    /// The size of its smallest value.
    pub cost: u64,
}

impl Form {
    pub fn is_null(&self) -> bool {
        matches!(&self.body, Body::Listed(values) if values[..] == [Value::Null])
    }

    pub fn excludes(&self, value: &Value) -> bool {
        self.excluded.iter().any(|excluded| same(excluded, value))
    }

    /// The terms of what its values can hold.
    pub fn children(&self) -> Vec<Term> {
        match &self.body {
            Body::List(items) => {
                let hits = items.contains.iter().flat_map(|contains| contains.hits.iter().chain([&contains.term]));
                items.prefix.iter().chain([&items.rest]).chain(hits).copied().collect()
            }
            Body::Object(members) => {
                let named = members.named.values().map(|member| member.term);
                named
                    .chain(members.patterned.iter().map(|(_, term)| *term))
                    .chain([members.rest, members.names])
                    .collect()
            }
            Body::Listed(_) | Body::Scalar { .. } => Vec::new(),
        }
    }
}

pub struct Space {
    pub root: Term,
    /// Whether the root is the arguments of a call, and so an object.
    pub is_for_arguments: bool,
    forms: Vec<Vec<Form>>,
    costs: Vec<u64>,
}

impl Space {
    pub fn new(graph: &mut Graph, root: Term, is_for_arguments: bool) -> Result<Self, SchemaError> {
        let objects = if is_for_arguments { graph.leaf(Shape::only(Kinds::OBJECT)) } else { Term::ANYTHING };
        let mut space = Self { root: graph.and(root, objects), is_for_arguments, forms: Vec::new(), costs: Vec::new() };
        let mut expander = Expander::new(graph);
        let mut terms = indexmap::IndexSet::from([space.root, Term::ANYTHING]);
        let mut next = 0;
        while let Some(term) = terms.get_index(next).copied() {
            let mut forms: Vec<_> =
                expander.shapes(term).iter().flat_map(|shape| forms(shape, &mut expander)).collect();
            if expander.is_exhausted() {
                return Err(SchemaError::TooLarge("its branches combine in too many ways".into()));
            }
            terms.extend(forms.iter().flat_map(Form::children));
            forms.sort_by_key(|form| !form.is_meant);
            space.forms.resize_with(space.forms.len().max(term.index() + 1), Vec::new);
            space.forms[term.index()] = forms;
            next += 1;
        }
        space.settle(terms.iter().rev().copied())?;
        Ok(space)
    }

    /// Empty if nothing satisfies the term.
    pub fn forms(&self, term: Term) -> &[Form] {
        self.forms.get(term.index()).map_or(&[], Vec::as_slice)
    }

    /// The forms that the keywords are about.
    pub fn meant(&self, term: Term) -> &[Form] {
        let forms = self.forms(term);
        &forms[..forms.partition_point(|form| form.is_meant)]
    }

    pub fn cost(&self, term: Term) -> u64 {
        self.costs.get(term.index()).copied().unwrap_or(IMPOSSIBLE)
    }

    pub fn is_possible(&self, term: Term) -> bool {
        self.cost(term) <= MAX_COST
    }

    pub fn form_of(&self, term: Term, value: &Value) -> Option<&Form> {
        self.forms(term).iter().find(|form| self.fits(form, value))
    }

    pub fn allows(&self, term: Term, value: &Value) -> bool {
        term == Term::ANYTHING || self.form_of(term, value).is_some()
    }

    pub fn fits(&self, form: &Form, value: &Value) -> bool {
        !form.excludes(value)
            && match (&form.body, value) {
                (Body::Listed(values), _) => values.iter().any(|listed| same(listed, value)),
                (Body::Scalar { scalar, .. }, _) => scalar.allows(value),
                (Body::List(items), Value::Array(list)) => {
                    items.count.has(list.len())
                        && list.iter().enumerate().all(|(index, item)| self.allows(items.at(index), item))
                        && items.unique.is_none_or(|unique| unique != json::has_repeat(list))
                        && self.contains_enough(items, list)
                }
                (Body::Object(members), Value::Object(object)) => {
                    // Scalars first: they tell the branches of a recursive union apart before any is descended.
                    let holds = |containers: bool| {
                        let mut entries = object.iter().filter(|(_, value)| json::is_container(value) == containers);
                        entries.all(|(key, value)| self.allows(members.at(key), value))
                    };
                    members.count.has(object.len())
                        && members.required().all(|(key, _)| object.contains_key(key))
                        && object.keys().all(|key| self.allows_key(members, key))
                        && holds(false)
                        && holds(true)
                }
                _ => false,
            }
    }

    pub fn allows_key(&self, members: &Members, key: &str) -> bool {
        members.names == Term::ANYTHING || self.allows(members.names, &key.into())
    }

    pub fn contains_enough(&self, items: &Items, list: &[Value]) -> bool {
        let count = |term| list.iter().filter(|item| self.allows(term, item)).count();
        items.contains.iter().all(|contains| contains.count.has(count(contains.term)))
    }

    /// Works out each form's cost, and drops the forms that have no value of a bearable size.
    fn settle(&mut self, terms: impl Iterator<Item = Term> + Clone) -> Result<(), SchemaError> {
        self.costs = vec![IMPOSSIBLE; self.forms.len()];
        for _ in 0..MAX_LEVELS {
            let before = self.costs.clone();
            for term in terms.clone() {
                let costs: Vec<_> = self.forms(term).iter().map(|form| self.least_cost(form, &before)).collect();
                self.costs[term.index()] = costs.iter().copied().min().unwrap_or(IMPOSSIBLE);
                self.forms[term.index()].iter_mut().zip(costs).for_each(|(form, cost)| form.cost = cost);
            }
            if self.costs == before {
                break;
            }
        }
        match self.cost(self.root) {
            IMPOSSIBLE => return Err(SchemaError::Unsatisfiable(self.obstacle())),
            0..=MAX_COST => {}
            _ => return Err(SchemaError::TooLarge(format!("its smallest value has more than {MAX_COST} parts"))),
        }
        for forms in &mut self.forms {
            forms.retain(|form| form.cost <= MAX_COST);
            if !forms.iter().any(|form| form.is_meant) {
                forms.iter_mut().for_each(|form| form.is_meant = true);
            }
        }
        Ok(())
    }

    fn least_cost(&self, form: &Form, costs: &[u64]) -> u64 {
        let cost = |term: Term| costs[term.index()];
        let cheapest = |terms: &mut dyn Iterator<Item = Term>| terms.map(cost).min().unwrap_or(IMPOSSIBLE);
        let mut needs: Vec<(usize, u64)> = Vec::new();
        match &form.body {
            Body::Listed(_) => {}
            Body::Scalar { scalar, .. } => needs.push((scalar.least_length(), 1)),
            Body::List(items) => {
                needs.extend(items.prefix.iter().take(items.count.min).map(|term| (1, cost(*term))));
                needs.push((items.count.min.saturating_sub(items.prefix.len()), cost(items.rest)));
                for contains in &items.contains {
                    needs.push((contains.count.min, cheapest(&mut contains.hits.iter().copied())));
                }
            }
            Body::Object(members) => {
                let of = |key: &str, term| if self.allows_key(members, key) { cost(term) } else { IMPOSSIBLE };
                needs.extend(members.required().map(|(key, term)| (1, of(key, term))));
                let optional = members.named.values().filter(|member| !member.required).map(|member| member.term);
                let mut others = optional.chain(members.patterned.iter().map(|(_, term)| *term)).chain([members.rest]);
                needs.push((members.count.min.saturating_sub(needs.len()), cheapest(&mut others)));
            }
        }
        needs.into_iter().filter(|(times, _)| *times > 0).fold(1, |sum, (times, cost)| match (sum, cost) {
            (IMPOSSIBLE, _) | (_, IMPOSSIBLE) => IMPOSSIBLE,
            _ => (sum + cost * (times as u64).min(MAX_COST)).min(MAX_COST + 1),
        })
    }

    /// Follows required members down to where the trouble is.
    fn obstacle(&self) -> String {
        let (mut trail, mut pointer) = (vec![self.root], String::new());
        loop {
            let blocked =
                trail.last().into_iter().flat_map(|term| self.forms(*term)).find_map(|form| match &form.body {
                    Body::Object(members) => members.required().find(|(_, term)| self.cost(*term) == IMPOSSIBLE),
                    _ => None,
                });
            let Some((key, term)) = blocked else { break };
            pointer = json::child(&pointer, key);
            if trail.contains(&term) || trail.len() == MAX_LEVELS {
                return format!("{pointer} is required, and needs more than {MAX_LEVELS} levels below it");
            }
            trail.push(term);
        }
        let place = if pointer.is_empty() { "" } else { " of " };
        format!("no value was found that meets every constraint{place}{pointer}")
    }
}

fn forms(shape: &Shape, expander: &mut Expander) -> Vec<Form> {
    if expander.is_exhausted() {
        return Vec::new();
    }
    expander.spend(shape);
    let form = |body, is_meant| Form {
        body,
        excluded: shape.excluded.clone(),
        seeds: shape.seeds.clone(),
        is_meant,
        cost: IMPOSSIBLE,
    };
    if let Some(listed) = &shape.listed {
        return vec![form(Body::Listed(listed.clone()), true)];
    }
    let listed = |values: &[Value]| {
        let values: Vec<_> = values.iter().filter(|value| shape.admits(value)).cloned().collect();
        (!values.is_empty()).then_some(Body::Listed(values))
    };
    let scalar = |scalar: Scalar| {
        // A string too long to write stays until the costs are settled, so that the error says why.
        let is_oversized = scalar.least_length() > MAX_LENGTH;
        let (least, typical) = if is_oversized { Default::default() } else { scalar.examples(&shape.excluded)? };
        Some(Body::Scalar { scalar, least, typical, edges: OnceLock::new() })
    };
    let kinds = [Kinds::STRING, Kinds::NUMBER, Kinds::BOOLEAN, Kinds::NULL, Kinds::ARRAY, Kinds::OBJECT];
    let allowed = shape.barred.complement();
    let bodies = kinds.into_iter().filter(|kind| allowed.has(*kind)).filter_map(|kind| {
        let body = match kind {
            Kinds::NULL => listed(&[Value::Null]),
            Kinds::BOOLEAN => listed(&[false.into(), true.into()]),
            Kinds::NUMBER => {
                scalar(Scalar::number(&shape.numbers, allowed.has(Kinds::INTEGER), allowed.has(Kinds::FRACTION)))
            }
            Kinds::STRING => scalar(Scalar::text(&shape.texts)),
            Kinds::ARRAY => list(shape.items.clone(), expander.graph),
            _ => {
                let least = shape.members.count.min.max(shape.members.required().count());
                shape.members.count.has(least).then(|| Body::Object(shape.members.clone()))
            }
        };
        Some(form(body?, shape.meant.has(kind)))
    });
    bodies.collect()
}

fn list(mut items: Items, graph: &mut Graph) -> Option<Body> {
    for contains in &mut items.contains {
        contains.hits = items.prefix.iter().chain([&items.rest]).map(|term| graph.and(*term, contains.term)).collect();
        items.count.min = items.count.min.max(contains.count.min);
        if contains.count.max == 0 {
            items.prefix.iter_mut().chain([&mut items.rest]).for_each(|term| *term = graph.and(*term, !contains.term));
        }
    }
    let spans = items.contains.iter().map(|contains| contains.count).chain([items.count]);
    spans.into_iter().all(|span| span.min <= span.max).then(|| Body::List(items.clone()))
}
