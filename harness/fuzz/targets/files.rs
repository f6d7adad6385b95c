//! Any text as a rule or a target file, and a target's bindings on its own fixtures.

#![no_main]

use gatevet::files::parse_yaml;
use gatevet::rule::Catalog;
use gatevet::target::{Secrets, Target};
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = Catalog::default().parse("rules.yaml", text);
    for target in parse_yaml::<Target>("gatevet.yaml", text).into_iter().flatten() {
        let (binding, data) = (target.bindings.of("tool"), Value::from(target.fixtures.clone()));
        binding.result(&data);
        binding.logical_arguments(binding.arguments(data));
        Secrets::of(&target).redact(text);
    }
});
