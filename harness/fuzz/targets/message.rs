//! Any bytes as a message: from a server to the reader and the shape checks, and from a rule to the guard.

#![no_main]

use gatevet::client::{Action, Guard, Request, shape};
use gatevet::target::Target;
use gatevet::wire::{Message, json};
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let message = Message::read(bytes);
    if let Ok(plain) = serde_json::from_slice::<Value>(bytes) {
        assert!(json::same(&plain, &message.value) && json::differences(&plain, &message.value).is_empty());
    }
    message.answer();
    for method in ["initialize", "tools/list", "tools/call", "resources/read"] {
        shape::result_problem("2025-11-25", method, &message.value["result"]);
    }
    shape::notification_problem("2026-07-28", &message.value);
    let request = Request { action: Action::Send(bytes.to_vec().into()), ..Request::default() };
    let is_cleared = Guard::new(&Target::default()).clear(&request, None).is_ok();
    assert!(!(is_cleared && message.value["method"] == "tools/call" && message.value["params"]["name"] == "a"));
});
