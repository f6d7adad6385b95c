//! The shape that each revision gives to results and notifications.

use serde_json::Value;

pub fn result_problem(_revision: &str, _method: &str, _result: &Value) -> Option<String> {
    None
}

pub fn notification_problem(_revision: &str, _message: &Value) -> Option<String> {
    None
}
