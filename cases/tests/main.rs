//! One named test for each rule, fault, saved case and real server.

mod faults;
mod rules;
mod support;

use libtest_mimic::Arguments;

fn main() {
    let trials = [rules::trials(), faults::trials()];
    libtest_mimic::run(&Arguments::from_args(), trials.into_iter().flatten().collect()).exit();
}
