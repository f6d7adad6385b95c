//! A schema as logic over flat shapes, with its references resolved.

use std::collections::HashMap;
use std::ops::Not;

use super::shape::Shape;
use crate::generate::SchemaError;

/// Subschemas that apply to one value, counted once for each way that they are reached.
const MAX_WIDTH: u64 = 100_000;
const MAX_CHAIN: usize = 100;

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

pub struct Graph {
    nodes: Vec<Node>,
    joints: HashMap<Vec<Term>, Term>,
}

impl Graph {
    pub(super) fn new() -> Self {
        Self { nodes: vec![Node::All(Vec::new())], joints: HashMap::new() }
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
    pub(super) fn check(&self) -> Result<(), SchemaError> {
        let mut marks = vec![Mark::New; self.nodes.len()];
        (0..self.nodes.len()).try_for_each(|index| self.extent(index, 0, &mut marks).map(drop))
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
        let operands = match &self.nodes[index] {
            Node::Leaf(_) => &[][..],
            Node::All(terms) | Node::Joint(terms) | Node::ExactlyOne(terms) => terms,
            Node::Unevaluated { inner, .. } => std::slice::from_ref(inner),
        };
        let (mut width, mut chain) = (u64::from(operands.is_empty()), 0);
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
