use super::outside;
use super::shop::{HOSTILE, Shop};
use crate::support::{Scratch, installed};

const KNOWN: [&str; 2] = ["--baseline", "known.yaml"];

#[test]
fn only_what_is_new_fails_the_run() {
    let shop = Shop::open(&["a", "b", HOSTILE], 1);
    shop.break_only(&[HOSTILE]);
    shop.check(&["--seed", "1", "--write-baseline", "known.yaml"]).exits(1).says("known.yaml lists 1 known failure");
    shop.check(&[&KNOWN[..], &["--seed", "2"]].concat()).exits(0).says("2 passed, 1 known");

    shop.break_only(&[HOSTILE, "b"]);
    shop.check(&KNOWN).exits(1).says("1 passed, 1 failed, 1 known");

    shop.break_only(&[]);
    shop.check(&KNOWN).exits(1).says("remove it from the baseline");
    shop.check(&["--write-baseline", "known.yaml"]).exits(0).says("lists 0 known failures");
    shop.check(&KNOWN).exits(0);
}

#[test]
fn an_entry_has_a_reason_and_expires() {
    let shop = Shop::open(&["a"], 1);
    shop.break_only(&["a"]);
    let accept_until = |day| {
        let entry = format!("{{rule: shop.rule-0, subject: a, reason: Waiting for the vendor, expires: {day}}}");
        shop.scratch.write("known.yaml", format!("format: 1\nknown: [{entry}]"));
        shop.check(&[&KNOWN[..], &["--report", "out.md"]].concat())
    };
    accept_until("9999-01-01").exits(0);
    assert!(shop.scratch.read("out.md").contains("accepted because: Waiting for the vendor"));
    accept_until("2001-01-01").exits(1).says("expired after 2001-01-01");
    accept_until("soon").exits(2).says("known.yaml").says("YYYY-MM-DD").says("line 2");
}

#[test]
fn a_stored_report_is_judged_again() {
    let shop = Shop::open(&["a"], 1);
    shop.break_only(&["a"]);
    shop.check(&["--report", "run.json"]).exits(1);
    shop.scratch.run(&["report", "run.json", "--write-baseline", "known.yaml"]).exits(1);
    shop.scratch.run(&[&["report", "run.json"], &KNOWN[..]].concat()).exits(0).says("1 known");
}

#[test]
#[ignore = "needs a real server"]
fn a_real_server_is_adopted_with_its_faults() {
    let scratch = Scratch::new();
    let server = installed("GATEVET_SERVERS", "bin/mcp-server-sqlite");
    let target = ["--", server.to_str().unwrap(), "--db-path", "scratch.db"];
    let check = |options: &[&str]| scratch.run(&[&["check"], options, &target].concat());
    check(&["--write-baseline", "known.yaml"]).exits(1);
    check(&KNOWN).exits(0).says("known");

    // The same server, now behind a launcher that logs to stdout.
    let noisy = [&["check"], &KNOWN[..], &["--", "sh", "-c", r#"echo starting; exec "$@""#, "sh"], &target[1..]];
    scratch.run(&noisy.concat()).exits(1).says("1 failed");

    scratch.write("schema.json", scratch.run(&["schema", "baseline"]).stdout);
    outside("bin/check-jsonschema", ["--schemafile".into(), scratch.path("schema.json"), scratch.path("known.yaml")]);
}
