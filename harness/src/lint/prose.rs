//! Finds the bounds that English prose states: "max 50", "at least 1", "(1-10)".

use std::sync::LazyLock;

use regex::Regex;

use super::words::{self, is_in};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Side {
    Lower,
    Upper,
}

#[derive(Debug)]
pub(super) struct Stated<'a> {
    pub side: Side,
    pub value: f64,
    /// The words that state it.
    pub quote: &'a str,
    /// The words of its sentence that come before those.
    pub before: Vec<String>,
    /// The next two words, unless punctuation comes first.
    pub after: Vec<String>,
}

/// How far back a bound's sentence is read, in bytes.
const LOOK_BACK: usize = 200;

/// After one of these, a figure is advice or an example.
const HEDGES: &str = "eg example like such typical typically usually often recommended suggested ideally about";

static BOUND: LazyLock<Regex> = LazyLock::new(|| {
    let number = r"-?[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?";
    let upper = r"max(?:imum)?|at most|up to|no more than|not exceed|cannot exceed|capped at|limited to";
    let lower = r"min(?:imum)?|at least|no (?:less|fewer) than";
    let link = r"(?: (?:allowed|value|length|size|of|is))*[.:=]?";
    let pattern = format!(
        r"(?i)(?:(?:\b(?:{upper}){link}|<=|≤) ?`?(?<upper>{number})|(?:\b(?:{lower}){link}|>=|≥) ?`?(?<lower>{number})|(?:\bbetween (?<from>{number}) and |(?:^|[ (\[])(?<start>{number})(?: ?(?:-|–|\.\.) ?| to ))(?<end>{number}))(?<rest>[\w%/:-]?)"
    );
    Regex::new(&pattern).expect("the pattern is valid")
});

pub(super) fn bounds(text: &str) -> Vec<Stated<'_>> {
    let mut stated = Vec::new();
    for found in BOUND.captures_iter(text) {
        let number = |name| found.name(name).and_then(|digits| digits.as_str().replace(',', "").parse::<f64>().ok());
        let (Some(whole), Some(rest)) = (found.get(0), found.name("rest")) else { continue };
        let (lower, upper) =
            (number("lower").or(number("from")).or(number("start")), number("upper").or(number("end")));
        let before = sentence_before(text, whole.start());
        let is_backwards = lower.zip(upper).is_some_and(|(lower, upper)| lower >= upper);
        // "10k", "2024-01-31" and "1-5/s" hold figures that are not the bound.
        if !rest.is_empty() || is_backwards || before.iter().any(|word| is_in(HEDGES, word)) {
            continue;
        }
        let quote = whole.as_str().trim_start_matches([' ', '(', '[']);
        let phrase = text[whole.end()..].chars().take_while(|c| c.is_alphanumeric() || " _`".contains(*c)).take(60);
        let after: Vec<String> = words::split(&phrase.collect::<String>()).into_iter().take(2).collect();
        for (side, value) in [(Side::Lower, lower), (Side::Upper, upper)] {
            stated.extend(value.map(|value| Stated {
                side,
                value,
                quote,
                before: before.clone(),
                after: after.clone(),
            }));
        }
    }
    stated
}

fn sentence_before(text: &str, end: usize) -> Vec<String> {
    let start = (end.saturating_sub(LOOK_BACK)..end).find(|at| text.is_char_boundary(*at)).unwrap_or(end);
    let before = format!("{} ", text[start..end].replace("e.g.", "eg"));
    let sentence = before.rsplit(". ").next().and_then(|rest| rest.rsplit([';', '\n']).next());
    words::split(sentence.unwrap_or_default())
}
