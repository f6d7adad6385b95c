//! Any JSON as a tool definition, for the generator and the lint.

#![no_main]

use gatevet::generate::{Generator, rng};
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(tool) = serde_json::from_slice::<Value>(bytes) else { return };
    gatevet::lint::review(std::slice::from_ref(&tool));
    let Ok(generator) = Generator::new(&tool["inputSchema"]) else { return };
    let mut rng = rng(0, &[]);
    assert!(generator.is_valid(&generator.minimal()) && generator.is_valid(&generator.sample(&mut rng)));
    assert!(generator.violate(&mut rng).is_none_or(|violation| !generator.is_valid(&violation.value)));
});
