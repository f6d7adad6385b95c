//! The part of XWiki syntax that the tools understand: headings, bold text and links.

use crate::wiki::pages::Reference;

/// The level and text of a line such as `== Spares ==`.
pub(super) fn heading(line: &str) -> Option<(usize, &str)> {
    let level = line.len() - line.trim_start_matches('=').len();
    Some((level, line.trim_matches(['=', ' ']))).filter(|(level, text)| (1..=6).contains(level) && !text.is_empty())
}

/// The pages that `[[label>>Space.Page]]` and `[[Space.Page]]` lead to.
pub(super) fn links<'a>(content: &'a str, wiki: &'a str) -> impl Iterator<Item = Reference> {
    let targets = content.split("[[").skip(1).filter_map(|rest| rest.split_once("]]")?.0.rsplit(">>").next());
    targets.filter(|target| !target.contains("://")).filter_map(|target| Reference::parse(target, wiki))
}

pub(super) fn plain(line: &str) -> String {
    let line = heading(line).map_or(line, |(_, text)| text).replace("**", "");
    let mut parts = line.split("[[");
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part.split_once("]]") {
            Some((link, rest)) => text.extend([link.split_once(">>").map_or(link, |(label, _)| label), rest]),
            None => text.extend(["[[", part]),
        }
    }
    text
}

pub(super) fn html(line: &str, with_attributes: bool) -> String {
    let text = escape(&plain(line));
    match heading(line) {
        Some((level, _)) if with_attributes => {
            let id: String = text.chars().filter(char::is_ascii_alphanumeric).collect();
            format!("<h{level} id=\"H{id}\">{text}</h{level}>")
        }
        Some((level, _)) => format!("<h{level}>{text}</h{level}>"),
        None => format!("<p>{text}</p>"),
    }
}

pub(super) fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// The words of a text, in lower case.
pub(super) fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}
