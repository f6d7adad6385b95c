//! `gatevet lint`. The rubric's own tests are beside it.

use serde_json::{Value, json};

use crate::fake::{Fake, Over, reader};
use crate::support::{Scratch, installed};

#[test]
fn a_server_is_graded_with_no_call() {
    let (fake, scratch) = (Fake::plain(Over::Stdio, vec![reader("look\x1b[2J")]), Scratch::new());
    let ran = scratch.run(&fake.aim(&["lint"])).exits(0).says("[no-description]").says("deterministic heuristic");
    assert!(!ran.stdout.contains('\x1b') && !fake.received().iter().any(|(_, body)| body["method"] == "tools/call"));
    scratch.run(&fake.aim(&["lint", "--min-grade", "b"])).exits(1);
}

#[test]
fn each_form_of_a_tool_list_gets_the_same_grades() {
    let (scratch, tools) = (Scratch::new(), json!([reader("look")]));
    let forms = [
        tools.to_string(),
        format!("\u{feff}{:#}\r\n", json!({"tools": tools})),
        json!({"result": {"tools": tools}}).to_string(),
    ];
    let graded = forms.map(|form| {
        scratch.write("tools.json", form);
        scratch.run(&["lint", "--tools", "tools.json", "--json"]).exits(0).stdout
    });
    assert!(graded.iter().all(|each| *each == graded[0] && each.contains("look")));
    scratch.write("tools.json", "[\n{\"name\": }]");
    scratch.run(&["lint", "--tools", "tools.json"]).exits(2).says("tools.json:2");
}

#[test]
#[ignore = "needs the tool lists of real servers"]
fn every_real_tool_gets_a_grade() {
    let lists =
        std::fs::read_dir(installed("GATEVET_SHARED", "data/tool-lists")).unwrap().map(|entry| entry.unwrap().path());
    let graded = lists.filter(|path| path.extension().is_some_and(|end| end == "json")).map(|path| {
        let ran = Scratch::new().run(&["lint", "--json", "--tools", path.to_str().unwrap()]).exits(0);
        serde_json::from_str::<Value>(&ran.stdout).unwrap()["tools"].as_array().unwrap().len()
    });
    assert_eq!(graded.sum::<usize>(), 138);
}
