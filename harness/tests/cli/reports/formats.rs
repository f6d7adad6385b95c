use super::outside;
use super::shop::{HOSTILE, Shop};
use crate::support::{GATEVET, Ran, Scratch, installed, repository};

const EXTENSIONS: [&str; 5] = ["json", "xml", "sarif", "md", "html"];
/// Text that is markup, or ends it, in some format.
const AWKWARD: &str = "]]> & \"' \u{1b}[2J \0 | `a` [b](http://c.invalid) @d {0}\n# e";

/// The options that write `NAME.EXTENSION` in every format.
fn every_format(name: &str) -> Vec<String> {
    EXTENSIONS.map(|extension| format!("--report={name}.{extension}")).into()
}

fn write_every_format(shop: &Shop, name: &str, exit_code: i32) {
    shop.check(&every_format(name).iter().map(String::as_str).collect::<Vec<_>>()).exits(exit_code);
}

/// A shop with the reports `clean` and `failing`.
fn reported() -> Shop {
    let shop = Shop::open(&["find", "list", HOSTILE, AWKWARD], 2);
    write_every_format(&shop, "clean", 0);
    shop.break_only(&[HOSTILE, AWKWARD]);
    write_every_format(&shop, "failing", 1);
    shop
}

/// Checks a program that is no server.
fn check_nobody(scratch: &Scratch, name: &str) {
    Ran::of(scratch.command(&["check"]).args(every_format(name)).args(["--", GATEVET, "--version"])).exits(3);
}

#[test]
fn a_hostile_name_stays_text() {
    let Shop { scratch, .. } = &reported();
    assert!(scratch.json("failing.json")["results"].as_array().unwrap().iter().any(|it| it["subject"] == HOSTILE));
    for name in ["failing.xml", "failing.md", "failing.html"] {
        let text = scratch.read(name);
        assert!(text.contains("img src=x") && !text.contains("<img") && !text.contains(['\u{1b}', '\0']), "{name}");
    }
}

#[test]
fn converting_gives_what_the_run_wrote() {
    let Shop { scratch, .. } = &reported();
    Ran::of(scratch.command(&["report", "failing.json"]).args(every_format("again"))).exits(1);
    for extension in EXTENSIONS {
        assert_eq!(scratch.read(&format!("again.{extension}")), scratch.read(&format!("failing.{extension}")));
    }
}

#[test]
fn gateways_are_set_side_by_side() {
    let Shop { scratch, .. } = &reported();
    let compare =
        |more: &[&str]| scratch.run(&[&["report", "--side-by-side", "clean.json", "failing.json"], more].concat());
    compare(&[]).exits(0).says("| shop.rule-0 (must) | ✅ passed | ❌ 2 of 4 failed |");
    compare(&["--report", "both.xml"]).exits(2).says(".html or .md");
}

#[test]
fn an_unreachable_server_replaces_an_earlier_pass() {
    let Shop { scratch, .. } = &reported();
    check_nobody(scratch, "clean");
    assert_eq!(scratch.json("clean.json")["complete"], false);
    for (extension, sign) in
        EXTENSIONS.into_iter().zip(["incomplete", "<error", "\"error\"", "incomplete", "incomplete"])
    {
        assert!(scratch.read(&format!("clean.{extension}")).contains(sign), "{extension}");
    }
    scratch.run(&["report", "clean.json"]).exits(3).says("cut short");
}

#[test]
fn a_bad_path_is_refused_before_the_run() {
    let shop = Shop::open(&["a"], 1);
    shop.scratch.write("folder.json/file", "");
    for (option, path, why) in [
        ("--report", "nowhere/out.json", "there is no folder nowhere"),
        ("--report", "folder.json", "not a regular file"),
        ("--report", "out.txt", "end its name in .json"),
        ("--write-baseline", "nowhere/known.yaml", "there is no folder nowhere"),
        ("--write-baseline", "gatevet.yaml", "not a valid baseline"),
        ("--baseline", "absent.yaml", "cannot read absent.yaml"),
    ] {
        assert_eq!(shop.check(&[option, path]).exits(2).says(why).stdout, "");
    }
}

#[test]
fn a_newer_format_is_refused_by_name() {
    let shop = Shop::open(&["a"], 1);
    shop.scratch.write("next.json", r#"{"format": 2, "findings": []}"#);
    for arguments in
        [&["report", "next.json"][..], &["diff", "next.json", "next.json"], &["check", "--baseline", "next.json"]]
    {
        shop.scratch.run(arguments).exits(2).says("next.json has format 2");
    }
}

#[test]
#[ignore = "needs third-party parsers"]
fn other_peoples_parsers_read_every_format() {
    let Shop { scratch, .. } = &reported();
    check_nobody(scratch, "unreachable");
    let sarif = installed("GATEVET_SERVERS", "node_modules/@microsoft/sarif-multitool-linux/sarif-2.1.0.json");
    for (schema, extension) in [(sarif, "sarif"), (repository("reports/report.schema.json"), "json")] {
        let files = ["clean", "failing", "unreachable"].map(|name| scratch.path(&format!("{name}.{extension}")));
        outside("bin/check-jsonschema", ["--schemafile".into(), schema].into_iter().chain(files));
    }
    outside("python/bin/python", [repository("reports/tests/outside/parsers.py"), scratch.path("")]);
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_works_in_chromium() {
    let Shop { scratch, .. } = &reported();
    scratch.run(&["report", "--side-by-side", "clean.json", "failing.json", "--report", "both.html"]).exits(0);

    let names: Vec<_> = (0..500).map(|number| format!("tool_{number:03}")).collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let large = Shop::open(&names, 20);
    large.break_only(&names[..25]);
    large.check(&["--report", scratch.path("large.html").to_str().unwrap()]).exits(1);

    let screenshots = concat!(env!("CARGO_TARGET_TMPDIR"), "/screenshots").into();
    outside("python/bin/python", [repository("reports/tests/outside/browser.py"), scratch.path(""), screenshots]);
}
