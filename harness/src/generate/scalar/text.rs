//! Strings.

use std::sync::Arc;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::Value;

use super::piece::{Ink, random_ink};
use super::{Format, Pattern, awkward};
use crate::generate::Rng;
use crate::generate::schema::Span;

/// The longest string that is made, in characters.
pub const MAX_LENGTH: usize = 200_000;
/// How often a string is written anew in search of a first one that is allowed.
const ATTEMPTS: usize = 120;

#[derive(Clone, Default)]
pub struct Texts {
    pub length: Span,
    pub patterns: Vec<Arc<Pattern>>,
    pub refused: Vec<Arc<Pattern>>,
    pub format: Option<&'static Format>,
    /// Whether malformed text counts as failing the shape.
    pub is_format_deniable: bool,
    /// A format that is followed where it can be, and is not required.
    pub hint: Option<&'static Format>,
}

/// Letters and digits. No common command starts as these words do.
pub fn word(length: usize, rng: &mut Rng) -> String {
    const LETTERS: &[u8; 64] = b"ABQXZabcdefghijklmnopqrstuvwxyzaeioutnsrlmCDEFGHKMPT0123456789_-";
    (0..length).map(|at| char::from(LETTERS[rng.random_range(0..if at == 0 { 5 } else { LETTERS.len() })])).collect()
}

impl Texts {
    pub fn meet(&self, other: &Self) -> Self {
        Self {
            length: self.length.meet(other.length),
            patterns: [&self.patterns[..], &other.patterns].concat(),
            refused: [&self.refused[..], &other.refused].concat(),
            format: self.format.or(other.format),
            is_format_deniable: self.is_format_deniable,
            hint: self.hint.or(other.hint),
        }
    }

    /// With what the patterns imply, and without a hint that cannot be followed.
    pub(super) fn settled(mut self) -> Self {
        self.hint = self.hint.or_else(|| self.patterns.iter().find_map(|pattern| Format::spelt_by(pattern)));
        self.hint = self.hint.filter(|hint| hint.edges.iter().any(|edge| self.allows(&(*edge).into())));
        self
    }

    pub fn allows(&self, text: &Value) -> bool {
        let is_bounded = self.length != Span::default();
        (!is_bounded || self.length.has(text.as_str().unwrap_or_default().chars().count()))
            && self.patterns.iter().all(|pattern| pattern.matches(text))
            && !self.refused.iter().any(|pattern| pattern.matches(text))
            && self.format.is_none_or(|format| format.allows(text))
    }

    pub fn guide(&self) -> Option<&'static Format> {
        self.format.or(self.hint)
    }

    /// The lengths that are allowed and can be written.
    fn reach(&self) -> Span {
        self.patterns.iter().fold(self.length, |span, pattern| span.meet(pattern.length()))
    }

    fn allowed(&self, texts: impl IntoIterator<Item = impl Into<Value>>) -> impl Iterator<Item = Value> {
        texts.into_iter().map(Into::into).filter(|text| self.allows(text))
    }

    fn write(&self, length: usize, ink: Ink, rng: &mut Rng) -> Option<String> {
        if length > MAX_LENGTH {
            return None;
        }
        match (self.guide(), &self.patterns[..]) {
            (Some(format), patterns) if patterns.is_empty() || self.format.is_none() || rng.random() => {
                format.source.write(length, ink, rng)
            }
            (_, []) => Some(match ink {
                Ink::Plain => "a".repeat(length),
                Ink::Last => "😀".repeat(length),
                Ink::Ordinary => word(length, rng),
                Ink::Odd => {
                    let odds = rng.random_range(2..8);
                    let word = word(length, rng);
                    let mixed =
                        |c| *awkward::CHARACTERS.choose(rng).filter(|_| rng.random_ratio(1, odds)).unwrap_or(&c);
                    word.chars().map(mixed).collect()
                }
            }),
            (_, [pattern]) => pattern.write(length, ink, rng),
            (_, patterns) if rng.random() => patterns.choose(rng)?.write(length, ink, rng),
            (_, patterns) => {
                let mut order: Vec<_> = patterns.iter().collect();
                order.sort_by_key(|pattern| (!pattern.source.starts_with('^'), pattern.source.ends_with('$')));
                let each = if self.length.max == usize::MAX { length } else { length / patterns.len() };
                order.iter().map(|pattern| pattern.write(each, ink, rng)).collect()
            }
        }
    }

    /// Allowed strings: the plainest of about this length first.
    pub fn around(&self, length: usize) -> impl Iterator<Item = Value> {
        let (reach, mut rng) = (self.reach(), Rng::seed_from_u64(0));
        let length = reach.nearest(length);
        let attempts = if reach.has(length) { ATTEMPTS.min(1 + MAX_LENGTH / (length + 1)) } else { 0 };
        let written = (0..attempts).filter_map(move |attempt| {
            let ink = if attempt < 16 { Ink::Plain } else { random_ink(&mut rng) };
            self.write(reach.nearest(length + attempt % 16 * (1 + attempt / 64)), ink, &mut rng)
        });
        let edges = self.guide().into_iter().flat_map(|format| format.edges).map(ToString::to_string);
        self.allowed(
            edges
                .chain(written)
                .chain(awkward::TEXTS.iter().filter(|_| self.guide().is_none()).map(ToString::to_string)),
        )
    }

    pub fn random(&self, rng: &mut Rng) -> Option<Value> {
        let reach = self.reach();
        let shortest = self.guide().map_or(0, |format| format.source.length().min).max(reach.min);
        (0..8).find_map(|_| {
            let spread =
                [4, 8, 8, 12, 12, 24, 24, 60, 300][rng.random_range(0..9)].min(reach.max.saturating_sub(shortest));
            let length = shortest.max(1).min(reach.max) + rng.random_range(0..=spread);
            self.allowed(self.write(reach.nearest(length), random_ink(rng), rng)).next()
        })
    }

    fn of_length(&self, length: usize, inks: &[Ink]) -> Option<Value> {
        let mut rng = Rng::seed_from_u64(0);
        self.allowed(inks.iter().filter_map(|ink| self.write(length, *ink, &mut rng))).next()
    }

    pub fn exactly(&self, length: usize) -> Option<Value> {
        self.of_length(length, &[Ink::Plain, Ink::Ordinary, Ink::Ordinary, Ink::Odd, Ink::Odd])
    }

    pub fn bounds(&self) -> Vec<Value> {
        let Some(format) = self.guide() else {
            return self.reach().ends().filter_map(|end| self.exactly(end)).collect();
        };
        let ends = self.length.ends().filter(|_| self.length != Span::default()).filter_map(|end| self.exactly(end));
        let empty = self.format.is_none().then_some("");
        self.allowed(format.edges.iter().copied().chain(empty)).chain(ends).collect()
    }

    pub fn awkward(&self) -> Vec<Value> {
        let reach = self.reach();
        // Where the longest string is not the longest in bytes or in UTF-16 units.
        let widest = [reach.max, reach.nearest(1), reach.nearest(300)].map(|end| self.of_length(end, &[Ink::Last]));
        let long =
            awkward::TEXT_LENGTHS.iter().filter(|length| reach.has(**length)).map(|length| self.exactly(*length));
        let padded = awkward::TEXTS.iter().filter(|_| self.guide().is_none() && reach.min < 300).map(|text| {
            let missing = reach.min.saturating_sub(text.chars().count());
            let filler = if text.chars().count() == 1 { text } else { "a" };
            filler.repeat(missing) + text
        });
        self.allowed(padded).chain(widest.into_iter().chain(long).flatten()).collect()
    }

    pub fn beyond(&self, valid: &str, rng: &mut Rng) -> Vec<Value> {
        let unbounded = Self { length: Span::default(), ..self.clone() };
        let mut beyond: Vec<_> = self.length.beyond().filter_map(|length| unbounded.exactly(length)).collect();
        if self.length.min > 0 {
            beyond.push("".into());
        }
        if !self.patterns.is_empty() && valid.len() < 300 {
            let mut cut = valid.chars();
            cut.next_back();
            let cut = cut.as_str();
            let other = word(self.length.nearest(rng.random_range(1..9)).min(MAX_LENGTH), rng);
            let marks = "!".repeat(self.length.nearest(1).min(MAX_LENGTH));
            beyond.extend(
                [format!("{cut}!"), format!(" {cut}"), format!("{valid}é"), other, marks, String::new()]
                    .map(Value::from),
            );
        }
        beyond.extend(
            self.refused.iter().filter_map(|pattern| pattern.write(self.length.min, Ink::Plain, rng)).map(Value::from),
        );
        beyond
    }
}
