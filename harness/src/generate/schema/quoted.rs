//! The examples that a description gives in prose, as in "A time zone, such as 'Europe/Oslo'".

use serde_json::Value;

const MOST_EXAMPLES: usize = 3;
const LONGEST_EXAMPLE: usize = 64;
const CUES: [&str; 3] = ["e.g.", "example", "such as"];
const QUOTES: [char; 3] = ['\'', '"', '`'];
/// An example of one of these would reach or run something real.
const HAZARDS: &str = "address code command domain email endpoint host ip script server shell sql uri url";

/// The quoted words after a cue, if they can do no harm: no space, no absolute path, and no dot but in a file's name.
pub fn examples(description: &str) -> Vec<Value> {
    let lower = description.to_ascii_lowercase();
    let Some(cue) = CUES.iter().filter_map(|cue| lower.find(cue)).min() else { return Vec::new() };
    let mentions = |stem: &str| lower.split(|c: char| !c.is_alphabetic()).any(|word| word.starts_with(stem));
    if HAZARDS.split(' ').any(mentions) {
        return Vec::new();
    }
    let marks = if mentions("file") { "_-+:/." } else { "_-+:/" };
    let is_harmless = |word: &&str| {
        word.starts_with(char::is_alphanumeric)
            && word.chars().all(|c| c.is_alphanumeric() || marks.contains(c))
            && word.len() <= LONGEST_EXAMPLE
            && !word.contains(":/")
            && !word.contains("..")
    };
    let words = description[cue..].split_whitespace().map(|word| word.trim_matches(['(', ')', ',', '.', ';']));
    let quoted = words.filter_map(|word| word.strip_prefix(QUOTES)?.strip_suffix(QUOTES));
    quoted.filter(is_harmless).take(MOST_EXAMPLES).map(Value::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_harmless_examples_are_taken() {
        assert_eq!(examples("A zone (e.g., 'Europe/Oslo', \"UTC\"). Not 'x y'."), ["Europe/Oslo", "UTC"]);
        assert_eq!(examples("The file, such as `plans/q1.xlsx`."), ["plans/q1.xlsx"]);
        for description in [
            "As `list_rooms` gave it",
            "A site, e.g. 'example.com' or '10.0.0.1'",
            "A file, e.g. '/etc/hosts', 'C:/Windows', '../up', 'a/../b' or 'file://a'",
            "The hostname, e.g. 'localhost'",
            "A shell command, for example 'reboot'",
        ] {
            assert_eq!(examples(description), [] as [Value; 0], "{description}");
        }
    }
}
