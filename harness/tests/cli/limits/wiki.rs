//! What `gatevet mock wiki` takes.

use serde_json::json;

use super::{ends_at, is_within};
use crate::support::Scratch;
use crate::wiki::call;

#[test]
fn pages_edits_names_and_replies() {
    let scratch = Scratch::new();
    let mock = scratch.mock(&["wiki"]);
    let write =
        |page: &str, content: String| call(&mock, "write_document", json!({"reference": page, "content": content}));
    ends_at(1_000_000, |length| is_within(write(&format!("Sandbox.C{length}"), "x".repeat(length)), "1000000"));
    ends_at(768, |length| is_within(write(&format!("{:x<length$}", "Sandbox."), "x".into()), "reference"));

    write("Sandbox.Edited", "a".into()).unwrap();
    let edit = |edits| call(&mock, "edit_document", json!({"reference": "Sandbox.Edited", "edits": edits}));
    let replace = |new: String| json!({"old_string": "a", "new_string": new});
    ends_at(100, |edits| is_within(edit(vec![replace("ab".into()); edits]), "1 to 100"));
    ends_at(100_000, |length| is_within(edit(vec![replace("x".repeat(length))]), "100000"));

    ends_at(255, |length| {
        let page = format!("Sandbox.F{length}");
        write(&page, "x".into()).unwrap();
        let file = json!({"reference": page, "filename": "n".repeat(length), "content": "x", "base_version": "1.1"});
        is_within(call(&mock, "write_attachment", file), "255 bytes")
    });

    let read = |length: usize| {
        let page = format!("Sandbox.R{length:05}");
        write(&page, "x".repeat(length)).unwrap();
        call(&mock, "get_document", json!({"reference": page})).unwrap()
    };
    let frame = read(10_000).chars().count() - 10_000;
    ends_at(24_000, |length| !read(length - frame).contains("Output truncated"));
}
