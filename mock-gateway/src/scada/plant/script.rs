//! A syntax check for Python scripts. It sees strings, brackets and the colons of blocks; it is no full parser.

const BLOCKS: [&str; 11] = ["class", "def", "elif", "else", "except", "finally", "for", "if", "try", "while", "with"];

pub(super) fn check(script: &str) -> Result<(), String> {
    let at = |rest: &str, problem: &str| {
        format!("line {}: {problem}", script[..script.len() - rest.len()].matches('\n').count() + 1)
    };
    let mut open = Vec::new();
    let (mut rest, mut statement, mut has_colon) = (script, script, false);
    loop {
        let mut chars = rest.chars();
        let next = chars.next();
        let mut after = chars.as_str();
        match next {
            Some('#') => after = after.find('\n').map_or("", |end| &after[end..]),
            Some('\\') => after = after.trim_start_matches('\r').strip_prefix('\n').unwrap_or(after),
            Some('\'' | '"') => after = skip_string(rest).ok_or_else(|| at(rest, "a string is not closed"))?,
            Some('(') => open.push((')', rest)),
            Some('[') => open.push((']', rest)),
            Some('{') => open.push(('}', rest)),
            Some(closer @ (')' | ']' | '}')) if open.pop().is_none_or(|(wanted, _)| wanted != closer) => {
                return Err(at(rest, &format!("unmatched {closer}")));
            }
            Some(':') if open.is_empty() => has_colon = true,
            Some('\n') | None if open.is_empty() => {
                let word =
                    statement.trim_start_matches([' ', '\t']).split(|c: char| !c.is_alphanumeric() && c != '_').next();
                if !has_colon && word.is_some_and(|word| BLOCKS.contains(&word)) {
                    return Err(at(statement, "a colon is missing"));
                }
                (statement, has_colon) = (after, false);
            }
            _ => {}
        }
        if next.is_none() {
            return open.pop().map_or(Ok(()), |(closer, from)| Err(at(from, &format!("{closer} is missing"))));
        }
        rest = after;
    }
}

/// What follows the string literal that `text` starts with.
fn skip_string(text: &str) -> Option<&str> {
    let quote = ["'''", "\"\"\"", "'", "\""].into_iter().find(|quote| text.starts_with(quote))?;
    let mut chars = text[quote.len()..].chars();
    loop {
        if let Some(after) = chars.as_str().strip_prefix(quote) {
            return Some(after);
        }
        match chars.next()? {
            '\\' => drop(chars.next()),
            '\n' if quote.len() == 1 => return None,
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::check;

    #[test]
    fn sound_scripts_pass() {
        for script in [
            "",
            "def f(a,\n      b):  # it's (fine\n    return {'k': a[1:]}\r\n",
            "s = '''one\nif (two'''\nx = 1 \\\n  if s else 2\niffy = \"\\\"\"",
        ] {
            assert_eq!(check(script), Ok(()), "{script}");
        }
    }

    #[test]
    fn broken_scripts_are_refused_with_their_line() {
        assert_eq!(check("x = 1\ndef f()\n  pass"), Err("line 2: a colon is missing".into()));
        assert_eq!(check("x = 1\n\ny = (1,\n2"), Err("line 3: ) is missing".into()));
        assert_eq!(check("x = [1)"), Err("line 1: unmatched )".into()));
        assert_eq!(check("x = 'é\ny = 1'"), Err("line 1: a string is not closed".into()));
    }
}
