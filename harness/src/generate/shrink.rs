//! Shrinks any value, whatever made it, as a proptest [`ValueTree`].

use std::collections::HashSet;

use proptest::num::u64::BinarySearch;
use proptest::strategy::ValueTree;
use serde_json::Value;

use super::Generator;
use super::json::{self, Weight};
use super::moves::{Move, Scale, moves};
use super::sites::spots;

/// The size of all the candidates that one tree looks at.
const FUEL: usize = 30_000_000;

/// Gives ever simpler values. Each passes `admit`, which also turns it into what the caller tests.
pub struct Tree<T, F> {
    generator: Generator,
    admit: F,
    /// The simplest value known to fail.
    best: (Value, T),
    weight: Weight,
    /// The value under test, if it is not the best.
    trial: Option<(Value, T)>,
    /// The place being worked on, by its position in the value and by its pointer, and the moves left for it.
    position: usize,
    pointer: String,
    moves: std::vec::IntoIter<Move>,
    search: Option<(BinarySearch, Scale)>,
    /// Whether this round over the places has gained anything, and whether the present place has.
    round_gained: bool,
    revisit: bool,
    tried: HashSet<u64>,
    fuel: usize,
}

impl<T: Clone, F: Fn(&Generator, &Value) -> Option<T>> Tree<T, F> {
    pub(super) fn new(generator: &Generator, value: Value, subject: T, admit: F) -> Self {
        Self {
            generator: generator.clone(),
            admit,
            weight: json::weight(&value),
            best: (value, subject),
            trial: None,
            position: 0,
            pointer: String::new(),
            moves: Vec::new().into_iter(),
            search: None,
            round_gained: false,
            revisit: true,
            tried: HashSet::new(),
            fuel: FUEL,
        }
    }

    /// Puts the next candidate on trial. `failed` is how the last one went.
    fn advance(&mut self, mut failed: bool) -> bool {
        while self.fuel > 0 {
            let candidate = if let Some((search, scale)) = &mut self.search {
                if !(if failed { search.simplify() } else { search.complicate() }) {
                    self.search = None;
                    continue;
                }
                scale(search.current()).map(|value| json::replaced(&self.best.0, &self.pointer, value))
            } else if self.revisit {
                self.visit();
                continue;
            } else {
                match self.moves.next() {
                    Some(Move::Replace(value)) => Some(json::replaced(&self.best.0, &self.pointer, value)),
                    Some(Move::Everywhere(new)) => {
                        self.best.0.pointer(&self.pointer).map(|old| substituted(&self.best.0, old, &new))
                    }
                    Some(Move::Scale(present, scale)) => {
                        (self.search, failed) = (Some((BinarySearch::new(present), scale)), true);
                        continue;
                    }
                    None if self.position == usize::MAX => return false,
                    None => {
                        (self.position, self.revisit) = (self.position + 1, true);
                        continue;
                    }
                }
            };
            // In a search, coming back to the best value is one more failure.
            failed = candidate.as_ref() == Some(&self.best.0);
            self.trial = candidate.and_then(|candidate| self.admitted(candidate));
            if self.trial.is_some() {
                return true;
            }
        }
        false
    }

    /// Lists the moves of the present place. Past the last place, it starts another round if this one gained.
    fn visit(&mut self) {
        self.revisit = false;
        self.fuel = self.fuel.saturating_sub(8 * self.weight.values);
        let spots = spots(&self.generator.space, &self.best.0);
        // Far into a long list, an item that equals the one before it is passed over.
        let is_repeat = |position: &usize| *position > 64 && spots[*position].value == spots[position - 1].value;
        match (self.position..spots.len()).find(|position| !is_repeat(position)) {
            Some(position) => {
                let spot = &spots[position];
                let moves = moves(&self.generator.space, spot);
                (self.position, self.pointer, self.moves) = (position, spot.pointer.clone(), moves.into_iter());
            }
            None if std::mem::take(&mut self.round_gained) => (self.position, self.revisit) = (0, true),
            None => (self.position, self.moves) = (usize::MAX, Vec::new().into_iter()),
        }
    }

    fn admitted(&mut self, candidate: Value) -> Option<(Value, T)> {
        let weight = json::weight(&candidate);
        self.fuel = self.fuel.saturating_sub(8 * weight.values + weight.characters / 8);
        let is_new = weight < self.weight && self.tried.insert(json::digest(&candidate));
        let subject = is_new.then(|| (self.admit)(&self.generator, &candidate))??;
        Some((candidate, subject))
    }
}

fn substituted(value: &Value, old: &Value, new: &Value) -> Value {
    match value {
        _ if value == old => new.clone(),
        Value::Array(items) => items.iter().map(|item| substituted(item, old, new)).collect(),
        Value::Object(members) => members.iter().map(|(key, member)| (key, substituted(member, old, new))).collect(),
        _ => value.clone(),
    }
}

impl<T: Clone + std::fmt::Debug, F: Fn(&Generator, &Value) -> Option<T>> ValueTree for Tree<T, F> {
    type Value = T;

    fn current(&self) -> T {
        self.trial.as_ref().unwrap_or(&self.best).1.clone()
    }

    fn simplify(&mut self) -> bool {
        if let Some(trial) = self.trial.take() {
            (self.weight, self.best) = (json::weight(&trial.0), trial);
            (self.round_gained, self.revisit) = (true, true);
        }
        self.advance(true)
    }

    fn complicate(&mut self) -> bool {
        self.trial.take().is_some() && self.advance(false)
    }
}
