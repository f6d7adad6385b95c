//! Writes text of a wanted length that matches a regular expression.

use rand::RngExt;
use rand::seq::IndexedRandom;
use regex_syntax::hir::{Class, Hir, HirKind};

use crate::generate::Rng;
use crate::generate::json::rank;
use crate::generate::schema::Span;

/// The start of the name of the empty group that stands for a back reference.
pub const BACK_REFERENCE: &str = "back_";
/// A class with more characters than this is taken for a wildcard.
const WILDCARD: u32 = 80;
/// What a wildcard never gives: what makes a host, a path or a command.
const RISKY: &str = "./\\~*;|&$`<>";
const MAX_EMPTY_ROUNDS: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum Ink {
    /// The first branch and the plainest character.
    Plain,
    /// The last branch and the last character.
    Last,
    Ordinary,
    Odd,
}

pub struct Piece {
    kind: Kind,
    pub length: Span,
}

enum Kind {
    Literal(String),
    /// From plain to odd. The first `ordinary` are the usual ones.
    Class {
        characters: Vec<char>,
        ordinary: usize,
    },
    /// The parts, and the length of what follows each.
    Sequence(Vec<Piece>, Vec<Span>),
    Choice(Vec<Piece>),
    Repeat(Box<Piece>, Span),
    Group(Box<Piece>, u32),
    Repetition(u32),
}

impl Piece {
    pub fn new(hir: &Hir) -> Self {
        let exactly = |length| Span { min: length, max: length };
        let literal = |text: String| (exactly(text.chars().count()), Kind::Literal(text));
        let (length, kind) = match hir.kind() {
            HirKind::Empty | HirKind::Look(_) => literal(String::new()),
            HirKind::Literal(bytes) => literal(String::from_utf8_lossy(&bytes.0).into()),
            HirKind::Class(class) => (exactly(1), characters(class)),
            HirKind::Concat(parts) => {
                let parts: Vec<_> = parts.iter().map(Self::new).collect();
                let (mut length, mut rests) = (exactly(0), Vec::new());
                for part in parts.iter().rev() {
                    rests.push(length);
                    length = Span {
                        min: length.min.saturating_add(part.length.min),
                        max: length.max.saturating_add(part.length.max),
                    };
                }
                rests.reverse();
                (length, Kind::Sequence(parts, rests))
            }
            HirKind::Alternation(branches) => {
                let branches: Vec<_> = branches.iter().map(Self::new).collect();
                let lengths = branches.iter().map(|branch| branch.length);
                let hull = lengths.reduce(|a, b| Span { min: a.min.min(b.min), max: a.max.max(b.max) });
                (hull.unwrap_or_default(), Kind::Choice(branches))
            }
            HirKind::Repetition(repeat) => {
                let (body, min) = (Self::new(&repeat.sub), repeat.min as usize);
                let max = repeat.max.map_or(usize::MAX, |max| max as usize);
                let length =
                    Span { min: body.length.min.saturating_mul(min), max: body.length.max.saturating_mul(max) };
                (length, Kind::Repeat(Box::new(body), Span { min, max }))
            }
            HirKind::Capture(group) => {
                let number = group
                    .name
                    .as_ref()
                    .and_then(|name| name.strip_prefix(BACK_REFERENCE)?.split('_').next()?.parse().ok());
                let body = Self::new(&group.sub);
                match number {
                    Some(number) => (exactly(0), Kind::Repetition(number)),
                    None => (body.length, Kind::Group(Box::new(body), group.index)),
                }
            }
        };
        Self { kind, length }
    }
}

fn characters(class: &Class) -> Kind {
    let ranges: Vec<(char, char)> = match class {
        Class::Unicode(class) => class.iter().map(|range| (range.start(), range.end())).collect(),
        Class::Bytes(class) => class.iter().map(|range| (range.start().into(), range.end().into())).collect(),
    };
    let size: u32 = ranges.iter().map(|(start, end)| u32::from(*end) - u32::from(*start) + 1).sum();
    let has = |c: &char| ranges.iter().any(|(start, end)| (start..=end).contains(&c));
    let mut characters: Vec<char> = if size > WILDCARD {
        (' '..='~').chain(['é', '中', '😀']).filter(|c| has(c) && !RISKY.contains(*c)).collect()
    } else {
        ranges.iter().flat_map(|(start, end)| *start..=*end).filter(|c| c.is_ascii() || !c.is_whitespace()).collect()
    };
    if characters.is_empty() {
        characters.extend(ranges.iter().flat_map(|(start, end)| (*start..=*end).take(32)).take(256));
    }
    characters.sort_by_key(|c| (c.is_control(), rank(*c)));
    let ordinary = characters.iter().take_while(|c| c.is_ascii_alphanumeric()).count();
    Kind::Class { ordinary: if ordinary == 0 { characters.len() } else { ordinary }, characters }
}

pub struct Writer<'a> {
    pub text: String,
    rng: &'a mut Rng,
    ink: Ink,
    groups: Vec<(u32, std::ops::Range<usize>)>,
}

impl<'a> Writer<'a> {
    pub fn new(rng: &'a mut Rng, ink: Ink) -> Self {
        Self { text: String::new(), rng, ink, groups: Vec::new() }
    }

    fn pick(&mut self, min: usize, max: usize) -> usize {
        match self.ink {
            _ if min >= max => min,
            Ink::Plain => min,
            Ink::Last => max,
            Ink::Ordinary | Ink::Odd => self.rng.random_range(min..=max),
        }
    }

    /// Writes as near to `wanted` characters as it can, and says how many they were.
    pub fn write(&mut self, piece: &Piece, wanted: usize) -> usize {
        let wanted = piece.length.nearest(wanted);
        match &piece.kind {
            Kind::Literal(text) => self.text.push_str(text),
            Kind::Class { characters, ordinary } => {
                let among = if matches!(self.ink, Ink::Odd | Ink::Last) { characters.len() } else { *ordinary };
                let index = self.pick(0, among.saturating_sub(1));
                self.text.extend(characters.get(index));
            }
            Kind::Sequence(parts, rests) => {
                let write = |written: usize, (part, rest): (&Piece, &Span)| {
                    written + self.share(part, wanted.saturating_sub(written), *rest)
                };
                return parts.iter().zip(rests).fold(0, write);
            }
            Kind::Choice(branches) => {
                let miss = |branch: &Piece| branch.length.nearest(wanted).abs_diff(wanted);
                let least = branches.iter().map(miss).min();
                let best: Vec<_> = branches.iter().filter(|branch| Some(miss(branch)) == least).collect();
                let index = self.pick(0, best.len().saturating_sub(1));
                return best.get(index).map_or(0, |branch| self.write(branch, wanted));
            }
            Kind::Repeat(body, times) => return self.repeat(body, *times, wanted),
            Kind::Group(body, number) => {
                let (start, written) = (self.text.len(), self.write(body, wanted));
                self.groups.push((*number, start..self.text.len()));
                return written;
            }
            Kind::Repetition(number) => {
                let group = self.groups.iter().rfind(|(group, _)| group == number);
                if let Some((_, range)) = group.filter(|_| self.text.len() < super::MAX_LENGTH) {
                    self.text.extend_from_within(range.clone());
                }
            }
        }
        wanted
    }

    /// Writes a part, leaving to the rest what it can take of `wanted`.
    fn share(&mut self, part: &Piece, wanted: usize, rest: Span) -> usize {
        let (min, max) = (wanted.saturating_sub(rest.max), wanted.saturating_sub(rest.min));
        let length = self.pick(part.length.nearest(min), part.length.nearest(max));
        self.write(part, length)
    }

    fn repeat(&mut self, body: &Piece, times: Span, wanted: usize) -> usize {
        let fewest = wanted.div_ceil(body.length.max.max(1));
        let most = wanted / body.length.min.max(1);
        let mut count = self.pick(times.nearest(fewest), times.nearest(most));
        if body.length.min == 0 {
            count = if wanted == 0 { 0 } else { count.min(wanted + MAX_EMPTY_ROUNDS) };
        }
        (0..count).rev().fold(0, |written, left| {
            let rest = Span { min: body.length.min.saturating_mul(left), max: body.length.max.saturating_mul(left) };
            written + self.share(body, wanted.saturating_sub(written), rest)
        })
    }
}

pub fn random_ink(rng: &mut Rng) -> Ink {
    *[Ink::Ordinary, Ink::Ordinary, Ink::Odd].choose(rng).unwrap_or(&Ink::Ordinary)
}
