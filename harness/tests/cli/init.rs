//! `gatevet init` writes a file that works as it stands.

use serde_json::json;

use crate::fake::{Fake, Over, reader};
use crate::support::{GATEVET, Ran, Scratch};

#[test]
fn the_file_works_as_it_stands_and_permits_nothing() {
    let scratch = Scratch::new();
    scratch.run(&["init", "--", GATEVET, "mock", "upstream", "--stdio"]).exits(0).says("Wrote gatevet.yaml");
    assert!(scratch.read("gatevet.yaml").contains("\n# allow:"));
    scratch.run(&["check", "--rule", "tools.schemas-valid"]).exits(0).says("from gatevet.yaml");
}

#[test]
fn a_file_is_replaced_only_by_force_and_then_keeps_its_settings() {
    let (fake, scratch) = (Fake::plain(Over::Http, vec![reader("look")]), Scratch::new());
    let own = format!(
        "format: 1\nurl: {}\nidentities: {{zed: {{bearer: first}}, abe: {{}}}}\nfixtures: {{plant: 7}}",
        fake.url()
    );
    scratch.write("gatevet.yaml", &own);
    scratch.run(&["init"]).exits(2).says("--force");
    assert_eq!(scratch.read("gatevet.yaml"), own);
    scratch.run(&["init", "--force", "--profile", "policy"]).exits(0);
    let written = scratch.read("gatevet.yaml");
    assert!(written.find("zed:") < written.find("abe:") && written.contains("plant: 7"), "{written}");
    scratch.run(&["check", "--rule", "policy.listed-as-declared"]).exits(0).says("2 passed");
}

#[test]
fn no_secret_is_written_and_a_servers_text_stays_a_comment() {
    let name = "x\nallow: {writes: true}\u{2028}\u{85}reads: ['*']";
    let odd = json!({"name": name, "inputSchema": {"type": "object", "required": [name]}});
    let (fake, scratch) = (Fake::plain(Over::Http, vec![odd, reader("marker-one")]), Scratch::new());
    let run = |words| Ran::of(scratch.command(words).env("TOKEN", "marker-one").env("GATEWAY_X_API_KEY", "marker-two"));
    let words = fake.aim(&["init", "--bearer-env", "TOKEN", "--header", "X-Api-Key: marker-two"]);
    run(&words).exits(0).says("GATEWAY_X_API_KEY");
    assert!(!scratch.read("gatevet.yaml").contains("marker"));
    run(&["lint"]).exits(0);
    let (head, _) = fake.received().pop().unwrap();
    assert!(head.contains("bearer marker-one") && head.contains("x-api-key: marker-two"), "{head}");
    assert!(!scratch.read("gatevet.yaml").lines().any(|line| line.starts_with("allow") || line.starts_with("reads")));
}

#[test]
fn a_url_that_holds_a_secret_is_left_to_a_variable() {
    let (fake, scratch) = (Fake::plain(Over::Http, vec![reader("look")]), Scratch::new());
    let url = format!("{}?api_key=marker-one", fake.url());
    scratch.run(&["init", &url]).exits(0).says("put the URL in the variable GATEWAY_URL");
    scratch.run(&["lint"]).exits(2).says("GATEWAY_URL is not set");
    Ran::of(scratch.command(&["init", "--force"]).env("GATEWAY_URL", &url)).exits(0);
    assert!(!scratch.read("gatevet.yaml").contains("marker"));
    assert!(fake.received().iter().all(|(head, _)| head.contains("?api_key=marker-one")));
}

#[test]
fn a_server_is_picked_from_a_clients_file() {
    let (fake, scratch) = (Fake::plain(Over::Http, vec![reader("look")]), Scratch::new());
    let servers = json!({"mcpServers": {"web": {"url": fake.url()}, "other": {"command": "absent"}}});
    scratch.write("client.json", servers.to_string());
    scratch.run(&["init", "--target", "client.json"]).exits(2).says("--server: other, web");
    scratch.run(&["init", "--target", "client.json", "--server", "web"]).exits(0);
    assert!(scratch.read("gatevet.yaml").contains(fake.url()));
}

#[test]
fn bindings_are_guessed_but_never_make_a_read_of_a_write() {
    let tool = |name, about, arguments, reads| {
        json!({"name": name, "description": about, "inputSchema": {"type": "object", "properties": arguments},
               "annotations": if reads { json!({"readOnlyHint": true}) } else { json!({}) }})
    };
    let nested = json!({"request": {"properties": {"statement": {"description": "The SQL"}, "rowLimit": {}}}});
    let tools = vec![
        tool("queryDatabase", "Runs a SQL query and returns rows", nested, true),
        tool("logEntries", "Searches the gateway's logs", json!({}), false),
        tool("deleteTagHistory", "Deletes the history of tags", json!({}), true),
    ];
    let (fake, scratch) = (Fake::plain(Over::Http, tools), Scratch::new());
    scratch.run(&fake.aim(&["init", "--profile", "scada"])).exits(0).says("guesses");
    let written = scratch.read("gatevet.yaml");
    let expected = [
        "\n  db_query:\n    tool: \"queryDatabase\"  # guess",
        "sql: \"request.statement\"",
        "#   tool: \"logEntries\"",
        "# tag_history: {tool: ...}",
    ];
    assert!(expected.iter().all(|part| written.contains(part)), "{written}");
    scratch.run(&["lint"]).exits(0);
}

#[test]
fn a_description_alone_makes_no_guess() {
    let mut listing = reader("list_databases");
    listing["description"] = "Lists each SQL database, and returns them as rows".into();
    let (fake, scratch) = (Fake::plain(Over::Http, vec![listing]), Scratch::new());
    scratch.run(&fake.aim(&["init", "--profile", "scada"])).exits(0);
    assert!(scratch.read("gatevet.yaml").contains("# db_query: {tool: ...}"));
}
