//! The manual is true: its files load, its commands parse, its links lead somewhere, and its rule reference is current.

use std::path::PathBuf;

use crate::support::{Ran, Scratch, repository};

fn pages() -> Vec<(PathBuf, String)> {
    let docs = walkdir::WalkDir::new(repository("docs")).into_iter().map(|entry| entry.unwrap().into_path());
    let pages = docs.chain([repository("README.md")]).filter(|path| path.extension().is_some_and(|end| end == "md"));
    pages.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

fn blocks(page: &str, language: &str) -> Vec<String> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| Some(block.strip_prefix(language)?.strip_prefix('\n')?.to_owned())).collect()
}

#[test]
fn every_rule_and_target_file_loads() {
    let (scratch, mut loaded) = (Scratch::new(), 0);
    let variable = regex::Regex::new(r"env: ([A-Z_]+)").unwrap();
    for (path, page) in pages() {
        for block in blocks(&page, "yaml").into_iter().filter(|block| block.contains("format: 1")) {
            scratch.write("example.yaml", &block);
            let has = |key: &str| block.lines().any(|line| line.starts_with(key));
            // A target file is read before the rules are chosen, and nothing is sent after that fails.
            let (words, said) = match (has("id:"), has("url:") || has("command:")) {
                (true, _) => (["rules", "--spec", "example.yaml", "*"], "must"),
                (_, true) => (["check", "--target", "example.yaml", "--profile=none"], "error: "),
                _ => continue,
            };
            let variables = variable.captures_iter(&block).map(|found| (found[1].to_owned(), "a secret"));
            let ran = Ran::of(scratch.command(&words).envs(variables)).says(said);
            assert!(!ran.stderr.contains("example.yaml"), "{}: {}", path.display(), ran.stderr);
            loaded += 1;
        }
    }
    assert!(loaded > 5);
}

#[test]
fn every_command_parses() {
    for (path, page) in pages() {
        for line in
            blocks(&page, "sh").join("\n").replace("\\\n", " ").lines().filter(|line| line.starts_with("gatevet "))
        {
            let words = shlex::split(line).unwrap().into_iter();
            let words =
                words.take_while(|word| !["&", "&&", "|", "||", ";"].contains(&&**word) && !word.starts_with('>'));
            let is_variable = |line: &str| line.contains('$');
            if let Err(error) = gatevet::cli::definition().try_get_matches_from(words) {
                assert!(is_variable(line) || !error.use_stderr(), "{}: {line}\n{error}", path.display());
            }
        }
    }
}

#[test]
fn every_link_leads_somewhere() {
    let link = regex::Regex::new(r"\]\(([^):#]+)[)#]").unwrap();
    for (path, page) in pages() {
        for found in link.captures_iter(&page) {
            assert!(path.with_file_name(&found[1]).exists(), "{}: {}", path.display(), &found[1]);
        }
    }
}

#[test]
fn the_rule_reference_is_current() {
    let printed = Scratch::new().run(&["rules", "--markdown"]).exits(0).stdout;
    assert!(
        printed == std::fs::read_to_string(repository("docs/rules.md")).unwrap(),
        "run `gatevet rules --markdown > docs/rules.md`"
    );
}

#[test]
fn the_rule_languages_examples_pass_on_the_bundled_gateway() {
    let scratch = Scratch::new();
    let _gateway = scratch.mock(&["scada"]);
    let page = std::fs::read_to_string(repository("docs/rule-language.md")).unwrap();
    scratch.write("mine.yaml", blocks(&page, "yaml").join("---\n"));
    scratch
        .run(&["check", "--spec", "mine.yaml", "--rule", "mine.*", "--fail-on", "untested"])
        .exits(0)
        .says("2 rules: 2 passed");
}
