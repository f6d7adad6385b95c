//! What a server's message says about a name.

/// Words that offer what follows them as a correction.
const CUES: [&str; 9] = ["mean", "suggest", "perhaps", "maybe", "intend", "closest", "nearest", "similar", "instead"];

pub fn mentions(text: &str, word: &str) -> bool {
    lead_ins(text, word).next().is_some()
}

/// Whether the text singles out one name: it follows a cue, or stands more often than a mere list of `names` explains.
pub fn suggests(text: &str, name: &str, names: &[String]) -> bool {
    let count = |word: &str| lead_ins(text, word).count();
    let listed = names.iter().filter(|other| *other != name).map(|other| count(other)).min().unwrap_or(1);
    let is_cued = |before: &str| {
        let mut words = before.rsplit(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 1);
        words.next().is_some_and(|word| CUES.iter().any(|cue| word.to_lowercase().contains(cue)))
    };
    count(name) > listed || lead_ins(text, name).any(is_cued)
}

/// The text before each place where `word` stands whole.
fn lead_ins<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = &'a str> {
    let in_name = |c: char| c.is_alphanumeric() || c == '_';
    let ends = text.match_indices(word).filter(move |(at, _)| !text[at + word.len()..].starts_with(in_name));
    ends.map(|(at, _)| &text[..at]).filter(move |before| !before.ends_with(in_name) || ends_in_escape(before))
}

/// A message is often JSON, in which a line break or a quote is spelt with letters.
fn ends_in_escape(text: &str) -> bool {
    matches!(text.as_bytes(), [.., b'\\', b'n' | b'r' | b't'] | [.., b'\\', b'u', b'0', b'0', _, _])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_counts_only_where_it_stands_whole() {
        for text in ["path", "a `path`.", r"takes:\npath", r"\u0027path\u0027"] {
            assert!(mentions(text, "path"), "{text}");
        }
        for text in ["paths", "xpath", "file_path", "path_2"] {
            assert!(!mentions(text, "path"), "{text}");
        }
    }

    #[test]
    fn a_list_of_names_suggests_none_of_them() {
        let names = ["sql", "rows"].map(String::from);
        for text in ["Did you mean 'sql'? It also takes rows.", "sqll -> sql (sql, rows)", "Use sql."] {
            assert!(suggests(text, "sql", &names), "{text}");
        }
        for text in ["It takes sql, rows.", "sql, rows {sql, rows}", "Did you mean rows? It takes sql, rows."] {
            assert!(!suggests(text, "sql", &names), "{text}");
        }
    }
}
