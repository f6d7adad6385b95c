//! An ECMA-262 pattern, for testing text and for writing it.

use std::sync::OnceLock;

use jsonschema::Validator;
use rand::{RngExt, SeedableRng};
use regex_syntax::hir::Look;
use serde_json::{Value, json};

use super::MAX_LENGTH;
use super::piece::{BACK_REFERENCE, Ink, Piece, Writer};
use crate::generate::schema::Span;
use crate::generate::{Rng, validate};

pub struct Pattern {
    pub source: String,
    matcher: OnceLock<Option<Validator>>,
    plan: OnceLock<Option<Plan>>,
}

struct Plan {
    body: Piece,
    /// Positive lookaheads. Their text is written over the body's.
    demands: Vec<Piece>,
    open_start: bool,
    open_end: bool,
}

impl Pattern {
    pub fn new(source: &str) -> Self {
        Self { source: source.into(), matcher: OnceLock::new(), plan: OnceLock::new() }
    }

    pub fn matches(&self, text: &Value) -> bool {
        let build =
            || jsonschema::options().with_pattern_options(validate::patterns()).build(&json!({"pattern": self.source}));
        self.matcher.get_or_init(|| build().ok()).as_ref().is_some_and(|matcher| matcher.is_valid(text))
    }

    fn plan(&self) -> Option<&Plan> {
        let parse = |source: &str| regex_syntax::parse(&jsonschema_regex::to_rust_regex(source).ok()?).ok();
        let build = || {
            let (regular, lookaheads) = regular_part(&self.source);
            let hir = parse(&regular)?;
            let demands = lookaheads.iter().filter_map(|source| parse(&regular_part(source).0));
            Some(Plan {
                body: Piece::new(&hir),
                demands: demands.map(|hir| Piece::new(&hir)).filter(|piece| piece.length.min <= MAX_LENGTH).collect(),
                open_start: !hir.properties().look_set_prefix_any().contains(Look::Start),
                open_end: !hir.properties().look_set_suffix_any().contains(Look::End),
            })
        };
        self.plan.get_or_init(|| build().filter(|plan| plan.body.length.min <= MAX_LENGTH)).as_ref()
    }

    /// The lengths that matching text can have.
    pub fn length(&self) -> Span {
        self.plan().map_or(Span::default(), |plan| Span {
            max: if plan.open_start || plan.open_end { usize::MAX } else { plan.body.length.max },
            ..plan.body.length
        })
    }

    pub fn example(&self) -> Option<String> {
        self.write(0, Ink::Plain, &mut Rng::seed_from_u64(0))
    }

    pub fn random(&self, rng: &mut Rng) -> Option<String> {
        self.write(self.length().min + rng.random_range(0..8), Ink::Ordinary, rng)
    }

    /// Text of about this length. It matches unless an assertion in the pattern says otherwise.
    pub(super) fn write(&self, length: usize, ink: Ink, rng: &mut Rng) -> Option<String> {
        let plan = self.plan()?;
        let mut writer = Writer::new(rng, ink);
        let missing = length.saturating_sub(writer.write(&plan.body, length));
        let mut text = writer.text;
        if missing > 0 && (plan.open_start || plan.open_end) {
            let filler = if ink == Ink::Plain { "a".repeat(missing) } else { super::word(missing, rng) };
            let goes_first = !plan.open_end || plan.open_start && ink != Ink::Plain && rng.random();
            text.insert_str(if goes_first { 0 } else { text.len() }, &filler);
        }
        if plan.demands.is_empty() || ink == Ink::Odd {
            return Some(text);
        }
        let mut writer = Writer::new(rng, ink);
        let written: usize = plan.demands.iter().map(|demand| writer.write(demand, 0)).sum();
        Some(writer.text.chars().chain(text.chars().skip(written)).collect())
    }
}

/// The pattern without its lookarounds and with its back references marked, and its positive lookaheads.
fn regular_part(source: &str) -> (String, Vec<String>) {
    let (mut regular, mut lookaheads, mut groups) = (String::new(), Vec::new(), Vec::new());
    // For each open group: where it starts in `regular`, and its text in the source.
    let mut open: Vec<(usize, &str)> = Vec::new();
    // A marker is a group too, so the groups after it get higher numbers.
    let (mut in_class, mut markers) = (false, 0);
    let mut rest = source;
    while let Some(c) = rest.chars().next() {
        let mut taken = c.len_utf8();
        let start = regular.len();
        match c {
            '\\' => match back_reference(&rest[1..], &groups).filter(|_| !in_class) {
                Some((number, length)) => {
                    regular += &format!("(?<{BACK_REFERENCE}{number}_{}>)", rest.len());
                    (rest, markers) = (&rest[1 + length..], markers + 1);
                    continue;
                }
                None => taken += rest[1..].chars().next().map_or(0, char::len_utf8),
            },
            '[' | ']' => in_class = c == '[',
            '(' if !in_class => {
                open.push((start, rest));
                let name = rest.strip_prefix("(?<").filter(|name| !name.starts_with(['=', '!']));
                if name.is_some() || !rest.starts_with("(?") {
                    groups.push((name.and_then(|name| name.split('>').next()), groups.len() + markers + 1));
                }
            }
            _ => {}
        }
        regular += &rest[..taken];
        rest = &rest[taken..];
        if c == ')'
            && !in_class
            && let Some((start, group)) = open.pop()
            && ["(?=", "(?!", "(?<=", "(?<!"].iter().any(|opener| group.starts_with(opener))
        {
            let lookaround = regular.split_off(start);
            lookaheads.extend(lookaround.strip_prefix("(?=").map(|inner| format!("(?:{inner}")));
            if let Some(inner) = lookaround.strip_prefix("(?<=").filter(|_| start == 0) {
                regular += &format!("(?:{inner}");
            }
        }
    }
    (regular, lookaheads)
}

/// The group that the text after a backslash refers to, and the length of the reference.
fn back_reference(escape: &str, groups: &[(Option<&str>, usize)]) -> Option<(usize, usize)> {
    if let Some((name, _)) = escape.strip_prefix("k<").and_then(|rest| rest.split_once('>')) {
        return Some((groups.iter().find(|group| group.0 == Some(name))?.1, name.len() + 3));
    }
    let digits = escape.bytes().take_while(u8::is_ascii_digit).count();
    let position = escape[..digits].parse::<usize>().ok()?.checked_sub(1)?;
    Some((groups.get(position)?.1, digits))
}
