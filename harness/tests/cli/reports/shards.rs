use serde_json::{Value, json};

use super::shop::Shop;
use crate::support::{Ran, Scratch};

const PARTS: [&str; 4] = ["1.json", "2.json", "3.json", "4.json"];

fn run_shards(run: impl Fn(&[&str]) -> Ran) {
    for (index, part) in (1..).zip(PARTS) {
        run(&["--shard", &format!("{index}/4"), "--report", part]);
    }
}

fn merge(scratch: &Scratch, parts: &[&str]) -> Ran {
    scratch.run(&[&["report", "--report", "merged.json"], parts].concat())
}

/// What a report says, without its timings, request ids and counts of exchanges.
fn findings(report: &Value) -> Vec<Value> {
    let essence = |it: &Value| json!([it["rule"], it["subject"], it["status"], it["message"], it["arguments"]]);
    let results = report["results"].as_array().unwrap().iter().map(essence);
    results.chain(["verdict", "complete", "profiles"].map(|key| report[key].clone())).collect()
}

#[track_caller]
fn assert_same_findings(scratch: &Scratch) {
    let [whole, merged] = ["whole.json", "merged.json"].map(|name| findings(&scratch.json(name)));
    let odd: Vec<_> = whole.iter().chain(&merged).filter(|it| whole.contains(it) != merged.contains(it)).collect();
    assert!(odd.is_empty() && whole.len() == merged.len(), "{odd:#?}");
    assert!(PARTS.iter().all(|part| findings(&scratch.json(part)) != whole), "one shard did all the work");
}

#[test]
fn four_shards_give_the_results_of_one_run() {
    let scratch = Scratch::new();
    let _mock = scratch.mock(&["upstream"]);
    let check = |more: &[&str]| scratch.run(&[&["check", "--seed", "7"], more].concat());
    check(&["--report", "whole.json"]).exits(0);
    run_shards(check);
    merge(&scratch, &PARTS).exits(0);
    assert_same_findings(&scratch);
}

#[test]
fn four_shards_give_the_failures_of_one_run() {
    let shop = Shop::open(&["a", "b", "c", "d"], 4);
    shop.break_only(&["b", "d"]);
    shop.check(&["--report", "whole.json"]).exits(1);
    run_shards(|more| shop.check(more));
    merge(&shop.scratch, &PARTS).exits(1);
    assert_same_findings(&shop.scratch);
}

#[test]
fn a_set_that_is_not_one_whole_run_is_refused() {
    let shop = Shop::open(&["a", "b", "c"], 4);
    let scratch = &shop.scratch;
    run_shards(|more| shop.check(more));
    merge(scratch, &PARTS).exits(0).says("12 passed");
    merge(scratch, &PARTS[..3]).exits(2).says("missing shard 4/4");
    merge(scratch, &[&PARTS[..], &["2.json"]].concat()).exits(2).says("shard 2/4 is given twice");

    let last = ["--shard", "4/4", "--report", "4.json"];
    let other = Shop::open(&["a", "b", "c"], 4);
    for (change, difference) in [(&["--seed", "5"][..], "seed"), (&["--tool", "a"], "choice of work")] {
        shop.check(&[&last, change].concat());
        merge(scratch, &PARTS).exits(2).says(&format!("the {difference} differs"));
    }
    shop.check(&[&last[..], &["--spec", "rules.yaml", other.url()]].concat());
    merge(scratch, &PARTS).exits(2).says("the target differs");
}

#[test]
fn a_shard_that_never_reached_its_server_leaves_the_set_incomplete() {
    let shop = Shop::open(&["a", "b", "c"], 4);
    run_shards(|more| shop.check(more));
    shop.check(&["--spec", "rules.yaml", "--shard", "1/4", "--report", "1.json", "--", "true"]).exits(3);
    merge(&shop.scratch, &PARTS).exits(3).says("cut short");
}

#[test]
fn a_fixed_failure_is_noticed_at_the_merge() {
    let shop = Shop::open(&["a", "b"], 4);
    shop.break_only(&["a"]);
    shop.check(&["--write-baseline", "known.yaml"]).exits(1);
    for (broken, exit_code) in [(&["a"][..], 0), (&[], 1)] {
        shop.break_only(broken);
        run_shards(|more| shop.check(&[more, &["--baseline", "known.yaml"]].concat()).exits(0));
        merge(&shop.scratch, &PARTS).exits(exit_code);
    }
}
