//! The shape that each revision gives to results and notifications.
//!
//! One table serves every revision, since each member says which revisions have it.

mod check;
mod messages;
#[cfg(test)]
mod tests;

use serde_json::Value;

/// The first thing that is wrong with a result of `method`.
pub fn result_problem(revision: &str, method: &str, result: &Value) -> Option<String> {
    let shape = messages::result(revision, method, result);
    shape.check(revision, result).err().map(|problem| problem.describe("result"))
}

/// The first thing that is wrong with a notification. One of an unknown method has nothing wrong.
pub fn notification_problem(revision: &str, message: &Value) -> Option<String> {
    let method = message["method"].as_str()?;
    let problem = messages::notification(revision, method)?.check(revision, message).err()?;
    Some(problem.describe(method))
}
