//! The unit of fuzzing: calls in order, of which later ones may take values from the results of earlier ones.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::generate::Violation;
use crate::run::input::{Breach, Input};

const FRESH_LETTERS: usize = 8;

/// One call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    pub call: Arc<str>,
    #[serde(default = "no_arguments")]
    pub args: Value,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub take: Vec<Take>,
    /// Strings that get a new ending each time, so that what the call creates is new too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fresh: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub breaks: Option<Arc<Breach>>,
}

fn no_arguments() -> Value {
    Value::Object(serde_json::Map::new())
}

/// Replaces the argument at `into` with what an earlier step offers at `from`. Handles differ from run to run, so a
/// step says where its handle comes from, and never what it was.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Take {
    pub into: String,
    pub step: usize,
    pub from: String,
}

impl Step {
    pub fn new(call: &Arc<str>, args: Value) -> Self {
        Self { call: Arc::clone(call), args, take: Vec::new(), fresh: Vec::new(), breaks: None }
    }

    /// This call with other, valid arguments. Only the places that these have are still filled in.
    pub fn with(&self, args: Value) -> Self {
        let take = self.take.iter().filter(|take| args.pointer(&take.into).is_some()).cloned().collect();
        let fresh =
            self.fresh.iter().filter(|place| args.pointer(place) == self.args.pointer(place)).cloned().collect();
        Self { take, fresh, ..Self::new(&self.call, args) }
    }

    /// This call with arguments that break one constraint.
    pub fn breaking(&self, violation: Violation, proves_nothing: bool) -> Self {
        let Violation { value, keyword, pointer, schema, .. } = violation;
        let mut step = self.with(value);
        step.take.retain(|take| take.into != pointer);
        Self { breaks: Some(Arc::new(Breach { keyword, pointer, schema, proves_nothing })), ..step }
    }

    pub fn input(&self) -> Input<'_> {
        match &self.breaks {
            Some(breach) => Input::Broken(breach),
            None if self.take.is_empty() && self.fresh.is_empty() => Input::Valid,
            None => Input::Written,
        }
    }

    /// The arguments to send, given what each earlier step offered. None if a value to take is not there.
    pub fn resolve<'v>(&self, offered: impl Fn(usize) -> Option<&'v Value>) -> Option<Value> {
        let mut args = self.args.clone();
        for take in &self.take {
            let place = args.pointer_mut(&take.into)?;
            *place = fitted(offered(take.step)?.pointer(&take.from)?, place)?;
        }
        for place in &self.fresh {
            if let Value::String(text) = args.pointer_mut(place)? {
                text.extend(rand::random_iter::<u8>().take(FRESH_LETTERS).map(|byte| char::from(b'a' + byte % 26)));
            }
        }
        Some(args)
    }
}

/// A handle in the type of the value whose place it takes: an id shown as `17` may be asked for as `"17"`.
pub fn fitted(handle: &Value, replaced: &Value) -> Option<Value> {
    match (handle, replaced) {
        (Value::Number(number), Value::String(_)) => Some(number.to_string().into()),
        (Value::String(text), Value::Number(_)) => text.parse().ok().map(Value::Number),
        (Value::String(_) | Value::Number(_), _) => Some(handle.clone()),
        _ => None,
    }
}

pub type Sequence = Vec<Step>;

/// Adds steps that were written to follow `shared` others, which stand in the sequence from `start` on.
pub fn append(sequence: &mut Sequence, steps: &[Step], start: usize, shared: usize) {
    let end = sequence.len();
    sequence.extend_from_slice(steps);
    for take in sequence[end..].iter_mut().flat_map(|step| &mut step.take) {
        take.step = if take.step < shared { start + take.step } else { end + take.step - shared };
    }
}

/// The sequence less some steps. What was taken from one of those is taken from the nearest earlier call of the same
/// tool, if there is one.
pub fn without(sequence: &[Step], dropped: std::ops::Range<usize>) -> Sequence {
    let kept: Vec<usize> = (0..sequence.len()).filter(|index| !dropped.contains(index)).collect();
    let renumbered = |take: &Take, taker: usize| {
        let same_tool = |index: &usize| sequence[*index].call == sequence[take.step].call;
        let step = kept.binary_search(&take.step).ok().or_else(|| kept[..taker].iter().rposition(same_tool))?;
        Some(Take { step, ..take.clone() })
    };
    let steps = kept.iter().map(|index| &sequence[*index]).enumerate();
    steps
        .map(|(at, step)| Step {
            take: step.take.iter().filter_map(|take| renumbered(take, at)).collect(),
            ..step.clone()
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn step(call: &str, from: Option<usize>) -> Step {
        let take = from.map(|step| Take { into: "/id".into(), step, from: "/data/id".into() });
        Step { take: take.into_iter().collect(), ..Step::new(&call.into(), json!({"id": ""})) }
    }

    #[test]
    fn a_take_follows_its_step_when_others_go() {
        let sequence = [step("other", None), step("open", None), step("open", None), step("read", Some(2))];
        assert_eq!(without(&sequence, 0..1), [step("open", None), step("open", None), step("read", Some(1))]);
        assert_eq!(without(&sequence, 2..3), [step("other", None), step("open", None), step("read", Some(1))]);
        assert_eq!(without(&sequence, 1..3), [step("other", None), step("read", None)]);
    }

    #[test]
    fn a_handle_is_taken_in_the_type_asked_for() {
        let resolved = |offered: Value| step("read", Some(0)).resolve(|_| Some(&offered));
        assert_eq!(resolved(json!({"data": {"id": 17}})), Some(json!({"id": "17"})));
        assert_eq!(resolved(json!({"data": {"id": null}})), None);
    }
}
