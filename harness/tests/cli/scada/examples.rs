//! The commands of `examples/README.md`, on the real servers.

use serde_json::Value;

use crate::support::{Ran, Scratch, installed, repository, results};

/// Runs the documented command that has this word, in a copy of the examples, and gives its one failure of a rule.
fn failure(word: &str, rule: &str) -> (Scratch, Value) {
    let (scratch, examples) = (Scratch::new(), repository("examples"));
    for file in walkdir::WalkDir::new(&examples).into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
        let name = file.path().strip_prefix(&examples).unwrap();
        scratch.write(name.to_str().unwrap(), std::fs::read(file.path()).unwrap());
    }
    let readme = scratch.read("README.md");
    let line = readme.lines().find(|line| line.starts_with("gatevet check") && line.contains(word)).unwrap();
    let line = line.replace("$PWD", scratch.path("").to_str().unwrap());
    let words: Vec<_> = line.split(' ').skip(1).chain(["--seed", "1", "--report", "report.json"]).collect();
    let path = format!("{}:{}", installed("GATEVET_SERVERS", "bin").display(), std::env::var("PATH").unwrap());
    Ran::of(scratch.command(&words).env("PATH", path)).exits(1);
    let found = results(&scratch.json("report.json"), rule).into_iter().find(|it| it["status"] == "fail").cloned();
    (scratch, found.unwrap())
}

#[test]
#[ignore = "needs the real servers"]
fn the_filesystem_server_ignores_a_misspelt_dry_run() {
    let (scratch, found) = failure("edit_file", "strict.unknown-argument-refused");
    assert_eq!(found["arguments"]["dry_run"], true);
    assert!(scratch.read("filesystem/files/notes.txt").starts_with("Edited."));
}

#[test]
#[ignore = "needs the real servers"]
fn dbhub_turns_infinity_into_null() {
    let (_, found) = failure("dbhub", "strict.non-finite-as-strings");
    assert!(found["message"].as_str().unwrap().contains("Infinity"), "{found}");
}

#[test]
#[ignore = "needs the real servers"]
fn the_memory_server_loses_one_of_two_writes() {
    let (_, found) = failure("memory", "memory.no-lost-writes");
    assert!(found.to_string().contains("read_graph"), "{found}");
}

#[test]
#[ignore = "needs the real servers"]
fn the_filesystem_server_gives_an_empty_tail() {
    let (_, found) = failure("tail.yaml", "files.tail-gives-last-lines");
    assert!(found.to_string().contains(r#""drawn":{"lines":["a"]}"#), "{found}");
}
