//! Names and prose as words.

use std::collections::BTreeSet;

use heck::ToSnakeCase;

/// Words that tell a reader nothing about a particular tool or parameter.
const FILLER: &str = "a an the this that these of to for from in on at by with and or is are be it its your given \
    specified specific provided tool function method parameter param argument value used";

/// Verbs that stand in for each other, so that "Retrieves a user" adds nothing to `get_user`.
const SYNONYMS: [&str; 4] =
    ["get retrieve fetch return read obtain", "delete remove", "update patch modify", "run execute perform do"];

/// Whether a list of words, split by spaces, has this one.
pub(super) fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// Lower-case words. In scripts that are written without spaces, each character counts as one.
pub(super) fn split(text: &str) -> Vec<String> {
    let unspaced = |c: char| matches!(c, '\u{0e00}'..='\u{0eff}' | '\u{3040}'..='\u{9fff}');
    let snake = text.to_snake_case();
    snake.split('_').flat_map(|word| word.split_inclusive(unspaced)).map(str::to_owned).collect()
}

/// The stems of the words that carry meaning.
pub(super) fn meaning(text: &str) -> BTreeSet<String> {
    split(text).iter().filter(|word| !is_in(FILLER, word)).map(|word| stem(word).to_owned()).collect()
}

fn stem(word: &str) -> &str {
    let stem = without_ending(word);
    let group = SYNONYMS.iter().find(|group| group.split(' ').any(|verb| without_ending(verb) == stem));
    group.copied().unwrap_or(stem)
}

fn without_ending(word: &str) -> &str {
    let mut stems = ["ies", "ing", "es", "ed", "s", "e", "y"].into_iter().filter_map(|end| word.strip_suffix(end));
    stems.find(|stem| stem.len() >= 3).unwrap_or(word)
}

/// `` `a`, `b` and `c` ``, cut short when there are many.
pub(super) fn listed(names: &[&str]) -> String {
    const SHOWN: usize = 8;
    let mut shown: Vec<String> = names.iter().take(SHOWN).map(|name| format!("`{}`", excerpt(name))).collect();
    let last = if names.len() > SHOWN { Some(format!("{} more", names.len() - SHOWN)) } else { shown.pop() };
    let last = last.unwrap_or_default();
    if shown.is_empty() { last } else { format!("{} and {last}", shown.join(", ")) }
}

/// The start of a text, on one line.
pub(super) fn excerpt(text: &str) -> String {
    const LENGTH: usize = 100;
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(LENGTH) {
        Some((end, _)) => format!("{}...", &line[..end]),
        None => line,
    }
}
