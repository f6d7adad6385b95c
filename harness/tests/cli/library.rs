//! The library, as a vendor's own tests would use it. The bundled `upstream` stands in for the vendor's gateway.

use gatevet::reports::{Baseline, Destination, FailOn, Status};
use gatevet::{Check, Error};

use crate::support::{GATEVET as GATEWAY, Scratch, repository};

#[tokio::test]
async fn the_gateway_conforms() -> Result<(), gatevet::Error> {
    let report = gatevet::Check::command([GATEWAY, "mock", "upstream", "--stdio"])?.run().await?;
    assert!(report.passed(), "{report}");
    Ok(())
}

#[test]
fn the_manual_shows_that_test() {
    let manual = std::fs::read_to_string(repository("docs/library.md")).unwrap();
    let example = manual.split("```rust\n").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    assert!(include_str!("library.rs").contains(example));
}

#[tokio::test]
async fn a_failure_is_explained_and_can_be_accepted() -> Result<(), Error> {
    let scratch = Scratch::new();
    let _gateway = scratch.mock(&["upstream"]);
    let steps = "[{list: tools, expect: [size(res.data) == 0]}]";
    scratch.write("mine.yaml", format!("format: 1\nid: mine.no-tools\ntitle: None\nlevel: should\nsteps: {steps}"));
    let check = Check::target_file(scratch.path("gatevet.yaml"))?.spec(scratch.path("mine.yaml")).rule("mine.*");
    assert!(check.run().await?.passed());

    let check = check.fail_on(FailOn::Should).seed(3);
    let report = check.run().await?;
    assert!(!report.passed());
    for part in ["mine.no-tools on server", "mine.yaml:5", "gatevet check --rule mine.no-tools --seed 3 --spec"] {
        assert!(report.to_string().contains(part), "{report}");
    }
    Destination::new(&scratch.path("report.json"))?.write(&report)?;
    assert_eq!(scratch.json("report.json")["verdict"], "fail");

    Baseline::write(&report, &scratch.path("known.yaml"))?;
    assert_eq!(check.baseline(scratch.path("known.yaml")).run().await?.count(Status::Known), 1);
    Ok(())
}

#[tokio::test]
async fn what_keeps_a_check_from_running_is_an_error() -> Result<(), Error> {
    assert!(matches!(Check::url("nowhere"), Err(Error::Usage(_))));
    assert!(matches!(Check::target_file("absent.yaml"), Err(Error::File(_))));
    let ends_at_once = Check::command([GATEWAY, "--version"])?;
    assert!(matches!(ends_at_once.run().await, Err(Error::Run(_))));
    assert!(matches!(ends_at_once.profile("stric").run().await, Err(Error::Choice(_))));
    Ok(())
}
