//! Each rule passes on a clean bundled gateway.

use std::sync::OnceLock;

use gatevet::rule::Catalog;
use gatevet_reports::{Level, Report, Status};
use libtest_mimic::{Failed, Trial};

use crate::support::report;

pub fn trials() -> Vec<Trial> {
    let rules = Catalog::load(&[]).and_then(|catalog| catalog.rules()).unwrap_or_else(|error| panic!("{error}"));
    rules.into_iter().map(|rule| Trial::test(format!("rule::{}", rule.id()), move || passes(rule.id()))).collect()
}

fn passes(id: &str) -> Result<(), Failed> {
    // nextest gives each test a process of its own, so there is no run to share.
    static RUN: OnceLock<Result<Report, Failed>> = OnceLock::new();
    let only = if std::env::var_os("NEXTEST").is_some() { &["--rule", id][..] } else { &[] };
    let report =
        RUN.get_or_init(|| report("check", &[&["--seed", "1"], only].concat())).as_ref().map_err(Failed::clone)?;
    let results = || report.results.iter().filter(|result| result.rule == id);
    let wrong = results().find(|it| it.status == Status::Error || it.status == Status::Fail && it.level == Level::Must);
    match wrong {
        Some(result) => Err(format!("{result:#?}").into()),
        None if results().any(|result| result.status == Status::Pass) => Ok(()),
        None => Err(format!("it passed nowhere: {:#?} {:?}", results().next(), report.cut_short).into()),
    }
}
