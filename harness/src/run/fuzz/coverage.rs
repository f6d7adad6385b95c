//! What the calls to one tool reached.

use gatevet_reports::ToolCoverage;

use super::sequence::Step;
use crate::client::{Exchange, Outcome};
use crate::generate::{Generator, Part};

pub struct Coverage<'g> {
    generator: &'g Generator,
    tally: ToolCoverage,
    /// Only these are looked for in a call, so a tool that is fully reached costs nothing.
    missed: Vec<&'g Part>,
}

impl<'g> Coverage<'g> {
    pub fn new(generator: &'g Generator) -> Self {
        Self { generator, tally: ToolCoverage::default(), missed: generator.parts().iter().collect() }
    }

    pub fn add(&mut self, step: &Step, exchange: &Exchange) {
        let tally = &mut self.tally;
        if step.breaks.is_some() {
            tally.invalid_calls += 1;
            tally.invalid_refused += u64::from(exchange.outcome == Outcome::Refused);
        } else {
            tally.valid_calls += 1;
            if exchange.is_ok() {
                tally.valid_accepted += 1;
                let used = self.missed.extract_if(.., |part| self.generator.reaches(part, exchange.arguments()));
                tally.reached.extend(used.map(|part| part.name.clone()));
            }
        }
        let bucket = (u128::BITS - exchange.elapsed.as_micros().leading_zeros()) as usize;
        tally.latency.resize(tally.latency.len().max(bucket + 1), 0);
        tally.latency[bucket] += 1;
    }

    pub fn calls(&self) -> u64 {
        self.tally.valid_calls + self.tally.invalid_calls
    }

    pub fn summary(mut self, tool: &str) -> ToolCoverage {
        let mut missed: Vec<_> = self.missed.iter().map(|part| part.name.clone()).collect();
        missed.sort();
        self.tally.reached.sort();
        ToolCoverage { tool: tool.into(), missed, ..self.tally }
    }
}
