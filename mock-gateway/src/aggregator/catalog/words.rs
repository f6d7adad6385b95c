//! Splits text into words, and finds the known words that a typed one may mean.

use std::collections::HashMap;

use heck::ToSnakeCase;

/// Longer words are hashes and the like, which nobody mistypes or completes.
const LONGEST_WORD: usize = 32;
/// In a shorter word, one changed letter makes another word.
const SHORTEST_TYPO: usize = 4;
const SHORTEST_PREFIX: usize = 2;
const MOST_COMPLETIONS: usize = 32;

/// What a completed or corrected word counts for, beside an exact one.
const COMPLETED: f32 = 0.6;
const CORRECTED: f32 = 0.5;

/// Lower-case words, split at punctuation and at the humps of camel case.
pub(super) fn words(text: &str) -> Vec<String> {
    text.to_snake_case().split('_').filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// Every word of the catalog, numbered in sorted order.
#[derive(Default)]
pub(super) struct Vocabulary {
    words: Vec<String>,
    /// The words by each of their [`shortenings`]. Two words one typo apart have one of those in common.
    near: HashMap<String, Vec<usize>>,
}

impl Vocabulary {
    pub(super) fn new(sorted_words: Vec<String>) -> Self {
        let mut near = HashMap::<_, Vec<_>>::new();
        for (number, word) in sorted_words.iter().enumerate() {
            shortenings(word).for_each(|shorter| near.entry(shorter).or_default().push(number));
        }
        Self { words: sorted_words, near }
    }

    /// The number and weight of each word that this one is, starts, or is one typo from.
    pub(super) fn meanings(&self, typed: &str) -> Vec<(usize, f32)> {
        let first = self.words.partition_point(|word| word.as_str() < typed);
        let may_complete = typed.chars().count() >= SHORTEST_PREFIX;
        let started = (first..self.words.len()).take(MOST_COMPLETIONS).map_while(|number| match &self.words[number] {
            word if word == typed => Some((number, 1.0)),
            word => (may_complete && word.starts_with(typed)).then_some((number, COMPLETED)),
        });
        let near = shortenings(typed).filter_map(|shorter| self.near.get(&shorter)).flatten();
        let corrected = near.filter(|number| strsim::osa_distance(&self.words[**number], typed) == 1);
        started.chain(corrected.map(|number| (*number, CORRECTED))).collect()
    }
}

/// The word, and the word less each one of its letters, where that is long enough to stand for a typo.
fn shortenings(word: &str) -> impl Iterator<Item = String> {
    let length = word.chars().count();
    let without = |(at, letter): (usize, char)| [&word[..at], &word[at + letter.len_utf8()..]].concat();
    let shorter = word.char_indices().filter(move |_| length >= SHORTEST_TYPO).map(without);
    [word.to_owned()].into_iter().chain(shorter).take_while(move |_| length <= LONGEST_WORD)
}
