use std::fs;

use gatevet_reports::{Destination, Report, Status, Verdict};
use serde_json::{Value, json};

use crate::{plain, result};

fn read(report: Value) -> Result<Report, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, report.to_string()).unwrap();
    Report::read(file.path()).map_err(|error| error.to_string())
}

#[test]
fn a_report_is_written_in_place_of_the_last_and_read_back() {
    let folder = tempfile::tempdir().unwrap();
    let (path, ordinary) = (folder.path().join("out.JSON"), folder.path().join("ordinary"));
    let destination = Destination::new(&path).unwrap();
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
    for status in [Status::Pass, Status::Fail] {
        let report = plain([result("p.a", "x", status)]);
        destination.write(&report).unwrap();
        assert_eq!(Report::read(&path).unwrap(), report);
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    fs::write(&ordinary, "").unwrap();
    assert_eq!(path.metadata().unwrap().permissions(), ordinary.metadata().unwrap().permissions());
}

#[test]
fn a_bad_destination_is_refused_with_its_cause() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("folder.json")).unwrap();
    let cases =
        [("out.pdf", ".sarif"), ("out", ".sarif"), ("no/out.json", "no folder"), ("folder.json", "not a regular")];
    for (name, cause) in cases {
        let error = Destination::new(&folder.path().join(name)).unwrap_err().to_string();
        assert!(error.contains(cause) && error.contains(name), "{error}");
    }
}

#[test]
fn a_stored_verdict_is_never_taken_on_trust() {
    let stored = |complete, status| {
        let results = [result("p.a", "x", status)];
        read(json!({"format": 1, "complete": complete, "verdict": "pass", "seed": 1, "results": results}))
            .unwrap()
            .verdict
    };
    assert_eq!(stored(true, Status::Pass), Verdict::Pass);
    assert_eq!(stored(true, Status::Fail), Verdict::Fail);
    assert_eq!(stored(false, Status::Pass), Verdict::Incomplete);
}

#[test]
fn a_newer_format_is_refused_by_name() {
    assert!(read(json!({"format": 2, "results": {}})).unwrap_err().contains("has format 2"));
    assert!(read(json!({"tools": []})).unwrap_err().contains("missing field `format`"));
}
