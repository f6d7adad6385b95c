//! A schema as logic over flat shapes, with its references resolved.

use std::collections::HashMap;
use std::ops::Not;

use serde_json::Value;

use super::shape::Shape;
use crate::generate::{SchemaError, json};

/// Subschemas that apply to one value, counted once for each way that they are reached.
const MAX_WIDTH: u64 = 100_000;
const MAX_CHAIN: usize = 100;
/// Subschemas that a validator may have to apply to a value, beyond a few for each of its parts.
const MAX_EFFORT: u64 = 20_000;

/// A subschema, or its negation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(usize);

impl Term {
    pub const ANYTHING: Self = Self(0);
    pub const NOTHING: Self = Self(1);

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn index(self) -> usize {
        self.0
    }
}

impl Not for Term {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

#[derive(Clone)]
pub enum Node {
    Leaf(Box<Shape>),
    All(Vec<Term>),
    /// Like `All`, but made by [`Graph::and`]: sorted and flat, so that recursion comes back to the same term.
    Joint(Vec<Term>),
    ExactlyOne(Vec<Term>),
    Unevaluated {
        inner: Term,
        members: Option<Term>,
        items: Option<Term>,
    },
}

impl Node {
    fn operands(&self) -> &[Term] {
        match self {
            Self::Leaf(_) => &[],
            Self::All(terms) | Self::Joint(terms) | Self::ExactlyOne(terms) => terms,
            Self::Unevaluated { inner, .. } => std::slice::from_ref(inner),
        }
    }
}

pub struct Graph {
    pub has_formats: bool,
    /// Whether failing some subschema can make a value valid.
    pub has_negations: bool,
    /// The most subschemas that apply to one value.
    width: u64,
    nodes: Vec<Node>,
    joints: HashMap<Vec<Term>, Term>,
}

impl Graph {
    pub(super) fn new() -> Self {
        Self {
            has_formats: false,
            has_negations: false,
            width: 1,
            nodes: vec![Node::All(Vec::new())],
            joints: HashMap::new(),
        }
    }

    pub(super) fn node(&self, term: Term) -> &Node {
        &self.nodes[term.0 / 2]
    }

    pub(super) fn add(&mut self, node: Node) -> Term {
        self.nodes.push(node);
        Term((self.nodes.len() - 1) * 2)
    }

    pub(super) fn define(&mut self, term: Term, node: Node) {
        self.nodes[term.0 / 2] = node;
    }

    pub(super) fn leaf(&mut self, shape: Shape) -> Term {
        self.add(Node::Leaf(Box::new(shape)))
    }

    pub(super) fn any(&mut self, terms: impl IntoIterator<Item = Term>) -> Term {
        !self.add(Node::All(terms.into_iter().map(Term::not).collect()))
    }

    pub(super) fn and(&mut self, a: Term, b: Term) -> Term {
        match (a, b) {
            (Term::NOTHING, _) | (_, Term::NOTHING) => return Term::NOTHING,
            (Term::ANYTHING, other) | (other, Term::ANYTHING) => return other,
            _ if a == b => return a,
            _ => {}
        }
        let flat = |term: Term| match self.node(term) {
            Node::Joint(terms) if !term.is_negated() => terms.clone(),
            _ => vec![term],
        };
        let mut terms = [flat(a), flat(b)].concat();
        terms.sort_unstable();
        terms.dedup();
        if terms.windows(2).any(|pair| pair[0] == !pair[1]) {
            return Term::NOTHING;
        }
        self.joints.get(&terms).copied().unwrap_or_else(|| {
            let joint = self.add(Node::Joint(terms.clone()));
            self.joints.insert(terms, joint);
            joint
        })
    }

    /// Refuses what no validator gets through: a loop of references, or references that multiply.
    pub(super) fn check(&mut self) -> Result<(), SchemaError> {
        let mut marks = vec![Mark::New; self.nodes.len()];
        for index in 0..self.nodes.len() {
            self.width = self.width.max(self.extent(index, 0, &mut marks)?.0);
        }
        Ok(())
    }

    /// Whether a validator gets through a value in bearable time. Where several subschemas descend into the same
    /// member, its work multiplies with each level.
    pub fn is_affordable(&self, term: Term, value: &Value) -> bool {
        if self.width == 1 {
            return true;
        }
        let (count, levels) = json::extent(value);
        self.width.saturating_pow(levels) <= MAX_EFFORT
            || self.spend(term, value, &mut (MAX_EFFORT + 8 * self.width * count))
    }

    fn spend(&self, term: Term, value: &Value, effort: &mut u64) -> bool {
        *effort = effort.saturating_sub(1);
        *effort > 0
            && match (self.node(term), value) {
                (Node::Leaf(shape), Value::Object(object)) => {
                    object.iter().all(|(key, member)| self.spend(shape.members.at(key), member, effort))
                }
                (Node::Leaf(shape), Value::Array(list)) => list.iter().enumerate().all(|(index, item)| {
                    let contained = shape.items.contains.iter().map(|contains| contains.term);
                    contained.chain([shape.items.at(index)]).all(|term| self.spend(term, item, effort))
                }),
                (node, _) => node.operands().iter().all(|operand| self.spend(*operand, value, effort)),
            }
    }

    /// The width and the longest chain of the subschemas that apply in the same place as a node.
    fn extent(&self, index: usize, depth: usize, marks: &mut [Mark]) -> Result<(u64, usize), SchemaError> {
        let too_long = || SchemaError::TooLarge(format!("it chains more than {MAX_CHAIN} subschemas on one value"));
        match marks[index] {
            Mark::Done(width, chain) => return Ok((width, chain)),
            Mark::Open => return Err(SchemaError::Invalid("it refers to itself without going into the value".into())),
            Mark::New if depth > MAX_CHAIN => return Err(too_long()),
            Mark::New => marks[index] = Mark::Open,
        }
        let operands = self.nodes[index].operands();
        let own = if let Node::Leaf(shape) = &self.nodes[index] { 1 + shape.items.contains.len() as u64 } else { 0 };
        let (mut width, mut chain) = (own.max(u64::from(operands.is_empty())), 0);
        for operand in operands {
            let below = self.extent(operand.0 / 2, depth + 1, marks)?;
            (width, chain) = (width + below.0, chain.max(below.1 + 1));
        }
        if chain > MAX_CHAIN {
            return Err(too_long());
        }
        if width > MAX_WIDTH {
            return Err(SchemaError::TooLarge(format!("it applies more than {MAX_WIDTH} subschemas to one value")));
        }
        marks[index] = Mark::Done(width, chain);
        Ok((width, chain))
    }
}

#[derive(Clone, Copy)]
enum Mark {
    New,
    Open,
    Done(u64, usize),
}
