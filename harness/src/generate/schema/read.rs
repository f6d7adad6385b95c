//! Reads a schema into a graph.

use std::collections::HashMap;

use referencing::{Draft, Registry, Resolver};
use serde_json::Value;

use super::graph::{Graph, Node, Term};
use super::keywords::{self, Formats, Keywords};
use super::shape::{Contains, Items, Member, Members, Shape};
use crate::generate::SchemaError;
use crate::generate::scalar::{Format, Texts};

const MAX_SUBSCHEMAS: usize = 100_000;
const BASE: &str = "json-schema:///";

/// The graph of a schema, and the term of its root.
pub fn read(schema: &Value, draft: Draft, formats: Formats) -> Result<(Graph, Term), SchemaError> {
    let resource = draft.create_resource_ref(schema);
    let registry = Registry::new().draft(draft).add(BASE, resource)?.prepare()?;
    let resolver = registry.resolver(referencing::uri::from_str(BASE)?).in_subresource(resource)?;
    let is_dynamic = registry.has_dynamic_anchors();
    let mut reader = Reader { graph: Graph::new(), known: HashMap::new(), queue: Vec::new(), is_dynamic, formats };
    let root = reader.term(schema, resolver, draft);
    while let Some((term, place)) = reader.queue.pop() {
        if reader.known.len() > MAX_SUBSCHEMAS {
            return Err(SchemaError::TooLarge(format!("it has more than {MAX_SUBSCHEMAS} subschemas")));
        }
        let node = reader.node(&place)?;
        reader.graph.define(term, node);
    }
    reader.graph.check()?;
    Ok((reader.graph, root))
}

struct Place<'r> {
    keywords: &'r Keywords,
    resolver: Resolver<'r>,
    draft: Draft,
}

impl<'r> Place<'r> {
    fn entries(&self, keyword: &str) -> impl Iterator<Item = (&'r String, &'r Value)> + use<'r> {
        self.keywords.get(keyword).and_then(Value::as_object).into_iter().flatten()
    }
}

struct Reader<'r> {
    graph: Graph,
    /// A subschema means one thing for each dynamic scope that it is met in.
    known: HashMap<(*const Keywords, Vec<String>), Term>,
    queue: Vec<(Term, Place<'r>)>,
    is_dynamic: bool,
    formats: Formats,
}

impl<'r> Reader<'r> {
    fn term(&mut self, schema: &'r Value, resolver: Resolver<'r>, draft: Draft) -> Term {
        let keywords = match schema {
            Value::Object(keywords) if !keywords.is_empty() => keywords,
            Value::Bool(false) => return Term::NOTHING,
            _ => return Term::ANYTHING,
        };
        let scope = if self.is_dynamic { outermost_first(&resolver) } else { Vec::new() };
        *self.known.entry((keywords, scope)).or_insert_with(|| {
            let term = self.graph.add(Node::All(Vec::new()));
            self.queue.push((term, Place { keywords, resolver, draft }));
            term
        })
    }

    fn child(&mut self, place: &Place<'r>, schema: &'r Value) -> Result<Term, SchemaError> {
        let resolver = place.resolver.descend_into(place.draft.create_resource_ref(schema))?;
        Ok(self.term(schema, resolver, place.draft))
    }

    fn one(&mut self, place: &Place<'r>, keyword: &str) -> Result<Option<Term>, SchemaError> {
        place.keywords.get(keyword).map(|schema| self.child(place, schema)).transpose()
    }

    fn many(&mut self, place: &Place<'r>, keyword: &str) -> Result<Option<Vec<Term>>, SchemaError> {
        let schemas = place.keywords.get(keyword).and_then(Value::as_array);
        schemas.map(|schemas| schemas.iter().map(|schema| self.child(place, schema)).collect()).transpose()
    }

    fn node(&mut self, place: &Place<'r>) -> Result<Node, SchemaError> {
        let mut shape = keywords::flat(place.keywords, self.formats);
        let has = |keyword| place.keywords.contains_key(keyword);
        self.graph.has_formats |= has("format");
        self.graph.has_negations |= ["oneOf", "not", "if", "maxContains"].into_iter().any(has);
        self.items(place, &mut shape.items)?;
        self.members(place, &mut shape.members)?;
        shape.sift();
        let mut all = self.references(place)?;
        all.extend(self.many(place, "allOf")?.unwrap_or_default());
        all.extend(self.many(place, "anyOf")?.map(|branches| self.graph.any(branches)));
        all.extend(self.many(place, "oneOf")?.map(|branches| self.graph.add(Node::ExactlyOne(branches))));
        all.extend(self.one(place, "not")?.map(|term| !term));
        all.extend(self.conditional(place)?);
        all.extend(self.dependencies(place)?);
        let node = if all.is_empty() {
            Node::Leaf(Box::new(shape))
        } else {
            all.insert(0, self.graph.leaf(shape));
            Node::All(all)
        };
        Ok(match (self.one(place, "unevaluatedProperties")?, self.one(place, "unevaluatedItems")?) {
            (None, None) => node,
            (members, items) => Node::Unevaluated { inner: self.graph.add(node), members, items },
        })
    }

    fn references(&mut self, place: &Place<'r>) -> Result<Vec<Term>, SchemaError> {
        let mut terms = Vec::new();
        for keyword in ["$ref", "$dynamicRef", "$recursiveRef"] {
            let reference = place.keywords.get(keyword).and_then(Value::as_str);
            let Some(reference) = reference.filter(|_| place.draft.is_known_keyword(keyword)) else { continue };
            let target = match keyword {
                "$ref" => place.resolver.lookup(reference),
                "$dynamicRef" => place.resolver.lookup_dynamic_ref(reference),
                _ => place.resolver.lookup_recursive_ref(),
            };
            let (schema, resolver, draft) = target?.into_inner();
            terms.push(self.term(schema, resolver, draft));
        }
        Ok(terms)
    }

    fn conditional(&mut self, place: &Place<'r>) -> Result<Option<Term>, SchemaError> {
        let Some(test) = self.one(place, "if")? else { return Ok(None) };
        let then = Node::All(vec![test, self.one(place, "then")?.unwrap_or_default()]);
        let otherwise = Node::All(vec![!test, self.one(place, "else")?.unwrap_or_default()]);
        let branches = [self.graph.add(otherwise), self.graph.add(then)];
        Ok(Some(self.graph.any(branches)))
    }

    fn dependencies(&mut self, place: &Place<'r>) -> Result<Vec<Term>, SchemaError> {
        let mut terms = Vec::new();
        let keywords = ["dependencies", "dependentRequired", "dependentSchemas"];
        for (key, consequence) in keywords.into_iter().flat_map(|keyword| place.entries(keyword)) {
            let present = self.graph.leaf(Shape::with_member(key, Term::ANYTHING, true));
            let mut all = vec![present, self.child(place, consequence)?];
            let names = consequence.as_array().into_iter().flatten().filter_map(Value::as_str);
            all.extend(names.map(|name| self.graph.leaf(Shape::with_member(name, Term::ANYTHING, true))));
            let met = self.graph.add(Node::All(all));
            terms.push(self.graph.any([!present, met]));
        }
        Ok(terms)
    }

    fn items(&mut self, place: &Place<'r>, items: &mut Items) -> Result<(), SchemaError> {
        let (prefix, rest) = match self.many(place, "items")? {
            Some(prefix) => (Some(prefix), self.one(place, "additionalItems")?),
            None if place.draft.is_known_keyword("prefixItems") => {
                (self.many(place, "prefixItems")?, self.one(place, "items")?)
            }
            None => (None, self.one(place, "items")?),
        };
        (items.prefix, items.rest, items.has_rest) =
            (prefix.unwrap_or_default(), rest.unwrap_or_default(), rest.is_some());
        if let Some(term) = self.one(place, "contains")? {
            let mut count = keywords::span(place.keywords, "minContains", "maxContains");
            count.min += usize::from(!place.keywords.contains_key("minContains"));
            items.contains.push(Contains { term, count, hits: Vec::new() });
        }
        Ok(())
    }

    fn members(&mut self, place: &Place<'r>, members: &mut Members) -> Result<(), SchemaError> {
        let rest = self.one(place, "additionalProperties")?;
        (members.rest, members.has_rest) = (rest.unwrap_or_default(), rest.is_some());
        members.names = self.one(place, "propertyNames")?.unwrap_or_default();
        for (source, schema) in place.entries("patternProperties") {
            members.patterned.push((keywords::pattern(source), self.child(place, schema)?));
        }
        for (key, schema) in place.entries("properties") {
            let own = self.child(place, schema)?;
            let hint = Format::suggested_by(key).map(|format| self.hint(format));
            let term = members.matching(key).chain(hint).fold(own, |a, b| self.graph.and(a, b));
            members.named.insert(key.clone(), Member { term, required: false, evaluated: true });
        }
        let required = place.keywords.get("required").and_then(Value::as_array);
        for key in required.into_iter().flatten().filter_map(Value::as_str) {
            let member = members.member(key, &mut self.graph);
            members.named.insert(key.into(), Member { required: true, ..member });
        }
        Ok(())
    }

    /// A term that forbids nothing, and suggests a format for a string or for the strings of a list.
    fn hint(&mut self, format: &'static Format) -> Term {
        let mut shape = Shape { texts: Texts { hint: Some(format), ..Texts::default() }, ..Shape::default() };
        shape.items.rest = self.graph.leaf(shape.clone());
        self.graph.leaf(shape)
    }
}

fn outermost_first(resolver: &Resolver<'_>) -> Vec<String> {
    let mut scope: Vec<String> = resolver.dynamic_scope().iter().map(ToString::to_string).collect();
    scope.reverse();
    scope.into_iter().collect::<indexmap::IndexSet<_>>().into_iter().collect()
}
