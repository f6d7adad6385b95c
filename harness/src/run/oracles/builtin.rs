//! The invariants that no expression could state. Each gives None where there is nothing to judge.

use serde_json::Value;

use crate::client::{Exchange, shape};
use crate::generate::Checker;
use crate::run::verdict::{Failure, Verdict};

/// Whether the result and the notifications have the shapes of their revision.
pub fn shape(exchange: &Exchange) -> Option<Verdict> {
    // What answers a notification is wrong in any shape.
    let result = if exchange.id.is_null() { &Value::Null } else { exchange.result() };
    let revision = exchange.revision.as_str();
    let mut notifications = exchange.reply.others.iter().filter(|message| message.is_notification()).peekable();
    (result.is_object() || notifications.peek().is_some()).then(|| {
        let of_result = result.is_object().then(|| shape::result_problem(revision, &exchange.request.method, result));
        let of_notifications = || notifications.find_map(|it| shape::notification_problem(revision, &it.value));
        verdict(of_result.flatten().or_else(of_notifications))
    })
}

/// Whether the structured content fits the output schema.
pub fn output(schema: &Checker, exchange: &Exchange) -> Option<Verdict> {
    let given = exchange.result().get("structuredContent").filter(|content| exchange.is_ok() || !content.is_null());
    let problem = match given {
        Some(content) => (schema.problems(content)?.first())
            .map(|(pointer, problem)| format!("structuredContent{pointer} breaks the output schema: {problem}")),
        // A refusal owes none.
        None => exchange.is_ok().then(|| "the tool has an output schema, but gave no structuredContent".into()),
    };
    Some(verdict(problem))
}

fn verdict(problem: Option<String>) -> Verdict {
    problem.map_or(Verdict::Pass, |problem| Verdict::Fail(Failure::saying(problem).into()))
}
