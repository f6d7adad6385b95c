//! One named test for each rule, fault, saved case and real server.

mod faults;
mod real;
mod rules;
mod rust_server;
mod saved;
mod support;

use libtest_mimic::Arguments;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args();
    if arguments.next().is_some_and(|program| program.ends_with(rust_server::NAME)) {
        return rust_server::serve(arguments.next());
    }
    let trials = [rules::trials(), faults::trials(), saved::trials(), real::trials()];
    libtest_mimic::run(&Arguments::from_args(), trials.into_iter().flatten().collect()).exit();
}
