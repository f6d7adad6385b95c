//! Packs edges, and pairs of edges, into few values.

use indexmap::IndexMap;
use serde_json::Value;

use super::{Edge, EdgeKind, Generator, json};

/// Rows past this many are made only for edges that have not appeared yet.
const MAX_ROWS: usize = 256;
/// A server that takes each edge alone is ever less likely to take more of them together.
const MAX_ROW_EDGES: usize = 8;
/// An edge whose value is larger than this is not repeated for the sake of pairs.
const MAX_PAIRED_SIZE: usize = 2000;
/// Pairs that the schema turns out to forbid, before the rest are given up.
const MAX_MISFITS: usize = 2000;

/// A prime, by which the place that is filled first moves on from row to row.
const STRIDE: usize = 97;

impl Generator {
    /// Valid values in which each edge appears, and meets the edges of the other places: all but two awkward ones.
    /// The values that settle most come first.
    pub fn pairs<'a>(&'a self, base: &'a Value, edges: &'a [Edge]) -> impl Iterator<Item = Value> + 'a {
        let (mut packer, mut rows) = (Packer::new(self, base, edges), 0);
        let attempts = std::iter::from_fn(move || {
            let first = packer.neediest(rows < MAX_ROWS && packer.misfits < MAX_MISFITS)?;
            Some(packer.row(first, rows).inspect(|_| rows += 1))
        });
        attempts.flatten()
    }
}

/// What it is worth that two edges meet.
fn worth(a: EdgeKind, b: EdgeKind) -> u8 {
    match (a.min(b), a.max(b)) {
        (EdgeKind::Awkward, _) => 0,
        (EdgeKind::Bound, EdgeKind::Awkward) => 1,
        (EdgeKind::Choice, EdgeKind::Awkward) => 2,
        _ => 4,
    }
}

/// What it is worth that an edge appears for the first time.
const APPEARANCE: u8 = 4;

struct Packer<'a> {
    generator: &'a Generator,
    base: &'a Value,
    edges: &'a [Edge],
    /// The edges of each place.
    places: IndexMap<&'a str, Vec<usize>>,
    /// The worth of each pair that has yet to meet. On the diagonal: of each edge that has yet to appear.
    open: Vec<Vec<u8>>,
    /// How many of these each edge has.
    needs: Vec<usize>,
    misfits: usize,
}

impl<'a> Packer<'a> {
    fn new(generator: &'a Generator, base: &'a Value, edges: &'a [Edge]) -> Self {
        let mut places: IndexMap<&str, Vec<usize>> = IndexMap::new();
        edges.iter().enumerate().for_each(|(index, edge)| places.entry(&edge.pointer).or_default().push(index));
        let most = json::weight(base).size() + MAX_PAIRED_SIZE;
        let is_small: Vec<_> = edges.iter().map(|edge| json::weight(&edge.value).size() <= most).collect();
        let (mut open, mut needs) = (vec![vec![0; edges.len()]; edges.len()], vec![1; edges.len()]);
        for (pointer, here) in &places {
            let apart = places.iter().filter(|(other, _)| !json::overlap(pointer, other));
            let partners: Vec<_> =
                apart.flat_map(|(_, there)| there.iter().copied()).filter(|b| is_small[*b]).collect();
            for kind in [EdgeKind::Choice, EdgeKind::Bound, EdgeKind::Awkward] {
                let mut worths = vec![0; edges.len()];
                partners.iter().for_each(|b| worths[*b] = worth(kind, edges[*b].kind));
                let wanted = partners.iter().filter(|b| worths[**b] > 0).count();
                for a in here.iter().filter(|a| edges[**a].kind == kind && is_small[**a]) {
                    open[*a].copy_from_slice(&worths);
                    needs[*a] += wanted;
                }
            }
        }
        (0..edges.len()).for_each(|edge| open[edge][edge] = APPEARANCE);
        Self { generator, base, edges, places, open, needs, misfits: 0 }
    }

    fn close(&mut self, a: usize, b: usize) {
        for (a, b) in [(a, b), (b, a)] {
            self.needs[a] -= usize::from(std::mem::take(&mut self.open[a][b]) > 0);
        }
    }

    fn neediest(&self, for_pairs: bool) -> Option<usize> {
        let ranked = self.needs.iter().enumerate().rev().map(|(edge, needs)| (edge, (self.open[edge][edge], *needs)));
        let (edge, (appearance, needs)) = ranked.max_by_key(|(_, rank)| *rank)?;
        (appearance > 0 || for_pairs && needs > 0).then_some(edge)
    }

    /// Fills the places one by one, each with the edge that settles most.
    fn row(&mut self, first: usize, turn: usize) -> Option<Value> {
        let is_new = self.open[first][first] > 0;
        let (mut row, mut members) = (self.edges[first].value.clone(), vec![first]);
        let mut refusals = 0;
        for step in 0..self.places.len() {
            let Some((pointer, here)) = self.places.get_index((turn * STRIDE + step) % self.places.len()) else {
                break;
            };
            if members.len() == MAX_ROW_EDGES || refusals == MAX_ROW_EDGES {
                break;
            }
            if members.iter().any(|member| json::overlap(pointer, &self.edges[*member].pointer)) {
                continue;
            }
            let gain =
                |edge: usize| members.iter().fold(self.open[edge][edge], |sum, member| sum + self.open[*member][edge]);
            let Some((1.., _, edge)) = here.iter().map(|edge| (gain(*edge), self.needs[*edge], *edge)).max() else {
                continue;
            };
            if let Some(joined) = self.joined(&row, &members, edge) {
                row = joined;
                members.push(edge);
            } else {
                refusals += 1;
                if members.len() == 1 {
                    self.close(first, edge);
                    self.misfits += 1;
                }
            }
        }
        members.iter().for_each(|a| members.iter().for_each(|b| self.close(*a, *b)));
        if members.len() == 1 && !is_new {
            self.misfits += 1;
            return None;
        }
        Some(row)
    }

    /// Where an edge cannot stand in the row alone, it brings the siblings that it needs, or else what holds it.
    fn joined(&self, row: &Value, members: &[usize], edge: usize) -> Option<Value> {
        let Edge { pointer, value: donor, .. } = &self.edges[edge];
        let holds = |row: &Value, edge: &Edge| row.pointer(&edge.pointer) == edge.value.pointer(&edge.pointer);
        let mut place = pointer.as_str();
        while let Some((holder, _)) = place.rsplit_once('/') {
            let mut joined = row.clone();
            graft(&mut joined, donor, place);
            let mut is_valid = self.generator.is_valid(&joined);
            if !is_valid
                && let Some((Value::Object(siblings), Value::Object(needed))) =
                    joined.pointer_mut(holder).zip(donor.pointer(holder))
            {
                let before = self.base.pointer(holder);
                for (key, value) in
                    needed.iter().filter(|(key, _)| before.is_none_or(|before| before.get(key).is_none()))
                {
                    siblings.entry(key).or_insert_with(|| value.clone());
                }
                is_valid = self.generator.is_valid(&joined);
            }
            if is_valid {
                return members.iter().all(|member| holds(&joined, &self.edges[*member])).then_some(joined);
            }
            place = holder;
        }
        None
    }
}

/// Makes `target` hold at `pointer` what `donor` holds there, which may be nothing. Containers that `target` lacks
/// come from `donor` too.
fn graft(target: &mut Value, donor: &Value, pointer: &str) {
    let Some(path) = pointer.strip_prefix('/') else { return target.clone_from(donor) };
    let (token, rest) = path.split_at(path.find('/').unwrap_or(path.len()));
    match (target, donor) {
        (Value::Object(target), Value::Object(donor)) => {
            let key = json::unescape(token);
            match (target.get_mut(&key), donor.get(&key)) {
                (Some(target), Some(donor)) => graft(target, donor, rest),
                (None, Some(donor)) => drop(target.insert(key, donor.clone())),
                (_, None) => drop(target.remove(&key)),
            }
        }
        (Value::Array(target), Value::Array(donor)) => {
            match token.parse().ok().and_then(|index: usize| target.get_mut(index).zip(donor.get(index))) {
                Some((target, donor)) => graft(target, donor, rest),
                None => target.clone_from(donor),
            }
        }
        (target, donor) => target.clone_from(donor),
    }
}
