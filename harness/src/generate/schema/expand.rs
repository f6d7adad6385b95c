//! Multiplies a term out into alternative shapes.

use std::collections::HashMap;
use std::rc::Rc;

use super::graph::{Graph, Node, Term};
use super::negate::negate;
use super::shape::{Kinds, Shape};

/// Past this many, a product keeps a selection in which each branch still appears.
const MAX_ALTERNATIVES: usize = 64;
/// The branches of a wider `oneOf` are not made exclusive here: the validator sorts the values out.
const MAX_EXCLUSIVE: usize = 32;
/// How far into required members a contradiction is looked for.
const MAX_LOOKAHEAD: usize = 2;
/// The work that one schema may take, in constraints copied.
const FUEL: usize = 2_000_000;

type Shapes = Rc<[Shape]>;

pub struct Expander<'g> {
    pub graph: &'g mut Graph,
    known: HashMap<Term, Shapes>,
    lookahead: usize,
    fuel: usize,
}

impl<'g> Expander<'g> {
    pub fn new(graph: &'g mut Graph) -> Self {
        Self { graph, known: HashMap::new(), lookahead: 0, fuel: FUEL }
    }

    pub fn is_exhausted(&self) -> bool {
        self.fuel == 0
    }

    /// Charges for a copy of a shape.
    pub fn spend(&mut self, shape: &Shape) {
        let lists = shape.listed.as_ref().map_or(0, Vec::len) + shape.excluded.len() + shape.seeds.len();
        self.fuel = self.fuel.saturating_sub(8 + lists + shape.members.named.len() + shape.items.prefix.len());
    }

    pub fn shapes(&mut self, term: Term) -> Shapes {
        if let Some(shapes) = self.known.get(&term) {
            return shapes.clone();
        }
        let shapes: Shapes = match (self.graph.node(term).clone(), term.is_negated()) {
            (Node::Leaf(shape), false) => Some(*shape).filter(|shape| !shape.is_empty()).into_iter().collect(),
            (Node::Leaf(shape), true) => negate(&shape),
            (Node::All(terms) | Node::Joint(terms), false) => self.all(terms),
            (Node::All(terms) | Node::Joint(terms), true) => self.any(terms.into_iter().map(|term| !term)),
            (Node::ExactlyOne(terms), false) => self.exactly_one(&terms),
            (Node::ExactlyOne(terms), true) => self.none_or_several(&terms),
            (Node::Unevaluated { inner, members, items }, false) => {
                self.shapes(inner).iter().map(|shape| self.closed(shape.clone(), members, items)).collect()
            }
            (Node::Unevaluated { inner, members, items }, true) => {
                let mut unevaluated = Shape::default();
                (unevaluated.members.rest, unevaluated.items.rest) =
                    (members.unwrap_or_default(), items.unwrap_or_default());
                [self.shapes(!inner).to_vec(), negate(&unevaluated)].concat()
            }
        }
        .into();
        self.known.insert(term, shapes.clone());
        shapes
    }

    fn all(&mut self, terms: impl IntoIterator<Item = Term>) -> Vec<Shape> {
        terms.into_iter().fold(vec![Shape::default()], |shapes, term| {
            let others = self.shapes(term);
            self.product(&shapes, &others)
        })
    }

    fn any(&mut self, terms: impl IntoIterator<Item = Term>) -> Vec<Shape> {
        let mut union = Vec::new();
        for term in terms {
            for shape in self.shapes(term).iter() {
                self.spend(shape);
                union.extend((!self.is_exhausted()).then(|| shape.clone()));
            }
        }
        union
    }

    fn exactly_one(&mut self, branches: &[Term]) -> Vec<Shape> {
        if branches.len() > MAX_EXCLUSIVE {
            return self.any(branches.iter().copied());
        }
        let mut union = Vec::new();
        for (index, branch) in branches.iter().enumerate() {
            let mut shapes = self.shapes(*branch).to_vec();
            for other in branches[..index].iter().chain(&branches[index + 1..]) {
                let rivals = self.shapes(*other);
                let (mut apart, mut overlapping) = (Vec::new(), Vec::new());
                for shape in shapes.into_iter().flat_map(objects_apart) {
                    let overlaps = rivals.iter().any(|rival| self.meet(&shape, rival).is_some());
                    if overlaps { overlapping.push(shape) } else { apart.push(shape) }
                }
                if !overlapping.is_empty() {
                    let escapes = self.shapes(!*other);
                    apart.extend(self.product(&overlapping, &escapes));
                }
                shapes = apart;
            }
            union.extend(shapes);
        }
        union
    }

    fn none_or_several(&mut self, branches: &[Term]) -> Vec<Shape> {
        let mut union = self.all(branches.iter().map(|branch| !*branch));
        for (index, branch) in branches.iter().enumerate().take(MAX_EXCLUSIVE) {
            for other in &branches[..index] {
                union.extend(self.all([*branch, *other]));
            }
        }
        union
    }

    /// Goes diagonal by diagonal, so that the first results already hold every shape of both sides.
    fn product(&mut self, a: &[Shape], b: &[Shape]) -> Vec<Shape> {
        let (long, short) = (a.len().max(b.len()), a.len().min(b.len()));
        let mut product = Vec::new();
        for shift in 0..short {
            if product.len() >= MAX_ALTERNATIVES || self.is_exhausted() {
                break;
            }
            for index in 0..long {
                let other = (index + shift) % short;
                let (in_a, in_b) = if a.len() == long { (index, other) } else { (other, index) };
                product.extend(self.meet(&a[in_a], &b[in_b]));
            }
        }
        product
    }

    fn meet(&mut self, a: &Shape, b: &Shape) -> Option<Shape> {
        if self.is_exhausted() || Kinds(a.barred.0 | b.barred.0) == Kinds::ALL {
            return None;
        }
        let mut shape = a.meet(b, self.graph);
        self.spend(&shape);
        if shape.members.required().any(|(_, term)| self.is_contradictory(term)) {
            shape.barred.0 |= Kinds::OBJECT.0;
        }
        (!shape.is_empty()).then_some(shape)
    }

    fn is_contradictory(&mut self, term: Term) -> bool {
        let is_joint = matches!(self.graph.node(term), Node::Joint(_));
        if !is_joint || self.lookahead == MAX_LOOKAHEAD {
            return term == Term::NOTHING;
        }
        self.lookahead += 1;
        let is_empty = self.shapes(term).is_empty();
        self.lookahead -= 1;
        is_empty
    }

    fn closed(&mut self, mut shape: Shape, members: Option<Term>, items: Option<Term>) -> Shape {
        if let Some(term) = members {
            for member in shape.members.named.values_mut().filter(|member| !member.evaluated) {
                (member.term, member.evaluated) = (self.graph.and(member.term, term), true);
            }
            if !std::mem::replace(&mut shape.members.has_rest, true) {
                shape.members.rest = self.graph.and(shape.members.rest, term);
            }
        }
        if let Some(term) = items.filter(|_| !shape.items.has_rest) {
            let evaluated = self.graph.any(shape.items.contains.iter().map(|contains| contains.term).chain([term]));
            (shape.items.rest, shape.items.has_rest) = (self.graph.and(shape.items.rest, evaluated), true);
        }
        shape
    }
}

/// Branches without `type` all overlap outside objects. That is no reason to complicate their objects.
fn objects_apart(shape: Shape) -> Vec<Shape> {
    if shape.barred.has(Kinds::OBJECT) || shape.barred == Kinds::OBJECT.complement() || shape.listed.is_some() {
        return vec![shape];
    }
    let others = Shape { barred: Kinds(shape.barred.0 | Kinds::OBJECT.0), ..shape.clone() };
    vec![Shape { barred: Kinds::OBJECT.complement(), ..shape }, others]
}
