//! The ways to make one place in a value simpler.

use rand::SeedableRng;
use serde_json::{Number, Value, json};

use super::draw::{Draw, Style};
use super::scalar::{Line, Numbers, Scalar, Texts};
use super::schema::{Body, Space};
use super::sites::Spot;
use super::{Rng, json};

/// In anything longer, items and characters are not tried one by one.
const MAX_SINGLES: usize = 48;

pub type Scale = Box<dyn Fn(u64) -> Option<Value> + Send + Sync>;

pub enum Move {
    Replace(Value),
    /// Every copy of the value changes, for a fault that needs two places to be equal.
    Everywhere(Value),
    /// Values from the simplest at 0 to the present one at the given position.
    Scale(u64, Scale),
}

/// The boldest first.
pub fn moves(space: &Space, spot: &Spot) -> Vec<Move> {
    let rng = &mut Rng::seed_from_u64(0);
    let mut least = |form| Draw::new(space, rng, Style::Least).at_depth(1).of(form);
    let mut simplest: Vec<_> =
        space.meant(spot.term).iter().take(MAX_SINGLES).chain(spot.form).filter_map(&mut least).collect();
    let scalar = match spot.form.map(|form| &form.body) {
        Some(Body::Scalar { scalar, typical, .. }) => {
            simplest.push(typical.clone());
            Some(scalar)
        }
        Some(Body::Listed(values)) => {
            simplest.extend(values.iter().take(MAX_SINGLES).cloned());
            None
        }
        _ => None,
    };
    let mut moves: Vec<_> = simplest.iter().cloned().map(Move::Replace).collect();
    match (spot.value, scalar) {
        (Value::Bool(_), _) => moves.push(Move::Replace(false.into())),
        (Value::Number(value), Some(Scalar::Number(line))) if line.allows(value) => {
            moves.extend(number(value.clone(), line.clone()))
        }
        (Value::Number(value), _) => moves.extend(number(value.clone(), Line::new(Numbers::default(), true, true))),
        (Value::String(value), Some(Scalar::Text(texts))) => moves.extend(text(value, texts)),
        (Value::String(value), _) => moves.extend(text(value, &Texts::default())),
        (Value::Array(_) | Value::Object(_), _) => moves.extend(container(spot.value)),
        (Value::Null, _) => {}
    }
    if !json::is_container(spot.value) {
        moves.extend(simplest.into_iter().chain([json!("a"), json!(1)]).map(Move::Everywhere));
    }
    moves
}

fn number(number: Number, line: Line) -> Vec<Move> {
    let float = number.as_f64().unwrap_or_default();
    let rounded = [1.0, 10.0, 100.0, 1e4].map(|scale| json!((float * scale).round() / scale));
    let plainer = [json!(0), json!(float.abs() as u64), json!(float as i64), json!(0.5), json!(float.abs())];
    let mut moves: Vec<_> = plainer.into_iter().chain(rounded).map(Move::Replace).collect();
    moves.push(Move::Scale(line.steps_to(&number), Box::new(move |steps| line.nth(steps, &number))));
    if float.abs() > 1e19 {
        let power = move |exponent: u64| Some(json!(format!("1e{exponent}").parse::<f64>().ok()?.copysign(float)));
        moves.push(Move::Scale(float.abs().log10().ceil() as u64, Box::new(power)));
    }
    moves
}

/// A path, an address or a statement. A piece of one could name or do more than the whole, so none is ever cut.
fn is_delicate(text: &str) -> bool {
    let is_word = |word: &str| word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_alphabetic());
    let is_statement =
        text.split(' ').next().is_some_and(is_word) && text.split(' ').filter(|word| is_word(word)).count() > 2;
    is_statement || text.contains(['/', '.', '*', '~']) || text.contains(":\\")
}

fn text(value: &str, texts: &Texts) -> Vec<Move> {
    let characters: Vec<char> = value.chars().collect();
    let (count, guide) = (characters.len(), texts.guide());
    let mut wholes: Vec<String> = guide.iter().flat_map(|format| format.edges).map(ToString::to_string).collect();
    let mut moves = Vec::new();
    if guide.is_none() {
        let odd = characters.iter().filter(|c| !c.is_ascii_alphanumeric()).take(MAX_SINGLES);
        wholes.extend(
            [String::new(), "a".into()].into_iter().chain(odd.map(char::to_string)).filter(|text| !is_delicate(text)),
        );
    }
    moves.extend(wholes.into_iter().map(|text| Move::Replace(text.into())));
    // What is left of an address has to be a harmless one still.
    let safe = move |text: String| {
        let text = Value::from(text);
        guide.is_none_or(|format| format.source.matches(&text)).then_some(text)
    };
    let is_cuttable = guide.is_some() || !is_delicate(value) || !texts.patterns.is_empty() && !value.contains('.');
    if is_cuttable {
        let (head, tail) = (characters.clone(), characters.clone());
        moves.push(Move::Scale(count as u64, Box::new(move |kept| safe(head[..kept as usize].iter().collect()))));
        moves.push(Move::Scale(
            count as u64,
            Box::new(move |kept| safe(tail[count - kept as usize..].iter().collect())),
        ));
    }
    let plain = texts.clone();
    moves.push(Move::Scale(count as u64 + 1, Box::new(move |length| plain.exactly(length as usize))));
    if is_cuttable {
        let spliced = |start: usize, end: usize, with: &str| {
            let (before, after) = (characters[..start].iter(), characters[end.min(count)..].iter());
            safe(before.copied().chain(with.chars()).chain(after.copied()).collect()).map(Move::Replace)
        };
        for width in widths(count) {
            moves.extend((0..count).step_by(width).filter_map(|start| spliced(start, start + width, "")));
        }
        for width in widths(count) {
            for filler in ["a", "0", "A"].into_iter().take(if width == 1 { 3 } else { 1 }) {
                let filled = |start: usize| spliced(start, start + width, &filler.repeat(width.min(count - start)));
                moves.extend((0..count).step_by(width).filter_map(filled));
            }
        }
    }
    moves
}

/// The widths of the runs that are taken out of something this long: halves, quarters, and so on.
fn widths(count: usize) -> impl Iterator<Item = usize> {
    let halves = std::iter::successors(Some(count.div_ceil(2)), |width| (*width > 1).then(|| width.div_ceil(2)));
    halves.filter(move |width| *width > 0 && count / width <= MAX_SINGLES)
}

fn container(value: &Value) -> Vec<Move> {
    let entries = json::entries(value);
    let (count, whole) = (entries.len(), value.clone());
    let keep = move |is_kept: &dyn Fn(usize) -> bool| match &whole {
        Value::Object(members) => {
            members.clone().into_iter().enumerate().filter(|(at, _)| is_kept(*at)).map(|(_, kept)| kept).collect()
        }
        _ => whole
            .as_array()
            .into_iter()
            .flatten()
            .enumerate()
            .filter(|(at, _)| is_kept(*at))
            .map(|(_, kept)| kept.clone())
            .collect::<Value>(),
    };
    // A value from further in can take the place of one that holds it.
    let inner = entries.iter().take(MAX_SINGLES).flat_map(|(_, child)| {
        let grandchildren = json::entries(child).into_iter().take(4).map(|(_, grandchild)| grandchild);
        grandchildren.chain([*child])
    });
    let mut moves: Vec<_> =
        inner.filter(|inner| json::type_name(inner) == json::type_name(value)).cloned().map(Move::Replace).collect();
    let mut runs = Vec::new();
    for width in widths(count) {
        runs.extend(
            (0..count).step_by(width).map(|start| Move::Replace(keep(&|at| !(start..start + width).contains(&at)))),
        );
    }
    moves.push(Move::Scale(count as u64, Box::new(move |kept| Some(keep(&|at| at < kept as usize)))));
    if let Value::Array(items) = value {
        moves.extend(items.first().map(|first| Move::Replace(vec![first.clone(); count].into())));
    }
    moves.extend(runs);
    for (key, member) in entries.iter().filter(|_| value.is_object() && value.get("a").is_none()).take(MAX_SINGLES) {
        let renamed = json::with_member(&json::with_member(value, key, None), "a", Some((*member).clone()));
        moves.push(Move::Replace(renamed));
    }
    moves
}
