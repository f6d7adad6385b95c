//! Each fault trips the rules that it names, and each rule is named by a fault.

use gatevet::rule::Catalog;
use gatevet_mock::Persona;
use libtest_mimic::{Failed, Trial};

use crate::support::gatevet;

pub fn trials() -> Vec<Trial> {
    let names = Persona::ALL.into_iter().flat_map(|persona| {
        persona.faults().into_iter().map(move |fault| format!("{}/{}", persona.name(), fault.name))
    });
    let trials = names.map(|name| Trial::test(format!("fault::{name}"), move || trips(&name)));
    trials.chain([Trial::test("fault::every-rule-has-one", every_rule_has_one)]).collect()
}

fn trips(fault: &str) -> Result<(), Failed> {
    let output = gatevet().args(["self-test", "--quick", "--fault", fault]).output()?;
    let said = || String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into();
    output.status.success().then_some(()).ok_or_else(said)
}

fn every_rule_has_one() -> Result<(), Failed> {
    let named: Vec<_> =
        Persona::ALL.into_iter().flat_map(Persona::faults).flat_map(|fault| fault.trips).copied().collect();
    let rules = Catalog::load(&[])?.rules()?;
    let unproved: Vec<_> = rules.iter().map(|rule| rule.id()).filter(|id| !named.contains(id)).collect();
    if unproved.is_empty() { Ok(()) } else { Err(format!("no fault names {}", unproved.join(", ")).into()) }
}
