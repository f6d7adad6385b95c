//! How a rule fared, and why a case ended early.

use std::collections::BTreeMap;
use std::sync::Arc;

use gatevet_reports::Status;
use serde_json::Value;

use super::misbinding::Doubt;
use crate::client::{Exchange, Unsent};
use crate::rule::cel::{EvalError, Scope};
use crate::rule::{Check, Rule};

#[derive(Clone, Debug)]
pub enum Verdict {
    NotApplicable(String),
    Untested(String),
    Pass,
    /// Set-up failed, so nothing is known.
    Error(Box<Failure>),
    Fail(Box<Failure>),
}

#[derive(Clone, Debug, Default)]
pub struct Failure {
    pub message: String,
    /// In the rule's file; 0 for the rule as a whole.
    pub line: u64,
    pub expression: Option<Arc<str>>,
    pub values: Vec<(String, String)>,
    pub drawn: BTreeMap<String, Value>,
    pub arguments: Option<Value>,
    /// The last one shows the failure.
    pub exchanges: Vec<Arc<Exchange>>,
    pub flaky: bool,
    /// The scenario whose traffic showed it, if that is another rule.
    pub during: Option<String>,
    /// A command that runs it again, where `check --rule` would not.
    pub replay: Option<String>,
    /// Bindings that may be to blame in place of the gateway.
    pub doubts: Vec<Doubt>,
}

impl Verdict {
    pub fn error(message: impl ToString) -> Self {
        Self::Error(Failure::saying(message).into())
    }

    pub fn status(&self) -> Status {
        match self {
            Self::NotApplicable(_) => Status::NotApplicable,
            Self::Untested(_) => Status::Untested,
            Self::Pass => Status::Pass,
            Self::Error(_) => Status::Error,
            Self::Fail(_) => Status::Fail,
        }
    }

    pub fn into_message(self) -> String {
        match self {
            Self::NotApplicable(why) | Self::Untested(why) => why,
            Self::Pass => String::new(),
            Self::Error(failure) | Self::Fail(failure) => failure.message,
        }
    }

    pub fn failure_mut(&mut self) -> Option<&mut Failure> {
        if let Self::Error(failure) | Self::Fail(failure) = self { Some(failure) } else { None }
    }

    /// For an expression with no value. `otherwise` says whose fault that is, unless the target file's.
    pub fn unworkable(error: &EvalError, scope: &Scope, otherwise: fn(Box<Failure>) -> Self) -> Self {
        if let Some(path) = error.missing_below("fixture") {
            return Self::Untested(format!("the target file has no fixture `{path}`"));
        }
        let EvalError { expression, .. } = error;
        otherwise(Box::new(Failure {
            line: expression.line,
            expression: Some(Arc::clone(&expression.source)),
            values: expression.explain(scope),
            ..Failure::saying(error)
        }))
    }

    /// The verdict of a rule whose `when` does not hold.
    pub fn unless_applies(rule: &Rule, scope: &Scope) -> Option<Self> {
        let when = rule.when.as_ref()?;
        match when.holds(scope) {
            Ok(true) => None,
            Ok(false) => Some(Self::NotApplicable(format!("only where {}", when.source))),
            Err(error) => Some(Self::unworkable(&error, scope, Self::Error)),
        }
    }

    /// The first check that does not hold, as a failure.
    pub fn of_checks(checks: &[Check], scope: &Scope) -> Self {
        let judge = |check: &Check| {
            let mut verdict = match check.that.holds(scope) {
                Ok(true) => return None,
                Ok(false) => Self::Fail(Failure::of_false(check, scope).into()),
                Err(error) => Self::unworkable(&error, scope, Self::Fail),
            };
            let told = check.otherwise.as_ref().and_then(|message| message.text(scope).ok());
            if let (Some(failure), Some(told)) = (verdict.failure_mut(), told) {
                failure.message = told.trim().to_owned();
            }
            Some(verdict)
        };
        checks.iter().find_map(judge).unwrap_or(Self::Pass)
    }
}

impl Failure {
    pub fn saying(message: impl ToString) -> Self {
        Self { message: message.to_string(), ..Self::default() }
    }

    pub fn shown_by(self, exchange: &Arc<Exchange>) -> Self {
        let arguments = exchange.tool().map(|_| exchange.arguments().clone());
        Self { arguments, exchanges: vec![Arc::clone(exchange)], ..self }
    }

    fn of_false(check: &Check, scope: &Scope) -> Self {
        let (source, values) = (&check.that.source, check.that.explain(scope));
        let but = values.first().map(|(name, value)| match name.strip_prefix("at ") {
            Some(pointer) => format!(", but {pointer} is {value}"),
            None => format!(", but {name} is {value}"),
        });
        let message = format!("expected {source}{}", but.unwrap_or_default());
        Self { line: check.that.line, expression: Some(Arc::clone(source)), values, ..Self::saying(message) }
    }

    /// Of two failures of one rule and subject, the one with the lesser key is shown, whichever came first.
    pub fn plainness(&self) -> (bool, bool, usize, String) {
        let input = self.arguments.as_ref().map(Value::to_string).unwrap_or_default();
        (self.flaky, self.replay.is_none(), input.len(), input)
    }
}

/// Why a case went no further.
#[derive(Clone, Debug)]
pub enum Halt {
    /// This case proves nothing, and another draw may.
    Discard(Verdict),
    Decided(Verdict),
    Died(Death),
    Stopped,
}

/// The server has ended, or answers nothing any more.
#[derive(Clone, Debug)]
pub struct Death {
    /// What was in flight, or came last.
    pub exchange: Option<Arc<Exchange>>,
    pub how: String,
}

impl Halt {
    pub fn untested(why: impl ToString) -> Self {
        Self::Decided(Verdict::Untested(why.to_string()))
    }

    pub fn error(why: impl ToString) -> Self {
        Self::Decided(Verdict::error(why))
    }
}

impl From<Unsent> for Halt {
    fn from(unsent: Unsent) -> Self {
        match unsent {
            Unsent::Held(held) => Self::untested(held),
            Unsent::Failed(why) => Self::error(why),
        }
    }
}
