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

impl Generator {
    /// Valid values in which each edge appears, and meets the edges of the other places: all but two awkward ones.
    /// The values that settle most come first.
    pub fn pairs(&self, base: &Value, edges: &[Edge]) -> Vec<Value> {
        let mut packer = Packer::new(self, base, edges);
        let mut rows = Vec::new();
        while let Some(first) = packer.neediest(rows.len() < MAX_ROWS && packer.misfits < MAX_MISFITS) {
            rows.extend(packer.row(first));
        }
        rows
    }
}

struct Packer<'a> {
    generator: &'a Generator,
    base: &'a Value,
    edges: &'a [Edge],
    /// The edges of each place.
    places: Vec<Vec<usize>>,
    /// Whether two edges have yet to meet, as a square table. On its diagonal: whether an edge has yet to appear.
    open: Vec<bool>,
    needs: Vec<usize>,
    misfits: usize,
}

impl<'a> Packer<'a> {
    fn new(generator: &'a Generator, base: &'a Value, edges: &'a [Edge]) -> Self {
        let mut places: IndexMap<&str, Vec<usize>> = IndexMap::new();
        edges.iter().enumerate().for_each(|(index, edge)| places.entry(&edge.pointer).or_default().push(index));
        let count = edges.len();
        let (mut open, mut needs) = (vec![false; count * count], vec![1; count]);
        (0..count).for_each(|edge| open[edge * count + edge] = true);
        let most = json::weight(base).size() + MAX_PAIRED_SIZE;
        let is_small: Vec<_> = edges.iter().map(|edge| json::weight(&edge.value).size() <= most).collect();
        for (pointer, here) in &places {
            for (_, there) in places.iter().filter(|(other, _)| !json::overlap(pointer, other)) {
                for (a, b) in here.iter().flat_map(|a| there.iter().map(move |b| (*a, *b))) {
                    let is_wanted = is_small[a] && is_small[b] && edges[a].kind.min(edges[b].kind) != EdgeKind::Awkward;
                    open[a * count + b] = is_wanted;
                    needs[a] += usize::from(is_wanted);
                }
            }
        }
        Self { generator, base, edges, places: places.into_values().collect(), open, needs, misfits: 0 }
    }

    fn is_open(&self, a: usize, b: usize) -> bool {
        self.open[a * self.edges.len() + b]
    }

    fn close(&mut self, a: usize, b: usize) {
        for (a, b) in [(a, b), (b, a)] {
            self.needs[a] -= usize::from(std::mem::take(&mut self.open[a * self.edges.len() + b]));
        }
    }

    fn neediest(&self, for_pairs: bool) -> Option<usize> {
        let waiting =
            (0..self.edges.len()).rev().filter(|edge| self.is_open(*edge, *edge) || for_pairs && self.needs[*edge] > 0);
        waiting.max_by_key(|edge| (self.is_open(*edge, *edge), self.needs[*edge]))
    }

    /// What it is worth to add an edge to a row. Pairs of choices and bounds count most, and so does a first appearance.
    fn gain(&self, edge: usize, members: &[usize]) -> usize {
        let worth = |other: usize| match self.edges[edge].kind.max(self.edges[other].kind) {
            EdgeKind::Awkward if self.edges[edge].kind.min(self.edges[other].kind) == EdgeKind::Choice => 2,
            EdgeKind::Awkward => 1,
            EdgeKind::Choice | EdgeKind::Bound => 4,
        };
        members.iter().chain([&edge]).filter(|other| self.is_open(edge, **other)).map(|other| worth(*other)).sum()
    }

    fn row(&mut self, first: usize) -> Option<Value> {
        let is_new = self.is_open(first, first);
        let (mut row, mut members) = (self.edges[first].value.clone(), vec![first]);
        let mut places: Vec<usize> = (0..self.places.len()).collect();
        while members.len() < MAX_ROW_EDGES {
            let taken = members.last().map_or("", |member| &self.edges[*member].pointer);
            places.retain(|place| !json::overlap(taken, &self.edges[self.places[*place][0]].pointer));
            let candidates =
                places.iter().flat_map(|place| self.places[*place].iter().map(move |edge| (*place, *edge)));
            let ranked = candidates.map(|(place, edge)| (self.gain(edge, &members), self.needs[edge], place, edge));
            let Some((1.., _, place, edge)) = ranked.max() else { break };
            if let Some(joined) = self.joined(&row, &members, edge) {
                row = joined;
                members.push(edge);
            } else {
                places.retain(|other| *other != place);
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
